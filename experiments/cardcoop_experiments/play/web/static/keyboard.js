// Play by keyboard. Only the player puts the focus on a move, so that Enter or Space never makes one that they did not
// choose. The arrow keys move it among the things that can be chosen, by where they lie on the screen.

import { centreOf, labelOf } from "./dom.js";

/** @type {Record<string, [x: number, y: number] | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Focuses the nearest choice in the arrow's direction. Distance to the side counts four times, to keep to a row.
 * From anywhere else, an arrow goes to the hint or to the first choice.
 * @param {KeyboardEvent} event
 * @param {HTMLElement[]} choices
 */
export function moveFocus(event, choices) {
  const direction = DIRECTIONS[event.key];
  if (!direction || !choices.length || event.altKey || event.metaKey) return;
  event.preventDefault();
  const focused = choices.find((choice) => choice === document.activeElement);
  if (!focused) return (choices.find((choice) => choice.matches(".hinted")) ?? choices[0]).focus();
  const [fromX, fromY] = centreOf(focused);
  const distances = choices.map(centreOf).map(([toX, toY]) => {
    const [x, y] = [toX - fromX, toY - fromY];
    const [ahead, aside] = [x * direction[0] + y * direction[1], Math.abs(x * direction[1] + y * direction[0])];
    return ahead > 4 ? ahead + 4 * aside : Infinity;
  });
  const nearest = Math.min(...distances);
  if (nearest < Infinity) choices[distances.indexOf(nearest)].focus();
}

/** Keeps the focus through a redraw, which makes the pieces and the buttons anew. */
export class FocusKeeper {
  /** @type {HTMLElement | null} */
  #focused = null;
  #byPointer = false;
  #restingPlace;

  /** @param {HTMLElement} restingPlace Takes the focus when what had it is gone. A key does nothing there. */
  constructor(restingPlace) {
    this.#restingPlace = restingPlace;
    addEventListener("focusin", ({ target }) => {
      this.#focused = /** @type {HTMLElement} */ (target);
    });
    for (const type of ["pointerdown", "keydown"])
      addEventListener(type, () => {
        this.#byPointer = type === "pointerdown";
      });
  }

  /** @param {HTMLElement[]} candidates The focus may stay on one of these, if it is the same thing drawn anew. */
  restore(candidates) {
    const lost = this.#focused;
    if (!lost || this.#byPointer || (lost.getClientRects().length && !lost.matches(":disabled"))) return;
    const alike = candidates.filter((candidate) => labelOf(candidate) === labelOf(lost));
    const same = alike.find((candidate) => candidate.dataset.key === lost.dataset.key) ?? alike[0];
    (same ?? this.#restingPlace).focus({ preventScroll: true });
  }
}
