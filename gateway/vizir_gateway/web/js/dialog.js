import { element } from "./dom.js";
import { iconButton } from "./icons.js";

export function openDialog(title, content, size = "") {
  const dialog = element("dialog", { class: `sheet ${size}`, "aria-label": title, closedby: "any", close: () => dialog.remove() },
    element("header", {}, element("h2", { class: "clip" }, title), iconButton("close", "Close", () => dialog.close())),
    content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog.sheet")) dialog.close();
}

export const facts = (pairs) =>
  element("dl", { class: "facts" }, pairs.map(([name, value]) => (value ? [element("dt", {}, name), element("dd", {}, value)] : null)));
