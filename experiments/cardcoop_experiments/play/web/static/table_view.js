// The layout that a seat and a replay share: the header, the seats, the board, the log and the rules.
// The dock stays at the bottom of the screen, and holds the last move, the controls and the viewer's own hand.

/** @import { Frame, GameInfo, LogEntry } from "./types.js" */
import { cardElement, clickTarget, drawBoard } from "./board.js";
import { button, capitalise, centreOf, create, findAll, paragraphs, setChildren, setText } from "./dom.js";

/**
 * @typedef {object} Viewer
 * @property {number | null} seat The seat to put in the dock, if any.
 * @property {boolean} [seated] The viewer plays that seat, and is not watching a replay.
 * @property {Set<string>} [clickable] The keys that the legal moves use.
 * @property {number[]} [away] The seats of the people who have no page open.
 */
/** @typedef {Frame & Required<Viewer>} ViewState */

/** @type {Record<string, string>} */
const SUIT_SYMBOLS = { C: "♣", D: "♦", H: "♥", S: "♠" };

export class TableView {
  /** @type {ViewState | null} */
  #state = null;
  /** @type {LogEntry[] | null} */
  #shownLog = null;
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
    this.lastMove = create("p.news", { "aria-live": "polite" });
    this.controls = create("div.controls");
    this.ownSeat = create("div.own");
    this.log = create("ol.log", { tabIndex: 0, "aria-label": "Log" });
    const changes = about.changes.map((change) => create("p.change", {}, change));
    const text = () => [
      ...changes.map((change) => change.cloneNode(true)),
      paragraphs(about.rules || "This game has no written rules."),
    ];
    const rules = create(
      "dialog",
      { "aria-label": "Rules" },
      create("h2", { tabIndex: -1, autofocus: true }, `How to play ${about.title}`),
      text(),
    );
    rules.append(button("Close", () => rules.close(), "main"));
    this.dock = create("div.dock", {}, this.lastMove, this.controls, this.ownSeat);
    this.playArea = create("main.play", {}, this.otherSeats, this.board, this.dock);
    const side = create(
      "aside",
      {},
      create("h2", {}, "Log"),
      this.log,
      create("h2", {}, "Rules"),
      create("div.rules", { tabIndex: 0 }, text()),
    );
    const header = create(
      "header",
      {},
      create("h1", {}, about.title),
      this.status,
      create(
        "nav",
        {},
        this.toolbar,
        button("Rules", () => rules.showModal()),
      ),
    );
    this.element = create("div.stage", {}, header, this.playArea, side, rules);
    setChildren(document.body, this.element);
    let width = this.board.clientWidth;
    // Only a change of width redraws, since a phone's height changes with its keyboard and as it scrolls.
    new ResizeObserver(() => {
      if (this.#state && this.element.isConnected && width !== this.board.clientWidth) {
        width = this.board.clientWidth;
        this.#draw(this.#state);
      }
      this.board.style.setProperty("--dock", `${this.dock.offsetHeight}px`);
    }).observe(this.dock);
  }

  /** @param {Frame & Viewer} frame */
  show(frame) {
    const before = this.#state && this.#state.at !== frame.at ? this.#cardPositions() : null;
    this.#state = { seated: false, clickable: new Set(), away: [], ...frame };
    setText(this.status, this.withSuitSymbols(capitalise(frame.scene.status)));
    this.#showLog(frame);
    this.#draw(this.#state);
    if (before && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.#slideCards(before, frame.log);
  }

  /** @param {ViewState} state */
  #draw(state) {
    const { scene, seat, clickable } = state;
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
      innerHeight - (this.#hasHands ? 380 : this.about.kind === "story" ? 345 : 240),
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
    const player = this.about.players[index]?.name;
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
    const dot = create("span.dot");
    dot.style.backgroundColor = colour;
    const tags = [
      player !== "person" && player,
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

  /** @param {Frame} frame */
  #showLog({ log, scene }) {
    if (this.#shownLog === log) return;
    this.#shownLog = log;
    const entries = log.filter((entry, index) => !entry.unfinished || index === log.length - 1);
    const items = entries.map((entry, index) => {
      const item = create(
        "li",
        {},
        entry.chapter && entry.chapter !== entries[index - 1]?.chapter && create("h3", {}, entry.chapter),
        create("p", {}, this.withSuitSymbols(entry.text)),
        entry.notes?.map((note) => create("p.note", {}, note)),
        entry.words && create("blockquote", { dir: "auto" }, entry.words),
      );
      item.style.borderColor = scene.seats[entry.seat]?.colour ?? "";
      return item;
    });
    const atBottom = this.log.scrollHeight - this.log.scrollTop - this.log.clientHeight < 40;
    setChildren(this.log, items);
    if (atBottom) this.log.scrollTop = this.log.scrollHeight;
    const { text = "", words = "" } = entries.at(-1) ?? {};
    // U+2068 and U+2069 keep right-to-left words from reordering the text around them.
    setText(this.lastMove, this.withSuitSymbols(text) + (words && ` \u2014 \u2068${words}\u2069`));
  }

  /**
   * Writes "TH" as "10♥". A story's text is left alone, since it holds names that the players typed.
   * @param {string} text
   */
  withSuitSymbols(text) {
    if (!this.about.standard_deck || this.about.kind === "story") return text;
    // U+FE0E keeps a phone from drawing the suit as an emoji.
    return text.replace(
      /\b([2-9TJQKA])([CDHS])\b/g,
      (_, rank, suit) => `${rank === "T" ? 10 : rank}${SUIT_SYMBOLS[suit]}\ufe0e`,
    );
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
