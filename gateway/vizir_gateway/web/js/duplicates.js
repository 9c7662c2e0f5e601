// The review of duplicates: each group side by side. It tags and copies paths, and never touches a file.
import { get, post } from "./api.js";
import { openDetail } from "./detail.js";
import { openDialog } from "./dialog.js";
import { byId, element, fill } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { refreshStatus } from "./library.js";
import { report, toast } from "./messages.js";
import { pictureOf } from "./picture.js";
import { go, query } from "./query.js";
import { baseName, counted, fileSize, shown } from "./text.js";

const GROUPS_A_PAGE = 20;
const COPIES_AT_ONCE = 12;
const tagName = element("input", { value: "duplicate", size: 12 });

async function copyPaths(hits) {
  if (!navigator.clipboard) return toast("Browsers offer the clipboard only on this machine or over HTTPS. Select the paths instead.");
  // Escaped, since a line break in a name would make two paths of it.
  await navigator.clipboard.writeText(hits.map((hit) => shown(hit.path)).join("\n"));
  toast(`${counted(hits.length, "path")} copied.`);
}

function card(hit, standing) {
  const { distance, ...item } = hit;
  return element("li", { class: standing === "Best" ? "copy best" : "copy" },
    element("button", { class: "look", "aria-label": `Look at ${baseName(hit.path)}`, click: () => openDetail(item) }, pictureOf(item, "thumbnail", "")),
    element("p", { class: "standing" }, element("b", {}, standing),
      iconButton("copy", `Copy the path of ${baseName(hit.path)}`, () => copyPaths([hit]).catch(report))),
    element("p", {}, `${hit.width} × ${hit.height}`),
    element("p", {}, `${fileSize(hit.size)}, ${shown(hit.format)}`),
    element("p", {}, hit.date?.slice(0, 16).replace("T", " ")),
    element("p", { class: "muted" }, shown(hit.path)),
    hit.tags?.length > 0 && element("p", { class: "tags" }, icon("tag"), hit.tags.map(shown).join(", ")));
}

function groupView(group, number) {
  const [best, ...others] = group;
  // Tags belong to the content, so one on an identical file would mark the best copy too.
  const lesser = others.filter((hit) => hit.id !== best.id);
  const standing = (hit) => (hit === best ? "Best" : hit.id === best.id ? "Identical" : hit.damaged ? "Damaged" : "Copy");
  const list = element("ul", { class: "copies" });
  const more = element("button", { click: () => draw(list.children.length + 10 * COPIES_AT_ONCE) }, "Show more");

  function draw(count) {
    fill(list, group.slice(0, count).map((hit) => card(hit, standing(hit))));
    more.hidden = count >= group.length;
  }

  async function tag() {
    const name = tagName.value.trim();
    await post("labels", { kind: "tag", name, items: lesser.map((hit) => hit.id) });
    for (const hit of lesser) hit.tags = [...new Set(hit.tags).add(name)];
    draw(list.children.length);
    await refreshStatus();
  }

  draw(COPIES_AT_ONCE);
  return element("section", { "aria-label": `Group ${number}` },
    element("div", { class: "row" },
      element("h2", {}, counted(group.length, "file"), " ",
        element("span", { class: "muted" }, `${fileSize(others.reduce((sum, hit) => sum + hit.size, 0))} besides the best`)),
      lesser.length > 0 && element("button", { click: () => tag().catch(report) }, icon("tag"), "Tag the lesser copies"),
      element("button", { click: () => copyPaths(others).catch(report) }, icon("copy"), "Copy the other paths")),
    list, more);
}

/** Expands a hit of a search that folds copies. */
export function openCopies(hit) {
  if (!hit.copies?.length) return;
  openDialog(`Copies of ${baseName(hit.path)}`,
    element("ul", { class: "copies" }, card(hit, "Hit"), hit.copies.map((copy) => card(copy, "Copy"))), "large");
}

function pager(page, pages, turned) {
  const step = (label, to) =>
    element("button", { disabled: to < 0 || to >= pages ? "" : null, click: () => go({ duplicates: { turned, page: to } }) }, label);
  return element("nav", { class: "row", "aria-label": "Pages" },
    step("Previous", Math.min(page, pages) - 1), `Page ${page + 1} of ${pages}`, step("Next", page + 1));
}

/** Fetches what the query's `duplicates` asks for. What it returns has a `title`, and can `show` it. */
export async function loadDuplicates() {
  const { turned = false, page = 0 } = query.duplicates;
  const offset = page * GROUPS_A_PAGE;
  byId("count").textContent = "Comparing pictures…";
  const { total, groups, notes } = await get("duplicates", { ...query.where, turned, offset, limit: GROUPS_A_PAGE });
  const toggle = element("input", { type: "checkbox", checked: turned ? "" : null, change: () => go({ duplicates: { turned: !turned } }) });
  const node = element("div", { class: "duplicates" },
    element("div", { class: "row" },
      element("label", {}, toggle, "Also turned and mirrored copies"),
      total > 0 && element("label", {}, "Tag with", tagName),
      element("p", { class: "muted" }, "Nothing here changes or deletes a file.")),
    notes.map((note) => element("p", { class: "note" }, note)),
    total ? groups.map((group, n) => groupView(group, offset + n + 1)) : element("h2", {}, "No duplicates"),
    total > groups.length && pager(page, Math.ceil(total / GROUPS_A_PAGE), turned));
  return {
    title: "Duplicates",
    show() {
      byId("count").textContent = counted(total, "group");
      const pane = fill(byId("duplicates"), node);
      pane.scrollTop = 0;
      pane.focus();
    },
  };
}
