// The condition under the floor. Its text is the only state: rectangles and highlights are read from it.
import { CROSS, button, element, iconButton } from "../toolkit/controls.js";
import { axesOf, holds, read } from "./reading.js";
import { regionsOf, textOf } from "./regions.js";

const MOST_LISTED = 24;

export class ConditionEditor {
  regions = [];
  /** The ids of the hits that meet the condition, or null if that is not known. */
  inside = null;
  #hits = [];
  #unreadable = false;
  #list = element("ul", { class: "bar regions", "aria-label": "Rectangles" });
  #status = element("p", { class: "hint", role: "status" });
  #field = element("textarea", {
    "aria-label": "Condition", rows: 2, spellcheck: "false", autocapitalize: "off",
    placeholder: "Drag a rectangle with Include or Exclude, or type a condition",
    oninput: () => this.#refresh(),
  });

  constructor({ onchange, onapply, onshow }) {
    Object.assign(this, { onchange, onshow });
    const clear = () => {
      this.text = "";
      onapply("");
    };
    this.node = element("div", { class: "editor" }, element("strong", {}, "Condition"), this.#field, this.#list,
      element("div", { class: "bar" }, this.#status, button("Clear", clear),
        button("Apply condition", () => onapply(this.text), { class: "primary" })));
  }

  get text() {
    return this.#field.value.trim();
  }

  set text(text) {
    this.#field.value = text;
    this.#refresh();
  }

  set hits(hits) {
    this.#hits = hits;
    this.#refresh();
  }

  add(region) {
    if (this.#unreadable) this.#status.textContent = "Correct or clear the text before you add a rectangle.";
    else this.text = textOf([...this.regions, region]);
  }

  #refresh() {
    let tree = null;
    this.inside = null;
    this.#unreadable = false;
    try {
      tree = this.text ? read(this.#field.value) : null;
      this.#status.textContent = tree ? this.#select(tree) : "";
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      this.#unreadable = true;
      this.#status.textContent = error.message;
    }
    this.#status.classList.toggle("problem", this.#unreadable);
    this.#field.setAttribute("aria-invalid", this.#unreadable);
    this.regions = regionsOf(tree);
    this.#list.replaceChildren(...this.regions.slice(0, MOST_LISTED).map((region) => this.#chip(region)));
    this.onchange();
  }

  #select(tree) {
    const unknown = axesOf(tree).find((name) => !this.#hits.every((hit) => Object.hasOwn(hit.coordinates, name)));
    if (unknown) return `These hits have no distance for ${unknown}. Apply the condition to see what it finds.`;
    this.inside = new Set(this.#hits.filter((hit) => holds(tree, hit.coordinates)).map((hit) => hit.id));
    return `${this.inside.size} of ${this.#hits.length} hits inside. Applying searches the whole library.`;
  }

  #chip(region) {
    const axes = axesOf(region.node);
    const name = `${region.excludes ? "−" : "+"} ${axes.join(" × ") || region.node.text}`;
    const remove = () => {
      this.text = textOf(this.regions.filter((other) => other !== region));
      this.#list.querySelector("button")?.focus();
    };
    return element("li", { class: region.excludes ? "excludes" : "includes" },
      button(name, () => this.onshow(axes), { class: "quiet", title: region.node.text }),
      iconButton(`Remove ${name}`, CROSS, remove, { class: "icon quiet" }));
  }
}
