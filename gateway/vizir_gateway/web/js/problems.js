import { openDialog } from "./dialog.js";
import { element } from "./dom.js";
import { shown } from "./text.js";

const MOST_SHOWN = 1000;

export function openProblems(problems) {
  openDialog("Files with problems", element("ul", { class: "problems" },
    problems.slice(0, MOST_SHOWN).map(({ path, outcome, stage, reason }) =>
      element("li", {}, shown(path), element("p", { class: "muted" }, shown(`${reason} (${outcome}: ${stage})`)))),
    problems.length > MOST_SHOWN && element("li", {}, `And ${problems.length - MOST_SHOWN} more, which “vizir status” lists.`)));
}
