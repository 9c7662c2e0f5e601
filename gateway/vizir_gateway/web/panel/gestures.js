// Turns pointers on a canvas into hovers, taps, drags and pinches, in the canvas's CSS pixels.

const TAP_SLACK = 5;
const gap = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const middle = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

export function watchGestures(canvas, on) {
  const pointers = new Map();
  let press = null;
  const placeOf = (event) => [event.offsetX, event.offsetY];

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, placeOf(event));
    press = pointers.size === 1 ? { start: placeOf(event), moved: false } : null;
    on.cancel();
  });
  canvas.addEventListener("pointermove", (event) => {
    const [place, last] = [placeOf(event), pointers.get(event.pointerId)];
    if (!last) return on.hover(place);
    if (press && !press.moved && gap(place, press.start) < TAP_SLACK) return;
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, place);
    if (other) on.pinch(middle(last, other), middle(place, other), (gap(place, other) || 1) / (gap(last, other) || 1));
    else if (press) {
      press.moved = true;
      on.drag(press.start, last, place, event);
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId) || !press) return;
    if (press.moved) on.drop();
    else on.tap(placeOf(event));
  });
  canvas.addEventListener("pointercancel", (event) => {
    pointers.delete(event.pointerId);
    on.cancel();
  });
  canvas.addEventListener("pointerleave", () => on.hover(null));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    on.pinch(placeOf(event), placeOf(event), Math.exp(-pixels / (event.ctrlKey ? 150 : 500)));
  }, { passive: false });
}
