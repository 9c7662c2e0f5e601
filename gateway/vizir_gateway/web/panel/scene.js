// Paints the floor, the rectangles and the thumbnails.
import { timeCode } from "../js/text.js";
import { clamp } from "../toolkit/controls.js";

const ROLE_COLORS = { like: "positive", unlike: "negative", neutral: "muted" };
const ROLE_SIGNS = { like: "+", unlike: "−", neutral: "○" };

/** Where each visible hit stands, from back to front. */
export function arrange(camera, hits, axes, thumbnails) {
  const visible = hits
    .map((hit) => ({ hit, point: axes.map((name) => hit.coordinates[name]) }))
    .filter(({ point }) => camera.sees(point))
    .sort((a, b) => b.point[1] - a.point[1] || b.hit.distance - a.hit.distance);
  const side = clamp(Math.sqrt((camera.size[0] * camera.size[1]) / visible.length) * 0.9, 26, Math.min(76, camera.size[0] / 5));
  return visible.map(({ hit, point }) => {
    const [x, y, scale] = camera.project(point);
    const bitmap = thumbnails.get(hit);
    const shape = bitmap ? [bitmap.width, bitmap.height] : [4, 3];
    const [width, height] = shape.map((length) => Math.max(8, (length / Math.max(...shape)) * side * scale));
    // Seen from above a thumbnail is centred on its point. It rises to stand on it as the floor tilts.
    const lift = Math.min(1, camera.upright * 3);
    return { hit, point, bitmap, x, y, width, height, left: x - width / 2, top: y - height / 2 - lift * (height / 2 + 4) };
  });
}

export function paint(context, camera, colors, { axes, rectangles, sprites, marks, inside, current, crosshair }) {
  context.font = `12px ${colors.font}`;
  context.textBaseline = "middle";
  paintFloor(context, camera, colors, axes);
  for (const each of rectangles) paintRectangle(context, camera, colors, each, true);
  // Faded hits go behind, so that they do not veil the ones that count.
  const faded = (sprite) => inside && !inside.has(sprite.hit.id);
  for (const sprite of [...sprites.filter(faded), ...sprites.filter((each) => !faded(each))]) {
    context.globalAlpha = faded(sprite) ? 0.25 : 1;
    paintSprite(context, colors, sprite, marks[sprite.hit.id], inside && !faded(sprite) && colors.accent);
  }
  context.globalAlpha = 1;
  for (const each of rectangles) paintRectangle(context, camera, colors, each, false);
  const raised = sprites.find((sprite) => sprite.hit === current);
  if (raised) paintSprite(context, colors, raised, marks[current.id], colors.text);
  if (crosshair) {
    const [x, y] = camera.project(camera.centre);
    context.fillStyle = colors.text;
    context.fillRect(x - 10, y - 1, 20, 2);
    context.fillRect(x - 1, y - 10, 2, 20);
  }
}

function trace(context, camera, points) {
  context.beginPath();
  for (const point of points) context.lineTo(...camera.project(point).slice(0, 2));
  context.closePath();
}

const cornersOf = ([[left, right], [near, far]]) => [[left, near], [right, near], [right, far], [left, far]];

function label(context, text, x, y, angle = 0) {
  context.save();
  context.translate(x, y);
  context.rotate(angle);
  context.fillText(text, 0, 0);
  context.restore();
}

function paintFloor(context, camera, colors, axes) {
  const [[left, right], [near, far]] = [camera.range(0), camera.range(1)];
  const [front, back] = [camera.project([left, near]), camera.project([left, far])];
  trace(context, camera, cornersOf([[left, right], [near, far]]));
  Object.assign(context, { fillStyle: colors.bg, strokeStyle: colors.line, lineWidth: 1, textAlign: "center" });
  context.fill();
  context.stroke();
  context.fillStyle = colors.muted;
  for (const tick of camera.ticks(0, camera.size[0] / 80)) {
    trace(context, camera, [[tick.value, near], [tick.value, far]]);
    context.stroke();
    label(context, tick.label, camera.project([tick.value, near])[0], front[1] + 14);
  }
  for (const tick of camera.ticks(1, camera.size[1] / 60)) {
    trace(context, camera, [[left, tick.value], [right, tick.value]]);
    context.stroke();
    const [x, y] = camera.project([left, tick.value]);
    label(context, tick.label, x - 8 - context.measureText(tick.label).width / 2, y - 4 * camera.upright);
  }
  context.fillStyle = colors.text;
  label(context, `${axes[0]} →`, camera.origin[0], front[1] + 34);
  const slope = Math.atan2(back[1] - front[1], back[0] - front[0]);
  const [x, y] = [0, 1].map((axis) => (front[axis] + back[axis]) / 2);
  label(context, `${axes[1]} →`, x - 40 + 11 * Math.sin(slope), y - 16 * Math.cos(slope), slope);
}

function paintRectangle(context, camera, colors, { sides, excludes }, filled) {
  const seen = sides.map((side, axis) => side.map((value) => clamp(value, ...camera.range(axis))));
  if (seen.some(([low, high]) => low >= high)) return;
  const color = excludes ? colors.negative : colors.positive;
  context.save();
  trace(context, camera, cornersOf(seen));
  Object.assign(context, { fillStyle: color, strokeStyle: color, lineWidth: 1.5, globalAlpha: filled ? 0.14 : 1 });
  context.setLineDash(excludes ? [6, 4] : []);
  if (filled) context.fill();
  else context.stroke();
  context.restore();
}

function paintTime(context, text, left, bottom, room) {
  context.save();
  context.font = context.font.replace("12px", "10px");
  const width = context.measureText(text).width + 6;
  if (width <= room) {
    context.fillStyle = "rgb(20 20 28 / 0.78)";
    context.fillRect(left, bottom - 13, width, 13);
    context.fillStyle = "#fff";
    context.fillText(text, left + width / 2, bottom - 6);
  }
  context.restore();
}

function paintSprite(context, colors, { hit, bitmap, x, y, left, top, width, height }, role, highlight) {
  const color = colors[ROLE_COLORS[role]] ?? highlight;
  const border = role ? 3 : color ? 2 : 1;
  context.fillStyle = color || colors.muted;
  context.fillRect(x - 1.5, y - 3, 3, 4);
  context.fillStyle = color || colors.surface;
  context.fillRect(left - border, top - border, width + 2 * border, height + 2 * border);
  context.fillStyle = colors.line;
  if (bitmap) context.drawImage(bitmap, left, top, width, height);
  else context.fillRect(left, top, width, height);
  if (hit.video) paintTime(context, timeCode(hit.time ?? 0), left, top + height, width);
  if (!role) return;
  context.fillStyle = color;
  context.fillRect(left, top, 13, 13);
  context.fillStyle = colors.surface;
  context.fillText(ROLE_SIGNS[role], left + 5.5, top + 6);
}
