// Where re-ranking found the example in a hit.
import { svgElement } from "./dom.js";

/** To be laid over the hit's picture. Its view box fits into the frame as the picture does. */
export function outlineOf({ outline, width, height }) {
  if (!outline?.length || !width) return null;
  const points = outline.map(([x, y]) => `${x * width},${y * height}`).join(" ");
  return svgElement("svg", { class: "outline", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The example, outlined" },
    // The inner element cuts off what lies beyond the picture.
    svgElement("svg", { width, height }, ["edge", "line"].map((kind) => svgElement("polygon", { class: kind, points }))));
}
