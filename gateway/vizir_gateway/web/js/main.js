// Connects the page's buttons, and starts it.
import { get } from "./api.js";
import { byId } from "./dom.js";
import { openFolders } from "./folders.js";
import { icon } from "./icons.js";
import { jobEvents, watchRunningJobs } from "./jobs.js";
import { refreshStatus } from "./library.js";
import { browseItems } from "./maps.js";
import { report, toast } from "./messages.js";
import { toggleOptions } from "./options.js";
import { togglePlaces } from "./places.js";
import { openProblems } from "./problems.js";
import { examples, go, on, query, restore, setExamples } from "./query.js";
import { refreshItems } from "./results.js";
import { openHelp } from "./shortcuts.js";
import "./tray.js";
import { openSketch } from "./uploads.js";
import "./words.js";

async function copyLink() {
  // Browsers offer the clipboard only on loopback and over HTTPS.
  if (!navigator.clipboard) return toast("The address of this page is the link. Copy it from the address bar.");
  await navigator.clipboard.writeText(location.href);
  const expires = query.examples.some((example) => example.upload);
  toast(expires ? "Link copied. It works while the server keeps your uploaded picture." : "Link copied.");
}

function showView(view) {
  const marked = examples;
  go({ view });
  setExamples(marked);
}

function toggleFold() {
  const { fold, ...options } = query.options;
  const marked = examples;
  go({ options: fold ? options : { ...options, fold: "video" } });
  setExamples(marked);
}

const CLICKS = {
  "add-folder": openFolders,
  back: () => history.back(),
  choose: () => byId("file").click(),
  fold: toggleFold,
  "items-grid": () => go({ map: null }),
  "items-map": browseItems,
  link: copyLink,
  menu: togglePlaces,
  "open-help": openHelp,
  "open-options": toggleOptions,
  "open-problems": async () => openProblems(await get("problems")),
  "open-sketch": openSketch,
  "view-grid": () => showView("grid"),
  "view-panel": () => showView("panel"),
};

for (const [id, action] of Object.entries(CLICKS)) byId(id).addEventListener("click", () => action()?.catch?.(report));
for (const button of document.querySelectorAll("[data-icon]")) button.prepend(icon(button.dataset.icon));
on("broken-link", () => toast("This link is damaged, so the whole library is shown."));
jobEvents.addEventListener("ended", refreshItems);

restore();
refreshStatus().then(watchRunningJobs).catch(report);
