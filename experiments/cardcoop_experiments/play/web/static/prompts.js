// What a seat's page says to its player. Seats and cards are written as the server writes them, such as "player_0".

/** @import { MoveSelection } from "./selection.js" */
/** @import { SeatSocket } from "./socket.js" */
/** @import { GameInfo, TableMessage } from "./types.js" */
import { capitalise } from "./dom.js";

/** @param {TableMessage} table */
export const mustSayReady = ({ seat, awaited }) => seat !== null && awaited.includes(seat);

/**
 * @param {TableMessage} table
 * @param {MoveSelection} selection
 * @param {SeatSocket} socket
 */
export function promptText(table, selection, socket) {
  if (table.ending) return table.ending.verdict;
  if (table.status === "abandoned") {
    if (table.left_by === null) return "The game was abandoned.";
    return `${table.left_by === table.seat ? "You" : `player_${table.left_by}`} left, so the game was abandoned.`;
  }
  if (socket.state === "turned away") return "This page is no longer at the table.";
  if (socket.awaits("leave")) return "Leaving…";
  if (mustSayReady(table))
    return table.at
      ? "The clock has been stopped. It goes on when everybody is ready."
      : "Read the rules first. The clock starts when everybody is ready.";
  if (table.awaited.length)
    return `Waiting for ${table.awaited.map((seat) => `player_${seat}`).join(" and ")} to be ready…`;
  if (!table.moves.length) return `Waiting for player_${table.scene.to_move}…`;
  if (socket.awaits("move")) return "Making your move…";
  if (socket.awaits("back")) return "Taking it back…";
  const example = [...selection.nextClicks().values()][0]?.[0];
  if (!selection.selected.length)
    return `Your turn. ${table.scene.prompt || (example ? "Choose among what is marked." : "Choose a move.")}`;
  if (!example) return selection.buttonMoves.length > 1 ? "Choose the move." : "Confirm the move, or cancel.";
  return selection.buttonMoves.length
    ? "Choose a move, or go on to what is marked."
    : `Now choose among what is marked: for example, to ${example.name}.`;
}

/**
 * The warnings about the moves that one more click could make.
 * @param {MoveSelection} selection
 */
export function warningText(selection) {
  const marked = selection.selected.length ? [...selection.nextClicks().values()].flat() : [];
  const warned = [...new Set([...selection.buttonMoves, ...marked].filter((move) => move.warning))];
  return [...new Set(warned.map((move) => move.warning))]
    .map((warning) => {
      const names = warned.filter((move) => move.warning === warning).map((move) => move.name);
      const listed = names.length > 2 ? `${names[0]}, and ${names.length - 1} more` : names.join(", or ");
      return `${capitalise(listed)}: ${warning}`;
    })
    .join(" ");
}

/** @param {SeatSocket} socket */
export function connectionText(socket) {
  if (socket.state !== "lost") return "";
  const lost = "The connection is lost, so the table may have moved on. Trying again…";
  if (socket.awaits("leave")) return `${lost} You have not left yet: keep this page open.`;
  return socket.awaits("move") ? `${lost} Your move is not confirmed: keep this page open.` : lost;
}

/**
 * The result in a few words, and whether it is the viewer's win.
 * @param {GameInfo} about
 * @param {TableMessage} table
 * @returns {[text: string, won: boolean]}
 */
export function headline({ kind }, { ending, seat }) {
  if (!ending) return ["", false];
  if (kind === "story") return ["The end", false];
  if (seat === null || ending.outcome === "truncated") return ["Game over", false];
  if (ending.winners.includes(seat)) return ["You won!", true];
  return [kind === "cooperative" || ending.winners.length ? "You lost" : "Nobody won", false];
}
