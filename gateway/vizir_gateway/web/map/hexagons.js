// Draws a map as hexagonal SVG cells. Odd rows lie half a cell to the right.
import { loadInTurn } from "../js/decoding.js";
import { hasModifier, svgElement } from "../js/dom.js";

const WIDTH = 100;
const RADIUS = WIDTH / Math.sqrt(3);
const GAP = 2.5;
const MOST_PACKED = 18;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let drawings = 0;

/** The nearest of `centres` in a direction, so that the arrows cross holes. */
function neighbour(centres, from, [right, down]) {
  const cost = ([x, y]) => {
    const ahead = (x - from[0]) * right + (y - from[1]) * down;
    const aside = Math.abs((x - from[0]) * down + (y - from[1]) * right);
    return ahead > 1 ? ahead + 1.5 * aside : Infinity;
  };
  const costs = centres.map(cost);
  return Math.min(...costs) < Infinity ? costs.indexOf(Math.min(...costs)) : -1;
}

/** A few cells, pushed together so that a small drawing can show them large. */
export function packed(map) {
  if (map.cells.length > MOST_PACKED) return map;
  const rows = Math.ceil(Math.sqrt(map.cells.length / 3));
  const columns = Math.ceil(map.cells.length / rows);
  return { rows, columns, cells: map.cells.map((cell, index) => ({ ...cell, row: Math.floor(index / columns), column: index % columns })) };
}

/**
 * `face(cell)` gives a `thumbnail`, perhaps a `frame` to replace it, a `label` and a spoken `name`.
 * `upright` mirrors the map in its diagonal, which keeps all neighbours.
 * With `actions` (point, open, pressed) the cells are buttons; without, it is one picture.
 */
export function hexagons(map, { face, marked, upright = false, actions }) {
  const turned = (pair) => (upright ? pair.toReversed() : pair);
  const centre = ({ row, column }) => turned([(column + 0.5 + (row % 2) / 2) * WIDTH, (1 + 1.5 * row) * RADIUS]);
  const size = turned([(map.columns + 0.5) * WIDTH, (0.5 + 1.5 * map.rows) * RADIUS]);
  const points = [0, 1, 2, 3, 4, 5].map((side) => turned([Math.sin, Math.cos].map((f) => (f((side * Math.PI) / 3) * (RADIUS - GAP)).toFixed(1)))).join(" ");
  const clip = `hexagon-${drawings++}`;
  const at = (place) => `translate(${centre(place)})`;

  function draw(cell) {
    const { thumbnail, frame, label, name } = face(cell);
    const picture = svgElement("image", { href: thumbnail, class: frame && "waiting", x: -RADIUS, y: -RADIUS, width: 2 * RADIUS, height: 2 * RADIUS, preserveAspectRatio: "xMidYMid slice" });
    const showFrame = () => {
      picture.setAttribute("href", frame);
      picture.removeAttribute("class");
    };
    if (frame) loadInTurn(frame, () => picture.isConnected, showFrame, Boolean(actions));
    const control = actions && {
      role: "button",
      tabindex: -1,
      "aria-label": name,
      pointermove: () => actions.point(cell),
      focus: () => actions.point(cell, true),
      click: () => actions.open(cell),
      keydown: (event) => pressed(event, cell),
    };
    const wide = 7.4 * label.length + 12;
    return svgElement("g", { class: "hexagon", transform: at(cell), "data-cell": cell.cell, ...control },
      svgElement("g", { "clip-path": `url(#${clip})` }, picture),
      actions && label && [
        svgElement("rect", { x: -wide / 2, y: 17, width: wide, height: 19, rx: 9.5 }),
        svgElement("text", { y: 31 }, label),
      ],
      svgElement("polygon", { points }));
  }

  function pressed(event, cell) {
    if (hasModifier(event)) return;
    if (event.key in DIRECTIONS) nodes[neighbour(map.cells.map(centre), centre(cell), DIRECTIONS[event.key])]?.focus();
    else if (event.key === "Enter") actions.open(cell);
    else if (!actions.pressed(event.key.toLowerCase(), cell)) return;
    event.preventDefault();
  }

  function mark(number) {
    map.cells.forEach((cell, index) => {
      nodes[index].setAttribute("aria-current", cell.cell === number);
      if (actions) nodes[index].tabIndex = cell.cell === number ? 0 : -1;
    });
  }

  // Frames are asked for in order of time, which takes the server one pass over the video.
  const drawn = new Map(map.cells.toSorted((one, other) => (one.time ?? 0) - (other.time ?? 0)).map((cell) => [cell, draw(cell)]));
  const nodes = map.cells.map((cell) => drawn.get(cell));
  const places = Array.from({ length: map.rows * map.columns }, (_, index) => ({ row: Math.floor(index / map.columns), column: index % map.columns }));
  const node = svgElement("svg", { class: "hexagons", viewBox: `0 0 ${size.join(" ")}`, ...(actions ? { role: "group", "aria-label": "Map" } : { "aria-hidden": true }) },
    svgElement("clipPath", { id: clip }, svgElement("polygon", { points })),
    places.map((place) => svgElement("polygon", { class: "hole", points, transform: at(place) })),
    nodes);
  mark(marked);
  return { node, mark, focus: () => node.querySelector('[tabindex="0"]')?.focus({ preventScroll: true }) };
}
