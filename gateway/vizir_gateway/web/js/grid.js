// A grid that has elements only for the rows in view, and one stop in the tab order.
import { element, hasModifier } from "./dom.js";
import { LongScroll } from "./long-scroll.js";

const SPARE_ROWS = 2;

/** Its source has `total`, `at(index)`, `need(first, last)` and the height of a tile's `caption`. */
export class Grid {
  #cells = new Map();
  #source = { total: 0, caption: 0, need() {} };
  #active = 0;
  #columns = 1;
  #width = 1;
  #height = 1;

  constructor(scroller, { tile, pressed }) {
    this.scroller = scroller;
    this.tile = tile;
    this.list = scroller.appendChild(element("div", { class: "cells", role: "list", "aria-label": "Pictures" }));
    this.scroll = new LongScroll(scroller, this.list, () => this.#draw());
    new ResizeObserver(() => this.update()).observe(scroller);
    this.list.addEventListener("focusin", (event) => {
      this.#active = event.target.closest(".cell").index;
      this.#draw();
    });
    this.list.addEventListener("keydown", (event) => {
      if (hasModifier(event)) return;
      const item = this.#source.at(this.#active);
      if (this.#move(event.key) || (item && pressed(event.key, item))) event.preventDefault();
    });
  }

  /** Where the user is, for `show`. */
  get position() {
    return { top: this.scroll.top, active: this.#active };
  }

  show(source, { top = 0, active = 0 } = {}) {
    const hadFocus = this.list.contains(document.activeElement);
    this.#source = source;
    this.#active = Math.max(0, Math.min(active, source.total - 1));
    this.#cells.clear();
    this.list.replaceChildren();
    this.#measure();
    this.scroll.moveTo(top);
    this.#draw();
    if (hadFocus) this.#cells.get(this.#active)?.focus({ preventScroll: true });
  }

  /** After the source has grown, or the window has changed. */
  update() {
    const [columns, height] = [this.#columns, this.#height];
    this.#measure();
    if (columns !== this.#columns || height !== this.#height) {
      this.scroll.moveTo(((this.scroll.top / height) * columns * this.#height) / this.#columns);
    }
    this.#draw();
  }

  focus(index = this.#active) {
    this.#active = Math.max(0, Math.min(index, this.#source.total - 1));
    const top = Math.floor(this.#active / this.#columns) * this.#height;
    this.scroll.moveTo(Math.min(top, Math.max(this.scroll.top, top + this.#height - this.scroller.clientHeight)));
    this.#draw();
    this.#cells.get(this.#active)?.focus({ preventScroll: true });
  }

  #move(key) {
    const row = this.#columns;
    const page = row * Math.max(1, Math.floor(this.scroller.clientHeight / this.#height));
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity };
    if (key in steps) this.focus(this.#active + steps[key]);
    return key in steps;
  }

  #measure() {
    const width = this.list.clientWidth;
    if (!width) return;
    this.#columns = Math.max(1, Math.floor(width / (width < 600 ? 150 : 190)));
    this.#width = Math.floor(width / this.#columns);
    this.#height = Math.round(this.#width * 0.78) + this.#source.caption;
    this.list.style.setProperty("--cell-width", `${this.#width}px`);
    this.list.style.setProperty("--cell-height", `${this.#height}px`);
    this.scroll.resize(Math.ceil(this.#source.total / this.#columns) * this.#height + 14);
  }

  #draw() {
    if (!this.scroller.clientHeight) return;
    const { total } = this.#source;
    const rowAt = (offset) => Math.floor((this.scroll.top + offset) / this.#height);
    const first = Math.max(0, (rowAt(0) - SPARE_ROWS) * this.#columns);
    const end = Math.min(total, (rowAt(this.scroller.clientHeight) + 1 + SPARE_ROWS) * this.#columns);
    for (const [index, cell] of this.#cells) {
      if ((index >= first && index < end) || index === this.#active) continue;
      cell.remove();
      this.#cells.delete(index);
    }
    for (let index = first; index < end; index++) this.#place(index);
    if (this.#active < total) this.#place(this.#active); // It keeps the focus when out of view.
    if (first < end) this.#source.need(first, end - 1);
  }

  #place(index) {
    let cell = this.#cells.get(index);
    if (!cell) {
      cell = Object.assign(element("div", { class: "cell", role: "listitem", "aria-posinset": index + 1 }), { index });
      this.list.insertBefore(cell, [...this.list.children].find((other) => other.index > index) ?? null);
      this.#cells.set(index, cell);
    }
    const item = !cell.firstChild && this.#source.at(index);
    if (item) cell.setAttribute("aria-label", cell.appendChild(this.tile(item)).dataset.label);
    cell.setAttribute("aria-setsize", this.#source.total);
    cell.tabIndex = index === this.#active ? 0 : -1;
    const top = Math.floor(index / this.#columns) * this.#height - this.scroll.shift;
    cell.style.translate = `${(index % this.#columns) * this.#width}px ${top}px`;
  }
}
