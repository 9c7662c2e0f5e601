// Videos and their shots, as the page names and shows them.
import { itemUrl } from "./api.js";
import { baseName, timeCode } from "./text.js";

export const SMALL_FRAME = 256;

export const isMoving = (item) => item.kind === "video";
export const isWholeVideo = (item) => item.video === item.id;
export const frameUrl = (video, time, size) => `${itemUrl(video, "frame")}?time=${time}&size=${size}`;
export const span = ({ start, end }) => `${timeCode(start ?? 0, end - (start ?? 0) < 10)}–${timeCode(end, end - (start ?? 0) < 10)}`;

/** Where playing begins: the moment that a search found, or else the item's start. */
export const momentOf = (item) => ("distance" in item ? item.time : null) ?? item.start ?? 0;

/** A whole video is known by its length, and a shot or hit by its moment. */
export function timeLabel(item) {
  if (!isMoving(item)) return "";
  return isWholeVideo(item) && !("distance" in item) ? timeCode(item.end ?? 0) : `at ${timeCode(momentOf(item), true)}`;
}

export const nameOf = (item) => [baseName(item.path), timeLabel(item)].filter(Boolean).join(", ");
