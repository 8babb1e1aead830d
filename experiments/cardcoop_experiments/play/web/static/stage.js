// The table as a seat and a replay both show it: the header, the seats, the board, the dock, the log and the rules.

import { card, drawBoard, spot } from "./board.js";
import { button, fill, make, paragraphs, say, sentence } from "./dom.js";

const SIGNS = { C: "♣", D: "♦", H: "♥", S: "♠" };

const centreOf = (element) => {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [left + width / 2, top + height / 2];
};

export class Stage {
  constructor(about, onDraw = () => {}) {
    Object.assign(this, { about, onDraw });
    this.status = make("p.status");
    this.tools = make("div.tools");
    this.others = make("div.others");
    this.board = make("div.board", { role: "group", "aria-label": "The table" });
    this.news = make("p.news", { "aria-live": "polite" });
    this.controls = make("div.controls");
    this.own = make("div.own");
    this.log = make("ol.log", { tabIndex: 0, "aria-label": "Log" });
    const changes = about.changes.map((change) => make("p.change", {}, change));
    const text = () => [
      ...changes.map((change) => change.cloneNode(true)),
      paragraphs(about.rules || "This game has no written rules."),
    ];
    const rules = make(
      "dialog",
      { "aria-label": "Rules" },
      make("h2", { tabIndex: -1, autofocus: true }, `How to play ${about.title}`),
      text(),
    );
    rules.append(button("Close", () => rules.close(), "main"));
    this.dock = make("div.dock", {}, this.news, this.controls, this.own);
    this.play = make("main.play", {}, this.others, this.board, this.dock);
    const side = make(
      "aside",
      {},
      make("h2", {}, "Log"),
      this.log,
      make("h2", {}, "Rules"),
      make("div.rules", { tabIndex: 0 }, text()),
    );
    const header = make(
      "header",
      {},
      make("h1", {}, about.title),
      this.status,
      make(
        "nav",
        {},
        this.tools,
        button("Rules", () => rules.showModal()),
      ),
    );
    this.element = make("div.stage", {}, header, this.play, side, rules);
    fill(document.body, this.element);
    let width = this.board.clientWidth;
    // Only the width counts, since a phone's height changes with its keyboard and as it scrolls.
    new ResizeObserver(() => {
      if (this.shown && this.element.isConnected && width !== (width = this.board.clientWidth)) this.#draw();
      this.board.style.setProperty("--dock", `${this.dock.offsetHeight}px`);
    }).observe(this.dock);
  }

  /** `shown` has the `scene`, the `log`, the `seat` to put in front, the `clickable` keys, and who is `away`. */
  show(shown) {
    const before = this.shown && this.shown.at !== shown.at ? this.#cardPlaces() : null;
    this.shown = { clickable: new Set(), away: [], ...shown };
    say(this.status, this.worded(sentence(shown.scene.status)));
    this.#writeLog(shown.log);
    this.#draw();
    if (before && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.#slideCards(before);
  }

  #draw() {
    const { scene, seat, clickable } = this.shown;
    const order = scene.seats.map((_, index) => (index + (seat ?? 0)) % scene.seats.length);
    this.hasHands ||= scene.seats.some(({ hand }) => hand.length);
    const inFront = this.hasHands && order.includes(seat) ? seat : null;
    fill(
      this.others,
      order.filter((index) => index !== inFront).map((index) => this.#seat(index)),
    );
    fill(this.own, inFront !== null && this.#seat(inFront));
    // The rest of the page is allowed a fixed height, so that the board keeps its size as buttons come and go.
    drawBoard(
      this.board,
      scene,
      clickable,
      innerHeight - (this.hasHands ? 380 : this.about.kind === "story" ? 345 : 240),
    );
    this.onDraw();
  }

  #seat(index) {
    const { scene, seat, clickable, away } = this.shown;
    const { name, note, hand, notes, colour, out } = scene.seats[index];
    const [mine, key] = [index === seat, `s${index}`];
    const player = this.about.players[index]?.name;
    const isBacks =
      !mine && !notes.length && hand.every((face, place) => !face.name && !clickable.has(`h${index}.${place}`));
    const inOneRow = ((this.board.clientWidth - 24) / hand.length - 10) / 64;
    const scale = mine ? Math.min(innerWidth < 700 ? 0.8 : 1, Math.max(inOneRow, 0.6)) : 0.56;
    const cards = isBacks
      ? hand.slice(0, 8).map((face) => card(face, "", clickable, 0.45))
      : hand.map((face, place) =>
          make(
            "div.held",
            {},
            card(face, `h${index}.${place}`, clickable, scale),
            notes[place] && make("small", {}, notes[place]),
          ),
        );
    const dot = make("span.dot");
    dot.style.backgroundColor = colour;
    const who = [
      player !== "person" && player,
      mine && this.shown.seated && "you",
      away.includes(index) && "away",
      out && "out",
    ];
    const element = make(
      "section.seat",
      { "aria-label": name, "data-seat": index },
      make(
        "div.who",
        {},
        make(
          "p",
          {},
          dot,
          make("b", {}, name),
          who.filter(Boolean).map((word) => make("bdi.tag", {}, word)),
        ),
        note && make("p.note", {}, note),
      ),
      hand.length &&
        (isBacks
          ? make(
              "div.hand.backs",
              { role: "img", "aria-label": `${hand.length} face down` },
              cards,
              make("span.count", {}, `${hand.length}`),
            )
          : make("div.hand", {}, cards)),
      clickable.has(key) && spot("cover", key, name, clickable),
    );
    element.classList.toggle("mover", index === scene.to_move);
    if (index === scene.to_move) element.setAttribute("aria-current", "true");
    return element;
  }

  #writeLog(log) {
    if (this.written === log) return;
    this.written = log;
    const entries = log.filter((entry, index) => !entry.unfinished || index === log.length - 1);
    const items = entries.map((entry, index) => {
      const item = make(
        "li",
        {},
        entry.chapter && entry.chapter !== entries[index - 1]?.chapter && make("h3", {}, entry.chapter),
        make("p", {}, this.worded(entry.text)),
        entry.notes?.map((note) => make("p.note", {}, note)),
        entry.words && make("blockquote", { dir: "auto" }, entry.words),
      );
      item.style.borderColor = this.shown.scene.seats[entry.seat]?.colour ?? "";
      return item;
    });
    const following = this.log.scrollHeight - this.log.scrollTop - this.log.clientHeight < 40;
    fill(this.log, items);
    if (following) this.log.scrollTop = this.log.scrollHeight;
    const { text = "", words = "" } = entries.at(-1) ?? {};
    say(this.news, this.worded(text) + (words && ` \u2014 \u2068${words}\u2069`));
  }

  /** The game's own text, with its cards as their faces have them. A story's holds its players' names for things. */
  worded(text) {
    if (!this.about.standard_deck || this.about.kind === "story") return text;
    return text.replace(
      /\b([2-9TJQKA])([CDHS])\b/g,
      (_, rank, suit) => `${rank === "T" ? 10 : rank}${SIGNS[suit]}\ufe0e`,
    );
  }

  #cardPlaces() {
    const places = new Map();
    for (const element of this.play.querySelectorAll("[data-card]")) {
      places.set(element.dataset.card, [...(places.get(element.dataset.card) ?? []), centreOf(element)]);
    }
    return places;
  }

  /** A card slides from where it was last seen. One that another player has just laid comes from their seat. */
  #slideCards(before) {
    const mover = this.others.querySelector(`[data-seat="${this.shown.log.at(-1)?.seat}"]`);
    for (const element of this.play.querySelectorAll("[data-card]")) {
      const [x, y] = centreOf(element);
      const distance = ([fromX, fromY]) => Math.hypot(fromX - x, fromY - y);
      const laid = mover && this.hasHands && element.classList.contains("latest") ? centreOf(mover) : null;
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
