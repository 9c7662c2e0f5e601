// Maps distances to the screen and back. The floor is a fixed frame; pan and zoom change the distances that it spans.
import { clamp } from "../toolkit/controls.js";

const PERSPECTIVE = 0.55;
// The eye is above the floor, so the floor keeps this much of its depth at 90° and can still be drawn on.
const EYE_HEIGHT = 0.42;
const [LEAST_SPAN, MOST_SPAN] = [0.002, 1.2];

export class Camera {
  tilt = 45;
  centre = [0.5, 0.5];
  span = [1, 1];

  /** Lays the floor out on a canvas. Call it after a change of tilt, too. */
  frame(width, height) {
    const angle = (this.tilt * Math.PI) / 180;
    this.upright = Math.sin(angle);
    this.recession = PERSPECTIVE * this.upright;
    const [near, far] = [this.#scale(-0.5), this.#scale(0.5)];
    const [left, right, top, bottom] = [62, 20, 18 + 40 * this.upright, 50];
    const room = height - top - bottom;
    const depth = room * (Math.cos(angle) + EYE_HEIGHT * this.upright ** 2);
    this.size = [(width - left - right) / near, (2 * depth) / (near + far)];
    this.origin = [(left + width - right) / 2, top + (room + depth) / 2 - (this.size[1] * near) / 2];
  }

  #scale(depth) {
    return 1 / (1 + this.recession * depth);
  }

  /** Gives x and y on the screen, and the size of things there. */
  project(point) {
    const [across, depth] = point.map((value, axis) => (value - this.centre[axis]) / this.span[axis]);
    const scale = this.#scale(depth);
    return [this.origin[0] + across * this.size[0] * scale, this.origin[1] - depth * this.size[1] * scale, scale];
  }

  /** The point of the floor under a place on the screen, or the nearest on its edge. */
  unproject([x, y]) {
    const rise = clamp((this.origin[1] - y) / this.size[1], -this.#scale(-0.5) / 2, this.#scale(0.5) / 2);
    const depth = rise / (1 - this.recession * rise);
    const across = clamp((x - this.origin[0]) / this.size[0] / this.#scale(depth), -0.5, 0.5);
    return [across, depth].map((share, axis) => this.centre[axis] + share * this.span[axis]);
  }

  range(axis) {
    return [this.centre[axis] - this.span[axis] / 2, this.centre[axis] + this.span[axis] / 2];
  }

  sees(point) {
    return point.every((value, axis) => Math.abs(value - this.centre[axis]) <= this.span[axis] / 2);
  }

  fit(points) {
    for (const axis of [0, 1]) {
      const values = points.length ? points.map((point) => point[axis]) : [0, 1];
      const [low, high] = [Math.min(...values), Math.max(...values)];
      this.centre[axis] = (low + high) / 2;
      this.span[axis] = Math.max((high - low) * 1.14, 0.02);
    }
  }

  pan(shift) {
    this.centre = this.centre.map((value, axis) => clamp(value + shift[axis], 0, 1));
  }

  zoom(factor, about = this.centre) {
    const allowed = clamp(factor, Math.max(...this.span) / MOST_SPAN, Math.min(...this.span) / LEAST_SPAN);
    this.span = this.span.map((span) => span / allowed);
    this.pan(about.map((value, axis) => (value - this.centre[axis]) * (1 - 1 / allowed)));
  }

  /** Round distances along an axis, about `count` of them. */
  ticks(axis, count) {
    const rough = this.span[axis] / Math.max(count, 3);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((multiple) => multiple * power * 1.4 >= rough);
    const digits = Math.max(1, Math.ceil(-Math.log10(step) - 1e-9));
    const [low, high] = this.range(axis);
    const ticks = [];
    for (let index = Math.ceil(Math.max(low, 0) / step); index * step <= Math.min(high, 1 + 1e-9); index++) {
      ticks.push({ value: index * step, label: Math.abs(index * step).toFixed(digits) });
    }
    return ticks;
  }
}
