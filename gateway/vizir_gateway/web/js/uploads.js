// Searching with pictures from outside the library: chosen, dropped, pasted or sketched.
import { upload } from "./api.js";
import { openDialog } from "./dialog.js";
import { byId, element, isTyping } from "./dom.js";
import { usableDescriptors } from "./library.js";
import { report, toast } from "./messages.js";
import { searchWith } from "./query.js";

async function searchWithParts(parts) {
  const main = document.querySelector("main");
  main.setAttribute("aria-busy", true);
  try {
    const examples = [];
    for (const { blob, descriptors, weight } of parts) {
      const stored = await upload(blob);
      examples.push({ upload: stored.upload, size: [stored.width, stored.height], descriptors, weight });
    }
    searchWith(examples);
  } catch (error) {
    main.setAttribute("aria-busy", false);
    report(error);
  }
}

export function searchWithFiles(files) {
  if (files.length) searchWithParts([...files].map((blob) => ({ blob })));
}

let pad; // Kept, so that a sketch can be improved after a search.

export async function openSketch() {
  await import("../sketch/sketch.js");
  pad ??= element("vizir-sketch", { sketch: ({ detail }) => searchWithParts(detail.parts) });
  pad.available = usableDescriptors();
  openDialog("Search by sketch", pad, "large");
}

byId("file").addEventListener("change", ({ target }) => {
  searchWithFiles(target.files);
  target.value = "";
});

addEventListener("paste", (event) => {
  if (!isTyping(event)) searchWithFiles(event.clipboardData.files);
});

addEventListener("dragover", (event) => {
  if (isTyping(event) && !event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  byId("drop").hidden = false;
});

addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) byId("drop").hidden = true;
});

addEventListener("drop", (event) => {
  const { files } = event.dataTransfer;
  byId("drop").hidden = true;
  if (isTyping(event) && !files.length) return;
  event.preventDefault();
  if (files.length) searchWithFiles(files);
  else toast("That was not a file. Copy the picture and paste it here, or save it first.");
});
