// Why a hit matched. A small part may only mean a small weight, so descriptors are compared by their
// coordinates: the distance to the nearest positive example, before weighting.
import { element } from "./dom.js";
import { spoken } from "./text.js";

const UNRELATED = 0.5; // Every descriptor is scaled to put unrelated pictures here.

const nearestFirst = (hit) => Object.entries(hit.coordinates ?? {}).sort((a, b) => a[1] - b[1]);

export function reason(hit) {
  const ranked = nearestFirst(hit);
  if (!ranked.length) return "Unlike the negative examples";
  if (ranked.every(([, distance]) => distance < 1e-6)) return "Same as an example";
  if (hit.outline?.length) return "Shows the example, or part of it";
  const near = ranked.filter(([, distance]) => distance < UNRELATED).slice(0, 2);
  return near.length ? `Near in ${near.map(([name]) => (name === "text" ? "meaning" : spoken(name).toLowerCase())).join(" and ")}` : "Near in no descriptor";
}

export function reasonTable(hit) {
  const cell = (text, kind) => element("span", { class: kind }, text);
  return element("div", { class: "reasons" },
    ["Descriptor", "Likeness", "Distance", "Share"].map((text) => cell(text, "muted")),
    nearestFirst(hit).map(([name, distance]) => [
      cell(spoken(name)),
      cell(element("i", { style: { width: `${100 * (1 - distance)}%` } }), "bar"),
      cell(distance.toFixed(3)),
      cell(hit.parts[name]?.toFixed(3), "muted"),
    ]));
}
