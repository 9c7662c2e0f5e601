// What a comparison sets beside the default scheme.
import { element, fill } from "../js/dom.js";
import { usableDescriptors } from "../js/library.js";
import { spoken } from "../js/text.js";
import { flattened } from "../js/weights.js";

const ROUNDS = ["None", "1 round", "2 rounds", "3 rounds"];
const SAMPLES = [["Up to 200", 200], ["Up to 1,000", 1000], ["All", ""]];

const check = (text, attributes = {}) =>
  element("label", { class: "check" }, element("input", { type: "checkbox", ...attributes }), text);
const isChecked = (label) => label.firstChild.checked;
const withoutParameters = (name) => name.split("(")[0];

export function comparison() {
  const schemes = element("div", { class: "checks" });
  const [eachDescriptor, eachMeasure] = [check("Each descriptor alone"), check("Every distance measure (slow)")];
  const rounds = element("select", {}, ROUNDS.map((text, count) => new Option(text, count)));
  const sample = element("select", {}, SAMPLES.map(([text, count]) => new Option(text, count)));
  const boxes = (state) => [...schemes.querySelectorAll(`input${state}`)].map((box) => box.value);

  return {
    fields: [
      element("fieldset", {}, element("legend", {}, "Beside the default scheme"), schemes, element("div", { class: "checks" }, eachDescriptor, eachMeasure)),
      element("div", { class: "pairs" }, element("label", {}, "Queries", sample), element("label", {}, "Simulated feedback", rounds)),
    ],
    /** Offers the schemes whose descriptors the library holds. */
    offer(all) {
      const [held, unwanted] = [usableDescriptors().map(withoutParameters), boxes(":not(:checked)")];
      const isHeld = (name) => Object.keys(flattened(all[name].weights, all)).every((part) => held.includes(withoutParameters(part)));
      fill(schemes, Object.keys(all).filter((name) => name !== "default" && isHeld(name))
        .map((name) => check(spoken(name), { value: name, checked: unwanted.includes(name) ? null : "" })));
    },
    options: () => ({
      compare: boxes(":checked"),
      each_descriptor: isChecked(eachDescriptor),
      each_measure: isChecked(eachMeasure),
      sample: Number(sample.value) || null,
      rounds: Number(rounds.value),
    }),
  };
}
