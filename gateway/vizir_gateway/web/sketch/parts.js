// Renders the layers as the pictures that the descriptors see. docs/web.md has the measurements behind the choices.
import { HEIGHT, WIDTH, blank, flatten } from "./drawing.js";

export const FEEDS = { color: ["color-layout", "dominant-color"], line: ["edge-histogram"] };
const SOLID = 128;
// At full weight, lines pull a colour sketch away from photographs that it would have found.
const WEIGHT_OF_LINES_BESIDE_COLOR = 0.25;

/** Unpainted means unknown, not white: each such pixel takes the colour of the nearest paint. */
function spreadPaint(context) {
  const image = context.getImageData(0, 0, WIDTH, HEIGHT);
  const pixels = new Uint32Array(image.data.buffer);
  const queue = new Uint32Array(pixels.length);
  const isPainted = (at) => image.data[at * 4 + 3] >= SOLID;
  let length = 0;
  for (let at = 0; at < pixels.length; at++) if (isPainted(at)) queue[length++] = at;
  for (let next = 0; next < length; next++) {
    const at = queue[next];
    image.data[at * 4 + 3] = 255;
    for (const to of [at - WIDTH, at + WIDTH, at % WIDTH ? at - 1 : -1, (at + 1) % WIDTH ? at + 1 : -1]) {
      if (to < 0 || to >= pixels.length || isPainted(to)) continue;
      pixels[to] = pixels[at];
      queue[length++] = to;
    }
  }
  context.putImageData(image, 0, 0);
  return context;
}

/** Soft lines match photographs better than sharp ones. Shrinking blurs them, also where a canvas has no filters. */
function softenLines(lines) {
  let { canvas } = lines;
  for (const divisor of [2, 4, 8]) {
    const smaller = blank(WIDTH / divisor, HEIGHT / divisor);
    smaller.drawImage(canvas, 0, 0, WIDTH / divisor, HEIGHT / divisor);
    canvas = smaller.canvas;
  }
  const context = blank();
  context.fillStyle = "white";
  context.fillRect(0, 0, WIDTH, HEIGHT);
  context.drawImage(canvas, 0, 0, WIDTH, HEIGHT);
  return context;
}

const RENDERINGS = { color: spreadPaint, line: softenLines };

function hasPaint(context) {
  const { data } = context.getImageData(0, 0, WIDTH, HEIGHT);
  for (let at = 3; at < data.length; at += 4) if (data[at] >= SOLID) return true;
  return false;
}

/** The names, among those of a library, that a kind of layer feeds. A name may carry parameters. */
export function fedBy(kind, available) {
  return available?.filter((name) => FEEDS[kind].includes(name.split("(")[0])) ?? FEEDS[kind];
}

export function partsOf(layers, available) {
  const drawn = Object.keys(FEEDS)
    .map((kind) => ({ kind, descriptors: fedBy(kind, available), flat: flatten(layers.filter((layer) => layer.kind === kind)) }))
    .filter(({ descriptors, flat }) => descriptors.length && hasPaint(flat));
  return Promise.all(drawn.map(async ({ kind, descriptors, flat }) => ({
    blob: await RENDERINGS[kind](flat).canvas.convertToBlob(),
    descriptors,
    weight: kind === "line" && drawn.length > 1 ? WEIGHT_OF_LINES_BESIDE_COLOR : 1,
  })));
}
