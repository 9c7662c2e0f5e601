// Choosing a folder to add, under the server's roots.
import { get, post } from "./api.js";
import { openDialog } from "./dialog.js";
import { element, fill } from "./dom.js";
import { icon } from "./icons.js";
import { watchJob } from "./jobs.js";
import { showError } from "./messages.js";
import { togglePlaces } from "./places.js";
import { heldOf, isInstalled } from "./schemes.js";
import { baseName, shown } from "./text.js";

const EXTRAS = {
  text: ["Words", "slow; downloads a model once"],
  subject: ["Subject", "slow; downloads a model once"],
  object: ["Object", "the same thing from another angle, or from a part"],
};

/** What the library has is ticked, so that the new pictures are found in the same ways. */
async function offerExtras(node) {
  const [schemes, plugins] = await Promise.all([get("schemes"), get("plugins")]);
  const names = Object.keys(EXTRAS).filter((name) => Object.hasOwn(schemes, name) && isInstalled(name, { schemes, plugins }));
  fill(node, element("legend", {}, "Also make it searchable by"), names.map((name) => {
    const held = heldOf(name, { schemes });
    return element("label", { class: "check" },
      element("input", { type: "checkbox", value: held[0] ?? name, checked: held.length ? "" : null }),
      element("span", {}, EXTRAS[name][0], element("span", { class: "muted" }, ` · ${EXTRAS[name][1]}`)));
  })).hidden = !names.length;
}

export function openFolders() {
  const where = element("p", { class: "clip", role: "status" }, "Loading…");
  const list = element("ul", { class: "folders", "aria-label": "Folders" });
  const collection = element("input");
  const extras = element("fieldset", { class: "extras", hidden: "" });
  const error = element("p", { class: "error", role: "alert", hidden: "" });
  const add = element("button", { class: "primary", disabled: "" }, "Add this folder");
  const fail = (failure) => showError(error, failure);
  const offering = offerExtras(extras).catch(fail);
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
    add.disabled = true;
    await offering;
    const ticked = [...extras.querySelectorAll(":checked")].map((box) => box.value);
    const descriptors = ticked.length ? ["default", ...ticked] : undefined;
    const { id } = await post("jobs", { path: trail.at(-1), descriptors, collection: collection.value.trim() || undefined });
    dialog.close();
    togglePlaces(true);
    watchJob({ id, path: trail.at(-1), state: "running" });
  }

  function submit(event) {
    event.preventDefault();
    start().catch(fail).finally(() => (add.disabled = false));
  }

  const dialog = openDialog("Add a folder", element("form", { class: "stack", submit },
    where, list, extras, error, element("div", { class: "row" }, element("label", {}, "Collection (optional)", collection), add)));
  enter([]).catch(fail);
}
