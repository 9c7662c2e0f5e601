// Where the ground truth comes from.
import { send } from "../js/api.js";
import { byId, element } from "../js/dom.js";
import { showError } from "../js/messages.js";
import { counted, shown } from "../js/text.js";

const SOURCES = {
  folders: ["share a folder", "Sort some pictures into folders by subject, and add the folder above them."],
  tags: ["share a tag", "Tag a picture in its details. Pictures without a tag have no label."],
  file: ["share a label in a file", "A CSV file with a picture's name and its label on each row, or TREC qrels."],
};

/** Anywhere else, a dropped file is a picture to search with. */
function drop(event) {
  event.stopPropagation();
  byId("drop").hidden = true;
}

/** `truth` gives the field of a request. */
export function truthChooser() {
  const help = element("p", { class: "muted", role: "status" });
  const error = element("p", { class: "error", role: "alert", hidden: "" });
  const file = element("input", { type: "file", "aria-label": "File of labels", drop, change: () => check().catch((failure) => showError(error, failure)) });
  const source = element("select", { change: draw }, Object.entries(SOURCES).map(([value, [text]]) => new Option(text, value)));

  function draw() {
    file.hidden = source.value !== "file";
    help.textContent = SOURCES[source.value][1];
    showError(error, null);
  }

  function upload() {
    const [chosen] = file.files;
    if (!chosen) throw new Error("Choose the file of labels first.");
    return send("truth/uploads", chosen, { name: chosen.name });
  }

  async function check() {
    draw();
    if (!file.files.length) return;
    const { name, labels, judgements } = await upload();
    help.textContent = `${shown(name)} holds ${judgements ? counted(judgements, "judgement") : counted(labels, "label")}.`;
  }

  draw();
  return {
    node: element("div", { class: "stack" },
      element("div", { class: "row" }, element("label", {}, "Pictures belong together if they", source), file), help, error),
    async truth() {
      if (source.value !== "file") return source.value;
      const { upload: id, name } = await upload(); // Afresh, since the server keeps uploads only for a while.
      return { upload: id, name };
    },
  };
}
