import { itemUrl } from "./api.js";
import { loadInTurn } from "./decoding.js";
import { element } from "./dom.js";
import { icon } from "./icons.js";
import { frameUrl, isMoving, isWholeVideo, momentOf, SMALL_FRAME } from "./video.js";

/** An image that gives way to a symbol if it cannot be had. */
export function image(src, alt = "") {
  const node = element("img", { src, alt, decoding: "async", draggable: false, error: () => node.replaceWith(icon("picture")) });
  return node;
}

export const hasPixels = (item) => item.kind !== "description";

/** A whole video shows its Micon. A hit in one shows its shot's thumbnail, until the frame that matched has come. */
export function pictureOf(item, part, alt) {
  if (!hasPixels(item)) return icon("picture");
  if (!isMoving(item) || item.missing) return image(itemUrl(item.id, part), alt);
  const node = image(itemUrl(item.id, isWholeVideo(item) ? "micon" : "thumbnail"), alt);
  if ("distance" in item) loadInTurn(frameUrl(item.video, momentOf(item), SMALL_FRAME), () => node.isConnected, ({ src }) => (node.src = src));
  return node;
}
