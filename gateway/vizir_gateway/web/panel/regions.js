// A condition seen as regions, {node, excludes}: whatever lies in an including region and in no excluding one.
import { clamp } from "../toolkit/controls.js";
import { read } from "./reading.js";

const bracketed = (node) => (node.parts ? `(${node.text})` : node.text);

export function regionsOf(tree) {
  if (!tree) return [];
  const terms = tree.kind === "and" ? tree.parts : [tree];
  const kept = terms.filter((term) => term.kind !== "not");
  const whole = kept.length > 1 ? [{ kind: "and", parts: kept, text: kept.map(bracketed).join(" and ") }] : kept;
  return [
    ...whole.flatMap((node) => (node.kind === "or" ? node.parts : [node])).map((node) => ({ node, excludes: false })),
    ...terms.filter((term) => term.kind === "not").map((term) => ({ node: term.parts[0], excludes: true })),
  ];
}

export function textOf(regions) {
  const included = regions.filter((region) => !region.excludes).map((region) => bracketed(region.node));
  const excluded = regions.filter((region) => region.excludes).map((region) => `not ${bracketed(region.node)}`);
  const union = included.join("\nor ");
  return [included.length > 1 && excluded.length ? `(${union})` : union, ...excluded].filter(Boolean).join("\nand ");
}

/** Bounds are rounded outwards, by about a pixel at most, so nothing that was inside is lost. */
export function rectangle(axes, from, to, spans) {
  const sides = axes.map((name, axis) => {
    const steps = 10 ** Math.ceil(Math.log10(500 / spans[axis]));
    const low = Math.floor(Math.min(from[axis], to[axis]) * steps) / steps;
    const high = Math.ceil(Math.max(from[axis], to[axis]) * steps) / steps;
    return `${clamp(low, 0, 1)} <= ${name} <= ${clamp(high, 0, 1)}`;
  });
  return read(sides.join(" and "));
}

/** The intervals that a region spans on two axes, or null if it is no rectangle on them. */
export function sidesOf(node, axes) {
  const parts = node.kind === "and" ? node.parts : [node];
  if (!parts.every((part) => axes.includes(part.axis))) return null;
  return axes.map((name, axis) => {
    // With one descriptor on both axes, the first comparison is across and the second in depth.
    const own = axes[0] === axes[1] && parts.length === 2 ? [parts[axis]] : parts.filter((part) => part.axis === name);
    const limits = (side) => own.flatMap((part) => part.bounds).filter(([sign]) => sign[0] === side).map(([, limit]) => limit);
    return [Math.max(0, ...limits(">")), Math.min(1, ...limits("<"))];
  });
}
