import { itemUrl } from "./api.js";
import { element } from "./dom.js";
import { icon } from "./icons.js";

/** An image that gives way to a symbol if it cannot be had. */
export function image(src, alt = "") {
  const node = element("img", { src, alt, decoding: "async", draggable: false, error: () => node.replaceWith(icon("picture")) });
  return node;
}

export const hasPixels = (item) => item.kind !== "description";
export const pictureOf = (item, part, alt) => (hasPixels(item) ? image(itemUrl(item.id, part), alt) : icon("picture"));
