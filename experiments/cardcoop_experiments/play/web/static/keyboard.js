// The arrow keys move the focus among the things that can be chosen, by where they lie on the screen.

import { centreOf } from "./dom.js";

/** @type {Record<string, [x: number, y: number] | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Focuses the nearest choice in the arrow's direction. Distance to the side counts four times, to keep to a row.
 * @param {KeyboardEvent} event
 * @param {HTMLElement[]} choices
 */
export function moveFocus(event, choices) {
  const direction = DIRECTIONS[event.key];
  const focused = choices.find((choice) => choice === document.activeElement);
  if (!direction || !focused) return;
  event.preventDefault();
  const [fromX, fromY] = centreOf(focused);
  const distances = choices.map(centreOf).map(([toX, toY]) => {
    const [x, y] = [toX - fromX, toY - fromY];
    const [ahead, aside] = [x * direction[0] + y * direction[1], Math.abs(x * direction[1] + y * direction[0])];
    return ahead > 4 ? ahead + 4 * aside : Infinity;
  });
  const nearest = Math.min(...distances);
  if (nearest < Infinity) choices[distances.indexOf(nearest)].focus();
}
