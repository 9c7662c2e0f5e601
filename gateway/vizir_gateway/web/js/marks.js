// The buttons that mark a picture, wherever it is shown.
import { element } from "./dom.js";
import { icon } from "./icons.js";
import { on, roleOf, ROLES, toggleMark } from "./query.js";

export const MARK_KEYS = { p: "like", n: "unlike", o: "neutral" };

export function markButtons(id, { compact = false } = {}) {
  return element("div", { class: "marks", "data-id": id }, Object.entries(MARK_KEYS).map(([key, role]) =>
    element("button", {
      "data-role": role,
      "aria-label": ROLES[role],
      "aria-pressed": roleOf(id) === role,
      title: `${ROLES[role]} (${key.toUpperCase()})`,
      tabindex: compact ? -1 : null,
      click: () => toggleMark(id, role),
    }, icon(role), !compact && ROLES[role])));
}

on("marks", () => {
  for (const marks of document.querySelectorAll(".marks[data-id]")) {
    const role = roleOf(marks.dataset.id);
    for (const button of marks.children) button.setAttribute("aria-pressed", button.dataset.role === role);
    const tile = marks.closest(".tile");
    if (tile && role) tile.dataset.role = role;
    else tile?.removeAttribute("data-role");
  }
});
