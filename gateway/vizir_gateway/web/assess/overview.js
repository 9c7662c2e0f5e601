// The questions that can be asked of a collection, and the earlier answers. It is built once, so that
// choices and progress outlast a visit elsewhere.
import { get } from "../js/api.js";
import { element, fill } from "../js/dom.js";
import { refreshStatus, status } from "../js/library.js";
import { report } from "../js/messages.js";
import { linkTo } from "../js/query.js";
import { baseName, shown } from "../js/text.js";
import { comparison } from "./comparison.js";
import { KINDS } from "./kinds.js";
import { truthChooser } from "./truth.js";
import { isOpen, Task } from "./task.js";

const place = element("select");
const earlier = element("ul", { class: "earlier" });
const [groundTruth, compared] = [truthChooser(), comparison()];

const where = () => ({ where: JSON.parse(place.value) });
const labelled = async () => ({ ...where(), truth: await groundTruth.truth() });
const ended = () => get("assessments").then(drawEarlier).catch(report);
const tasks = {
  advice: new Task("advice", where, ended),
  analysis: new Task("analysis", where, ended),
  evaluation: new Task("evaluation", async () => ({ ...(await labelled()), ...compared.options() }), ended, compared.fields),
  tuning: new Task("tuning", labelled, ended),
};

const section = (title, ...content) => element("section", { class: "stack", "aria-label": title }, element("h2", {}, title), content);
const cards = (...kinds) => element("div", { class: "tasks" }, kinds.map((kind) => tasks[kind].node));
const node = element("div", { class: "assessment" },
  element("div", { class: "stack" },
    element("p", {}, "A search compares pictures by descriptors of their colour, texture and shape, and a scheme says how much each counts. Find the one that suits your pictures."),
    element("label", {}, "Pictures to look at", place)),
  section("Without ground truth", cards("advice", "analysis")),
  section("With ground truth", groundTruth.node, cards("evaluation", "tuning")),
  section("With your own eyes", element("p", {}, "Choose the good hits of a few searches in the ", element("a", { href: "/study" }, "user study"), ".")),
  section("Earlier results", earlier));

function drawPlaces() {
  const chosen = place.value;
  const group = (label, field, names, text = shown) =>
    names.length > 0 && element("optgroup", { label }, names.map((name) => new Option(text(name), JSON.stringify({ [field]: name }))));
  fill(place, new Option("All pictures", "{}"), group("Collections", "collection", Object.keys(status.collections)),
    group("Folders", "folder", status.folders, baseName), group("Tags", "tag", Object.keys(status.tags))).value = chosen;
  if (!place.value) place.value = "{}";
}

function subject({ where: { folder = [], collection = [], tag = [], ...others }, truth }) {
  const places = [...folder.map(baseName), ...[...collection, ...tag].map(shown)].join(", ");
  return (places || (Object.keys(others).length ? "Some pictures" : "All pictures")) + (truth ? `, labelled by ${baseName(truth)}` : "");
}

function drawEarlier(results) {
  const rows = results.filter(({ state }) => state === "done").map((result) =>
    element("li", {}, element("a", { href: linkTo({ assessment: { kind: result.kind, id: result.id } }) },
      element("strong", {}, KINDS[result.kind].name), element("span", { class: "clip" }, subject(result)),
      element("time", { class: "muted", datetime: result.created }, new Date(result.created).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" })))));
  fill(earlier, rows.length ? rows : element("li", { class: "muted" }, "None yet. Every result is kept in the library."));
}

export async function overview() {
  const [schemes, results, jobs] = await Promise.all([get("schemes"), get("assessments"), get("assessment-jobs"), refreshStatus()]);
  drawPlaces();
  compared.offer(schemes);
  drawEarlier(results);
  for (const job of jobs.filter(isOpen)) tasks[job.kind].follow(() => job);
  return { title: "What works here?", node };
}
