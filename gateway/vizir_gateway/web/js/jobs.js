// Indexing jobs, while they run and until the user dismisses them.
import { get, post } from "./api.js";
import { byId, element } from "./dom.js";
import { iconButton } from "./icons.js";
import { refreshStatus } from "./library.js";
import { report } from "./messages.js";
import { openProblems } from "./problems.js";
import { baseName, shown } from "./text.js";

const COUNTERS = ["added", "updated", "unchanged", "copies", "failed", "skipped", "missing"];
const STATES = { running: "Adding", done: "Added", cancelled: "Stopped", failed: "Could not add" };
const POLL_MS = 400;
const watched = new Set();

export const jobEvents = new EventTarget();

function summary({ state, report: counts, error }) {
  if (error) return shown(error.message ?? error);
  const parts = COUNTERS.filter((name) => counts?.[name]).map((name) => `${counts[name].toLocaleString("en")} ${name}`);
  return parts.join(", ") || (state === "running" ? "Looking for pictures…" : "No pictures found");
}

export async function watchJob(job) {
  if (watched.has(job.id)) return;
  watched.add(job.id);
  const [title, text] = [element("strong", { class: "clip" }), element("p", { class: "muted" })];
  const progress = element("progress", { "aria-label": "Progress" });
  const stop = element("button", { class: "quiet", click: () => post(`jobs/${job.id}/cancel`).catch(report) }, "Stop");
  const card = byId("jobs").appendChild(element("div", { class: "job" }, title, stop, progress, text));
  try {
    for (;;) {
      title.textContent = `${STATES[job.state]} ${baseName(job.path)}`;
      text.textContent = summary(job);
      if (job.report?.total) progress.value = (job.report.done ?? 0) / job.report.total;
      if (job.state !== "running") break;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      job = await get(`jobs/${job.id}`);
    }
    await refreshStatus();
    jobEvents.dispatchEvent(new Event("ended"));
  } catch (error) {
    text.textContent = shown(error.message);
  }
  progress.remove();
  text.role = "status";
  stop.replaceWith(iconButton("close", "Dismiss", () => card.remove()));
  if (job.report?.problems?.length) card.append(element("button", { click: () => openProblems(job.report.problems) }, "Show problems"));
}

/** Picks up the jobs that were started before the page was opened. */
export async function watchRunningJobs() {
  for (const job of await get("jobs")) if (job.state === "running") watchJob(job);
}
