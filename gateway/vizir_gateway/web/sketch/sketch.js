// <vizir-sketch>: query by sketch. Colour layers and line layers each feed the descriptors that suit them.
import { ARROWS, announce, attach, button, clamp, element, group, iconButton, press } from "../toolkit/controls.js";
import { Drawing, HEIGHT, KINDS, WIDTH, blank, flatten } from "./drawing.js";
import { showLayers } from "./layers.js";
import { FEEDS, fedBy, partsOf } from "./parts.js";
import { TOOLS } from "./tools.js";

// Muted, as the colours of photographs are.
const PALETTE = {
  "Sky blue": "#7fb0dc", Blue: "#2f559c", Green: "#4f8a3c", "Dark green": "#28452a", Yellow: "#e8c53a", Orange: "#dd7f2b",
  Red: "#bf2e2a", Pink: "#dc7fa6", Purple: "#6c4590", Sand: "#cdb58c", Brown: "#745033", White: "#f5f5f2", Grey: "#8a8c8e", Black: "#161616",
};
const INK = "#111111";
const LARGEST = { color: 140, line: 16, eraser: 140 };
const KEYS = "Arrows move the cursor. Space puts the tool down and lifts it. Enter searches.";

class Sketch extends HTMLElement {
  #available = null;
  #tool = TOOLS.brush;
  #sizes = { color: 56, line: 6, eraser: 40 };
  #cursor = [WIDTH / 2, HEIGHT / 2];
  #gesture = null;
  #drawing = new Drawing(() => this.#refresh());
  #canvas = element("canvas", {
    width: WIDTH, height: HEIGHT, tabindex: 0, role: "application", "aria-label": `Sketch. ${KEYS}`,
    onpointerdown: (event) => this.#down(event),
    onpointermove: (event) => event.isPrimary && this.#moveTo(this.#placeOf(event)),
    onpointerup: (event) => event.isPrimary && this.#finish(),
    onpointercancel: () => this.#cancel(),
    onblur: () => this.#finish(),
    onkeydown: (event) => this.#key(event),
  });
  #ring = element("div", { class: "ring" });
  #tools = Object.entries(TOOLS).map(([value, tool]) => iconButton(tool.name, tool.icon, () => this.#take(tool), { value }));
  #swatches = Object.entries(PALETTE).map(([name, value]) =>
    button("", () => this.#setColor(value), { value, class: "swatch", title: name, "aria-label": name }));
  #picker = element("input", {
    type: "color", value: PALETTE["Sky blue"], title: "Any colour", "aria-label": "Any colour",
    oninput: () => this.#setColor(this.#picker.value),
  });
  #size = element("input", { type: "range", min: 2, oninput: () => {
    this.#sizes[this.#tool.size] = this.#size.valueAsNumber;
    this.#moveTo(this.#cursor);
  } });
  #undo = iconButton("Undo", "M7 4L3 8l4 4M3 8h9a4 4 0 0 1 0 8H9", () => this.#drawing.undo());
  #redo = iconButton("Redo", "M13 4l4 4-4 4M17 8H8a4 4 0 0 0 0 8h3", () => this.#drawing.redo());
  #adders = Object.entries(KINDS).map(([kind, name]) => button(`+ ${name}`, () => {
    this.#drawing.add(kind);
    this.#choose(this.#drawing.active);
  }, { "aria-label": `Add a ${name.toLowerCase()} layer` }));
  #layers = element("ul", { "aria-label": "Layers" });
  #status = element("p", { class: "hint", role: "status" });

  constructor() {
    super();
    for (const swatch of this.#swatches) swatch.style.background = swatch.value;
    const toolsFor = (kind) => this.#tools.filter((each) => TOOLS[each.value].kind === kind);
    attach(this, new URL("sketch.css", import.meta.url),
      element("div", { class: "bar" },
        group("Colour tools", ...toolsFor("color")), group("Line tools", ...toolsFor("line")), ...toolsFor(undefined),
        element("label", {}, "Size", this.#size), group("History", this.#undo, this.#redo)),
      element("div", { class: "desk" },
        element("div", { class: "paper" }, this.#canvas, this.#ring),
        element("div", { class: "side" },
          element("div", { class: "palette", role: "group", "aria-label": "Colours" }, ...this.#swatches, this.#picker),
          element("div", { class: "bar" }, element("strong", {}, "Layers"), group("Add a layer", ...this.#adders)),
          this.#layers)),
      element("div", { class: "bar" }, this.#status, button("Clear", () => this.#drawing.clear()),
        button("Search by sketch", () => this.#search(), { class: "primary" })),
      element("p", { class: "hint keys" }, KEYS));
    this.shadowRoot.addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
      event.preventDefault();
      (event.shiftKey ? this.#redo : this.#undo).click();
    });
    this.#setColor(this.#picker.value);
  }

  /** The names of the library's descriptors. Until it is set, all are taken to be there. */
  get available() {
    return this.#available;
  }

  set available(names) {
    this.#available = names;
    this.#refresh();
  }

  #setColor(color) {
    this.#picker.value = color;
    press(this.#swatches, color);
    this.#take(this.#tool.kind === "color" ? this.#tool : TOOLS.brush);
  }

  #take(tool) {
    this.#tool = tool;
    const { active, layers } = this.#drawing;
    const suited = [active, ...layers.toReversed()].find((layer) => layer.kind === tool.kind);
    this.#drawing.activate(suited ?? active);
  }

  #choose(layer) {
    if (this.#tool.kind && this.#tool.kind !== layer.kind) this.#tool = layer.kind === "line" ? TOOLS.pen : TOOLS.brush;
    this.#drawing.activate(layer);
  }

  #say(text, isProblem) {
    this.#status.textContent = text;
    this.#status.classList.toggle("problem", isProblem);
  }

  #refresh() {
    const [tool, drawing] = [this.#tool, this.#drawing];
    press(this.#tools, Object.keys(TOOLS).find((name) => TOOLS[name] === tool));
    Object.assign(this.#size, { disabled: !tool.size, max: LARGEST[tool.size] ?? 100, value: this.#sizes[tool.size] ?? 0 });
    this.#undo.disabled = !drawing.canUndo;
    this.#redo.disabled = !drawing.canRedo;
    for (const adder of this.#adders) adder.disabled = drawing.isFull;
    showLayers(this.#layers, drawing, (layer) => this.#choose(layer));
    const kind = tool.kind ?? drawing.active.kind;
    if (!fedBy(kind, this.#available).length) {
      this.#say(`${KINDS[kind]} will not count: this library has no ${FEEDS[kind].join(" or ")}.`, true);
    } else if (kind === "line") this.#say("Draw the main outlines. To find a photograph, paint its colours too.", false);
    else this.#say("Paint the background too: bare areas take the nearest colour.", false);
    this.#cancel();
  }

  #show(layers) {
    const context = this.#canvas.getContext("2d");
    context.clearRect(0, 0, WIDTH, HEIGHT);
    for (const layer of layers) if (layer.visible) context.drawImage(layer.paint.canvas, 0, 0);
  }

  #placeOf(event) {
    return [(event.offsetX * WIDTH) / this.#canvas.clientWidth, (event.offsetY * HEIGHT) / this.#canvas.clientHeight];
  }

  #down(event) {
    if (!event.isPrimary || event.button) return;
    this.#canvas.setPointerCapture(event.pointerId);
    this.#finish();
    this.#moveTo(this.#placeOf(event));
    this.#begin();
  }

  #begin() {
    const [tool, drawing] = [this.#tool, this.#drawing];
    const suits = () => !tool.kind || tool.kind === drawing.active.kind;
    this.#take(tool);
    if (!suits()) drawing.add(tool.kind);
    if (!suits()) return this.#say("There is no room for another layer. Delete one first.", true);
    if (!drawing.active.visible) return this.#say(`${drawing.active.name} is hidden. Show it to draw on it.`, true);
    this.#gesture = { layer: drawing.active, points: [], paint: blank(), seen: flatten(drawing.layers) };
    this.#moveTo(this.#cursor);
    if (tool.atOnce) this.#finish();
  }

  #moveTo([x, y]) {
    this.#cursor = [clamp(x, 0, WIDTH), clamp(y, 0, HEIGHT)];
    const [tool, lineWidth] = [this.#tool, this.#sizes[this.#tool.size] ?? 1];
    Object.assign(this.#ring.style, {
      left: `${(100 * this.#cursor[0]) / WIDTH}%`, top: `${(100 * this.#cursor[1]) / HEIGHT}%`, width: `${(100 * lineWidth) / WIDTH}%`,
    });
    if (!this.#gesture) return;
    const { layer, points, paint, seen } = this.#gesture;
    const color = tool.kind === "color" ? this.#picker.value : INK;
    points.push(this.#cursor);
    paint.reset();
    paint.drawImage(layer.paint.canvas, 0, 0);
    Object.assign(paint, { fillStyle: color, strokeStyle: color, lineWidth, lineCap: "round", lineJoin: "round" });
    tool.paint(paint, points, seen);
    this.#show(this.#drawing.layers.map((each) => (each === layer ? { ...layer, paint } : each)));
  }

  #finish() {
    if (this.#gesture) this.#drawing.update(this.#gesture.layer, { paint: this.#gesture.paint });
  }

  #cancel() {
    this.#gesture = null;
    this.#moveTo(this.#cursor);
    this.#show(this.#drawing.layers);
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) this.#moveTo(this.#cursor.map((value, axis) => value + arrow[axis] * (event.shiftKey ? 4 : 20)));
    else if (event.key === " " && this.#gesture) this.#finish();
    else if (event.key === " ") this.#begin();
    else if (event.key === "Enter") this.#search();
    else if (event.key === "Escape" && this.#gesture) this.#cancel();
    else return;
    event.preventDefault();
  }

  async #search() {
    this.#finish();
    const parts = await partsOf(this.#drawing.layers, this.#available);
    if (parts.length) announce(this, "sketch", { parts });
    else this.#say("Nothing to search for yet. Draw on a visible layer that counts.", true);
  }
}

customElements.define("vizir-sketch", Sketch);
