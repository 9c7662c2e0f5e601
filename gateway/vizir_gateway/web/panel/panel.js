// <vizir-panel>: the 2.5D panel of Eidenberger, "Visual Information Retrieval", 2004.
import { timeCode } from "../js/text.js";
import { ARROWS, announce, attach, button, element, group, iconButton, press } from "../toolkit/controls.js";
import { Camera } from "./camera.js";
import { ConditionEditor } from "./editor.js";
import { watchGestures } from "./gestures.js";
import { rectangle, sidesOf } from "./regions.js";
import { arrange, paint } from "./scene.js";
import { Thumbnails } from "./thumbnails.js";

const FIRST_AXES = ["color-structure", "edge-histogram"];
const MODES = { move: "Move", include: "Include", exclude: "Exclude" };
const ROLES = { like: "Positive", unlike: "Negative", neutral: "Neutral" };
const COLORS = ["bg", "surface", "text", "muted", "line", "accent", "positive", "negative"];
const KEYS = "Arrows pan, + and − zoom, Space sets a rectangle's corners. J and K step through hits, and P, N and O mark one.";

class Panel extends HTMLElement {
  camera = new Camera();
  /** The hits on the floor in the last frame, from back to front. */
  sprites = [];
  #hits = [];
  #marks = {};
  #applied = "";
  #mode = "move";
  #draft = null;
  #selected = null;
  #hovered = null;
  #frame = 0;
  #redraw = () => (this.#frame ||= requestAnimationFrame(() => this.#draw()));
  #thumbnails = new Thumbnails(this.#redraw);
  #darkness = matchMedia("(prefers-color-scheme: dark)");
  #resizes = new ResizeObserver(this.#redraw);
  #themes = new MutationObserver(this.#redraw);
  #canvas = element("canvas", {
    tabindex: 0, role: "application", "aria-label": `Hits by distance. ${KEYS}`,
    onkeydown: (event) => this.#key(event), onfocus: this.#redraw, onblur: this.#redraw,
    ondblclick: () => this.#pick(),
  });
  #selects = ["Across", "Depth"].map((name) => element("select", { "aria-label": name, onchange: () => this.#fit() }));
  #modes = Object.entries(MODES).map(([value, name]) => button(name, () => this.#setMode(value), { value, class: value }));
  #roles = Object.entries(ROLES).map(([value, name]) => button(name, () => this.#mark(value), { value, class: value }));
  #actions = element("div", { class: "bar", hidden: true }, group("Mark", ...this.#roles), button("Details", () => this.#pick()));
  #caption = element("p", { class: "hint", "aria-live": "polite" });
  #editor = new ConditionEditor({
    onchange: this.#redraw,
    onapply: (text) => announce(this, "condition", { text }),
    onshow: (axes) => this.#showAxes(axes),
  });

  constructor() {
    super();
    const degrees = element("span", { class: "degrees" }, `${this.camera.tilt}°`);
    const tilt = element("input", { type: "range", min: 0, max: 90, value: this.camera.tilt, "aria-label": "Tilt", oninput: () => {
      this.camera.tilt = tilt.valueAsNumber;
      degrees.textContent = `${tilt.value}°`;
      this.#redraw();
    } });
    attach(this, new URL("panel.css", import.meta.url),
      element("div", { class: "bar" },
        group("Tool", ...this.#modes),
        element("div", { class: "bar axes" }, ...this.#selects.map((select) => element("label", {}, select.ariaLabel, select))),
        element("label", {}, "Tilt", tilt, degrees),
        group("Zoom",
          iconButton("Zoom out", "M5 10h10", () => this.#zoom(1 / 1.4)),
          iconButton("Zoom in", "M5 10h10M10 5v10", () => this.#zoom(1.4)),
          iconButton("Fit", "M4 8V4h4M12 4h4v4M16 12v4h-4M8 16H4v-4", () => this.#fit()))),
      element("div", { class: "desk" },
        element("div", { class: "stage" }, this.#canvas, element("div", { class: "bar caption" }, this.#caption, this.#actions)),
        this.#editor.node));
    this.#setMode("move");
    watchGestures(this.#canvas, {
      hover: (place) => this.#hover(this.#hitAt(place)),
      tap: (place) => this.#select(this.#hitAt(place)),
      drag: (start, last, place, event) => {
        if (this.#mode === "move" || event.shiftKey || event.buttons & 4) this.#pan(last, place);
        else this.#setDraft([start, place].map((each) => this.camera.unproject(each)));
      },
      drop: () => this.#finishDraft(),
      cancel: () => this.#setDraft(null),
      pinch: (last, place, factor) => {
        this.#pan(last, place);
        this.#zoom(factor, this.camera.unproject(place));
      },
    });
  }

  connectedCallback() {
    this.#resizes.observe(this.#canvas);
    this.#themes.observe(document.documentElement, { attributes: true });
    this.#darkness.addEventListener("change", this.#redraw);
  }

  disconnectedCallback() {
    this.#resizes.disconnect();
    this.#themes.disconnect();
    this.#darkness.removeEventListener("change", this.#redraw);
  }

  get hits() {
    return this.#hits;
  }

  set hits(given) {
    const hits = (given ?? []).filter((hit) => Object.keys(hit.coordinates ?? {}).length);
    if (hits.length === this.#hits.length && hits.every((hit, rank) => hit === this.#hits[rank])) return;
    this.#hits = this.#editor.hits = hits;
    this.#thumbnails.keepOnly(new Set(hits.map((hit) => hit.id)));
    this.#hovered = null;
    this.#select(hits.find((hit) => hit.id === this.#selected?.id));
    if (hits.length) this.#showAxes([...this.#axes, ...FIRST_AXES]);
  }

  get marks() {
    return this.#marks;
  }

  set marks(marks) {
    this.#marks = marks ?? {};
    this.#select(this.#selected);
  }

  get condition() {
    return this.#editor.text;
  }

  /** Setting the same text again keeps the rectangles that were not applied yet. */
  set condition(text) {
    if ((text ?? "") !== this.#applied) this.#editor.text = this.#applied = text ?? "";
  }

  get #axes() {
    return this.#selects.map((select) => select.value);
  }

  #showAxes(wanted) {
    const names = Object.keys(this.#hits[0]?.coordinates ?? {});
    const chosen = [...new Set([...wanted, ...this.#axes, ...names])].filter((name) => names.includes(name));
    this.#selects.forEach((select, axis) => {
      select.replaceChildren(...names.map((name) => new Option(name, name)));
      select.value = chosen[axis] ?? chosen[0];
    });
    this.#fit();
  }

  #fit() {
    const points = this.#hits.map((hit) => this.#axes.map((name) => hit.coordinates[name]));
    // The examples lie at the origin, far from the rest, and would leave most of the floor empty.
    const others = points.filter((point) => point.some((value) => value > 0));
    this.camera.fit(others.length > 1 ? others : points);
    this.#setDraft(null);
  }

  #zoom(factor, about) {
    this.camera.zoom(factor, about);
    this.#redraw();
  }

  #pan(from, to) {
    const [held, under] = [from, to].map((place) => this.camera.unproject(place));
    this.camera.pan(held.map((value, axis) => value - under[axis]));
    this.#redraw();
  }

  #setMode(mode) {
    this.#mode = this.#canvas.dataset.mode = mode;
    press(this.#modes, mode);
    this.#setDraft(null);
  }

  #setDraft(corners) {
    this.#draft = corners;
    this.#redraw();
  }

  get #draftRegion() {
    return { node: rectangle(this.#axes, ...this.#draft, this.camera.span), excludes: this.#mode === "exclude" };
  }

  #finishDraft() {
    if (this.#draft && this.#hits.length) this.#editor.add(this.#draftRegion);
    this.#setDraft(null);
  }

  #hitAt(place) {
    if (!place) return null;
    const [x, y] = place;
    const under = this.sprites.filter(({ left, top, width, height }) => x >= left && x <= left + width && y >= top && y <= top + height);
    return (under.findLast(({ hit }) => this.#editor.inside?.has(hit.id)) ?? under.at(-1))?.hit;
  }

  #hover(hit) {
    if (hit === this.#hovered) return;
    this.#hovered = hit;
    this.#canvas.title = hit ? this.#describe(hit) : "";
    this.#redraw();
  }

  #select(hit) {
    this.#selected = hit;
    this.#actions.hidden = !hit;
    press(this.#roles, this.#marks[hit?.id]);
    this.#redraw();
  }

  #describe(hit) {
    const distances = this.#axes.map((name) => `${name} ${hit.coordinates[name].toFixed(3)}`);
    return [(hit.path ?? hit.id).split(/[\\/]/).at(-1), ...(hit.video ? [timeCode(hit.time ?? 0, true)] : []), ...distances].join(" · ");
  }

  #pick() {
    if (this.#selected) announce(this, "pick", { id: this.#selected.id });
  }

  #mark(role) {
    if (this.#selected) announce(this, "mark", { id: this.#selected.id, role });
  }

  #step(by) {
    const inView = new Set(this.sprites.map((sprite) => sprite.hit));
    const ranked = this.#hits.filter((hit) => inView.has(hit));
    const rank = ranked.indexOf(this.#selected);
    this.#hovered = null;
    this.#select(ranked.at((rank < 0 ? Math.min(by, 0) : rank + by) % ranked.length));
  }

  #corner() {
    if (this.#draft) return this.#finishDraft();
    if (this.#mode === "move") this.#setMode("include");
    this.#setDraft([[...this.camera.centre], [...this.camera.centre]]);
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    const action = {
      "+": () => this.#zoom(1.25), "=": () => this.#zoom(1.25), "-": () => this.#zoom(0.8),
      p: () => this.#mark("like"), n: () => this.#mark("unlike"), o: () => this.#mark("neutral"),
      j: () => this.#step(1), k: () => this.#step(-1), enter: () => this.#pick(), " ": () => this.#corner(),
      escape: this.#draft && (() => this.#setDraft(null)),
    }[event.key.toLowerCase()];
    if (!arrow && !action) return;
    event.preventDefault();
    if (action) return action();
    const share = event.shiftKey ? 0.01 : 0.05;
    this.camera.pan([arrow[0] * share * this.camera.span[0], -arrow[1] * share * this.camera.span[1]]);
    this.#setDraft(this.#draft && [this.#draft[0], [...this.camera.centre]]);
  }

  #captionText(byKeyboard) {
    if (!this.#hits.length) return "There are no hits to show.";
    if (this.#selected) return this.#describe(this.#selected);
    if (byKeyboard) return KEYS;
    return `${this.sprites.length} of ${this.#hits.length} hits in view. The most alike stand at the front left.`;
  }

  #draw() {
    this.#frame = 0;
    const [canvas, axes] = [this.#canvas, this.#axes];
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!width) return;
    const pixels = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
    const context = canvas.getContext("2d");
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    this.camera.frame(width, height);
    this.sprites = arrange(this.camera, this.#hits, axes, this.#thumbnails);
    const crosshair = canvas.matches(":focus-visible");
    const caption = this.#captionText(crosshair);
    if (caption !== this.#caption.textContent) this.#caption.textContent = caption;
    if (!this.#hits.length) return;
    const rectangles = [...this.#editor.regions, ...(this.#draft ? [this.#draftRegion] : [])]
      .map(({ node, excludes }) => ({ sides: sidesOf(node, axes), excludes }))
      .filter(({ sides }) => sides);
    paint(context, this.camera, this.#colors(), {
      axes, rectangles, crosshair, sprites: this.sprites, marks: this.#marks,
      inside: this.#editor.inside, current: this.#hovered ?? this.#selected,
    });
  }

  #colors() {
    const style = getComputedStyle(this.#canvas);
    const colors = { font: style.fontFamily };
    for (const name of COLORS) {
      // A variable may hold light-dark(), which only a real property resolves.
      this.#canvas.style.color = `var(--${name})`;
      colors[name] = style.color;
    }
    return colors;
  }
}

customElements.define("vizir-panel", Panel);
