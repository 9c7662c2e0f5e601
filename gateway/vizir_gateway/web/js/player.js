// Plays a video of the library. If the browser cannot, it shows the frames that the server decodes.
import { getBlob, itemUrl } from "./api.js";
import { element, fill } from "./dom.js";
import { icon } from "./icons.js";
import { report } from "./messages.js";
import { image } from "./picture.js";
import { searchWithFiles } from "./uploads.js";
import { frameUrl } from "./video.js";

const FRAME_SIZE = 1280;

export class Player {
  #video;
  #cued;

  constructor(id, time) {
    this.id = id;
    this.#video = element("video", {
      controls: "",
      playsinline: "",
      preload: "metadata",
      "aria-label": "Player",
      src: itemUrl(id, "file"),
      error: () => this.#giveUp(),
      // A browser that knows only the sound's codec reports no error.
      loadedmetadata: ({ target }) => target.videoWidth || this.#giveUp(),
    });
    this.node = element("div", { class: "player" }, this.#video);
    this.cue(time);
  }

  get time() {
    return this.#video?.readyState ? this.#video.currentTime : this.#cued;
  }

  cue(time) {
    this.#cued = time;
    // Browsers round times down to microseconds, which would show the frame before a cut.
    if (this.#video) this.#video.currentTime = time + 0.001;
    else this.#showFrame();
  }

  play(time = this.time) {
    this.cue(time);
    // Where playing is refused or interrupted, the controls remain.
    this.#video?.play().catch(() => {});
  }

  /** Also ends the download. */
  close() {
    const video = this.#video;
    this.#video = null;
    video?.removeAttribute("src");
    video?.load();
  }

  searchButton() {
    const click = () => getBlob(frameUrl(this.id, this.time, FRAME_SIZE)).then((frame) => searchWithFiles([frame]), report);
    return element("button", { click }, icon("picture"), "Search this frame");
  }

  #giveUp() {
    this.close();
    this.#showFrame();
  }

  #showFrame() {
    fill(this.node, image(frameUrl(this.id, this.#cued, FRAME_SIZE), "The frame at this moment"),
      element("p", { role: "status" }, "This browser cannot play this video, so only the frame is shown."));
  }
}
