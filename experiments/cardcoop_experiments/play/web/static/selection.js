// Turns a player's clicks into a move.
//
// For example, "play 7H on stack 2" comes with the clicks [["h0.3"], ["p5"]]: a card in the hand, and then a stack.
// A click on "h0.3" leaves only the moves that use that card, and a click on "p5" then completes this one.

/** @import { Move } from "./types.js" */

/**
 * The clicks that the move still needs, or null if the selected keys do not lead to it.
 * @param {Move} move
 * @param {string[]} selected
 */
function remainingClicks(move, selected) {
  let remaining = move.clicks;
  for (const key of selected) {
    const matched = (move.ordered ? remaining.slice(0, 1) : remaining).filter((keys) => keys.includes(key));
    if (!matched.length) return null;
    remaining = remaining.filter((keys) => !matched.includes(keys));
  }
  return remaining;
}

export class MoveSelection {
  /**
   * The keys that have been clicked so far.
   * @type {string[]}
   */
  selected = [];

  /** @param {Move[]} moves The legal ones. */
  constructor(moves) {
    this.moves = moves;
    this.clickable = new Set(moves.flatMap((move) => move.clicks.flat()));
  }

  /** @param {string[]} selected */
  #candidates(selected) {
    return this.moves.flatMap((move) => {
      const remaining = remainingClicks(move, selected);
      return remaining ? [{ move, remaining }] : [];
    });
  }

  /** The keys that can be clicked next, each with the moves that it leads to. */
  nextClicks(selected = this.selected) {
    /** @type {Map<string, Move[]>} */
    const next = new Map();
    for (const { move, remaining } of this.#candidates(selected)) {
      const keys = new Set(move.ordered ? remaining[0] : remaining.flat());
      for (const key of keys) next.set(key, [...(next.get(key) ?? []), move]);
    }
    return next;
  }

  /** The moves to offer as buttons now. */
  get buttonMoves() {
    if (!this.selected.length) return this.moves.filter((move) => move.button);
    return this.#candidates(this.selected)
      .filter(({ remaining }) => !remaining.length)
      .map(({ move }) => move);
  }

  /**
   * Returns the move if this click completes it, and otherwise null.
   * A click that does not continue the selection takes it back or starts a new one, and never makes a move.
   * @param {string} key
   */
  click(key) {
    if (!this.nextClicks().has(key)) {
      this.selected = this.selected.includes(key) ? this.selected.slice(0, this.selected.indexOf(key)) : [key];
      return null;
    }
    this.selected = [...this.selected, key];
    const [{ move, remaining }, ...others] = this.#candidates(this.selected);
    return others.length || remaining.length || move.confirm ? null : move;
  }
}
