// A seat's connection. It comes back by itself, and sends a move again until the server has taken or refused it.

import { kept } from "./dom.js";

const FOR_GOOD = 4000;

export class Line {
  #socket = null;
  #delay = 250;

  constructor(token, listener) {
    Object.assign(this, { token, listener });
    this.#connect();
  }

  get open() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  get pending() {
    return kept.get(`move ${this.token}`);
  }

  set pending(move) {
    kept.set(`move ${this.token}`, move);
  }

  #connect() {
    this.#socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/seat/${this.token}`);
    this.#socket.onopen = () => this.pending && this.send(this.pending);
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      const pending = this.pending;
      this.#delay = 250;
      if (message.type === "refusal") {
        this.pending = null;
        this.listener.refused(message.error);
        return;
      }
      const taken = pending && message.at > pending.at;
      if (taken || !message.moves.length) this.pending = null;
      this.listener.told(message, taken);
    };
    this.#socket.onclose = ({ code }) => {
      this.listener.dropped(code === FOR_GOOD);
      if (code !== FOR_GOOD) setTimeout(() => this.#connect(), (this.#delay = Math.min(2 * this.#delay, 3000)));
    };
  }

  send(request) {
    if (request.type === "move") this.pending = request;
    if (this.open) this.#socket.send(JSON.stringify(request));
  }
}
