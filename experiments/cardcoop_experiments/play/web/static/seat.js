// A person's page at a table: it shows what the server sends, and turns clicks and keys into requests.

/** @import { GameInfo, LogEntry, Move, SeatRequest, TableMessage } from "./types.js" */
import { fetchJson, siteUrl } from "./api.js";
import { ask, button, capitalise, create, findAll, onSingleClick, setChildren, setText, showError } from "./dom.js";
import { Draft } from "./draft.js";
import { FocusKeeper, moveFocus } from "./keyboard.js";
import { MoveButtons } from "./move_buttons.js";
import { PointerShield } from "./pointer.js";
import { connectionText, headline, mustSayReady, promptText, warningText } from "./prompts.js";
import { openReplay } from "./replay.js";
import { MoveSelection } from "./selection.js";
import { SeatSocket } from "./socket.js";
import { TableView } from "./table_view.js";

const refusal = create("p.alert", { role: "alert" }); // it stays until the player does something else
const trouble = create("p.alert", { role: "alert" });

/**
 * Changes whenever the legal moves do.
 * @param {TableMessage} table
 */
const positionOf = ({ at, begun, moves }) => `${at} ${begun} ${moves.length}`;

class Seat {
  /** @type {LogEntry[]} */
  log = [];
  deadline = 0; // when the game's clock runs out, by `performance.now()`
  headline = create("p.headline");
  prompt = create("p.prompt", { role: "status", tabIndex: -1 });
  advice = create("p.advice", { role: "status" });
  warning = create("p.warning", { role: "status" });
  disclosure = create("p.disclosure");
  buttons = create("div.buttons");
  clock = create("span.clock", { role: "timer", "aria-label": "Time left" });
  focus = new FocusKeeper(this.prompt);
  shield = new PointerShield();

  /**
   * @param {string} token The secret part of the seat's link.
   * @param {SeatSocket} socket
   * @param {GameInfo} about
   * @param {TableMessage} table The server's first message.
   */
  constructor(token, socket, about, table) {
    this.token = token;
    this.socket = socket;
    this.table = table;
    this.selection = new MoveSelection(table.moves);
    this.draft = about.kind === "story" && table.seat !== null ? new Draft(token) : null;
    this.hintButton = button("Hint", () => this.#request({ type: "hint", at: this.table.at }));
    this.leaveButton = button("Leave", () => this.#leave());
    this.view = new TableView(about, () => this.#onDraw());
    this.moveButtons = new MoveButtons(this.view.inWords, (move) => this.#choose(move));
    setChildren(this.view.toolbar, this.clock, this.hintButton, this.leaveButton);
    const messages = [trouble, refusal, this.headline, this.prompt, this.advice, this.warning, this.disclosure];
    setChildren(this.view.controls, messages, this.draft?.element);
    // The buttons are last, at the screen's edge, where a growing hand or a longer prompt cannot move them.
    this.view.dock.append(this.buttons);
    addEventListener("keydown", (event) => this.#onKey(event));
    setInterval(() => this.#updateClock(), 200);
  }

  /** @param {TableMessage} table */
  update(table) {
    const before = this.table;
    this.table = table;
    if (table.clock) this.deadline = performance.now() + 1000 * table.clock.left;
    if (table.log.length || table.about) this.log = [...this.log.slice(0, table.log_from), ...table.log];
    if (this.log.slice(before.at).some((entry) => entry.seat !== table.seat)) this.#startTurn();
    // A message that only brings a hint, or says who is away, must not undo a half-made selection.
    const moved = positionOf(before) !== positionOf(table);
    if (moved) this.selection = new MoveSelection(table.moves);
    this.view.show({ ...table, log: this.#logSoFar(), clickable: this.selection.clickable, seated: true });
    if (moved || before === table || before.hint !== table.hint) this.#scroll();
  }

  /** The server's log has only whole moves, and the player should see their own unfinished one too. */
  #logSoFar() {
    const { seat, begun, scene } = this.table;
    if (seat === null || !begun.length) return this.log;
    const notes = ["Nobody else sees this until the move is whole."];
    return [...this.log, { seat, text: scene.last_move, notes, words: "", chapter: this.log.at(-1)?.chapter }];
  }

  /** Nothing of the last turn carries over, not even the focus, since the same piece may now mean another move. */
  #startTurn() {
    this.moveButtons.startTurn();
    if (document.activeElement?.matches(".spot, .move")) this.prompt.focus({ preventScroll: true });
  }

  /** @param {unknown} reason */
  showRefusal(reason) {
    showError(refusal, reason);
    this.selection.selected = [];
    this.updateControls();
  }

  /** The pieces that can be clicked, each with its key. */
  #clickTargets() {
    const spots = /** @type {HTMLButtonElement[]} */ (findAll(this.view.playArea, ".spot"));
    return spots.map((spot) => ({ spot, key: spot.dataset.key ?? "" }));
  }

  get #waiting() {
    return this.socket.awaits("move", "back", "leave") || this.socket.state === "turned away";
  }

  get #hinted() {
    return this.selection.moves.find((move) => move.action === this.table.hint);
  }

  #onDraw() {
    for (const { spot, key } of this.#clickTargets()) onSingleClick(spot, () => this.#click(key));
    this.updateControls();
  }

  /** @param {string} key */
  #click(key) {
    if (this.#waiting) return;
    const move = this.selection.click(key);
    if (move) return this.#choose(move);
    this.updateControls();
    this.#scroll();
  }

  /** @param {Move} move */
  async #choose(move) {
    const { table, selection } = this;
    if (move.final) {
      const name = this.view.inWords(capitalise(move.name));
      const sure = await this.#ask(`${name}? That ends the game for everybody.`, "End the game", "Keep playing");
      if (sure && selection === this.selection) this.#send(table, move);
      else this.#clearSelection();
    } else {
      this.#send(table, move);
    }
  }

  /**
   * @param {TableMessage} table
   * @param {Move} move
   */
  #send(table, { action }) {
    if (this.#waiting) return;
    try {
      this.#request({ type: "move", at: table.at, begun: table.begun, action, words: this.draft?.take(table) ?? "" });
    } catch (error) {
      this.showRefusal(error);
    }
  }

  /** @param {SeatRequest} request */
  #request(request) {
    if (this.socket.state === "turned away") return;
    setText(refusal, "");
    this.socket.send(request);
    this.updateControls();
  }

  /** @param {Parameters<typeof ask>} wording */
  #ask(...wording) {
    const answer = ask(...wording);
    this.shield.update();
    return answer;
  }

  async #leave() {
    if (await this.#ask("Leave for good? The game ends for everybody.", "Leave the game", "Stay"))
      this.#request({ type: "leave" });
  }

  #clearSelection() {
    this.selection.selected = [];
    this.updateControls();
    this.#scroll();
  }

  /** Takes back the clicks so far or, if there are none, the steps of an unfinished move. */
  #takeBack() {
    if (this.#waiting) return;
    if (this.selection.selected.length) this.#clearSelection();
    else if (this.table.begun.length) this.#request({ type: "back" });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const target = /** @type {Element} */ (event.target);
    if (!this.view.element.isConnected || target.closest("dialog, input, textarea, aside, .news")) return;
    if (event.key === "Escape") this.#takeBack();
    moveFocus(event, [...findAll(this.view.playArea, ".spot.open"), ...findAll(this.buttons, "button:enabled")]);
  }

  /** Brings all but the pieces themselves up to date: their marks, the messages and the buttons. */
  updateControls() {
    const { table, socket } = this;
    const playing = table.status === "playing" && socket.state !== "turned away";
    if (!socket.awaits("move")) this.draft?.settle(table, this.log);
    this.draft?.show(table);
    this.#markPieces();
    this.#showMessages();
    setChildren(this.buttons, playing ? this.#buttonsInPlay() : this.#buttonsAtTheEnd());
    for (const element of findAll(this.buttons, "button")) element.ariaDisabled = this.#waiting ? "true" : null;
    this.hintButton.hidden = Boolean(table.clock) || table.seat === null || !playing;
    // A button that is disabled outright would lose the focus.
    this.hintButton.ariaDisabled = `${!table.moves.length || this.#waiting || Boolean(this.#hinted)}`;
    this.leaveButton.hidden = !playing;
    document.title = `${table.moves.length ? "Your turn - " : ""}${this.view.about.title}`;
    this.#updateClock();
    this.focus.restore(findAll(this.view.playArea, "button:enabled"));
    this.shield.update();
  }

  #markPieces() {
    const { selection } = this;
    const hinted = this.#hinted;
    /** @type {Map<string, Move[]>} */
    const next = this.#waiting ? new Map() : selection.nextClicks();
    const firstClicks = selection.nextClicks([]); // these stay enabled, so that a player can start again
    for (const { spot, key } of this.#clickTargets()) {
      const selected = selection.selected.includes(key);
      const moves = next.get(key) ?? [];
      spot.classList.toggle("open", next.has(key));
      spot.classList.toggle("hinted", hinted !== undefined && moves.includes(hinted));
      spot.ariaPressed = `${selected}`;
      spot.disabled = !(next.has(key) || firstClicks.has(key) || selected);
      spot.tabIndex = next.has(key) || selected ? 0 : -1;
      spot.title = moves.length <= 4 ? moves.map((move) => this.view.inWords(move.name)).join("\n") : "";
    }
  }

  #showMessages() {
    const { table, selection, socket, view } = this;
    const [hinted, ended] = [this.#hinted, table.status !== "playing"];
    const [result, won] = headline(view.about, table);
    const seeking = table.moves.length && (table.seeking_hint || socket.awaits("hint"));
    setText(trouble, connectionText(socket) || view.inWords(table.trouble ?? ""));
    setText(this.headline, result);
    setText(this.prompt, view.inWords(promptText(table, selection, socket)));
    setText(this.advice, hinted ? `Hint: ${view.inWords(hinted.name)}` : seeking ? "Looking for a hint…" : "");
    setText(this.warning, view.inWords(warningText(selection)));
    setText(this.disclosure, ended ? table.disclosure : "");
    this.prompt.className = `prompt ${ended ? "over" : table.moves.length ? "yours" : ""}`;
    view.element.classList.toggle("won", won);
  }

  #buttonsInPlay() {
    const { table, selection } = this;
    if (mustSayReady(table)) return button("I am ready", () => this.#request({ type: "ready" }), "main");
    if (table.stalled) return button("Try the agent again", () => this.#request({ type: "retry" }), "main");
    // Clicks that have been sent need no confirming, and cannot be cancelled.
    const selecting = selection.selected.length > 0 && !this.#waiting;
    const moves = selecting ? selection.buttonMoves : selection.moves.filter((move) => move.button);
    const undo = selecting ? "Cancel" : table.begun.length && "Take back";
    return [this.moveButtons.elements(moves, this.#hinted), undo && button(undo, () => this.#takeBack())];
  }

  #buttonsAtTheEnd() {
    const { next_game } = this.table;
    const again = next_game === "set" ? "Join the next game" : "Play again";
    return (
      this.socket.state !== "turned away" && [
        next_game && button(again, () => this.#request({ type: "again" }), "main"),
        button("Watch the replay", () => this.#watchReplay(), next_game ? "plain" : "main"),
      ]
    );
  }

  /** Shows the hint first, and then as much as fits of the last move and of what may be chosen. */
  #scroll() {
    const { playArea, board } = this.view;
    const [hinted, open] = [findAll(playArea, ".hinted").slice(0, 1), findAll(playArea, ".spot.open")];
    const prompt = this.table.moves.length || this.table.status !== "playing" ? [this.prompt] : [];
    const latest = findAll(board, ".latest");
    // What the player's own step has turned up, such as a rabbit, matters more than what to choose next.
    const turnedUp = this.log.at(-1)?.seat === this.table.seat && !this.selection.selected.length;
    const firstSeen = [turnedUp && !this.table.begun.length ? latest : [], open.slice(0, 1)];
    this.view.bringIntoView([hinted, prompt, ...firstSeen, open, [this.buttons], latest]);
    this.shield.update();
  }

  #updateClock() {
    const clock = this.table.clock;
    this.clock.hidden = !clock;
    if (!clock) return;
    const left = Math.max(0, Math.ceil(clock.running ? (this.deadline - performance.now()) / 1000 : clock.left));
    setText(this.clock, `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`);
    this.clock.classList.toggle("late", left <= 20);
  }

  #watchReplay() {
    const open = () => fetchJson(`seat/${this.token}/replay`, { method: "POST" });
    openReplay(open, "Back to the table").catch((error) => this.showRefusal(error));
  }
}

/** @param {string} token The secret part of the seat's link. */
export function takeSeat(token) {
  setChildren(document.body, create("main.lobby", {}, create("h1", {}, "cardcoop"), trouble, refusal));
  /** @type {Seat | undefined} */
  let seat;
  const socket = new SeatSocket(token, {
    onTable(table) {
      if (table.about) seat ??= new Seat(token, socket, table.about, table);
      seat?.update(table);
    },
    onRefusal: (reason) => (seat ? seat.showRefusal(reason) : showError(refusal, reason)),
    onLink: (link) => location.assign(siteUrl(link)),
    onClose: () => (seat ? seat.updateControls() : setText(trouble, connectionText(socket))),
  });
}
