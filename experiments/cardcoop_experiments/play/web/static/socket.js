// A seat's WebSocket. It reconnects by itself, and sends each request again until the server has answered it.

/** @import { SeatRequest, ServerMessage, TableMessage } from "./types.js" */
import { siteUrl } from "./api.js";
import { tabStorage } from "./storage.js";

const DO_NOT_RECONNECT = 4000; // the close code with which the server turns a page away
const RETRY_MILLISECONDS = { first: 500, longest: 3000 };
// A connection that hangs raises no event, so the page asks for signs of life. It counts its pings and not the time,
// since a browser slows the timers of a tab that is out of sight.
const PING = { milliseconds: 2500, mostUnanswered: 2, mostExtra: 8 };

/**
 * @typedef {object} SocketListener
 * @property {(table: TableMessage) => void} onTable
 * @property {(reason: string) => void} onRefusal
 * @property {(link: string) => void} onLink The seat's link to the next game has come.
 * @property {() => void} onClose The connection is lost, or the page has been turned away.
 */

export class SeatSocket {
  /** @type {"connected" | "lost" | "turned away"} */
  state = "connected";
  #token;
  #listener;
  /** @type {WebSocket | null} */
  #socket = null;
  #unansweredPings = 0;
  #failures = 0; // connections since the last table. Each gets longer than the last, in case the line is only slow.

  /**
   * @param {string} token The secret part of the seat's link.
   * @param {SocketListener} listener
   */
  constructor(token, listener) {
    this.#token = token;
    this.#listener = listener;
    this.#connect();
    setInterval(() => this.#ping(), PING.milliseconds);
  }

  /**
   * The requests that the server has yet to answer, oldest first. They are stored, so that a reload loses none.
   * @returns {(SeatRequest & { id: string })[]}
   */
  get #unanswered() {
    return tabStorage.get(`requests ${this.#token}`) ?? [];
  }

  set #unanswered(requests) {
    tabStorage.set(`requests ${this.#token}`, requests);
  }

  /** @param {SeatRequest["type"][]} types */
  awaits(...types) {
    return this.#unanswered.some((request) => types.includes(request.type));
  }

  /** @param {SeatRequest} request */
  send(request) {
    const numbered = { ...request, id: `${Math.random()}` };
    this.#unanswered = [...this.#unanswered, numbered];
    this.#transmit(numbered);
  }

  /** @param {object} request */
  #transmit(request) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(request));
  }

  #connect() {
    const socket = new WebSocket(siteUrl(`/api/seat/${this.#token}`).replace("http", "ws"));
    socket.onopen = () => {
      for (const request of this.#unanswered) this.#transmit(request);
    };
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = ({ code }) => this.#close(code === DO_NOT_RECONNECT);
    this.#socket = socket;
    this.#unansweredPings = 0;
  }

  #ping() {
    if (!this.#socket) return;
    if (this.#unansweredPings++ < PING.mostUnanswered + Math.min(this.#failures, PING.mostExtra))
      this.#transmit({ type: "ping" });
    else this.#close(false);
  }

  /** @param {boolean} turnedAway */
  #close(turnedAway) {
    // To close a connection that hangs takes as long as the hang, so nothing waits for that.
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
    this.state = turnedAway ? "turned away" : "lost";
    if (turnedAway) {
      this.#unanswered = [];
    } else {
      const delay = Math.min(RETRY_MILLISECONDS.first * 2 ** this.#failures++, RETRY_MILLISECONDS.longest);
      setTimeout(() => this.#connect(), delay);
    }
    this.#listener.onClose();
  }

  /** @param {ServerMessage} message */
  #receive(message) {
    this.#unansweredPings = 0;
    if (message.type === "refusal") this.#listener.onRefusal(message.error);
    if (message.type === "link") {
      this.#unanswered = [];
      this.#listener.onLink(message.link);
    }
    if (message.type === "table") {
      // The server answers in order, so an answer covers the earlier requests too.
      const requests = this.#unanswered;
      this.#unanswered = requests.slice(requests.findIndex(({ id }) => id === message.answered) + 1);
      this.state = "connected";
      this.#failures = 0;
      this.#listener.onTable(message);
    }
  }
}
