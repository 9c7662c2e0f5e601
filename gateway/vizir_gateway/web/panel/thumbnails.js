// Thumbnails are shrunk once, so that a frame only copies small bitmaps.
import { itemUrl } from "../js/api.js";
import { loadInTurn } from "../js/decoding.js";

const LONGER_SIDE = 160;

export class Thumbnails {
  #bitmaps = new Map();

  constructor(onload) {
    this.onload = onload;
  }

  /** Null until it has loaded, and for an item that has no picture. A shot's gives way to its Micon. */
  get({ id, video, missing }) {
    if (!this.#bitmaps.has(id)) {
      this.#bitmaps.set(id, null);
      const image = new Image();
      image.fetchPriority = "low";
      image.onload = async () => {
        await this.#keep(id, image);
        if (video && !missing) loadInTurn(itemUrl(id, "micon"), () => this.#bitmaps.has(id), (micon) => this.#keep(id, micon), false);
      };
      image.src = itemUrl(id, "thumbnail");
    }
    return this.#bitmaps.get(id);
  }

  async #keep(id, image) {
    const scale = Math.min(1, LONGER_SIDE / Math.max(image.width, image.height));
    const [resizeWidth, resizeHeight] = [image.width, image.height].map((side) => Math.ceil(side * scale));
    const bitmap = await createImageBitmap(image, { resizeWidth, resizeHeight, resizeQuality: "medium" });
    if (this.#bitmaps.has(id)) this.#bitmaps.set(id, bitmap);
    this.onload();
  }

  keepOnly(ids) {
    for (const id of this.#bitmaps.keys()) if (!ids.has(id)) this.#bitmaps.delete(id);
  }
}
