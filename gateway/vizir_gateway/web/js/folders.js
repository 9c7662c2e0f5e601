// Choosing a folder to add, under the server's roots.
import { get, post } from "./api.js";
import { openDialog } from "./dialog.js";
import { element, fill } from "./dom.js";
import { icon } from "./icons.js";
import { watchJob } from "./jobs.js";
import { showError } from "./messages.js";
import { togglePlaces } from "./places.js";
import { baseName, shown } from "./text.js";

export function openFolders() {
  const where = element("p", { class: "clip", role: "status" }, "Loading…");
  const list = element("ul", { class: "folders", "aria-label": "Folders" });
  const collection = element("input");
  const error = element("p", { class: "error", role: "alert", hidden: "" });
  const add = element("button", { class: "primary", disabled: "" }, "Add this folder");
  const fail = (failure) => showError(error, failure);
  let trail = [];

  const entry = (symbol, text, next) =>
    element("li", {}, element("button", { type: "button", class: "quiet", click: () => enter(next).catch(fail) },
      icon(symbol), element("span", { class: "clip" }, text)));

  async function enter(next) {
    const path = next.at(-1);
    const { roots, folders } = await get("folders", path ? { path } : {});
    if (!path && roots.length === 1) return enter(roots);
    trail = next;
    showError(error, null);
    where.textContent = path ? shown(path) : "The folders that this server may read";
    add.disabled = !path;
    const inside = path ? folders : roots;
    const nothing = path ? "No folders inside." : "None yet. Start the server with “vizir serve --root FOLDER”.";
    fill(list,
      trail.length > (roots.length === 1 ? 1 : 0) && entry("back", "Up", trail.slice(0, -1)),
      inside.map((folder) => entry("folder", path ? baseName(folder) : shown(folder), [...trail, folder])),
      !inside.length && element("li", { class: "muted" }, nothing));
    list.querySelector("button")?.focus();
  }

  async function start() {
    const { id } = await post("jobs", { path: trail.at(-1), collection: collection.value.trim() || undefined });
    dialog.close();
    togglePlaces(true);
    watchJob({ id, path: trail.at(-1), state: "running" });
  }

  function submit(event) {
    event.preventDefault();
    start().catch(fail);
  }

  const dialog = openDialog("Add a folder", element("form", { class: "stack", submit },
    where, list, error, element("div", { class: "row" }, element("label", {}, "Collection (optional)", collection), add)));
  enter([]).catch(fail);
}
