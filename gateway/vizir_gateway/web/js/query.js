// The query that the page shows. It lives in the address, so links and the browser's history restore it.
// Marks that no search has used yet are kept in the history entry.

export const ROLES = { like: "Positive", unlike: "Negative", neutral: "Neutral" };
const EMPTY = { examples: [], where: {}, options: {}, view: "grid", map: null, assessment: null, duplicates: null };
const events = new EventTarget();

export let query = EMPTY;
export let examples = [];

/** "query" follows each step, and "marks" each change of `examples`. */
export const on = (name, listener) => events.addEventListener(name, listener);
export const canStepBack = () => history.state?.step > 0;
export const roleOf = (id) => examples.find((example) => isWhole(example, id))?.role;
export const hasNewMarks = () => JSON.stringify(examples) !== JSON.stringify(query.examples);

const isWhole = (example, id) => example.item === id && !example.crop;
const isRecord = (value) => value?.constructor === Object;
const isExample = (given) =>
  isRecord(given) && typeof (given.item ?? given.upload ?? given.text) === "string" && Object.hasOwn(ROLES, given.role) &&
  [given.crop, given.size].every((numbers) => numbers === undefined || Array.isArray(numbers));
const isPlace = (given) =>
  isRecord(given) && typeof given.path === "string" &&
  (given.video === undefined ? given.tree === "content" : typeof given.video === "string" && ["time", "content"].includes(given.tree));
const isAssessment = (given) => isRecord(given) && (given.id === undefined || [given.kind, given.id].every((part) => typeof part === "string"));

export function linkTo(parts) {
  const set = Object.entries(parts).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(EMPTY[name]));
  return set.length ? `#${encodeURIComponent(JSON.stringify(Object.fromEntries(set)))}` : "#";
}

function fromLink() {
  try {
    const read = { ...EMPTY, ...JSON.parse(decodeURIComponent(location.hash.slice(1)) || "{}") };
    const isView = (read.map === null || isPlace(read.map)) && (read.assessment === null || isAssessment(read.assessment)) &&
      (read.duplicates === null || isRecord(read.duplicates));
    if (read.examples.every(isExample) && isRecord(read.where) && isRecord(read.options) && isView) return read;
  } catch {
    // Reported below, like a link of the wrong shape.
  }
  events.dispatchEvent(new Event("broken-link"));
  return EMPTY;
}

let step = -1;

export function restore() {
  // Following a link makes an entry with no state.
  step = history.state?.step ?? step + 1;
  query = fromLink();
  setExamples(history.state?.examples ?? query.examples);
  events.dispatchEvent(new Event("query"));
}

export function go(changes) {
  const link = linkTo({ ...query, ...changes, ...(changes.examples?.length && { map: null, assessment: null, duplicates: null }) });
  if (link === linkTo(query)) history.replaceState({ step }, "");
  else history.pushState(null, "", link);
  restore();
}

export const searchWith = (given) => go({ examples: given.map((example) => ({ ...example, role: "like" })) });
export const refine = (changes) => go({ examples, ...changes });

export function setExamples(changed) {
  // Conditions number the examples in this order.
  examples = Object.keys(ROLES).flatMap((role) => changed.filter((example) => example.role === role));
  history.replaceState({ step, examples }, "");
  events.dispatchEvent(new Event("marks"));
}

/** Without a role, takes the mark away. */
export function mark(id, role) {
  const others = examples.filter((example) => !isWhole(example, id));
  setExamples(role ? [...others, { item: id, role }] : others);
}

export const toggleMark = (id, role) => mark(id, roleOf(id) === role ? null : role);

addEventListener("popstate", restore);
