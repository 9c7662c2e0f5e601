import { element, svgElement } from "./dom.js";

const CIRCLE = "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0";
const PATHS = {
  back: "M15 5l-7 7 7 7",
  chart: "M4 20h16M7 16v-5M12 16V5M17 16V8",
  clock: `${CIRCLE}M12 7v5l3 2`,
  close: "M6 6l12 12M18 6L6 18",
  collection: "M4 9h16v11H4zM7 5h10",
  copy: "M9 9h12v12H9zM5 15H3V3h12v2",
  crop: "M7 2v15h15M2 7h15v15",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  film: "M3 4h18v16H3zM7 4v16M17 4v16M3 9h4M3 15h4M17 9h4M17 15h4",
  folder: "M3 5h6l2 3h10v11H3z",
  info: `${CIRCLE}M12 11v5M12 8v.01`,
  keyboard: "M2 6h20v12H2zM6 10h.01M10 10h.01M14 10h.01M18 10h.01M8 14h8",
  like: "M5 13l4 4L19 7",
  link: "M9 15l6-6M11 6l1-1a5 5 0 0 1 7 7l-1 1M13 18l-1 1a5 5 0 0 1-7-7l1-1",
  map: "M12 2l9 5v10l-9 5-9-5V7z",
  menu: "M4 6h16M4 12h16M4 18h16",
  neutral: "M6 12a6 6 0 1 0 12 0 6 6 0 1 0-12 0",
  pen: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  picture: "M3 4h18v16H3zM3 17l6-6 5 5 3-3 4 4M16 8h.01",
  play: "M7 4l13 8-13 8z",
  plus: "M12 5v14M5 12h14",
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 1 0-14 0M16 16l5 5",
  sliders: "M4 7h10M18 7h2M14 4v6M4 17h2M10 17h10M10 14v6",
  tag: "M3 3h8l10 10-8 8L3 11zM7.5 7.5h.01",
  unlike: "M7 7l10 10M17 7L7 17",
  warning: "M12 3l10 17H2zM12 10v4M12 17v.01",
};

export const icon = (name) =>
  svgElement("svg", { viewBox: "0 0 24 24", class: "icon", "aria-hidden": true }, svgElement("path", { d: PATHS[name] }));

export const iconButton = (name, label, click, attributes = {}) =>
  element("button", { type: "button", class: "quiet", "aria-label": label, title: label, click, ...attributes }, icon(name));

export const removableChip = (text, click) =>
  element("button", { type: "button", class: "chip", "aria-label": `Remove ${text}`, click },
    element("span", { class: "clip" }, text), icon("close"));
