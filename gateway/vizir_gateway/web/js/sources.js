// What the grid shows: the library's items or a query's hits, fetched a page at a time.
import { get, post } from "./api.js";
import { report } from "./messages.js";

const ITEMS_A_PAGE = 200;
const PAGES_KEPT = 50;
const HITS_A_PAGE = 60;

class Source {
  #requests = new AbortController();
  signal = this.#requests.signal;
  busy = false;
  grew = () => {};

  close() {
    this.#requests.abort();
  }

  /** One request at a time, so that dragging the scroll bar does not queue those for rows long gone. */
  async extend(load) {
    if (this.busy) return;
    this.busy = true;
    try {
      await load();
      this.busy = false;
      this.grew();
    } catch (error) {
      this.busy = false;
      if (!this.signal.aborted) report(error);
    }
  }
}

export class Items extends Source {
  #pages = new Map();
  caption = 32;
  total = 0;

  constructor({ where }) {
    super();
    this.where = where;
  }

  async load(page = 0) {
    const range = { offset: page * ITEMS_A_PAGE, limit: ITEMS_A_PAGE };
    const { total, items } = await get("items", { ...this.where, ...range }, this.signal);
    this.total = total;
    this.#pages.set(page, items);
    if (this.#pages.size > PAGES_KEPT) this.#pages.delete(this.#pages.keys().next().value);
  }

  at(index) {
    return this.#pages.get(Math.floor(index / ITEMS_A_PAGE))?.[index % ITEMS_A_PAGE];
  }

  need(first, last) {
    for (let page = Math.floor(first / ITEMS_A_PAGE); page * ITEMS_A_PAGE <= last; page++) {
      if (!this.#pages.has(page)) this.extend(() => this.load(page));
    }
  }
}

export class Hits extends Source {
  caption = 98;
  hits = [];
  notes = [];
  hasMore = false;

  constructor({ examples, where, options }) {
    super();
    const { fold_copies, ...others } = options;
    this.endpoint = fold_copies ? "search/folded" : "search";
    this.request = { ...others, where, examples: examples.map(({ size, ...example }) => example), coordinates: true };
  }

  get total() {
    return this.hits.length;
  }

  async load() {
    // One more than a page tells whether another follows.
    const found = await post(this.endpoint, { ...this.request, offset: this.total, k: HITS_A_PAGE + 1 }, this.signal);
    this.hasMore = found.hits.length > HITS_A_PAGE;
    this.hits = [...this.hits, ...found.hits.slice(0, HITS_A_PAGE)];
    this.notes = found.notes ?? [];
  }

  at(index) {
    return this.hits[index];
  }

  need(first, last) {
    if (last === this.total - 1) this.more();
  }

  more() {
    if (this.hasMore) this.extend(() => this.load());
  }
}
