// Building elements. Text goes in as text nodes and attributes, never as markup.

export const byId = (id) => document.getElementById(id);

/** An attribute that is a function is a listener. Null attributes, and false or null children, are left out. */
export const element = (tag, attributes = {}, ...children) => built(document.createElement(tag), attributes, children);
export const svgElement = (tag, attributes = {}, ...children) =>
  built(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function built(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value != null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

export function showText(node, text) {
  node.textContent = text;
  node.hidden = !text;
}

export const isTyping = (event) => event.composedPath()[0].matches?.("input, textarea, select");
export const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;
