// What the panel and the sketch build their shadow trees from.

/** Strings among the children become text nodes. An attribute named "on…" is a listener. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children);
  return node;
}

export function button(label, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, label);
}

/** `outline` is an SVG path on a square of 20. */
export function icon(outline) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}

export function iconButton(name, outline, onclick, attributes = {}) {
  return button(icon(outline), onclick, { class: "icon", title: name, "aria-label": name, ...attributes });
}

export function group(name, ...buttons) {
  return element("div", { class: "group", role: "group", "aria-label": name }, ...buttons);
}

/** Shows which of some buttons holds the value. */
export function press(buttons, value) {
  for (const each of buttons) each.setAttribute("aria-pressed", each.value === value);
}

export function attach(host, stylesheet, ...children) {
  const sheets = [new URL("controls.css", import.meta.url), stylesheet];
  const root = host.attachShadow({ mode: "open" });
  root.append(...sheets.map((href) => element("link", { rel: "stylesheet", href })), ...children);
}

export function announce(host, type, detail) {
  host.dispatchEvent(new CustomEvent(type, { detail, bubbles: true }));
}

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
export const CROSS = "M6 6l8 8M14 6l-8 8";
