// Saves the scheme that a report recommends.
import { get, put } from "../js/api.js";
import { element, fill } from "../js/dom.js";
import { showError } from "../js/messages.js";
import { offerSchemes } from "../js/options.js";
import { linkTo } from "../js/query.js";

export function schemeSaver(scheme, suggestion) {
  const name = element("input", { value: suggestion, required: "", autocapitalize: "none", spellcheck: "false", input: () => ask(null) });
  const button = element("button", { class: "primary" }, "Save scheme");
  const said = element("p", { role: "status" });
  const error = element("p", { class: "error", role: "alert", hidden: "" });
  let replacing = null;

  function ask(taken) {
    replacing = taken;
    button.textContent = taken ? "Replace it" : "Save scheme";
    said.textContent = taken ? `There is already a scheme named ${taken}.` : "";
    showError(error, null);
  }

  async function save() {
    const wanted = name.value.trim().toLowerCase().replace(/\s+/g, "-");
    if (wanted !== replacing && Object.hasOwn(await get("schemes"), wanted)) return ask(wanted);
    ask(null);
    offerSchemes(await put(`schemes/${encodeURIComponent(wanted)}`, scheme));
    fill(said, `Saved as ${wanted}, which is now among the schemes in Options. `,
      element("a", { href: linkTo({ options: { descriptors: wanted } }) }, "Search with it"));
  }

  function submit(event) {
    event.preventDefault();
    save().catch((failure) => showError(error, failure));
  }

  return element("form", { class: "stack", submit }, element("div", { class: "row" }, element("label", {}, "Name of the scheme", name), button), said, error);
}
