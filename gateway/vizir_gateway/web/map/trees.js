// The two trees, as the server gives them. A place is a `tree`, a `path` of cell numbers such as "3.17", and perhaps a `cell`.
import { get, itemUrl } from "../js/api.js";
import { counted, timeCode } from "../js/text.js";
import { frameUrl, SMALL_FRAME, span } from "../js/video.js";

export const TREES = { time: "Time tree", content: "Content tree" };
export const steps = (path) => (path ? path.split(".") : []);
export const below = ({ tree, path }, cell) => ({ tree, path: [...steps(path), cell.cell].join(".") });
export const above = ({ tree, path }) => (path ? { tree, path: steps(path).slice(0, -1).join("."), cell: Number(steps(path).at(-1)) } : null);

/** Of one video or, without one, of the items that pass `where`. */
export class Trees {
  #maps = new Map();

  constructor(video, where) {
    this.video = video;
    this.where = where;
  }

  async map({ tree, path }) {
    const key = `${tree}/${path}`;
    if (!this.#maps.has(key)) {
      this.#maps.set(key, await (tree === "time"
        ? get(`maps/time/${encodeURIComponent(this.video)}`, { path })
        : get("maps/content", { ...(this.video ? { video: this.video } : this.where), path })));
    }
    return this.#maps.get(key);
  }

  /** The place in the other tree that matches a cell. */
  match({ tree, path }, cell) {
    return get("maps/switch", { video: this.video, tree, path, cell: cell.cell });
  }

  /** How the cells of a map look. */
  faces(tree, map) {
    const isShort = tree === "content" || (map.end - (map.start ?? 0)) / map.cells.length < 2;
    return (cell) => {
      const thumbnail = itemUrl(cell.item, "thumbnail");
      if (tree === "time") {
        const label = timeCode(cell.time ?? 0, isShort);
        return { thumbnail, frame: frameUrl(this.video, cell.time ?? 0, SMALL_FRAME), label, name: cell.has_children ? `${span(cell)}, opens` : `Frame at ${label}` };
      }
      if (cell.count > 1) return { thumbnail, label: `×${cell.count.toLocaleString("en")}`, name: counted(cell.count, this.video ? "shot" : "picture") };
      return this.video ? { thumbnail, label: timeCode(cell.start ?? 0, true), name: `Shot ${span(cell)}` } : { thumbnail, label: "", name: "1 picture" };
    };
  }

  /** What a map holds, in a few words. */
  summary(tree, map) {
    return tree === "time" ? span(map) : counted(map.cells.reduce((sum, cell) => sum + cell.count, 0), this.video ? "shot" : "picture");
  }
}
