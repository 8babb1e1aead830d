// A person's place at a table.

import { Choice } from "./choosing.js";
import { ask, button, fill, kept, make, onPress, say, sentence } from "./dom.js";
import { steerWithArrows } from "./keys.js";
import { Line } from "./line.js";
import { openReplay } from "./replay.js";
import { Stage } from "./stage.js";

const NAME_LENGTH = 40,
  WORDS_LENGTH = 4000;

class Seat {
  log = [];
  choice = new Choice([]);
  alert = make("p.alert", { role: "alert" });
  prompt = make("p.prompt", { role: "status" });
  advice = make("p.advice", { role: "status" });
  warning = make("p.warning", { role: "status" });
  buttons = make("div.buttons");
  clock = make("span.clock", { role: "timer", "aria-label": "Time left" });
  name = make("input", { dir: "auto", maxLength: NAME_LENGTH });
  words = make("textarea", {
    dir: "auto",
    rows: 2,
    "aria-label": "Your words",
    placeholder: "Words to go with your next move, if any",
  });

  constructor(token) {
    this.token = token;
    fill(document.body, make("main.lobby", {}, make("h1", {}, "cardcoop"), this.alert));
    [this.name.value, this.words.value] = kept.get(`draft ${token}`) ?? ["", ""];
    this.name.oninput = this.words.oninput = () => this.#keepDraft();
    this.hint = button("Hint", () => {
      say(this.advice, "Looking for a hint…");
      this.line.send({ type: "hint", at: this.table.at });
    });
    this.leave = button(
      "Leave",
      () => confirm("Leave for good? The game ends for everybody.") && this.line.send({ type: "leave" }),
    );
    this.line = new Line(token, this);
    addEventListener("pointerdown", () => (this.byKeyboard = false));
    addEventListener("keydown", (event) => this.#press(event));
    setInterval(() => this.#tick(), 200);
  }

  told(table, moveTaken) {
    const earlier = this.table;
    this.table = table;
    this.deadline = table.clock && performance.now() + 1000 * table.clock.left;
    if (table.log.length || table.about) this.log = [...this.log.slice(0, table.log_from), ...table.log];
    if (moveTaken) {
      this.name.value = this.words.value = "";
      this.#keepDraft();
    }
    if (!this.stage) this.#setStage(table.about);
    const isNew = earlier?.at !== table.at || earlier.moves.length !== table.moves.length;
    if (isNew) this.choice = new Choice(table.moves);
    say(this.alert, table.trouble);
    const hinted = table.moves.find((move) => move.action === table.hint);
    say(this.advice, hinted && `Hint: ${this.stage.worded(hinted.name)}`);
    this.stage.show({ ...table, log: this.log, clickable: this.choice.clickable, seated: true });
    if (isNew) this.#bringIntoView();
  }

  refused(reason) {
    say(this.alert, `${sentence(reason)}.`);
    say(this.advice, "");
    this.choice.picked = [];
    if (this.stage) this.#mark();
  }

  dropped(forGood) {
    if (!forGood) say(this.alert, "The connection is lost. Trying again; no move will be lost.");
  }

  #keepDraft() {
    kept.set(`draft ${this.token}`, [this.name.value, this.words.value]);
  }

  #setStage(about) {
    this.stage = new Stage(about, () => {
      for (const spot of this.stage.play.querySelectorAll(".spot")) onPress(spot, () => this.#click(spot.dataset.key));
      this.#mark();
    });
    this.telling = about.kind === "story" && this.table.seat !== null && make("div.telling", {}, this.name, this.words);
    fill(this.stage.tools, this.clock, this.hint, this.leave);
    fill(this.stage.controls, this.alert, this.prompt, this.advice, this.telling, this.buttons, this.warning);
  }

  #click(key) {
    const move = this.choice.click(key);
    if (move) return this.#send(move);
    this.#mark();
    this.#bringIntoView();
  }

  #send(move) {
    if (this.line.pending) return;
    const parts = [this.table.naming && this.name.value.trim(), this.words.value.trim()];
    const words = this.telling ? parts.filter(Boolean).join("\n") : "";
    if ([...words].length > WORDS_LENGTH)
      return this.refused(`a move takes up to ${WORDS_LENGTH} characters; shorten your words`);
    this.line.send({ type: "move", at: this.table.at, action: move.action, words });
    this.#mark();
  }

  #cancel() {
    this.choice.picked = [];
    this.#mark();
    this.#bringIntoView();
  }

  #press(event) {
    if (!this.stage?.element.isConnected || event.target.closest("dialog, input, textarea")) return;
    this.byKeyboard = true;
    if (event.key === "Escape") this.#cancel();
    steerWithArrows(event, this.#choices());
  }

  #choices() {
    return [...this.stage.play.querySelectorAll(".spot.open"), ...this.buttons.querySelectorAll("button")];
  }

  /** Shows what can be done next. */
  #mark() {
    const { table, choice } = this;
    const waiting = Boolean(this.line.pending);
    const [open, first] = waiting ? [new Map(), new Map()] : [choice.open(), choice.open([])];
    const hinted = choice.moves.find((move) => move.action === table.hint);
    for (const spot of this.stage.play.querySelectorAll(".spot")) {
      const key = spot.dataset.key,
        picked = choice.picked.includes(key),
        moves = open.get(key) ?? [];
      spot.classList.toggle("open", open.has(key));
      spot.classList.toggle("hinted", moves.includes(hinted));
      spot.setAttribute("aria-pressed", picked);
      spot.disabled = waiting || !(open.has(key) || first.has(key) || picked);
      spot.tabIndex = open.has(key) || picked ? 0 : -1;
      spot.title = moves.length <= 4 ? moves.map((move) => this.stage.worded(move.name)).join("\n") : "";
    }
    fill(this.buttons, !waiting && this.#buttons(hinted));
    say(this.warning, this.#warnings(open));
    say(this.prompt, this.#prompt([...open.values()][0]?.[0]));
    this.prompt.className = `prompt ${table.status !== "playing" ? "over" : table.moves.length ? "yours" : ""}`;
    this.hint.hidden = Boolean(table.clock) || table.seat === null || table.status !== "playing";
    this.hint.disabled = !table.moves.length || Boolean(hinted);
    this.leave.hidden = table.status !== "playing";
    if (this.telling) {
      this.telling.hidden = table.status !== "playing";
      this.name.hidden = !table.naming;
      this.name.placeholder = this.name.ariaLabel = `A name for ${table.naming}`;
    }
    document.title = `${table.moves.length ? "Your turn - " : ""}${this.stage.about.title}`;
    this.#tick();
    if (
      this.byKeyboard &&
      !document.activeElement?.matches(":is(button, a, input, textarea, [tabindex]):not(:disabled)")
    )
      this.#focus();
  }

  #buttons(hinted) {
    const { table, choice, line } = this;
    if (table.status !== "playing") return [button("Watch the replay", () => this.#replay(), "main")];
    if (table.awaited.includes(table.seat)) return [button("I am ready", () => line.send({ type: "ready" }), "main")];
    if (table.stalled) return [button("Try the agent again", () => line.send({ type: "retry" }), "main")];
    const buttonFor = (move, text) => {
      const element = button(this.stage.worded(text), () => this.#send(move), move === hinted ? "move.hinted" : "move");
      element.ariaLabel = move.name;
      return element;
    };
    // Moves that differ in one word, such as bids, share a caption.
    const captions = [...new Set(choice.buttons.map((move) => move.caption))];
    const groups = captions.map((caption) => {
      const moves = choice.buttons.filter((move) => move.caption === caption);
      if (!caption || moves.length < 3) return moves.map((move) => buttonFor(move, sentence(move.name)));
      return make(
        "div.alike",
        {},
        make("span", {}, sentence(caption)),
        moves.map((move) => buttonFor(move, move.label)),
      );
    });
    return [groups, choice.picked.length && button("Cancel", () => this.#cancel())];
  }

  /** What the mover should know about the moves that one more click could make. */
  #warnings(open) {
    const near = [...this.choice.buttons, ...(this.choice.picked.length ? [...open.values()].flat() : [])];
    const warned = [...new Set(near.filter((move) => move.warning))];
    return [...new Set(warned.map((move) => move.warning))]
      .map((warning) => {
        const names = warned.filter((move) => move.warning === warning).map((move) => move.name);
        return `${sentence(names.length > 2 ? `${names[0]}, and ${names.length - 1} more` : names.join(", or "))}: ${warning}`;
      })
      .join(" ");
  }

  #prompt(example) {
    const { table, choice } = this;
    if (table.ending) return this.stage.worded(table.ending.verdict);
    if (table.status === "abandoned") return "The game was abandoned.";
    if (table.awaited.includes(table.seat)) return "Read the rules first. The clock starts when everybody is ready.";
    if (table.awaited.length)
      return `Waiting for ${table.awaited.map((seat) => `player_${seat}`).join(" and ")} to be ready…`;
    if (!table.moves.length) return `Waiting for player_${table.scene.to_move}…`;
    if (this.line.pending) return "Making your move…";
    if (choice.picked.length && !example) return "Choose the move.";
    if (choice.picked.length)
      return choice.buttons.length
        ? "Choose a move, or go on to what is marked."
        : `Now choose among what is marked: for example, to ${this.stage.worded(example.name)}.`;
    return `Your turn. ${this.stage.worded(table.scene.prompt) || (example ? "Choose among what is marked." : "Choose a move.")}`;
  }

  #focus() {
    const choices = this.#choices();
    (choices.find((choice) => choice.matches(".hinted")) ?? choices[0])?.focus();
  }

  /** On a phone the marked pieces may lie under the dock or above the screen, and a long list of moves below it. */
  #bringIntoView() {
    if (this.byKeyboard && !document.activeElement?.matches("input, textarea, dialog *")) return this.#focus();
    const marked = [...this.stage.board.querySelectorAll(".spot.open")];
    const docked = getComputedStyle(this.stage.dock).position === "sticky";
    if (!docked && this.table.moves.length && this.prompt.getBoundingClientRect().top > innerHeight - 120) {
      this.prompt.scrollIntoView({ block: "center" });
    }
    const floor = this.stage.dock.getBoundingClientRect().top;
    const shows = (spot) => spot.getBoundingClientRect().top >= 0 && spot.getBoundingClientRect().bottom <= floor;
    if (floor > 0 && !marked.some(shows) && !document.activeElement?.matches("input, textarea"))
      marked[0]?.scrollIntoView({ block: "nearest" });
  }

  #tick() {
    const clock = this.table?.clock;
    this.clock.hidden = !clock;
    if (!clock) return;
    const left = Math.max(0, Math.ceil(clock.running ? (this.deadline - performance.now()) / 1000 : clock.left));
    say(this.clock, `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`);
    this.clock.classList.toggle("late", left <= 20);
  }

  #replay() {
    const open = () => ask(`seat/${this.token}/replay`, { method: "POST" });
    openReplay(open, "Back to the table").catch((error) => this.refused(error.message));
  }
}

export function takeSeat(token) {
  return new Seat(token);
}
