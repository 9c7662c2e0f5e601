// The map browser: one layer of a tree, its neighbours above, below and in the other tree, a player and a history.
import { getItem } from "../js/api.js";
import { openDetail } from "../js/detail.js";
import { element, fill } from "../js/dom.js";
import { icon } from "../js/icons.js";
import { report, toast } from "../js/messages.js";
import { pictureOf } from "../js/picture.js";
import { Player } from "../js/player.js";
import { go, linkTo, query, searchWith } from "../js/query.js";
import { nameOf } from "../js/video.js";
import { hexagons, packed } from "./hexagons.js";
import { above, below, steps, Trees, TREES } from "./trees.js";

const DWELL = 160; // Milliseconds on a cell before its neighbours are fetched, so that the pointer can cross others.
const HISTORY = 12;
const NARROW = matchMedia("(max-width: 600px)");

const pane = (name, title) => {
  const body = element("div", { class: "body" });
  const heading = element("h2", {}, title);
  return { heading, body, node: element("section", { class: `pane ${name}`, "aria-label": title }, heading, body) };
};
const remark = (text) => element("p", { class: "muted" }, text);

export class MapBrowser {
  #panes = { above: pane("above", "Layer above"), below: pane("below", "Layer below"), other: pane("other", "Other tree"), history: pane("history", "History") };
  #active = element("div", { class: "active" });
  #viewer = element("section", { class: "viewer", "aria-label": "Viewer" });
  #visited = [];
  #place;
  #map;
  #drawing;
  #cell;
  #timer;
  #player;
  #redraw = () => this.#drawActive();

  constructor(video, where) {
    this.trees = new Trees(video, where);
    const { above, below, other, history } = this.#panes;
    this.node = element("div", { class: "map-browser" }, this.#active,
      element("div", { class: "neighbours" }, above.node, below.node, video && other.node), this.#viewer, history.node);
    this.#active.addEventListener("pointerleave", () => clearTimeout(this.#timer));
    NARROW.addEventListener("change", this.#redraw);
  }

  close() {
    clearTimeout(this.#timer);
    NARROW.removeEventListener("change", this.#redraw);
    this.#cell = null;
    this.#player?.close();
    this.node.remove();
  }

  show(place, map) {
    clearTimeout(this.#timer);
    [this.#place, this.#map, this.#cell] = [place, map, null];
    const left = this.#visited[0]?.place;
    const wanted = place.cell ?? (left?.tree === place.tree && above(left)?.path === place.path ? above(left).cell : null);
    const asked = map.cells.find((cell) => cell.cell === wanted);
    const first = asked ?? map.cells.reduce((best, cell) => ((cell.time ?? 0) < (best.time ?? 0) ? cell : best));
    this.#drawActive(first);
    this.#select(first);
    if (this.trees.video) this.#cue(first.time ?? 0);
    this.#preview("above", () => above(place), "This is the top layer.", () => this.#place === place);
    this.#remember(place, map);
  }

  focus() {
    this.#drawing.focus();
  }

  /** To the map of the other tree that matches the selected cell. */
  async switchTree() {
    const cell = this.#cell;
    const place = await this.trees.match(this.#place, cell);
    if (cell !== this.#cell) return;
    if (!place.exact) toast(`The ${place.tree} tree does not show this frame, so its shot is marked.`);
    this.#go(place);
  }

  up() {
    if (this.#place.path) this.#go(above(this.#place));
  }

  #at = ({ tree, path, cell }) => ({ map: { video: this.trees.video, tree, path, cell } });
  #go = (place) => go(this.#at(place));

  #drawActive(marked = this.#cell) {
    if (!marked) return;
    const hadFocus = this.node.contains(document.activeElement);
    this.#drawing = hexagons(this.#map, {
      face: this.trees.faces(this.#place.tree, this.#map),
      marked: marked.cell,
      upright: NARROW.matches,
      actions: {
        point: (cell, atOnce) => {
          clearTimeout(this.#timer);
          if (atOnce) this.#select(cell);
          else this.#timer = setTimeout(() => this.#select(cell), DWELL);
        },
        open: (cell) => (cell.has_children ? this.#go(below(this.#place, cell)) : this.#view(cell)),
        pressed: (key, cell) => {
          const action = { " ": () => this.#view(cell), u: () => this.up(), t: this.trees.video && (() => this.switchTree().catch(report)) }[key];
          if (action) action();
          return Boolean(action);
        },
      },
    });
    fill(this.#active, this.#drawing.node);
    if (hadFocus) this.focus();
  }

  #select(cell) {
    if (cell === this.#cell) return;
    this.#cell = cell;
    this.#drawing.mark(cell.cell);
    const [place, isWanted] = [this.#place, () => this.#cell === cell];
    this.#preview("below", () => cell.has_children && below(place, cell), `Nothing lies below this cell. Click it to ${this.trees.video ? "play from there" : "see its details"}.`, isWanted);
    if (!this.trees.video) return this.#showItem(cell, isWanted).catch(report);
    this.#panes.other.heading.textContent = `In the ${place.tree === "time" ? "content" : "time"} tree`;
    this.#preview("other", () => this.trees.match(place, cell), "", isWanted, () => this.switchTree().catch(report));
  }

  /** Fills a small pane with the map at the place that `find` gives. */
  async #preview(name, find, otherwise, isWanted, click) {
    const { body, heading } = this.#panes[name];
    body.ariaBusy = true;
    let content;
    try {
      const place = await find();
      const map = place && (await this.trees.map(place));
      if (!isWanted()) return;
      const summary = map && this.trees.summary(place.tree, map);
      content = map
        ? element("button", { "aria-label": `${heading.textContent}: ${summary}`, click: click ?? (() => this.#go(place)) },
          hexagons(name === "below" ? packed(map) : map, { face: this.trees.faces(place.tree, map), marked: place.cell }).node, element("small", {}, summary))
        : remark(otherwise);
    } catch (error) {
      if (!isWanted()) return;
      content = remark(error.message);
    }
    fill(body, content).ariaBusy = false;
  }

  #view(cell) {
    if (this.trees.video) {
      this.#player.play((this.#place.tree === "time" ? cell.time : cell.start) ?? 0);
      this.#viewer.scrollIntoView({ block: "nearest" });
    } else getItem(cell.item).then(openDetail, report);
  }

  #cue(time) {
    if (this.#player) return this.#player.cue(time);
    this.#player = new Player(this.trees.video, time);
    fill(this.#viewer, this.#player.node, this.#player.searchButton());
  }

  async #showItem(cell, isWanted) {
    const item = await getItem(cell.item);
    if (!isWanted()) return;
    fill(this.#viewer, element("div", { class: "still" }, pictureOf(item, "thumbnail")), element("p", { class: "clip" }, nameOf(item)),
      element("div", { class: "row" },
        element("button", { click: () => searchWith([{ item: item.id }]) }, icon("search"), "Find similar"),
        element("button", { click: () => openDetail(item) }, icon("info"), "Details")));
  }

  #remember(place, map) {
    const others = this.#visited.filter((visit) => visit.place.tree !== place.tree || visit.place.path !== place.path);
    this.#visited = [{ place, summary: this.trees.summary(place.tree, map) }, ...others].slice(0, HISTORY);
    fill(this.#panes.history.body, element("ul", {}, this.#visited.map(({ place, summary }, age) =>
      element("li", {}, element("a", { href: linkTo({ ...query, ...this.#at(place) }), "aria-current": age === 0, title: TREES[place.tree] },
        icon(place.tree === "time" ? "clock" : "map"), element("span", { class: "clip" }, summary), element("small", {}, `Layer ${steps(place.path).length + 1}`))))));
  }
}
