// Which schemes the server can compute, and which the library holds.
import { usableDescriptors } from "./library.js";
import { flattened } from "./weights.js";

const plain = (spelling) => spelling.split("(")[0];
const members = (name, schemes) => Object.keys(flattened({ [name]: 1 }, schemes)).map(plain);

export const isInstalled = (name, { schemes, plugins }) =>
  members(name, schemes).every((member) => plugins.some((plugin) => plugin.kind === "descriptor" && plugin.name === member && !plugin.error && !plugin.lacks));

/** The library's own spellings of the scheme's descriptors, which may name another model. */
export const heldOf = (name, { schemes }) => usableDescriptors().filter((held) => members(name, schemes).includes(plain(held)));
