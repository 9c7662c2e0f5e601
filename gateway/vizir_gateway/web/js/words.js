// The search box, where the library can be searched by words.
import { byId } from "./dom.js";
import { onStatus, status } from "./library.js";
import { examples, go, on, query } from "./query.js";

const box = byId("words");
const isLiked = (example) => example.role === "like";
const isWords = (example) => example.text !== undefined && isLiked(example);

/** The first words join the pictures in the tray. Later ones start afresh, since the marks were for others. */
function search(event) {
  event.preventDefault();
  const text = box.value.trim().toWellFormed();
  if (!text) return;
  const kept = examples.some((example) => isWords(example) && example.text !== text) ? [] : examples.filter((example) => !isWords(example));
  go({ examples: [...kept.filter(isLiked), { text, role: "like" }, ...kept.filter((example) => !isLiked(example))] });
  if (matchMedia("(pointer: coarse)").matches) box.blur(); // The keyboard would cover the hits.
}

byId("words-form").addEventListener("submit", search);
onStatus(() => (byId("words-form").hidden = !status.descriptors.some((descriptor) => descriptor.takes_words)));
on("query", () => (box.value = query.examples.find(isWords)?.text ?? ""));
