// The list of layers, topmost first.
import { CROSS, element, iconButton } from "../toolkit/controls.js";

const EYE = "M2 10c4-7 12-7 16 0-4 7-12 7-16 0M8 10a2 2 0 1 0 4 0a2 2 0 1 0-4 0";

function row(drawing, layer, index, onchoose) {
  const preview = element("canvas", { width: 72, height: 48 });
  preview.getContext("2d").drawImage(layer.paint.canvas, 0, 0, preview.width, preview.height);
  const action = (verb, outline, onclick, disabled = false) =>
    iconButton(`${verb} ${layer.name}`, outline, onclick, { class: "icon quiet", disabled });
  return element("li", { "data-layer": layer.id, class: layer.visible ? "" : "unseen" },
    element("button", { type: "button", class: "quiet name", "aria-current": `${layer === drawing.active}`, onclick: () => onchoose(layer) },
      preview, layer.name),
    action(layer.visible ? "Hide" : "Show", layer.visible ? EYE : `${EYE}M4 16L16 4`, () => drawing.update(layer, { visible: !layer.visible })),
    action("Raise", "M6 12l4-4 4 4", () => drawing.move(layer, 1), index === drawing.layers.length - 1),
    action("Lower", "M6 8l4 4 4-4", () => drawing.move(layer, -1), index === 0),
    action("Delete", CROSS, () => drawing.remove(layer), drawing.layers.length === 1));
}

export function showLayers(list, drawing, onchoose) {
  const focused = list.querySelector(":focus");
  const [id, column] = focused ? [focused.parentNode.dataset.layer, [...focused.parentNode.children].indexOf(focused)] : [];
  list.replaceChildren(...drawing.layers.map((layer, index) => row(drawing, layer, index, onchoose)).reverse());
  if (!focused) return;
  const same = list.querySelector(`[data-layer="${id}"]`)?.children[column];
  (same && !same.disabled ? same : list.querySelector("button")).focus();
}
