// Puts the server's text into people's words: "player_0 played TH" becomes "Zoë played 10♥".

/** @import { GameInfo, Scene } from "./types.js" */

/** @type {Record<string, string>} */
const SUIT_SYMBOLS = { C: "♣", D: "♦", H: "♥", S: "♠" };
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const LONGEST_ON_THE_BOARD = 10; // letters of a name, since a scene leaves room only for one such as "player_0"

/**
 * @param {GameInfo} about
 * @param {string} text
 * @param {number} [longest] A longer name is cut.
 */
export function inWords(about, text, longest = Infinity) {
  // A story's text holds names that the players typed, which could look like cards.
  const hasCards = about.standard_deck && about.kind !== "story";
  return text.replace(/\bplayer_(\d)\b|\b([2-9TJQKA])([CDHS])\b/g, (found, seat, rank, suit) => {
    // U+FE0E keeps a phone from drawing the suit as an emoji.
    if (!seat) return hasCards ? `${rank === "T" ? 10 : rank}${SUIT_SYMBOLS[suit]}\ufe0e` : found;
    const letters = [...(about.players[seat]?.name ?? found)];
    const name = letters.length > longest ? `${letters.slice(0, longest - 1).join("")}…` : letters.join("");
    // U+2068 and U+2069 keep a right-to-left name from reordering the text around it.
    return RIGHT_TO_LEFT.test(name) ? `\u2068${name}\u2069` : name;
  });
}

/**
 * @param {GameInfo} about
 * @param {Scene} scene
 * @returns {Scene}
 */
export function sceneInWords(about, scene) {
  /** @param {string} text */
  const briefly = (text) => inWords(about, text, LONGEST_ON_THE_BOARD);
  return {
    ...scene,
    pieces: scene.pieces.map((piece) => ("text" in piece ? { ...piece, text: briefly(piece.text) } : piece)),
    breaks: scene.breaks.map(([start, kind, heading]) => [start, kind, inWords(about, heading ?? "")]),
    seats: scene.seats.map((seat) => ({ ...seat, name: inWords(about, seat.name), note: briefly(seat.note) })),
  };
}
