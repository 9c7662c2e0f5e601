// Keys that work anywhere on the page, and the list of all keys.
import { facts, openDialog } from "./dialog.js";
import { byId, element, hasModifier, isTyping } from "./dom.js";
import { focusMap } from "./maps.js";
import { toggleOptions } from "./options.js";
import { togglePlaces } from "./places.js";
import { query } from "./query.js";
import { grid } from "./results.js";

const BUTTONS = { "/": "choose", s: "open-sketch", e: "open-options", r: "refine", b: "back", a: "add-folder", w: "open-assessing", "?": "open-help" };
const HELP = [
  ["G", "Go to the pictures"],
  ["← ↑ → ↓", "Move among them, also with Home, End and the page keys"],
  ["Enter", "Find pictures like this one"],
  ["Space", "Show its details"],
  ["C", "Crop it"],
  ["D", "Show the duplicates that it stands for"],
  ["P N O", "Mark it positive, negative or neutral"],
  ["Enter Space", "On a map: open a cell, or play it"],
  ["U T", "On a map: go up a layer, or to the other tree"],
  ["R", "Refine with the marks"],
  ["B", "Step back"],
  ["/", "Choose a picture to search with"],
  ["F", "Search by words, if the library is indexed for it"],
  ["S", "Sketch"],
  ["E", "Expert options"],
  ["A", "Add a folder"],
  ["W", "What works here?"],
];

export function openHelp() {
  const keys = (names) => names.split(" ").map((name) => [element("kbd", {}, name), " "]);
  openDialog("Keyboard shortcuts", facts(HELP.map(([names, meaning]) => [keys(names), meaning])));
}

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || hasModifier(event) || document.querySelector("dialog[open]")) return;
  const key = event.key.toLowerCase();
  if (key === "escape") {
    toggleOptions(false);
    togglePlaces(false);
  }
  if (isTyping(event)) return;
  const button = key in BUTTONS && byId(BUTTONS[key]);
  if (key === "g" && query.map) focusMap();
  else if (key === "g") grid.focus();
  else if (key === "f" && !byId("words-form").hidden) byId("words").select();
  else if (button && !button.hidden) button.click();
  else return;
  event.preventDefault();
});
