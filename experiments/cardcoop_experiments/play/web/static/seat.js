// A person's page at a table: it shows what the server sends, and turns clicks and keys into requests.

/** @import { GameInfo, LogEntry, Move, TableMessage } from "./types.js" */
import { fetchJson } from "./api.js";
import { button, capitalise, create, findAll, onSingleClick, setChildren, setText, showError } from "./dom.js";
import { moveFocus } from "./keyboard.js";
import { openReplay } from "./replay.js";
import { MoveSelection } from "./selection.js";
import { SeatSocket } from "./socket.js";
import { tabStorage } from "./storage.js";
import { TableView } from "./table_view.js";

// The server's limits, in characters.
const MAX_NAME = 40;
const MAX_NARRATION = 4000;

const alert = create("p.alert", { role: "alert" });

class Seat {
  /** @type {LogEntry[]} */
  log = [];
  selection = new MoveSelection([]);
  selectionAt = -1; // the number of moves that had been made when the selection began
  deadline = 0; // when the game's clock runs out, by `performance.now()`
  usingKeyboard = false;
  prompt = create("p.prompt", { role: "status" });
  advice = create("p.advice", { role: "status" });
  warning = create("p.warning", { role: "status" });
  buttons = create("div.buttons");
  clock = create("span.clock", { role: "timer", "aria-label": "Time left" });
  nameInput = create("input", { dir: "auto", maxLength: MAX_NAME });
  narrationInput = create("textarea", {
    dir: "auto",
    rows: 2,
    "aria-label": "Your words",
    placeholder: "Words to go with your next move, if any",
  });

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
    [this.nameInput.value, this.narrationInput.value] = tabStorage.get(`draft ${token}`) ?? ["", ""];
    this.nameInput.oninput = this.narrationInput.oninput = () => this.#saveDraft();
    this.hintButton = button("Hint", () => {
      setText(this.advice, "Looking for a hint…");
      socket.send({ type: "hint", at: this.table.at });
    });
    this.leaveButton = button(
      "Leave",
      () => confirm("Leave for good? The game ends for everybody.") && socket.send({ type: "leave" }),
    );
    const narrates = about.kind === "story" && table.seat !== null;
    this.narrationForm = narrates && create("div.telling", {}, this.nameInput, this.narrationInput);
    this.view = new TableView(about, () => this.#onDraw());
    setChildren(this.view.toolbar, this.clock, this.hintButton, this.leaveButton);
    setChildren(this.view.controls, alert, this.prompt, this.advice, this.narrationForm, this.buttons, this.warning);
    addEventListener("pointerdown", () => {
      this.usingKeyboard = false;
    });
    addEventListener("keydown", (event) => this.#onKey(event));
    setInterval(() => this.#updateClock(), 200);
  }

  /**
   * @param {TableMessage} table
   * @param {boolean} moveAccepted The server has made the move that this page sent.
   */
  update(table, moveAccepted) {
    this.table = table;
    if (table.clock) this.deadline = performance.now() + 1000 * table.clock.left;
    if (table.log.length || table.about) this.log = [...this.log.slice(0, table.log_from), ...table.log];
    if (moveAccepted) {
      this.nameInput.value = this.narrationInput.value = "";
      this.#saveDraft();
    }
    // A message that only brings a hint, or says who is away, must not undo a half-made selection.
    const movesChanged = this.selectionAt !== table.at || this.selection.moves.length !== table.moves.length;
    if (movesChanged) {
      this.selection = new MoveSelection(table.moves);
      this.selectionAt = table.at;
    }
    setText(alert, table.trouble);
    const hinted = table.moves.find((move) => move.action === table.hint);
    setText(this.advice, hinted && `Hint: ${this.view.withSuitSymbols(hinted.name)}`);
    this.view.show({ ...table, log: this.log, clickable: this.selection.clickable, seated: true });
    if (movesChanged) this.#scrollToChoices();
  }

  /** @param {unknown} reason */
  showRefusal(reason) {
    showError(alert, reason);
    setText(this.advice, "");
    this.selection.selected = [];
    this.#updateControls();
  }

  /** What has been typed is stored, so that a reload does not lose it. */
  #saveDraft() {
    tabStorage.set(`draft ${this.token}`, [this.nameInput.value, this.narrationInput.value]);
  }

  /** The pieces that can be clicked, each with its key. */
  #clickTargets() {
    const spots = /** @type {HTMLButtonElement[]} */ (findAll(this.view.playArea, ".spot"));
    return spots.map((spot) => ({ spot, key: spot.dataset.key ?? "" }));
  }

  #onDraw() {
    for (const { spot, key } of this.#clickTargets()) onSingleClick(spot, () => this.#click(key));
    this.#updateControls();
  }

  /** @param {string} key */
  #click(key) {
    const move = this.selection.click(key);
    if (move) return this.#send(move);
    this.#updateControls();
    this.#scrollToChoices();
  }

  /** @param {Move} move */
  #send(move) {
    if (this.socket.pendingMove) return;
    const parts = [this.table.naming && this.nameInput.value.trim(), this.narrationInput.value.trim()];
    const words = this.narrationForm ? parts.filter(Boolean).join("\n") : "";
    if ([...words].length > MAX_NARRATION)
      return this.showRefusal(`a move takes up to ${MAX_NARRATION} characters; shorten your words`);
    this.socket.send({ type: "move", at: this.table.at, action: move.action, words });
    this.#updateControls();
  }

  #cancel() {
    this.selection.selected = [];
    this.#updateControls();
    this.#scrollToChoices();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const target = /** @type {Element} */ (event.target);
    if (!this.view.element.isConnected || target.closest("dialog, input, textarea")) return;
    this.usingKeyboard = true;
    if (event.key === "Escape") this.#cancel();
    moveFocus(event, this.#choices());
  }

  #choices() {
    return [...findAll(this.view.playArea, ".spot.open"), ...findAll(this.buttons, "button")];
  }

  /** Marks the pieces that can be clicked next, and brings the buttons and the prompt up to date. */
  #updateControls() {
    const { table, selection } = this;
    const waiting = Boolean(this.socket.pendingMove);
    /** @type {Map<string, Move[]>} */
    const next = waiting ? new Map() : selection.nextClicks();
    const firstClicks = selection.nextClicks([]); // these stay enabled, so that a player can start again
    const hinted = selection.moves.find((move) => move.action === table.hint);
    for (const { spot, key } of this.#clickTargets()) {
      const selected = selection.selected.includes(key);
      const moves = next.get(key) ?? [];
      spot.classList.toggle("open", next.has(key));
      spot.classList.toggle("hinted", hinted !== undefined && moves.includes(hinted));
      spot.setAttribute("aria-pressed", `${selected}`);
      spot.disabled = waiting || !(next.has(key) || firstClicks.has(key) || selected);
      spot.tabIndex = next.has(key) || selected ? 0 : -1;
      spot.title = moves.length <= 4 ? moves.map((move) => this.view.withSuitSymbols(move.name)).join("\n") : "";
    }
    setChildren(this.buttons, !waiting && this.#currentButtons(hinted));
    setText(this.warning, this.#warningText(next));
    setText(this.prompt, this.#promptText([...next.values()][0]?.[0]));
    this.prompt.className = `prompt ${table.status !== "playing" ? "over" : table.moves.length ? "yours" : ""}`;
    this.hintButton.hidden = Boolean(table.clock) || table.seat === null || table.status !== "playing";
    this.hintButton.disabled = !table.moves.length || Boolean(hinted);
    this.leaveButton.hidden = table.status !== "playing";
    if (this.narrationForm) {
      this.narrationForm.hidden = table.status !== "playing";
      this.nameInput.hidden = !table.naming;
      this.nameInput.placeholder = this.nameInput.ariaLabel = `A name for ${table.naming}`;
    }
    document.title = `${table.moves.length ? "Your turn - " : ""}${this.view.about.title}`;
    this.#updateClock();
    if (
      this.usingKeyboard &&
      !document.activeElement?.matches(":is(button, a, input, textarea, [tabindex]):not(:disabled)")
    )
      this.#focusFirstChoice();
  }

  get #mustSayReady() {
    return this.table.seat !== null && this.table.awaited.includes(this.table.seat);
  }

  /** @param {Move | undefined} hinted */
  #currentButtons(hinted) {
    const { table, selection, socket } = this;
    if (table.status !== "playing") return [button("Watch the replay", () => this.#watchReplay(), "main")];
    if (this.#mustSayReady) return [button("I am ready", () => socket.send({ type: "ready" }), "main")];
    if (table.stalled) return [button("Try the agent again", () => socket.send({ type: "retry" }), "main")];
    /** @type {(move: Move, text: string) => HTMLElement} */
    const buttonFor = (move, text) => {
      const element = button(
        this.view.withSuitSymbols(text),
        () => this.#send(move),
        move === hinted ? "move.hinted" : "move",
      );
      element.ariaLabel = move.name;
      return element;
    };
    // Moves that differ in one word, such as bids, share a caption.
    const captions = [...new Set(selection.buttonMoves.map((move) => move.caption))];
    const groups = captions.map((caption) => {
      const moves = selection.buttonMoves.filter((move) => move.caption === caption);
      if (!caption || moves.length < 3) return moves.map((move) => buttonFor(move, capitalise(move.name)));
      return create(
        "div.alike",
        {},
        create("span", {}, capitalise(caption)),
        moves.map((move) => buttonFor(move, move.label ?? move.name)),
      );
    });
    return [groups, selection.selected.length && button("Cancel", () => this.#cancel())];
  }

  /**
   * The warnings about the moves that one more click could make.
   * @param {Map<string, Move[]>} next The keys that can be clicked next, each with its moves.
   */
  #warningText(next) {
    const near = [...this.selection.buttonMoves, ...(this.selection.selected.length ? [...next.values()].flat() : [])];
    const warned = [...new Set(near.filter((move) => move.warning))];
    return [...new Set(warned.map((move) => move.warning))]
      .map((warning) => {
        const names = warned.filter((move) => move.warning === warning).map((move) => move.name);
        return `${capitalise(names.length > 2 ? `${names[0]}, and ${names.length - 1} more` : names.join(", or "))}: ${warning}`;
      })
      .join(" ");
  }

  /** @param {Move | undefined} example A move that one of the marked pieces leads to. */
  #promptText(example) {
    const { table, selection } = this;
    if (table.ending) return this.view.withSuitSymbols(table.ending.verdict);
    if (table.status === "abandoned") return "The game was abandoned.";
    if (this.#mustSayReady) return "Read the rules first. The clock starts when everybody is ready.";
    if (table.awaited.length)
      return `Waiting for ${table.awaited.map((seat) => `player_${seat}`).join(" and ")} to be ready…`;
    if (!table.moves.length) return `Waiting for player_${table.scene.to_move}…`;
    if (this.socket.pendingMove) return "Making your move…";
    if (selection.selected.length) {
      if (!example) return "Choose the move.";
      return selection.buttonMoves.length
        ? "Choose a move, or go on to what is marked."
        : `Now choose among what is marked: for example, to ${this.view.withSuitSymbols(example.name)}.`;
    }
    return `Your turn. ${this.view.withSuitSymbols(table.scene.prompt) || (example ? "Choose among what is marked." : "Choose a move.")}`;
  }

  #focusFirstChoice() {
    const choices = this.#choices();
    (choices.find((choice) => choice.matches(".hinted")) ?? choices[0])?.focus();
  }

  /** On a phone, the marked pieces or a long list of buttons may be off the screen or under the dock. */
  #scrollToChoices() {
    if (this.usingKeyboard && !document.activeElement?.matches("input, textarea, dialog *"))
      return this.#focusFirstChoice();
    const marked = [...this.view.board.querySelectorAll(".spot.open")];
    const docked = getComputedStyle(this.view.dock).position === "sticky";
    if (!docked && this.table.moves.length && this.prompt.getBoundingClientRect().top > innerHeight - 120) {
      this.prompt.scrollIntoView({ block: "center" });
    }
    const dockTop = this.view.dock.getBoundingClientRect().top;
    /** @param {Element} spot */
    const isVisible = (spot) => spot.getBoundingClientRect().top >= 0 && spot.getBoundingClientRect().bottom <= dockTop;
    if (dockTop > 0 && !marked.some(isVisible) && !document.activeElement?.matches("input, textarea"))
      marked[0]?.scrollIntoView({ block: "nearest" });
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
  setChildren(document.body, create("main.lobby", {}, create("h1", {}, "cardcoop"), alert));
  /** @type {Seat | undefined} */
  let seat;
  const socket = new SeatSocket(token, {
    onTable(table, moveAccepted) {
      if (table.about) seat ??= new Seat(token, socket, table.about, table);
      seat?.update(table, moveAccepted);
    },
    onRefusal: (reason) => (seat ? seat.showRefusal(reason) : showError(alert, reason)),
    onConnectionLost: () => setText(alert, "The connection is lost. Trying again; no move will be lost."),
  });
}
