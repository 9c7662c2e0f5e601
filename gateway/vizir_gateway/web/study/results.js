// The organiser's table. It is fetched only when asked for.
import { byId, element, fill } from "../js/dom.js";
import { shown } from "../js/text.js";

const MEASURES = ["score_quality", "rank_quality", "random_ratio", "predictor"];

function table(standings) {
  const largest = (field) => Math.max(...standings.map((standing) => standing[field] ?? 0)) || 1;
  const measure = (value, field) => value === null
    ? element("td", { class: "muted" }, "–")
    : element("td", {}, value.toFixed(3), element("span", { class: `bar ${field}`, style: { width: `${100 * value / largest(field)}%` } }));
  const headings = ["Descriptor", "SQ", "RQ", "RR", ["R", element("sub", {}, "k")], "Trials", "Rejected", "Participants"];
  return element("table", {},
    element("thead", {}, element("tr", {}, headings.map((heading) => element("th", { scope: "col" }, heading)))),
    element("tbody", {}, standings.map((standing) => element("tr", {},
      element("th", { scope: "row" }, shown(standing.descriptor)),
      MEASURES.map((field) => measure(standing[field], field)),
      [standing.trials, standing.rejected, standing.participants].map((count) => element("td", {}, count.toLocaleString("en")))))));
}

/** Null while they are on their way. */
export function showResults(results) {
  byId("subject").textContent = results?.subject ?? "Working out the results…";
  fill(byId("conclusions"), results?.conclusions.map((sentence) => element("p", {}, shown(sentence))));
  fill(byId("standings"), results?.study.standings.length > 0 && table(results.study.standings));
}
