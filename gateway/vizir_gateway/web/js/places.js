// The side bar's collections, folders and tags.
import { byId, element, fill } from "./dom.js";
import { icon } from "./icons.js";
import { onStatus, status } from "./library.js";
import { linkTo, on, query } from "./query.js";
import { baseName, counted, shown } from "./text.js";

function place(symbol, name, where, count) {
  return element("a", { href: linkTo({ where }), title: where.folder ? shown(where.folder) : name },
    icon(symbol), element("span", { class: "clip" }, name), count != null && element("small", {}, count.toLocaleString("en")));
}

function markCurrent() {
  const here = query.examples.length || query.assessment || query.duplicates ? null : linkTo({ where: query.where });
  for (const link of byId("place-list").querySelectorAll("a")) link.setAttribute("aria-current", link.getAttribute("href") === here);
  byId("open-assessing").setAttribute("aria-current", Boolean(query.assessment));
  byId("open-duplicates").setAttribute("aria-current", Boolean(query.duplicates));
  byId("open-duplicates").href = linkTo({ where: query.where, duplicates: {} });
}

function draw() {
  const section = (title, places) => places.length > 0 && [element("h2", {}, title), places];
  const labels = (kind, counts) => Object.entries(counts).map(([name, count]) => place(kind, shown(name), { [kind]: name }, count));
  fill(byId("place-list"),
    place("picture", "All pictures", {}, status.items),
    section("Collections", labels("collection", status.collections)),
    section("Folders", status.folders.map((folder) => place("folder", baseName(folder), { folder }))),
    section("Tags", labels("tag", status.tags)));
  markCurrent();
  const problems = status.failed + status.skipped;
  byId("open-problems").hidden = !problems;
  byId("open-problems").lastChild.textContent = `${counted(problems, "file")} left out`;
}

export const togglePlaces = (open = byId("menu").ariaExpanded === "false") => byId("menu").setAttribute("aria-expanded", open);

onStatus(draw);
byId("open-assessing").href = linkTo({ assessment: {} });
document.querySelector("main").addEventListener("click", () => togglePlaces(false));
on("query", () => {
  markCurrent();
  togglePlaces(false);
});
