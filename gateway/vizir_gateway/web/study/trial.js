// One trial: choosing pictures, then scoring them. A picture is known only by its position.
import { byId, element, fill, hasModifier } from "../js/dom.js";
import { icon } from "../js/icons.js";

const [FEWEST, MOST] = [5, 10];
const grid = byId("pictures");
const chosen = new Map(); // From a position to its score, which is null until it is given.
let pictures = [];

const source = (jpeg) => `data:image/jpeg;base64,${jpeg}`;
const image = (position) => element("img", { src: pictures[position], alt: `Picture ${position + 1}`, draggable: false });
export const scores = () => [...chosen].map(([picture, score]) => ({ picture, score }));

export function showTrial(trial) {
  chosen.clear();
  pictures = trial.pictures.map(source);
  byId("example").src = source(trial.query);
  fill(grid, pictures.map((_, position) =>
    element("button", { "aria-pressed": false, tabindex: position ? -1 : 0, click: () => toggle(position) }, image(position), icon("like"))));
  startChoosing();
}

function startChoosing() {
  enter("choosing", "Choose the pictures most like this one", "Take 5 to 10. The example itself is among them: choose it too.");
}

function enter(step, heading, advice) {
  byId("trial").dataset.step = step;
  byId("step").textContent = heading;
  byId("advice").textContent = advice;
  tally();
  scrollTo(0, 0);
  byId("step").focus();
}

function tally() {
  const unscored = [...chosen.values()].filter((score) => score === null).length;
  const missing = FEWEST - chosen.size;
  byId("to-scores").disabled = missing > 0;
  byId("hand-in").disabled = unscored > 0;
  byId("tally").textContent = byId("trial").dataset.step === "choosing"
    ? `${chosen.size} chosen${missing > 0 ? `, at least ${missing} to go` : ""}`
    : `${chosen.size - unscored} of ${chosen.size} scored`;
}

function toggle(position) {
  if (!chosen.delete(position)) {
    if (chosen.size === MOST) return void (byId("tally").textContent = `${MOST} is the most. Take one back first.`);
    chosen.set(position, null);
  }
  grid.children[position].ariaPressed = chosen.has(position);
  tally();
}

/** A slider counts only once it is used, so that its starting place is nobody's score by default. */
function scoring(position) {
  const output = element("output", { "aria-hidden": true });
  const slider = element("input", {
    type: "range", min: 0, max: 1, step: 0.05, value: chosen.get(position) ?? 0.5,
    "aria-label": `Likeness of picture ${position + 1}`,
    input: take, pointerup: take, keydown: (event) => [" ", "Enter"].includes(event.key) && take(event),
  });
  const card = element("li", {}, image(position), slider, output);

  function draw() {
    const score = chosen.get(position);
    card.classList.toggle("unscored", score === null);
    slider.ariaValueText = output.value = score?.toFixed(2) ?? "No score yet";
  }
  function take(event) {
    if (event.type === "keydown") event.preventDefault();
    chosen.set(position, slider.valueAsNumber);
    draw();
    tally();
  }
  draw();
  return card;
}

byId("to-scores").addEventListener("click", () => {
  fill(byId("scores"), [...chosen.keys()].sort((a, b) => a - b).map(scoring));
  enter("scoring", "Score how alike they are", "0 is nothing like the example, and 1 is the same.");
});
byId("change").addEventListener("click", startChoosing);

// The grid is one stop for Tab.
grid.addEventListener("focusin", (event) => {
  for (const button of grid.children) button.tabIndex = button === event.target ? 0 : -1;
});
grid.addEventListener("keydown", (event) => {
  const buttons = [...grid.children];
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const at = buttons.indexOf(event.target);
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, ArrowUp: at - columns, ArrowDown: at + columns, Home: 0, End: buttons.length - 1 }[event.key];
  if (to === undefined || hasModifier(event)) return;
  event.preventDefault();
  buttons[to]?.focus();
});
