// A stored result's report, with its downloads.
import { get } from "../js/api.js";
import { element } from "../js/dom.js";
import { icon } from "../js/icons.js";
import { shown } from "../js/text.js";
import { schemeSaver } from "./saving.js";

const paragraph = (text) => element("p", {}, shown(text));
// What scrolls sideways must be reachable by keyboard.
const scrolling = (kind, label, content) => element("div", { class: kind, tabindex: 0, role: "group", "aria-label": label }, content);

function table({ headings, rows, is_numeric: isNumeric, is_detail: isDetail }, label) {
  const line = (tag, cells) =>
    element("tr", {}, cells.map((cell, column) => element(tag, { class: isNumeric[column] ? "number" : null }, shown(cell))));
  const whole = scrolling("table", label, element("table", {}, line("th", headings), rows.map((row) => line("td", row))));
  return isDetail ? element("details", {}, element("summary", {}, `${rows.length.toLocaleString("en")} rows`), whole) : whole;
}

const PARTS = {
  paragraph: ({ text }) => paragraph(text),
  table,
  plot: ({ description, address }, label) => scrolling("plot", label, element("img", { alt: shown(description), src: address })),
};

export async function reportView(kind, id) {
  const path = `assessments/${encodeURIComponent(kind)}/${encodeURIComponent(id)}`;
  const { title, subject, conclusions, sections, scheme } = await get(`${path}/view`);
  const download = (format) =>
    element("a", { href: `/api/${path}/report?format=${format}`, download: "", "aria-label": `Download as ${format.toUpperCase()}` }, icon("download"), format.toUpperCase());
  return {
    title: shown(title),
    node: element("article", { class: "assessment report" },
      element("div", { class: "stack" },
        element("header", {}, element("p", { class: "muted" }, shown(subject)), element("div", { class: "downloads" }, ["html", "csv", "json"].map(download))),
        element("div", { class: "conclusions stack" }, conclusions.map(paragraph), scheme && schemeSaver(scheme, kind === "tuning" ? "tuned" : "advised"))),
      sections.map(({ heading, parts }) =>
        element("section", { class: "stack" }, element("h2", {}, shown(heading)), parts.map((part) => PARTS[part.type](part, shown(heading)))))),
  };
}
