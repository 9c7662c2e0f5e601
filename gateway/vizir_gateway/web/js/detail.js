// One item, large, with its facts and tags.
import { getItem, itemUrl, post } from "./api.js";
import { cropItem } from "./crop.js";
import { facts, openDialog } from "./dialog.js";
import { element, fill } from "./dom.js";
import { icon, removableChip } from "./icons.js";
import { refreshStatus } from "./library.js";
import { browseVideo } from "./maps.js";
import { markButtons } from "./marks.js";
import { report } from "./messages.js";
import { outlineOf } from "./outline.js";
import { hasPixels, pictureOf } from "./picture.js";
import { Player } from "./player.js";
import { searchWith } from "./query.js";
import { reasonTable } from "./reasons.js";
import { screen } from "./screen.js";
import { baseName, fileSize, shown, timeCode } from "./text.js";
import { isMoving, isWholeVideo, momentOf, span } from "./video.js";

function labelEditor(item, kind) {
  const field = `${kind}s`;
  const chips = element("div", { class: "row" });
  const input = element("input", { required: "", placeholder: `Add a ${kind}`, "aria-label": `Add a ${kind}` });

  function draw() {
    const names = item[field] ?? [];
    fill(chips, names.map((name) => removableChip(shown(name), () => change(name, false).catch(report)))).hidden = !names.length;
  }

  async function change(name, attach) {
    await post("labels", { kind, name, items: [item.id], attach });
    item[field] = (await getItem(item.id))[field];
    input.value = "";
    input.focus();
    draw();
    await refreshStatus();
  }

  function submit(event) {
    event.preventDefault();
    change(input.value, true).catch(report);
  }

  draw();
  return [element("h3", {}, field), chips, element("form", { class: "row", submit }, input, element("button", {}, "Add"))];
}

function factsOf(item) {
  const paths = item.paths?.length ? item.paths : [item.path];
  return facts([
    [paths.length > 1 ? "Files" : "File", element("ul", {}, paths.map((path) => element("li", {}, shown(path))))],
    isWholeVideo(item) ? ["Length", timeCode(item.end)] : ["Shot", isMoving(item) && span(item)],
    ["Pixels", item.width && `${item.width} × ${item.height}`],
    ["Size", item.size && `${fileSize(item.size)}, ${shown(item.format)}`],
    ["Date", item.date?.slice(0, 16).replace("T", " ")],
    ["Frames", item.frames > 1 && item.frames],
    ["Notes", [!hasPixels(item) && "Computed elsewhere, perhaps at another size.", item.missing && "The file is missing.", item.damaged && "The file is damaged.", ...(item.notes ?? [])].filter(Boolean).map(shown).join(" ")],
  ]);
}

export function openDetail(item) {
  const name = baseName(item.path);
  const hasFile = hasPixels(item) && !item.missing;
  const player = hasFile && isMoving(item) && new Player(item.video, momentOf(item));
  const dialog = openDialog(name, element("div", { class: "detail" },
    player ? screen(item, player) : element("div", { class: "large-picture" }, pictureOf(item, item.missing ? "thumbnail" : "preview", name), outlineOf(item)),
    element("div", { class: "stack" },
      element("div", { class: player ? "stack actions" : "row" },
        element("button", { class: "primary", autofocus: "", click: () => searchWith([{ item: item.id }]) }, icon("search"), "Find similar"),
        player
          ? [player.searchButton(), element("button", { click: () => browseVideo(item.video) }, icon("map"), "Browse this video as a map")]
          : hasFile && element("button", { click: () => cropItem(item) }, icon("crop"), "Crop")),
      markButtons(item.id),
      "distance" in item && [element("h3", {}, `Distance ${item.distance.toFixed(3)}`), reasonTable(item)],
      element("h3", {}, "Facts"),
      factsOf(item),
      hasFile && element("a", { href: itemUrl(item.id, "file"), download: name }, "Download the original"),
      labelEditor(item, "tag"),
      labelEditor(item, "collection"))), "large");
  if (!player) return;
  dialog.addEventListener("close", () => player.close());
  player.play();
}
