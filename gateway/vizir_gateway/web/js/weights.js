// A slider and a measure for each descriptor.
import { byId, element, fill } from "./dom.js";
import { shown, spoken } from "./text.js";

let rows = [];

/** Inside a scheme that is named after a descriptor, that name means the descriptor. */
const without = (schemes, name) => Object.fromEntries(Object.entries(schemes).filter(([other]) => other !== name));

/** What each descriptor weighs in `weights`, which may name schemes. */
export function flattened(weights, schemes, into = {}, scale = 1) {
  for (const [name, weight] of Object.entries(weights)) {
    const inner = Object.hasOwn(schemes, name) && schemes[name].weights;
    if (inner) flattened(inner, without(schemes, name), into, (scale * weight) / Object.values(inner).reduce((a, b) => a + b));
    else into[name] = (into[name] ?? 0) + scale * weight;
  }
  return into;
}

/** The "measures" or "scales" that the schemes among `weights` give a descriptor. An outer scheme's win. */
export function settingOf(descriptor, kind, weights, schemes) {
  return Object.keys(weights).filter((name) => Object.hasOwn(schemes, name)).map((name) => {
    const { weights: inner, [kind]: given = {} } = schemes[name];
    return given[descriptor] ?? given[descriptor.split("(")[0]] ?? settingOf(descriptor, kind, inner, without(schemes, name));
  }).find(Boolean);
}

export function drawWeights(names, weights, measures, plugins, moved) {
  const general = plugins.filter((plugin) => plugin.kind === "measure" && !plugin.error).map((plugin) => plugin.name);
  const most = Math.max(5, ...Object.values(weights));
  rows = names.map((name) => {
    const own = plugins.find((plugin) => plugin.kind === "descriptor" && plugin.name === name.split("(")[0])?.measures ?? [];
    const choices = [...new Set([...own, ...general, measures[name]])].filter(Boolean);
    const value = Number(weights[name] ?? 0);
    const output = element("output", {}, Number(value.toFixed(1)));
    const slider = element("input", {
      type: "range", min: 0, max: most, step: 0.1, value, "aria-label": `Weight of ${spoken(name)}`,
      input() {
        output.value = slider.value;
        moved();
      },
    });
    const measure = element("select", { "aria-label": `Measure of ${spoken(name)}` },
      new Option("Own measure", ""), choices.map((choice) => new Option(shown(choice), choice, false, choice === measures[name])));
    return { name, slider, measure, node: element("div", { class: "weight" }, element("span", { class: "clip" }, spoken(name)), slider, output, measure) };
  });
  fill(byId("weights"), rows.map((row) => row.node));
}

const collected = (read) =>
  Object.fromEntries(rows.filter((row) => row.slider.valueAsNumber > 0).map((row) => [row.name, read(row)]).filter(([, value]) => value));

export const chosenWeights = () => collected((row) => row.slider.valueAsNumber);
export const chosenMeasures = (otherwise) => collected((row) => row.measure.value || otherwise?.(row.name));
export const forChosen = (read) => collected((row) => read(row.name));
