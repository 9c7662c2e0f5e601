// Mounts the map browser, which is loaded when first shown.
import { getItem } from "./api.js";
import { byId } from "./dom.js";
import { report } from "./messages.js";
import { go, query } from "./query.js";
import { baseName } from "./text.js";

let browser;
let subject;

export const browseVideo = (video) => go({ examples: [], where: {}, map: { video, tree: "time", path: "" } });
export const browseItems = () => go({ map: { tree: "content", path: "" } });
export const focusMap = () => browser?.focus();

export function closeMap() {
  browser?.close();
  browser = subject = undefined;
}

/** Fetches the query's map. What it returns has a `title` and a `summary`, and can `show` it. */
export async function loadMap() {
  const { map: place, where } = query;
  const { MapBrowser } = await import("../map/browser.js");
  if (place !== query.map) return null;
  const wanted = JSON.stringify([place.video, where]);
  if (subject !== wanted) {
    closeMap();
    [browser, subject] = [new MapBrowser(place.video, where), wanted];
  }
  const mine = browser;
  const [map, video] = await Promise.all([mine.trees.map(place), place.video && getItem(place.video)]);
  return {
    title: video && baseName(video.path),
    summary: mine.trees.summary(place.tree, map),
    isEmpty: !map.cells.length,
    show() {
      if (!mine.node.isConnected) byId("maps").append(mine.node);
      mine.show(place, map);
      if (document.activeElement === document.body) mine.focus();
    },
  };
}

for (const tree of ["time", "content"]) {
  byId(`tree-${tree}`).addEventListener("click", () => {
    if (tree === query.map.tree) return;
    if (byId("notice").hidden && browser?.node.isConnected) browser.switchTree().catch(report);
    else go({ map: { video: query.map.video, tree, path: "" } });
  });
}
