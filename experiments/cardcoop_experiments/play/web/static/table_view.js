// The layout that a seat and a replay share: the header, the seats, the board, the log and the rules.
// The dock stays at the bottom of the screen, and holds the news, the controls and the viewer's own hand.

/** @import { Frame, GameInfo, LogEntry } from "./types.js" */
import { cardElement, clickTarget, drawBoard } from "./board.js";
import { button, capitalise, centreOf, create, findAll, paragraphs, setChildren, setText } from "./dom.js";
import { Log } from "./log.js";
import { bringIntoView } from "./scrolling.js";
import { inWords, sceneInWords } from "./wording.js";

/**
 * @typedef {object} Viewer
 * @property {number | null} seat The seat to put in the dock, if any.
 * @property {boolean} [seated] The viewer plays that seat, and is not watching a replay.
 * @property {Set<string>} [clickable] The keys that the legal moves use.
 * @property {number[]} [away] The seats of the people who have no page open.
 */
/** @typedef {Frame & Required<Viewer>} ViewState */

const LEAST_ROOM = 250; // pixels above the dock. With fewer it would cover the table, so it scrolls with the page.
const SCROLLED_BY_HAND_MILLISECONDS = 2000; // for this long, only the viewer's own click or key scrolls the page

/**
 * @param {string} label
 * @param {string} heading
 * @param {import("./dom.js").Child} content
 */
function dialogOf(label, heading, content) {
  const title = create("h2", { tabIndex: -1, autofocus: true }, heading);
  const dialog = create("dialog.sheet", { "aria-label": label }, title, content);
  dialog.append(button("Close", () => dialog.close(), "main"));
  return dialog;
}

export class TableView {
  /** @type {ViewState | null} */
  #state = null;
  #drawnWidth = 0;
  #scrolledByHand = -Infinity;
  #hasHands = false; // it stays true once a hand has been seen, so that empty hands do not change the layout

  /**
   * Replaces the page's content.
   * @param {GameInfo} about
   * @param {() => void} [onDraw] Called whenever the pieces' elements have been made anew.
   */
  constructor(about, onDraw = () => {}) {
    this.about = about;
    this.onDraw = onDraw;
    this.status = create("p.status");
    this.toolbar = create("div.tools");
    this.otherSeats = create("div.others");
    this.board = create("div.board", { role: "group", "aria-label": "The table" });
    this.controls = create("div.controls");
    this.ownSeat = create("div.own");
    this.log = new Log(this.inWords);
    const text = () => [about.changes.map((change) => create("p.change", {}, change)), paragraphs(about.rules)];
    const rules = dialogOf("Rules", `How to play ${about.title}`, text());
    this.dock = create("div.dock", {}, this.log.news, this.controls, this.ownSeat);
    this.playArea = create("main.play", {}, this.otherSeats, this.board, this.dock);
    const logHeading = create("h2", {}, "Log");
    const sideRules = [create("h2", {}, "Rules"), create("div.rules", { tabIndex: 0 }, text())];
    const side = create("aside", {}, logHeading, this.log.whole, sideRules);
    // A narrow screen has no room beside the table, so the log moves into a dialog while it is read.
    const logDialog = dialogOf("Log", "Log", null);
    logDialog.onclose = () => logHeading.after(this.log.whole);
    const openLog = () => {
      logDialog.firstChild?.after(this.log.whole);
      logDialog.showModal();
      this.log.scrollToEnd();
    };
    const sheets = [button("Log", openLog, "narrow"), button("Rules", () => rules.showModal())];
    const title = create("h1", {}, about.title);
    this.header = create("header", {}, title, this.status, create("nav", {}, this.toolbar, sheets));
    this.element = create("div.stage", {}, this.header, this.playArea, side, rules, logDialog);
    setChildren(document.body, this.element);
    for (const type of ["wheel", "touchmove", "pointerdown", "keydown"])
      this.element.addEventListener(type, () => this.#noteInput(type), { passive: true });
    // Only a change of width redraws, since a phone's height changes with its keyboard and as it scrolls.
    new ResizeObserver(() => {
      if (this.#state && this.element.isConnected && this.#drawnWidth !== this.board.clientWidth)
        this.#draw(this.#state);
      this.#fitDock();
    }).observe(this.dock);
  }

  /**
   * The server's text with people's names, and with "10♥" for "TH".
   * @param {string} text
   */
  inWords = (text) => inWords(this.about, text);

  /** @param {string} type An event's. */
  #noteInput(type) {
    this.#scrolledByHand = type === "wheel" || type === "touchmove" ? performance.now() : -Infinity;
  }

  /** Says whether the dock stays in view. */
  #fitDock() {
    const stays = !this.dock.classList.toggle("tall", innerHeight - this.dock.offsetHeight < LEAST_ROOM);
    this.board.style.setProperty("--dock", `${stays ? this.dock.offsetHeight : 0}px`);
    return stays;
  }

  /**
   * Scrolls things out from under the dock and the clock, unless the viewer is typing, reading or scrolling.
   * @param {Element[][]} groups In order of importance.
   */
  bringIntoView(groups) {
    const busy = document.activeElement?.matches("input, textarea, dialog *");
    if (busy || performance.now() < this.#scrolledByHand + SCROLLED_BY_HAND_MILLISECONDS) return;
    const docked = this.#fitDock();
    const top = getComputedStyle(this.header).position === "sticky" ? this.header.offsetHeight : 0;
    const movable = groups.map((group) => group.filter((element) => !(docked && this.dock.contains(element))));
    bringIntoView(movable, top, innerHeight - (docked ? this.dock.offsetHeight : 0));
  }

  /** @param {Frame & Viewer} frame */
  show(frame) {
    const before = this.#state && this.#state.at !== frame.at ? this.#cardPositions() : null;
    const scene = sceneInWords(this.about, frame.scene);
    this.#state = { seated: false, clickable: new Set(), away: [], ...frame, scene };
    setText(this.status, this.inWords(capitalise(scene.status)));
    this.log.show(frame, frame.seat);
    this.#draw(this.#state);
    if (before && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.#slideCards(before, frame.log);
  }

  /** @param {ViewState} state */
  #draw(state) {
    const { scene, seat, clickable } = state;
    this.#drawnWidth = this.board.clientWidth;
    const order = scene.seats.map((_, index) => (index + (seat ?? 0)) % scene.seats.length);
    this.#hasHands ||= scene.seats.some(({ hand }) => hand.length);
    const inFront = this.#hasHands && seat !== null && order.includes(seat) ? seat : null;
    setChildren(
      this.otherSeats,
      order.filter((index) => index !== inFront).map((index) => this.#seatElement(state, index)),
    );
    setChildren(this.ownSeat, inFront !== null && this.#seatElement(state, inFront));
    // The rest of the page is allowed a fixed height, so that the board keeps its size as buttons come and go.
    drawBoard(
      this.board,
      scene,
      clickable,
      innerHeight - (this.#hasHands ? 410 : this.about.kind === "story" ? 375 : 260),
    );
    this.onDraw();
  }

  /**
   * @param {ViewState} state
   * @param {number} index
   */
  #seatElement(state, index) {
    const { scene, seat, clickable, away } = state;
    const { name, note, hand, notes, colour, out } = scene.seats[index];
    const [mine, key] = [index === seat, `s${index}`];
    const onlyBacks =
      !mine && !notes.length && hand.every((face, slot) => !face.name && !clickable.has(`h${index}.${slot}`));
    const inOneRow = ((this.board.clientWidth - 24) / hand.length - 10) / 64;
    const scale = mine ? Math.min(innerWidth < 700 ? 0.8 : 1, Math.max(inOneRow, 0.6)) : 0.56;
    const cards = onlyBacks
      ? hand.slice(0, 8).map((face) => cardElement(face, "", clickable, 0.45))
      : hand.map((face, slot) =>
          create(
            "div.held",
            {},
            cardElement(face, `h${index}.${slot}`, clickable, scale),
            notes[slot] && create("small", {}, notes[slot]),
          ),
        );
    const dot = create("span.dot", { "aria-hidden": "true" }, `${index}`);
    dot.style.backgroundColor = colour;
    const tags = [
      this.about.players[index]?.agent,
      mine && state.seated && "you",
      away.includes(index) && "away",
      out && "out",
    ];
    const element = create(
      "section.seat",
      { "aria-label": name, "data-seat": `${index}` },
      create(
        "div.who",
        {},
        create(
          "p",
          {},
          dot,
          create("b", {}, name),
          tags.filter(Boolean).map((word) => create("bdi.tag", {}, word)),
        ),
        note && create("p.note", {}, note),
      ),
      hand.length &&
        (onlyBacks
          ? create(
              "div.hand.backs",
              { role: "img", "aria-label": `${hand.length} face down` },
              cards,
              create("span.count", {}, `${hand.length}`),
            )
          : create("div.hand", {}, cards)),
      clickable.has(key) && clickTarget("cover", key, name, clickable),
    );
    element.classList.toggle("mover", index === scene.to_move);
    if (index === scene.to_move) element.setAttribute("aria-current", "true");
    return element;
  }

  /** Where each face-up card lies on the screen, by its name. A deck may have several of one name. */
  #cardPositions() {
    /** @type {Map<string | undefined, number[][]>} */
    const positions = new Map();
    for (const element of findAll(this.playArea, "[data-card]")) {
      positions.set(element.dataset.card, [...(positions.get(element.dataset.card) ?? []), centreOf(element)]);
    }
    return positions;
  }

  /**
   * A card slides from where it was last seen. One that another player has just played comes from their seat.
   * @param {Map<string | undefined, number[][]>} before The cards' positions before the move.
   * @param {LogEntry[]} log
   */
  #slideCards(before, log) {
    const mover = this.otherSeats.querySelector(`[data-seat="${log.at(-1)?.seat}"]`);
    for (const element of findAll(this.playArea, "[data-card]")) {
      const [x, y] = centreOf(element);
      /** @param {number[]} point */
      const distance = ([fromX, fromY]) => Math.hypot(fromX - x, fromY - y);
      const laid = mover && this.#hasHands && element.classList.contains("latest") ? centreOf(mover) : null;
      const from = before.get(element.dataset.card)?.sort((one, other) => distance(one) - distance(other))[0] ?? laid;
      if (!from) element.animate({ opacity: [0, 1] }, 250);
      else if (distance(from) > 2)
        element.animate(
          { translate: [`${from[0] - x}px ${from[1] - y}px`, "0 0"] },
          { duration: 320, easing: "ease-out" },
        );
    }
  }
}
