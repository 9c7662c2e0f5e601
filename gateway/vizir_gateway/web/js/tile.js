// One picture in the grid, and the keys that act on it.
import { cropItem } from "./crop.js";
import { openDetail } from "./detail.js";
import { element } from "./dom.js";
import { openCopies } from "./duplicates.js";
import { icon, iconButton } from "./icons.js";
import { MARK_KEYS, markButtons } from "./marks.js";
import { outlineOf } from "./outline.js";
import { pictureOf } from "./picture.js";
import { roleOf, searchWith, toggleMark } from "./query.js";
import { reason } from "./reasons.js";
import { baseName, shown } from "./text.js";
import { isMoving, nameOf, timeLabel } from "./video.js";

const searchLike = (item) => searchWith([{ item: item.id }]);

export function tile(item) {
  const name = baseName(item.path);
  const isHit = "distance" in item;
  const [distance, why] = isHit ? [item.distance.toFixed(3), reason(item)] : [];
  return element("div", {
    class: "tile",
    "data-role": isHit ? roleOf(item.id) : null,
    "data-label": isHit ? `${nameOf(item)}, distance ${distance}. ${why}` : nameOf(item),
  },
    element("button", { class: "picture", tabindex: -1, "aria-label": `Find pictures like ${name}`, click: () => searchLike(item) },
      pictureOf(item, "thumbnail"),
      outlineOf(item),
      isMoving(item) && element("span", { class: "time" }, icon("play"), timeLabel(item))),
    element("div", { class: "caption" },
      element("span", { class: "name clip", title: shown(item.path) }, name),
      isHit && [
        element("span", { class: "distance", title: "Distance: 0 is the same, about 0.5 is unrelated" }, distance),
        element("span", { class: "why", title: why }, why),
      ]),
    item.copies?.length > 0 &&
      element("button", { class: "chip folded", tabindex: -1, "aria-label": `Copies of ${name}`, click: () => openCopies(item) }, icon("copy"), `+${item.copies.length}`),
    isHit && markButtons(item.id, { compact: true }),
    iconButton(isMoving(item) ? "play" : "info", isMoving(item) ? "Play" : "Details", () => openDetail(item), { class: "details", tabindex: -1 }));
}

/** Returns whether the key means something. */
export function pressed(key, item) {
  const actions = { enter: searchLike, " ": openDetail, i: openDetail, c: cropItem, d: openCopies };
  for (const [letter, role] of Object.entries(MARK_KEYS)) actions[letter] = () => toggleMark(item.id, role);
  const action = actions[key.toLowerCase()];
  action?.(item);
  return Boolean(action);
}
