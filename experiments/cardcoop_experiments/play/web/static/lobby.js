// The host's page: setting tables, and opening saved games.

import { ask, button, fill, kept, make, say, sentence } from "./dom.js";
import { orderForm } from "./order.js";
import { openReplay } from "./replay.js";

const alert = make("p.alert", { role: "alert" });
const [games, fields, tables, saved] = [make("div.games"), make("div"), make("div.tables"), make("div")];
const titles = new Map();

const askAsHost = (path, options) => ask(path, { ...options, headers: { Authorization: `Bearer ${kept.get("key")}` } });
const post = (path, body) => askAsHost(path, { method: "POST", body });

async function attempt(work) {
  say(alert, "");
  try {
    await work();
  } catch (error) {
    say(alert, `${sentence(error.message)}.`);
  }
}

/** The server gives a table's links once, so only this tab has them. */
function showTables() {
  const row = ({ seat, link }, order) => {
    const who = seat === null ? "Watch" : `player_${seat}`;
    const address = make("input", {
      readOnly: true,
      value: location.origin + link,
      "aria-label": `Link: ${who}`,
      onfocus: () => address.select(),
    });
    const copy =
      navigator.clipboard &&
      button("Copy", () =>
        attempt(async () => {
          await navigator.clipboard.writeText(address.value);
          say(copy, "Copied");
        }),
      );
    const open = make(
      "a.action.main",
      { href: link, target: "_blank", rel: "noopener" },
      seat === null ? "Watch" : "Take this seat",
    );
    return make(
      "div.link",
      {},
      make("p", {}, make("b", {}, who), " ", make("bdi", {}, order.names[seat])),
      address,
      copy,
      open,
    );
  };
  const list = (kept.get("tables") ?? []).map(({ order, links, time }) =>
    make(
      "section",
      {},
      make("h3", {}, `${titles.get(order.game) ?? order.game}, set at ${time}`),
      links.map((link) => row(link, order)),
    ),
  );
  const forget = button("Forget these links", () => {
    kept.set("tables", []);
    showTables();
  });
  const note = make("p.note", {}, "Give each person their own link, and nobody else's. Only this tab has them.");
  fill(tables, list.length && [make("h2", {}, "Links to the seats"), note, list, forget]);
}

function showSaved(list) {
  const row = (game) => {
    const name = encodeURIComponent(game.name);
    const who = game.seats.map((seat, index) => game.names?.[index] || seat).join(", ");
    const state = game.outcome ?? game.status ?? "saved";
    const end = () =>
      confirm("End this game for everybody?") && attempt(() => post(`saved/${name}/abandon`).then(refresh));
    const watch = () => attempt(() => openReplay(() => post(`saved/${name}/replay`), "Back"));
    const when = game.opened && new Date(game.opened).toLocaleString();
    return make(
      "li",
      {},
      make(
        "div",
        {},
        make("b", {}, [titles.get(game.game) ?? game.game, ...game.variants].join(", ")),
        `: ${state}`,
        make("p.note", {}, make("bdi", {}, who), ` ${game.moves} moves. ${when ?? game.name}`),
      ),
      game.status === "playing" ? button("End", end) : button("Replay", watch),
    );
  };
  if (!list) fill(saved, make("p.note", {}, "To see the saved games, open the whole address that the server printed."));
  else fill(saved, list.length ? make("ul.saved", {}, list.map(row)) : make("p.note", {}, "None yet."));
}

async function refresh() {
  const lobby = await askAsHost("lobby");
  for (const { name, title } of lobby.games) titles.set(name, title);
  showSaved(lobby.saved);
  showTables();
  return lobby;
}

function tableForm() {
  const submit = make("button.action.main", { disabled: true }, "Set the table");
  const form = make("form", {}, make("h2", {}, "Set a table"), games, fields, submit);
  let read = null;

  games.onchange = ({ target }) =>
    attempt(async () => {
      submit.disabled = true;
      fill(fields);
      const game = await askAsHost(`games/${target.value}`);
      if (!target.checked) return;
      const order = orderForm(game);
      fill(fields, order.fields);
      [read, submit.disabled] = [order.read, false];
    });
  submit.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    say(submit, "Setting the table…");
    await attempt(async () => {
      const order = read();
      const { links } = await post("tables", JSON.stringify(order));
      kept.set("tables", [{ order, links, time: new Date().toLocaleTimeString() }, ...(kept.get("tables") ?? [])]);
      await refresh();
      tables.querySelector("a").focus();
    });
    submit.disabled = false;
    say(submit, "Set the table");
  };
  return form;
}

export function openLobby() {
  // The key leaves the address bar, where a guest could read it or be sent it.
  if (location.hash) kept.set("key", location.hash.slice(1));
  history.replaceState(null, "", "/");
  addEventListener("hashchange", () => location.reload());
  const file = make("input", { type: "file", accept: ".json" });
  file.onchange = () =>
    attempt(async () => {
      const content = await file.files[0].arrayBuffer();
      file.value = "";
      await openReplay(() => post("replays", content), "Back");
    });
  const side = make(
    "div",
    {},
    tables,
    make("h2", {}, "Saved games"),
    make("label.field", {}, make("span", {}, "Open a replay file"), file),
    saved,
  );
  fill(
    document.body,
    make("main.lobby", {}, make("h1", {}, "cardcoop"), alert, make("div.columns", {}, tableForm(), side)),
  );
  document.addEventListener("visibilitychange", () => document.hidden || attempt(refresh));
  attempt(async () => {
    const lobby = await refresh();
    fill(
      games,
      lobby.games.map(({ name, title, kind }) =>
        make(
          "label",
          {},
          make("input", { type: "radio", name: "game", value: name }),
          make("b", {}, title),
          make("small", {}, kind),
        ),
      ),
    );
    games.querySelector("input").click();
  });
}
