// Mounts the 2.5D panel, which is loaded when first shown.
import { openDetail } from "./detail.js";
import { byId, element } from "./dom.js";
import { report } from "./messages.js";
import { examples, mark, on, query, refine } from "./query.js";

let panel;

function showMarks() {
  const items = examples.filter((example) => example.item && !example.crop);
  if (panel) panel.marks = Object.fromEntries(items.map(({ item, role }) => [item, role]));
}

export async function showFloor(hits) {
  try {
    await import("../panel/panel.js");
  } catch (error) {
    return report(error);
  }
  panel ??= byId("floor").appendChild(element("vizir-panel", {
    pick: ({ detail }) => openDetail(panel.hits.find((hit) => hit.id === detail.id)),
    mark: ({ detail }) => mark(detail.id, detail.role),
    condition: ({ detail }) => refine({ options: { ...query.options, condition: detail.text || undefined } }),
  }));
  panel.hits = hits;
  panel.condition = query.options.condition ?? "";
  showMarks();
}

on("marks", showMarks);
