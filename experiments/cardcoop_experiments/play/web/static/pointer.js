// A click may bring something else under the pointer, where one more click would make a move that nobody chose.
// Whatever arrives there takes no clicks for a moment.

import { labelOf } from "./dom.js";

const MILLISECONDS = { afterClick: 3000, shielded: 700 };

export class PointerShield {
  #click = { x: 0, y: 0, time: -Infinity };
  #label = ""; // of the button that was last seen at that place
  #until = 0;

  constructor() {
    addEventListener("click", (event) => event.detail && this.#note(event), { capture: true });
  }

  /** @param {MouseEvent} event */
  #note({ clientX: x, clientY: y, target }) {
    this.#click = { x, y, time: performance.now() };
    const clicked = /** @type {Element} */ (target).closest("button");
    const label = clicked ? labelOf(clicked) : "";
    if (label !== this.#label) [this.#label, this.#until] = [label, 0];
  }

  /** Call it after the page has changed or scrolled. */
  update() {
    const [{ x, y, time }, now] = [this.#click, performance.now()];
    const under = document.elementFromPoint(x, y)?.closest(".play button, dialog button");
    if (!under) return;
    if (labelOf(under) !== this.#label && now < time + MILLISECONDS.afterClick)
      [this.#label, this.#until] = [labelOf(under), now + MILLISECONDS.shielded];
    if (now >= this.#until) return;
    under.ariaDisabled = "true";
    setTimeout(() => under.removeAttribute("aria-disabled"), this.#until - now);
  }
}
