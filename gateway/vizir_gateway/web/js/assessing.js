// Mounts "What works here?", which is loaded when first shown.
import { byId, fill } from "./dom.js";
import { query } from "./query.js";

/** Fetches what the query's `assessment` asks for. What it returns has a `title`, and can `show` it. */
export async function loadAssessment() {
  const { kind, id } = query.assessment;
  const view = id
    ? await (await import("../assess/report.js")).reportView(kind, id)
    : await (await import("../assess/overview.js")).overview();
  return {
    title: view.title,
    show() {
      const pane = fill(byId("assessing"), view.node);
      pane.scrollTop = 0;
      if (!byId("options").contains(document.activeElement)) pane.focus();
    },
  };
}
