// The host's page: setting tables, and opening saved games.

/** @import { GameDetails, Lobby, SavedGame, SeatLink, TableSettings } from "./types.js" */
import { fetchJson, siteUrl } from "./api.js";
import { button, create, setChildren, setText, showError } from "./dom.js";
import { newTableForm } from "./new_table.js";
import { openReplay } from "./replay.js";
import { tabStorage } from "./storage.js";

const alert = create("p.alert", { role: "alert" });
const [games, fields, tables, saved] = [create("div.games"), create("div"), create("div.tables"), create("div")];
/**
 * Each game's title, by its name.
 * @type {Map<string, string>}
 */
const titles = new Map();

/** @type {typeof fetchJson} */
const fetchAsHost = (path, options) =>
  fetchJson(path, { ...options, headers: { Authorization: `Bearer ${tabStorage.get("key")}` } });
/** @type {<Reply>(path: string, body?: BodyInit) => Promise<Reply>} */
const post = (path, body) => fetchAsHost(path, { method: "POST", body });

/** @param {() => Promise<unknown>} work */
async function showingErrors(work) {
  setText(alert, "");
  try {
    await work();
  } catch (error) {
    showError(alert, error);
  }
}

/**
 * The tables that this tab has set, latest first. The server gives a table's links once, so only this tab has them.
 * @returns {{ order: TableSettings, links: SeatLink[], time: string }[]}
 */
const storedTables = () => tabStorage.get("tables") ?? [];

function showLinks() {
  /** @type {(link: SeatLink, settings: TableSettings) => HTMLElement} */
  const row = ({ seat, link }, settings) => {
    const who = seat === null ? "Watch" : `player_${seat}`;
    /** @type {HTMLInputElement} */
    const address = create("input", {
      readOnly: true,
      value: siteUrl(link),
      "aria-label": `Link: ${who}`,
      onfocus: () => address.select(),
    });
    // Browsers offer the clipboard only on HTTPS and on localhost.
    /** @type {HTMLButtonElement} */
    const copy =
      navigator.clipboard &&
      button("Copy", () =>
        showingErrors(async () => {
          await navigator.clipboard.writeText(address.value);
          setText(copy, "Copied");
        }),
      );
    const open = create(
      "a.action.main",
      { href: siteUrl(link), target: "_blank", rel: "noopener" },
      seat === null ? "Watch" : "Take this seat",
    );
    return create(
      "div.link",
      {},
      create("p", {}, create("b", {}, who), " ", create("bdi", {}, seat !== null && settings.names[seat])),
      address,
      copy,
      open,
    );
  };
  const list = storedTables().map(({ order: settings, links, time }) =>
    create(
      "section",
      {},
      create("h3", {}, `${titles.get(settings.game) ?? settings.game}, set at ${time}`),
      links.map((link) => row(link, settings)),
    ),
  );
  const forget = button("Forget these links", () => {
    tabStorage.set("tables", []);
    showLinks();
  });
  const note = create("p.note", {}, "Give each person their own link, and nobody else's. Only this tab has them.");
  setChildren(tables, list.length && [create("h2", {}, "Links to the seats"), note, list, forget]);
}

/** @param {SavedGame[] | null} list Null if this tab lacks the host's key. */
function showSavedGames(list) {
  /** @param {SavedGame} game */
  const row = (game) => {
    const name = encodeURIComponent(game.name);
    const who = game.seats.map((seat, index) => game.names?.[index] || seat).join(", ");
    const state = game.outcome ?? game.status ?? "saved";
    const end = () =>
      confirm("End this game for everybody?") && showingErrors(() => post(`saved/${name}/abandon`).then(refresh));
    const watch = () => showingErrors(() => openReplay(() => post(`saved/${name}/replay`), "Back"));
    const when = game.opened && new Date(game.opened).toLocaleString();
    return create(
      "li",
      {},
      create(
        "div",
        {},
        create("b", {}, [titles.get(game.game) ?? game.game, ...game.variants].join(", ")),
        `: ${state}`,
        create("p.note", {}, create("bdi", {}, who), ` ${game.moves} moves. ${when ?? game.name}`),
      ),
      game.status === "playing" ? button("End", end) : button("Replay", watch),
    );
  };
  if (!list)
    setChildren(saved, create("p.note", {}, "To see the saved games, open the whole address that the server printed."));
  else setChildren(saved, list.length ? create("ul.saved", {}, list.map(row)) : create("p.note", {}, "None yet."));
}

async function refresh() {
  /** @type {Lobby} */
  const lobby = await fetchAsHost("lobby");
  for (const { name, title } of lobby.games) titles.set(name, title);
  showSavedGames(lobby.saved);
  showLinks();
  return lobby;
}

function tableForm() {
  const submit = create("button.action.main", { disabled: true }, "Set the table");
  const form = create("form", {}, create("h2", {}, "Set a table"), games, fields, submit);
  /** @type {() => TableSettings} */
  let readSettings;

  games.onchange = ({ target }) =>
    showingErrors(async () => {
      submit.disabled = true;
      setChildren(fields);
      const radio = /** @type {HTMLInputElement} */ (target);
      /** @type {GameDetails} */
      const game = await fetchAsHost(`games/${radio.value}`);
      if (!radio.checked) return; // another game was chosen while this one loaded
      const gameForm = newTableForm(game);
      setChildren(fields, gameForm.fields);
      readSettings = gameForm.readSettings;
      submit.disabled = false;
    });
  // A double click must not set two tables.
  submit.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    setText(submit, "Setting the table…");
    await showingErrors(async () => {
      const settings = readSettings();
      /** @type {{ links: SeatLink[] }} */
      const { links } = await post("tables", JSON.stringify(settings));
      tabStorage.set("tables", [{ order: settings, links, time: new Date().toLocaleTimeString() }, ...storedTables()]);
      await refresh();
      tables.querySelector("a")?.focus();
    });
    submit.disabled = false;
    setText(submit, "Set the table");
  };
  return form;
}

export function openLobby() {
  // The host's key is taken out of the address bar, so that nobody reads it there or is sent it by mistake.
  if (location.hash) tabStorage.set("key", location.hash.slice(1));
  history.replaceState(null, "", siteUrl("/"));
  addEventListener("hashchange", () => location.reload());
  const file = create("input", { type: "file", accept: ".json" });
  file.onchange = () =>
    showingErrors(async () => {
      const content = await file.files?.[0].arrayBuffer();
      file.value = "";
      await openReplay(() => post("replays", content), "Back");
    });
  const side = create(
    "div",
    {},
    tables,
    create("h2", {}, "Saved games"),
    create("label.field", {}, create("span", {}, "Open a replay file"), file),
    saved,
  );
  setChildren(
    document.body,
    create("main.lobby", {}, create("h1", {}, "cardcoop"), alert, create("div.columns", {}, tableForm(), side)),
  );
  document.addEventListener("visibilitychange", () => document.hidden || showingErrors(refresh));
  showingErrors(async () => {
    const lobby = await refresh();
    setChildren(
      games,
      lobby.games.map(({ name, title, kind }) =>
        create(
          "label",
          {},
          create("input", { type: "radio", name: "game", value: name }),
          create("b", {}, title),
          create("small", {}, kind),
        ),
      ),
    );
    games.querySelector("input")?.click();
  });
}
