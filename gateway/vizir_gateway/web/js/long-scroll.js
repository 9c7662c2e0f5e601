// Scrolls through more pixels than browsers let an element have (Firefox: about 17 million).
// Small moves go pixel for pixel. The scroll bar stands for the whole, and is corrected when scrolling ends.

const TALLEST = 8_000_000;
const MARGIN = 50_000; // Not compressed at either end, so that the wheel reaches the first and last rows.

function convert(position, from, to) {
  if (from === to || position <= MARGIN) return position;
  if (position >= from - MARGIN) return to - (from - position);
  return MARGIN + ((position - MARGIN) * (to - 2 * MARGIN)) / (from - 2 * MARGIN);
}

export class LongScroll {
  top = 0; // In the whole height.
  #height = 0;
  #scrolled = 0;

  constructor(scroller, content, moved) {
    this.scroller = scroller;
    this.content = content;
    scroller.addEventListener("scroll", () => {
      const now = scroller.scrollTop;
      const { real, whole } = this.#ranges();
      const isSmall = Math.abs(now - this.#scrolled) < scroller.clientHeight && now > 0 && now < real - 1;
      this.top = isSmall ? this.top + now - this.#scrolled : convert(now, real, whole);
      this.#scrolled = now;
      moved();
    });
    scroller.addEventListener("scrollend", () => {
      if (this.#height <= TALLEST) return;
      this.moveTo(this.top);
      moved();
    });
  }

  /** How far above its place in the whole a row is drawn. */
  get shift() {
    return this.#height > TALLEST ? this.top - this.#scrolled : 0;
  }

  resize(height) {
    this.#height = height;
    this.content.style.height = `${Math.min(height, TALLEST)}px`;
  }

  moveTo(top) {
    const { real, whole } = this.#ranges();
    this.top = Math.max(0, Math.min(top, whole));
    this.scroller.scrollTop = convert(this.top, whole, real);
    this.#scrolled = this.scroller.scrollTop;
  }

  #ranges() {
    const view = this.scroller.clientHeight;
    return { real: Math.min(this.#height, TALLEST) - view, whole: this.#height - view };
  }
}
