// A seat's WebSocket. It reconnects by itself, and sends a move again until the server has accepted or refused it.

/** @import { MoveRequest, SeatRequest, ServerMessage, TableMessage } from "./types.js" */
import { siteUrl } from "./api.js";
import { tabStorage } from "./storage.js";

const DO_NOT_RECONNECT = 4000; // the close code with which the server turns a page away
const RETRY_MILLISECONDS = { first: 250, longest: 3000 };

/**
 * @typedef {object} SocketListener
 * @property {(table: TableMessage, moveAccepted: boolean) => void} onTable
 * @property {(reason: string) => void} onRefusal
 * @property {() => void} onConnectionLost
 */

export class SeatSocket {
  #token;
  #listener;
  #socket;
  #retryDelay = RETRY_MILLISECONDS.first;

  /**
   * @param {string} token The secret part of the seat's link.
   * @param {SocketListener} listener
   */
  constructor(token, listener) {
    this.#token = token;
    this.#listener = listener;
    this.#socket = this.#connect();
  }

  /**
   * The move that the server has yet to answer. It is stored, so that a reload does not lose it.
   * @returns {MoveRequest | null}
   */
  get pendingMove() {
    return tabStorage.get(`move ${this.#token}`);
  }

  set pendingMove(move) {
    tabStorage.set(`move ${this.#token}`, move);
  }

  /** @param {SeatRequest} request */
  send(request) {
    if (request.type === "move") this.pendingMove = request;
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(request));
  }

  #connect() {
    const socket = new WebSocket(siteUrl(`/api/seat/${this.#token}`).replace("http", "ws"));
    socket.onopen = () => this.pendingMove && this.send(this.pendingMove);
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = ({ code }) => code === DO_NOT_RECONNECT || this.#reconnectLater();
    return socket;
  }

  #reconnectLater() {
    this.#listener.onConnectionLost();
    this.#retryDelay = Math.min(2 * this.#retryDelay, RETRY_MILLISECONDS.longest);
    setTimeout(() => {
      this.#socket = this.#connect();
    }, this.#retryDelay);
  }

  /** @param {ServerMessage} message */
  #receive(message) {
    this.#retryDelay = RETRY_MILLISECONDS.first;
    if (message.type === "refusal") {
      this.pendingMove = null;
      this.#listener.onRefusal(message.error);
      return;
    }
    const accepted = this.pendingMove !== null && message.at > this.pendingMove.at;
    if (accepted || !message.moves.length) this.pendingMove = null;
    this.#listener.onTable(message, accepted);
  }
}
