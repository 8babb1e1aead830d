// The host's list of games. It keeps itself current, and offers new links, an end to a table, and replays.

/** @import { Lobby, SavedGame, SavedPage, SeatLink } from "./types.js" */
import { button, create, setText, showError } from "./dom.js";
import { fetchAsHost, post, showingErrors } from "./host.js";
import { addLinks } from "./links.js";
import { openReplay } from "./replay.js";

const REFRESH_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 30_000;

/** @type {(game: SavedGame, seat: number) => string} */
const personAt = (game, seat) => game.names[seat] || `player_${seat}`;
/** @param {SavedGame} game */
const titleOf = (game) => [game.title, ...game.variants].join(", ");
/** @param {SavedGame} game */
const timeOf = (game) => new Date(game.opened).toLocaleString();
/** @param {SavedGame} game */
const headingOf = (game) => `${titleOf(game)}, set at ${timeOf(game)}`;
/**
 * Keeps a right-to-left name from reordering the text around it.
 * @param {string} name
 */
const isolated = (name) => `\u2068${name}\u2069`;

/** @param {SavedGame} game */
function resultOf(game) {
  const { status, outcome, winners, kind, seats } = game;
  if (!outcome) return status === "playing" ? "in play" : status;
  if (kind === "story") return "told to its end";
  if (kind === "cooperative") return `the team ${winners.length ? "won" : "lost"} (${outcome})`;
  /** @param {number} seat */
  const agentAt = (seat) => (seats[seat] && seats[seat] !== "person" ? `${seats[seat]} as ` : "");
  const names = winners.map((seat) => agentAt(seat) + isolated(personAt(game, seat)));
  return `${names.join(" and ") || "nobody"} won (${outcome})`;
}

/** One game. Its buttons stay while moves are made, so that a refresh takes away neither the focus nor a click. */
class Row {
  result = create("span");
  details = create("p.note");

  /**
   * @param {SavedGame} game
   * @param {() => Promise<void>} refresh
   */
  constructor(game, refresh) {
    const path = `saved/${encodeURIComponent(game.name)}`;
    const end = () =>
      confirm(`End this game for everybody?\n${headingOf(game)}`) &&
      showingErrors(() => post(`${path}/abandon`).then(refresh));
    const watch = () => showingErrors(() => openReplay(() => post(`${path}/replay`), "Back"));
    /** @param {number | null} seat */
    const newLinkButton = (seat) => {
      const what = seat === null ? "link to watch by" : `link for ${isolated(personAt(game, seat))}`;
      const replace = async () => {
        /** @type {SeatLink} */
        const link = await post(seat === null ? `${path}/link` : `${path}/link/${seat}`);
        addLinks({
          name: game.name,
          heading: headingOf(game),
          names: game.names,
          links: [{ ...link, replaces: true }],
        });
      };
      const question = `Make a new ${what}? The old one stops working at once.\n${headingOf(game)}`;
      return button(`New ${what}`, () => confirm(question) && showingErrors(replace));
    };
    const people = [...game.seats.keys()].filter((seat) => game.seats[seat] === "person");
    const actions =
      game.status === "playing"
        ? [(people.length ? people : [null]).map(newLinkButton), button("End", end)]
        : button("Replay", watch);
    this.element = create(
      "li",
      {},
      create("div.about", {}, create("b", {}, titleOf(game)), ": ", this.result, this.details),
      create("div.actions", {}, actions),
    );
  }

  /** @param {SavedGame} game */
  show(game) {
    const who = game.seats.map((seat, index) => isolated(game.names[index] || seat)).join(", ");
    const moves = `${game.moves} ${game.moves === 1 ? "move" : "moves"}`;
    setText(this.result, resultOf(game));
    setText(this.details, [who, moves, timeOf(game)].filter(Boolean).join(". "));
  }
}

export class SavedGames {
  #page = 0;
  #requests = 0;
  /** @type {Map<string, Row>} */
  #rows = new Map();
  #note = create("p.note", { role: "status" });
  #list = create("ul.saved");
  #place = create("span");
  #newer = button("Newer", () => this.#turn(-1));
  #older = button("Older", () => this.#turn(1));
  #pager = create("div.pager", { hidden: true }, this.#newer, this.#place, this.#older);
  element = create("div", {}, this.#note, this.#list, this.#pager);

  /** It rests while the tab is hidden or shows a replay. */
  async keepCurrent() {
    if (!document.hidden && this.element.isConnected) await this.refresh();
    setTimeout(() => this.keepCurrent(), REFRESH_MILLISECONDS);
  }

  async refresh() {
    const request = ++this.#requests;
    try {
      /** @type {Lobby} */
      const lobby = await fetchAsHost(`lobby/${this.#page}`, { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
      if (!lobby.saved) throw new Error("to see the games, open the whole address that the server printed");
      if (request === this.#requests) this.#show(lobby);
    } catch (error) {
      const reason = /** @type {Error} */ (error).message;
      showError(this.#note, this.#rows.size ? `this list is out of date: ${reason}` : reason);
    }
  }

  /** @param {number} pages */
  #turn(pages) {
    this.#page = Math.max(0, this.#page + pages);
    this.refresh().then(() => this.element.scrollIntoView());
  }

  /** @param {SavedPage} page */
  #show({ saved, page, pages }) {
    const earlier = this.#rows;
    this.#rows = new Map();
    for (const game of saved) {
      const key = `${game.status} ${game.name}`;
      const row = earlier.get(key) ?? new Row(game, () => this.refresh());
      row.show(game);
      this.#rows.set(key, row);
    }
    // Rows that stay are not moved, since that would take the focus from them.
    for (const [key, row] of earlier) if (!this.#rows.has(key)) row.element.remove();
    for (const [index, { element }] of [...this.#rows.values()].entries()) {
      if (this.#list.children[index] !== element) this.#list.insertBefore(element, this.#list.children[index] ?? null);
    }
    this.#page = page;
    this.#pager.hidden = pages === 1;
    this.#newer.disabled = page === 0;
    this.#older.disabled = page === pages - 1;
    setText(this.#place, `Page ${page + 1} of ${pages}`);
    setText(this.#note, saved.length ? "" : "None yet.");
  }
}
