// The layers of a sketch, and their history. A state is never changed, so undoing is going back to an earlier one.

export const [WIDTH, HEIGHT] = [600, 400];
const MOST_LAYERS = 12;
const MOST_STEPS = 50;
export const KINDS = { color: "Colour", line: "Lines" };

export function blank(width = WIDTH, height = HEIGHT) {
  return new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
}

export function flatten(layers) {
  const context = blank();
  for (const layer of layers) if (layer.visible) context.drawImage(layer.paint.canvas, 0, 0);
  return context;
}

export class Drawing {
  /** From bottom to top. */
  layers = [];
  #activeId = 0;
  #made = { color: 0, line: 0 };
  #past = [];
  #future = [];

  constructor(onchange) {
    this.onchange = onchange;
    this.layers = Object.keys(KINDS).map((kind) => this.#newLayer(kind));
  }

  get active() {
    return this.layers.find((layer) => layer.id === this.#activeId) ?? this.layers[0];
  }

  get isFull() {
    return this.layers.length >= MOST_LAYERS;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  #newLayer(kind) {
    const number = ++this.#made[kind];
    return { id: `${kind}-${number}`, name: `${KINDS[kind]} ${number}`, kind, visible: true, paint: blank() };
  }

  #commit(layers) {
    this.#past = [...this.#past, this.layers].slice(-MOST_STEPS);
    this.#future = [];
    this.layers = layers;
    this.onchange();
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.layers);
    this.layers = from.pop();
    this.onchange();
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  activate(layer) {
    this.#activeId = layer.id;
    this.onchange();
  }

  add(kind) {
    if (this.isFull) return;
    const layer = this.#newLayer(kind);
    this.#activeId = layer.id;
    this.#commit([...this.layers, layer]);
  }

  update(layer, changes) {
    this.#commit(this.layers.map((each) => (each.id === layer.id ? { ...each, ...changes } : each)));
  }

  remove(layer) {
    this.#commit(this.layers.filter((each) => each !== layer));
  }

  move(layer, by) {
    const index = this.layers.indexOf(layer);
    this.#commit(this.layers.toSpliced(index, 1).toSpliced(index + by, 0, layer));
  }

  clear() {
    this.#commit(this.layers.map((layer) => ({ ...layer, paint: blank() })));
  }
}
