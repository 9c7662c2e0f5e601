// Runs the query, and shows its items or hits.
import { loadAssessment } from "./assessing.js";
import { closeDialogs } from "./dialog.js";
import { byId, fill, showText } from "./dom.js";
import { loadDuplicates } from "./duplicates.js";
import { showFloor } from "./floor.js";
import { openFolders } from "./folders.js";
import { Grid } from "./grid.js";
import { removableChip } from "./icons.js";
import { refreshStatus } from "./library.js";
import { closeMap, loadMap } from "./maps.js";
import { notice, report, showError } from "./messages.js";
import { canStepBack, go, linkTo, on, query } from "./query.js";
import { Hits, Items } from "./sources.js";
import { baseName, counted, shown, spoken } from "./text.js";
import { pressed, tile } from "./tile.js";
import { isMoving } from "./video.js";

const SLOW_MS = 1500;

export const grid = new Grid(byId("grid"), { tile, pressed });
const main = document.querySelector("main");
const positions = new Map(); // Where the user left each place in the library.
let source;
let drawn = {};

const isSearch = () => query.examples.length > 0;
const isRestricted = () => Object.keys(query.where).length > 0 || (isSearch() && query.options.condition);

function chips(part, describe) {
  return Object.entries(query[part]).map(([name, value]) =>
    removableChip(describe(name, value), () => {
      const { [name]: _, ...others } = query[part];
      go({ [part]: others });
    }));
}

function drawTitle(title) {
  document.title = `${title} · VizIR`;
  byId("title").textContent = title;
}

function searchTitle() {
  const words = query.examples.find((example) => example.text && example.role === "like");
  return words ? `Pictures of “${shown(words.text.replace(/^(.{60}).+/su, "$1…"))}”` : "Similar pictures";
}

function drawHeading() {
  const { collection, tag, folder } = query.where;
  const title = isSearch() ? searchTitle() : baseName(String(folder ?? "")) || shown(collection ?? tag ?? "All pictures");
  const { video, tree } = query.map ?? {};
  if (!video) drawTitle(query.assessment ? "What works here?" : query.duplicates ? "Duplicates" : title);
  byId("map-tools").hidden = isSearch() || Boolean(query.assessment || query.duplicates);
  byId("trees").hidden = !video;
  byId("item-views").hidden = Boolean(video);
  const chosen = { "tree-time": tree === "time", "tree-content": tree === "content", "items-grid": !tree, "items-map": Boolean(tree), fold: Boolean(query.options.fold) };
  for (const [id, isChosen] of Object.entries(chosen)) byId(id).setAttribute("aria-pressed", isChosen);
  byId("back").hidden = !canStepBack();
  byId("search-tools").hidden = !isSearch();
  for (const view of ["grid", "panel"]) byId(`view-${view}`).setAttribute("aria-pressed", query.view === view);
  fill(byId("filters"),
    chips("where", (name, value) => `${spoken(name)}: ${name === "folder" ? baseName(String(value)) : shown(value)}`),
    isSearch() && chips("options", (name, value) => spoken(name) + (typeof value === "string" ? `: ${shown(value)}` : "")));
}

function drawSummary() {
  byId("count").textContent = counted(source.total, isSearch() ? "hit" : "picture");
  byId("hint").hidden = isSearch() || !source.total;
  byId("fold").hidden = !query.options.fold && !source.hits?.some(isMoving);
  byId("more").hidden = !source.hasMore;
  showText(byId("notes"), (source.notes ?? []).map(shown).join("\n"));
  if (!byId("floor").hidden) showFloor(source.hits);
}

function drawEmpty() {
  if (isRestricted()) {
    const { condition, ...options } = query.options;
    notice("search", "Nothing matches", "No picture passes these restrictions.", ["Clear them", () => go({ where: {}, options })]);
  } else {
    notice("picture", "No pictures yet", "Add a folder, then click any picture to find others like it. Your files are only read.",
      ["Choose a folder", openFolders]);
  }
}

function draw(link) {
  const onFloor = isSearch() && query.view === "panel";
  closeMap();
  byId("maps").hidden = true;
  byId("floor").hidden = !onFloor;
  byId("grid").hidden = onFloor;
  byId("notice").hidden = true;
  grid.show(source, positions.get(link));
  drawn = { link, source };
  drawSummary();
  if (!source.total && !onFloor) drawEmpty();
}

async function runMap() {
  const asked = query;
  source = null;
  drawn = {};
  let failure;
  const loaded = await loadMap().catch((error) => void (failure = error));
  if (asked !== query) return;
  main.setAttribute("aria-busy", false);
  for (const id of ["grid", "floor", "hint", "notes", "notice"]) byId(id).hidden = true;
  byId("count").textContent = loaded?.summary ?? "";
  byId("maps").hidden = !loaded || loaded.isEmpty;
  if (loaded?.title) drawTitle(loaded.title);
  if (byId("maps").hidden) closeMap();
  if (failure) notice("warning", "This map cannot be shown", failure, query.map.path ? ["Go to the top layer", () => go({ map: { ...query.map, path: "", cell: undefined } })] : ["Try again", retry]);
  else if (loaded.isEmpty) drawEmpty();
  else loaded.show();
}

/** Shows the pane with this id in place of the pictures. */
async function runPane(pane, load) {
  const asked = query;
  source = null;
  drawn = {};
  let failure;
  const loaded = await load().catch((error) => void (failure = error));
  if (asked !== query) return;
  main.setAttribute("aria-busy", false);
  closeMap();
  for (const id of ["grid", "floor", "maps", "hint", "notes", "notice"]) byId(id).hidden = true;
  byId("count").textContent = "";
  byId(pane).hidden = !loaded;
  if (failure) return notice("warning", "This cannot be shown", failure, ["Try again", retry]);
  drawTitle(loaded.title);
  loaded.show();
}

export async function run() {
  if (drawn.source instanceof Items) positions.set(drawn.link, grid.position);
  const link = linkTo({ ...query, view: "grid" });
  source?.close();
  main.setAttribute("aria-busy", true);
  if (!query.duplicates) fill(byId("duplicates")).hidden = true;
  if (query.assessment) return runPane("assessing", loadAssessment);
  fill(byId("assessing")).hidden = true;
  if (query.duplicates) return runPane("duplicates", loadDuplicates);
  if (query.map) return runMap();
  const mine = (source = isSearch() ? new Hits(query) : new Items(query));
  let failure;
  const slow = setTimeout(() => {
    if (mine === source && query.examples.some((example) => example.text)) byId("count").textContent = "Loading the model for words…";
  }, SLOW_MS);
  await mine.load().catch((error) => (failure = error));
  clearTimeout(slow);
  if (mine !== source) return;
  main.setAttribute("aria-busy", false);
  for (const id of ["option-error", "floor-error"]) showError(byId(id), failure);
  mine.grew = () => {
    grid.update();
    drawSummary();
  };
  draw(link);
  if (!failure) return;
  byId("option-error").scrollIntoView({ block: "nearest" });
  byId("count").textContent = "";
  if (!byId("floor").hidden) return; // The panel stays, so that its condition can be corrected.
  notice("warning", isSearch() ? "This search did not work" : "The pictures cannot be listed", failure, ["Try again", retry]);
}

function retry() {
  run();
  refreshStatus().catch(report);
}

/** After the library has changed. Hits stay, since the user may be marking them. */
export function refreshItems() {
  if (isSearch() || query.map?.video || query.assessment) return;
  closeMap();
  run();
}

on("query", () => {
  closeDialogs();
  drawHeading();
  run();
});
byId("more").addEventListener("click", () => source.more());
