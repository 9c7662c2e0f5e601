// What the library holds, for every part of the page that lists it.
import { get } from "./api.js";

const listeners = [];
export let status = { items: 0, folders: [], descriptors: [], collections: {}, tags: {} };
export const onStatus = (listener) => listeners.push(listener);
export const usableDescriptors = () => status.descriptors.filter(({ usable }) => usable).map(({ name }) => name);

export async function refreshStatus() {
  status = await get("status");
  for (const listener of listeners) listener();
}
