// The words that a player of a story types for their next move. They are stored until the log shows them.

/** @import { LogEntry, TableMessage } from "./types.js" */
import { create } from "./dom.js";
import { lastingStorage } from "./storage.js";

// The server's limits, in characters.
const MAX_NAME = 40;
const MAX_NARRATION = 4000;

/** @typedef {{ at: number, name: string, words: string }} Sent What went with the move at that index. */

/** @param {string[]} parts */
const joined = (...parts) => parts.filter(Boolean).join("\n");

export class Draft {
  #key;
  #name = create("input", { dir: "auto", maxLength: MAX_NAME });
  #words = create("textarea", {
    dir: "auto",
    rows: 2,
    "aria-label": "Your words",
    placeholder: "Words to go with your next move, if any",
  });
  /** @type {Sent | null} */
  #sent;
  element = create("div.telling", {}, this.#name, this.#words);

  /** @param {string} token The secret part of the seat's link. */
  constructor(token) {
    this.#key = `draft ${token.slice(0, 8)}`; // enough to tell seats apart, and too little to take one
    const { name = "", words = "", sent = null } = lastingStorage.get(this.#key) ?? {};
    [this.#name.value, this.#words.value, this.#sent] = [name, words, sent];
    this.element.oninput = () => this.#save();
    // Another tab of this seat may have stored its own, empty, draft meanwhile.
    addEventListener("pagehide", () => this.#isEmpty || this.#save());
  }

  get #isEmpty() {
    return !(this.#name.value || this.#words.value || this.#sent);
  }

  #save() {
    const draft = { name: this.#name.value, words: this.#words.value, sent: this.#sent };
    lastingStorage.set(this.#key, this.#isEmpty ? null : draft);
  }

  /**
   * Gives the narration for a move that is about to be sent. The boxes are emptied at once, since the player may type
   * on while the move is under way.
   * @param {TableMessage} table
   */
  take({ at, naming }) {
    const [name, words] = [naming ? this.#name.value.trim() : "", this.#words.value.trim()];
    const narration = joined(name, words);
    if ([...narration].length > MAX_NARRATION)
      throw new RangeError(`a move takes up to ${MAX_NARRATION} characters; shorten your words`);
    this.#sent = narration ? { at, name, words } : null;
    if (naming) this.#name.value = "";
    this.#words.value = "";
    this.#save();
    return narration;
  }

  /**
   * Call it when no move is under way. Words that were sent and are not in the log go back, before any typed since.
   * @param {TableMessage} table
   * @param {LogEntry[]} log
   */
  settle(table, log) {
    if (!this.#sent) return;
    const { at, name, words } = this.#sent;
    if (log[at]?.seat !== table.seat || log[at].words !== joined(name, words)) {
      const stillNaming = at === table.at && !this.#name.value;
      if (stillNaming) this.#name.value = name;
      const returned = stillNaming ? words : joined(name, words);
      if (returned) this.#words.setRangeText(this.#words.value ? `${returned}\n` : returned, 0, 0);
    }
    this.#sent = null;
    this.#save();
  }

  /**
   * Words that the end of the game has overtaken stay in view, to be copied.
   * @param {TableMessage} table
   */
  show({ status, naming }) {
    this.element.hidden = status !== "playing" && !this.#words.value;
    this.#name.hidden = !naming;
    this.#name.placeholder = this.#name.ariaLabel = `A name for ${naming}`;
  }
}
