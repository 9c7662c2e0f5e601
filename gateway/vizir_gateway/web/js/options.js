// The expert's form. It mirrors the query's options and filters.
import { get } from "./api.js";
import { byId, fill } from "./dom.js";
import { onStatus, status, usableDescriptors } from "./library.js";
import { report, toast } from "./messages.js";
import { on, query, refine } from "./query.js";
import { heldOf, isInstalled } from "./schemes.js";
import { shown, spoken } from "./text.js";
import { chosenMeasures, chosenWeights, drawWeights, flattened, forChosen, settingOf } from "./weights.js";

const FILTERS = ["collection", "tag", "date", "size", "width", "height"];
const CUSTOM = "(custom)";
const form = byId("option-form");
const fields = form.elements;
let offered;
// What the sliders started from. Its measures and scales stay when they move.
let origin;

const withValues = (record) => Object.fromEntries(Object.entries(record).filter(([, value]) => value));

function offer(select, none, names, chosen, label = shown) {
  const all = [...new Set([...names, chosen])].filter(Boolean).map(String);
  fill(select, new Option(none, ""), all.map((name) => new Option(label(name), name))).value = chosen ?? "";
}

function showWeights(descriptors, measures, scales = {}) {
  const { schemes, plugins } = offered;
  const name = descriptors || "default";
  const given = typeof name === "string" ? (schemes[name]?.weights ?? { [name]: 1 }) : name;
  origin = { weights: typeof name === "string" ? { [name]: 1 } : name, scales };
  // The weights of a learnt scheme add up to 1, which is too fine for the sliders.
  const largest = Math.max(...Object.values(given));
  const weights = flattened(given, schemes, {}, typeof name === "string" && largest < 1 ? 5 / largest : 1);
  drawWeights(usableDescriptors(), weights, measures, plugins, () => (fields.scheme.value = CUSTOM));
}

/** A descriptor that verifies does its best work in re-ranking. */
function suggestReranking(names) {
  if (status.descriptors.some(({ name, verifies }) => verifies && names.includes(name))) fields.rerank.checked = true;
}

function explainModel() {
  byId("model-help").textContent = offered.models[fields.model.value] ?? "How several examples combine.";
}

function showLabels(chosen) {
  offer(fields.collection, "Any", Object.keys(status.collections), chosen.collection);
  offer(fields.tag, "Any", Object.keys(status.tags), chosen.tag);
}

function draw() {
  if (!offered) return;
  const { descriptors, measures, scales, model, rerank, condition } = query.options;
  const schemes = Object.keys(offered.schemes).filter((name) => name !== "default" && (heldOf(name, offered).length || isInstalled(name, offered)));
  offer(fields.scheme, "Default", [...schemes, CUSTOM], typeof descriptors === "object" ? CUSTOM : descriptors,
    (name) => (name === CUSTOM ? "My own weights" : spoken(name) + (schemes.includes(name) && !heldOf(name, offered).length ? " (not indexed)" : "")));
  offer(fields.model, "Automatic", Object.keys(offered.models), model);
  showLabels(query.where);
  showWeights(descriptors, measures ?? {}, scales ?? {});
  explainModel();
  for (const name of FILTERS) fields[name].value = query.where[name] ?? "";
  fields.rerank.checked = Boolean(rerank);
  fields.fold_copies.checked = Boolean(query.options.fold_copies);
  fields.condition.value = condition ?? "";
}

function apply(event) {
  event.preventDefault();
  const isCustom = fields.scheme.value === CUSTOM;
  const descriptors = isCustom ? chosenWeights() : fields.scheme.value;
  if (descriptors && !Object.keys(descriptors).length) {
    return toast("Give at least one descriptor a weight above 0.");
  }
  const inherited = (name, kind) => isCustom && settingOf(name, kind, origin.weights, offered.schemes);
  const measures = chosenMeasures((name) => inherited(name, "measures"));
  const scales = forChosen((name) => origin.scales[name] ?? inherited(name, "scales"));
  refine({
    where: withValues({ ...query.where, ...Object.fromEntries(FILTERS.map((name) => [name, fields[name].value])) }),
    options: withValues({
      descriptors,
      measures: Object.keys(measures).length && measures,
      scales: Object.keys(scales).length && scales,
      model: fields.model.value,
      fold: query.options.fold,
      rerank: fields.rerank.checked,
      fold_copies: fields.fold_copies.checked,
      condition: fields.condition.value.trim(),
    }),
  });
}

/** After one was saved. */
export function offerSchemes(schemes) {
  if (offered) offered.schemes = schemes;
  draw();
}

export async function toggleOptions(open = byId("options").hidden) {
  try {
    if (open && !offered) {
      // Listing plugins loads them all, which a newcomer should not wait for.
      const [schemes, models, plugins] = await Promise.all(["schemes", "models", "plugins"].map((path) => get(path)));
      offered = { schemes, models, plugins };
    }
  } catch (error) {
    return report(error);
  }
  const hadFocus = form.contains(document.activeElement);
  byId("options").hidden = !open;
  byId("open-options").setAttribute("aria-expanded", open);
  if (open) {
    draw();
    fields.scheme.focus();
  } else if (hadFocus) byId("open-options").focus();
}

on("query", draw);
onStatus(() => showLabels({ collection: fields.collection.value, tag: fields.tag.value }));
form.addEventListener("submit", apply);
fields.model.addEventListener("change", explainModel);
fields.scheme.addEventListener("change", () => fields.scheme.value === CUSTOM || showWeights(fields.scheme.value, chosenMeasures()));
fields.scheme.addEventListener("change", () => suggestReranking(Object.keys(chosenWeights())));
byId("reset-options").addEventListener("click", () => refine({ where: {}, options: {} }));
