// Each tool paints a whole gesture, given as its points, on a layer of its kind. The eraser suits every kind.
import { HEIGHT, WIDTH } from "./drawing.js";

const FILL_TOLERANCE = 40;

function stroke(context, points) {
  context.beginPath();
  context.moveTo(...points[0]);
  for (const point of points) context.lineTo(...point);
  context.stroke();
  // A tap is a path of no length, which a stroke leaves out.
  context.beginPath();
  context.arc(...points[0], context.lineWidth / 2, 0, 2 * Math.PI);
  context.fill();
}

function box(points) {
  const [[x, y], [toX, toY]] = [points[0], points.at(-1)];
  return [Math.min(x, toX), Math.min(y, toY), Math.abs(toX - x), Math.abs(toY - y)];
}

function ellipse(context, points) {
  const [x, y, width, height] = box(points);
  context.beginPath();
  context.ellipse(x + width / 2, y + height / 2, width / 2, height / 2, 0, 0, 2 * Math.PI);
  context.fill();
}

function erase(context, points) {
  context.globalCompositeOperation = "destination-out";
  stroke(context, points);
}

/** Fills the area as it is seen, so that an outline on another layer holds the paint. */
function fill(context, [[x, y]], seen) {
  const { data } = seen.getImageData(0, 0, WIDTH, HEIGHT);
  const start = Math.min(Math.floor(y), HEIGHT - 1) * WIDTH + Math.min(Math.floor(x), WIDTH - 1);
  const color = data.slice(start * 4, start * 4 + 4);
  const reached = new Uint8Array(WIDTH * HEIGHT);
  const waiting = [start];
  while (waiting.length) {
    const at = waiting.pop();
    if (reached[at] !== 0) continue;
    // The pixel that stops the flood is painted too, which covers the soft rim of a stroke.
    reached[at] = 1;
    if (color.some((value, channel) => Math.abs(value - data[at * 4 + channel]) > FILL_TOLERANCE)) continue;
    waiting.push(at - WIDTH, at + WIDTH);
    if (at % WIDTH > 0) waiting.push(at - 1);
    if (at % WIDTH < WIDTH - 1) waiting.push(at + 1);
  }
  for (let row = 0; row < HEIGHT; row++) {
    const line = reached.subarray(row * WIDTH, (row + 1) * WIDTH);
    for (let from = line.indexOf(1), to; from >= 0; from = line.indexOf(1, to)) {
      to = line.indexOf(0, from);
      if (to < 0) to = WIDTH;
      context.fillRect(from, row, to - from, 1);
    }
  }
}

export const TOOLS = {
  brush: { name: "Brush", kind: "color", size: "color", paint: stroke, icon: "M17 3l-8 7 2 2zM8 11c-4 0-2 4-5 5 4 2 8 0 7-3" },
  fill: { name: "Fill", kind: "color", atOnce: true, paint: fill, icon: "M7 2l8 8-6 6-6-6 6-6M3 10h12M17 13c-2 3-1 4 0 4s2-1 0-4" },
  rectangle: { name: "Rectangle", kind: "color", paint: (context, points) => context.fillRect(...box(points)), icon: "M3 5h14v10H3z" },
  ellipse: { name: "Ellipse", kind: "color", paint: ellipse, icon: "M3 10a7 5.5 0 1 0 14 0a7 5.5 0 1 0-14 0" },
  pen: { name: "Pen", kind: "line", size: "line", paint: stroke, icon: "M3 17l1-4L14 3l3 3L7 16zM12 5l3 3" },
  line: { name: "Straight line", kind: "line", size: "line", paint: (context, points) => stroke(context, [points[0], points.at(-1)]), icon: "M4 16L16 4" },
  eraser: { name: "Eraser", size: "eraser", paint: erase, icon: "M8 16l-5-5 8-8 6 6-7 7zM7 7l6 6M8 16h9" },
};
