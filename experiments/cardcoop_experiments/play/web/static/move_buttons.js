// The buttons of the moves that have nothing on the table to click, or that must be confirmed.

/** @import { Move } from "./types.js" */
import { button, capitalise, create } from "./dom.js";

export class MoveButtons {
  /** @type {Move[]} */
  #shown = [];
  #inWords;
  #onChoose;

  /**
   * @param {(text: string) => string} inWords
   * @param {(move: Move) => void} onChoose
   */
  constructor(inWords, onChoose) {
    this.#inWords = inWords;
    this.#onChoose = onChoose;
  }

  startTurn() {
    this.#shown = [];
  }

  /**
   * Within a turn, a move that is no longer legal keeps its place, so that the next button does not take it.
   * @param {Move[]} moves
   * @param {Move | undefined} hinted
   */
  elements(moves, hinted) {
    const current = new Map(moves.map((move) => [move.name, move]));
    const keepsPlaces = moves.length && moves.every((move) => this.#shown.some(({ name }) => name === move.name));
    this.#shown = keepsPlaces ? this.#shown.map((move) => current.get(move.name) ?? move) : moves;
    /** @type {(move: Move, text: string) => HTMLElement} */
    const buttonFor = (move, text) => {
      const [legal, ending] = [current.has(move.name), move.final ? " (ends the game)" : ""];
      const classes = !legal ? "spent" : move === hinted ? "move.hinted" : "move";
      const element = button(this.#inWords(text) + ending, () => this.#onChoose(move), classes);
      return Object.assign(element, { disabled: !legal, ariaLabel: this.#inWords(move.name) + ending });
    };
    // Moves that differ in one word, such as bids, share a caption.
    return [...new Set(this.#shown.map((move) => move.caption))].map((caption) => {
      const alike = this.#shown.filter((move) => move.caption === caption);
      if (!caption || alike.length < 3) return alike.map((move) => buttonFor(move, capitalise(move.name)));
      const buttons = alike.map((move) => buttonFor(move, move.label ?? move.name));
      return create("div.alike", {}, create("span", {}, capitalise(caption)), buttons);
    });
  }
}
