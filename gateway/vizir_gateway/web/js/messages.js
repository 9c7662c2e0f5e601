// Telling the user what happened.
import { byId, element, fill } from "./dom.js";
import { icon } from "./icons.js";
import { shown } from "./text.js";

let timer;

export function toast(text) {
  const node = byId("toast");
  node.hidePopover(); // Showing it afresh puts it above an open dialog.
  node.showPopover();
  node.textContent = shown(text);
  clearTimeout(timer);
  timer = setTimeout(() => node.hidePopover(), 3000 + 40 * text.length);
}

export const report = (error) => toast(error.message);

/** Later lines of a message quote a condition and point into it, so they keep their columns. */
export function showError(node, error) {
  const [first, ...quoted] = (error?.message ?? "").split("\n").map(shown);
  node.hidden = !error;
  return fill(node, first, quoted.length > 0 && element("code", {}, quoted.join("\n")));
}

/** Covers the results. `action` is a button's label and listener. */
export function notice(symbol, title, detail, action) {
  fill(byId("notice"), icon(symbol), element("h2", {}, title),
    detail instanceof Error
      ? showError(element("pre", { class: "error", role: "alert" }), detail)
      : element("p", { class: "muted" }, detail),
    action && element("button", { class: "primary", click: action[1] }, action[0]),
  ).hidden = false;
}
