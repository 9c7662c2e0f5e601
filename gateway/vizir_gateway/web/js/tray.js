// The examples, in their three groups.
import { getItem, previewUrl } from "./api.js";
import { cropItem, openCrop } from "./crop.js";
import { byId, element, fill } from "./dom.js";
import { icon, iconButton, removableChip } from "./icons.js";
import { report } from "./messages.js";
import { image, pictureOf } from "./picture.js";
import { examples, hasNewMarks, on, query, refine, ROLES, setExamples } from "./query.js";
import { shown } from "./text.js";

const HINTS = { like: "Mark hits that you want more of", unlike: "Mark hits that are wrong", neutral: "Kept, but not counted" };
let faces = new Map(); // Kept between drawings, so that marking does not load them all again.

function croppedImage(example) {
  const canvas = element("canvas");
  const whole = element("img", {
    src: previewUrl(example),
    load() {
      const [left, top, right, bottom] = example.crop.map((side) => (side * whole.naturalWidth) / example.size[0]);
      Object.assign(canvas, { width: Math.ceil(right - left), height: Math.ceil(bottom - top) });
      canvas.getContext("2d").drawImage(whole, -left, -top);
    },
  });
  return canvas;
}

async function faceOf(example) {
  if (example.crop && example.size) return croppedImage(example);
  return example.upload ? image(previewUrl(example)) : pictureOf(await getItem(example.item), "thumbnail");
}

function crop(example) {
  const done = (cropped) => refine({ examples: examples.map((other) => (other === example ? cropped : other)) });
  if (example.upload) openCrop(example, done);
  else getItem(example.item).then((item) => cropItem(item, example, done)).catch(report);
}

function remove(example) {
  setExamples(examples.filter((other) => other !== example));
  byId("refine").focus();
}

function draw() {
  const known = faces;
  faces = new Map();

  function entry(example) {
    const number = examples.indexOf(example) + 1;
    if (example.text !== undefined) {
      return element("li", { class: "example words", title: shown(example.text) }, removableChip(`“${shown(example.text)}”`, () => remove(example)));
    }
    const key = JSON.stringify(example);
    faces.set(key, known.get(key) ?? faceOf(example).catch(() => icon("picture")));
    const label = `Crop example #${number}`;
    const face = element("button", { class: "face", title: label, "aria-label": label, click: () => crop(example) });
    faces.get(key).then((picture) => face.append(picture));
    return element("li", { class: "example" }, face,
      iconButton("close", `Remove example #${number}`, () => remove(example), { class: "remove" }));
  }

  fill(byId("groups"), Object.entries(ROLES).map(([role, name]) => {
    const members = examples.filter((example) => example.role === role);
    return element("div", { class: "group", "data-role": role, role: "group", "aria-label": `${name} examples` },
      element("h2", {}, name, members.length > 0 && element("span", { class: "wide" }, ` · ${members.length}`)),
      element("ul", {}, members.length ? members.map(entry) : element("li", { class: "muted" }, HINTS[role])));
  }));
  byId("tray").hidden = !examples.length && !query.examples.length;
  byId("refine").disabled = !hasNewMarks();
}

on("marks", draw);
byId("refine").addEventListener("click", () => refine());
