// Choosing a part of a picture, in pixels of the upright original, whatever size it is shown at.
import { previewUrl } from "./api.js";
import { openDialog } from "./dialog.js";
import { element } from "./dom.js";
import { toast } from "./messages.js";
import { hasPixels } from "./picture.js";
import { searchWith } from "./query.js";
import { isMoving } from "./video.js";

const SIDES = ["Left", "Top", "Right", "Bottom"];

export function cropItem(item, example = { item: item.id }, done = (cropped) => searchWith([cropped])) {
  if (isMoving(item)) toast("To search with a part of a video, search with a frame and then crop that.");
  else if (hasPixels(item) && !item.missing) openCrop({ ...example, size: [item.width, item.height] }, done);
  else toast("This item has no file to crop.");
}

/** The example has `size`: its width and height. */
export function openCrop(example, done) {
  const [width, height] = example.size;
  const inputs = SIDES.map((_, side) => element("input", { type: "number", required: "", min: 0, max: example.size[side % 2], input: draw }));
  const box = () => inputs.map((input) => input.valueAsNumber);
  const frame = element("div");
  const search = element("button", { class: "primary" }, "Search this part");
  let start;

  function draw() {
    const [left, top, right, bottom] = box().map((value, side) => (100 * value) / example.size[side % 2]);
    frame.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
    search.disabled = !(left < right && top < bottom);
  }

  function set(sides) {
    inputs.forEach((input, side) => (input.value = sides[side]));
    draw();
  }

  function pixelAt(event) {
    const shown = area.getBoundingClientRect();
    const shares = [(event.clientX - shown.left) / shown.width, (event.clientY - shown.top) / shown.height];
    return shares.map((share, axis) => Math.round(Math.max(0, Math.min(1, share)) * example.size[axis]));
  }

  const area = element("div", {
    class: "cropper",
    style: { aspectRatio: `${width} / ${height}`, width: `min(100%, ${(62 * width) / height}dvh)` },
    pointerdown(event) {
      start = pixelAt(event);
      area.setPointerCapture(event.pointerId);
    },
    pointermove(event) {
      if (!area.hasPointerCapture(event.pointerId)) return;
      const end = pixelAt(event);
      set([Math.min, Math.max].flatMap((pick) => [pick(start[0], end[0]), pick(start[1], end[1])]));
    },
  }, element("img", { src: previewUrl(example), alt: "The picture to crop" }), frame);

  function submit(event) {
    event.preventDefault();
    const isWhole = String(box()) === String([0, 0, width, height]);
    done({ ...example, crop: isWhole ? undefined : box() });
  }

  set(example.crop ?? [0, 0, width, height]);
  openDialog("Crop", element("form", { class: "stack crop", submit },
    element("p", { class: "muted" }, "Drag over the part to search with, or type its edges."),
    area,
    element("div", { class: "row" }, inputs.map((input, side) => element("label", {}, SIDES[side], input)), search)), "large");
}
