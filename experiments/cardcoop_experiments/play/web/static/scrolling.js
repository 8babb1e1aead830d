// On a phone the table is taller than the screen, and the dock covers part of it.

const MARGIN = 8; // pixels

/**
 * Scrolls as little as it takes to show things between two heights of the window.
 * @param {Element[][]} groups In order of importance. One that does not fit beside the earlier ones is left out.
 * @param {number} top
 * @param {number} bottom
 */
export function bringIntoView(groups, top, bottom) {
  let [least, most] = [-Infinity, Infinity]; // how far the page may be scrolled down
  for (const group of groups) {
    const boxes = group.map((element) => element.getBoundingClientRect());
    const atLeast = Math.max(least, ...boxes.map((box) => box.bottom + MARGIN - bottom));
    const atMost = Math.min(most, ...boxes.map((box) => box.top - MARGIN - top));
    if (atLeast <= atMost) [least, most] = [atLeast, atMost];
  }
  scrollBy(0, Math.min(Math.max(0, least), most));
}
