// The host's page: setting tables, and opening saved games.

/** @import { GameDetails, Lobby, SeatLink, TableSettings } from "./types.js" */
import { siteUrl } from "./api.js";
import { create, setChildren, setText, showError } from "./dom.js";
import { alert, fetchAsHost, post, showingErrors } from "./host.js";
import { addLinks, linksPanel, showLinks } from "./links.js";
import { newTableForm } from "./new_table.js";
import { openReplay } from "./replay.js";
import { SavedGames } from "./saved.js";
import { tabStorage } from "./storage.js";

const [games, fields, saved] = [create("div.games"), create("div"), new SavedGames()];

/**
 * The browser cannot point at a field in a closed panel, and would refuse the form without a word.
 * @param {Event} event
 */
function showInvalid({ target }) {
  const field = /** @type {HTMLInputElement} */ (target);
  field.closest("details")?.setAttribute("open", "");
  const name = field.labels?.[0]?.firstChild?.textContent ?? field.ariaLabel;
  showError(alert, `${name}: ${field.validationMessage.replace(/\.$/, "")}`);
}

function tableForm() {
  const submit = create("button.action.main", { disabled: true }, "Set the table");
  const form = create("form", {}, create("h2", {}, "Set a table"), games, fields, submit);
  /** @type {() => TableSettings} */
  let readSettings;
  let title = "";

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
      title = radio.dataset.title ?? "";
      submit.disabled = false;
    });
  form.addEventListener("invalid", showInvalid, { capture: true });
  // A double click must not set two tables.
  submit.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    setText(submit, "Setting the table…");
    await showingErrors(async () => {
      const settings = readSettings();
      const heading = `${title}, set at ${new Date().toLocaleString()}`;
      /** @type {{ name: string, links: SeatLink[] }} */
      const { name, links } = await post("tables", JSON.stringify(settings));
      addLinks({ name, heading, names: settings.names, links });
      saved.refresh();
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
    linksPanel,
    create("h2", {}, "Games"),
    create("label.field", {}, create("span", {}, "Open a replay file"), file),
    saved.element,
  );
  setChildren(
    document.body,
    create("main.lobby", {}, create("h1", {}, "cardcoop"), alert, create("div.columns", {}, tableForm(), side)),
  );
  showLinks();
  saved.keepCurrent();
  document.addEventListener("visibilitychange", () => document.hidden || saved.refresh());
  showingErrors(async () => {
    /** @type {Lobby} */
    const lobby = await fetchAsHost("lobby");
    setChildren(
      games,
      lobby.games.map(({ name, title, kind }) =>
        create(
          "label",
          {},
          create("input", { type: "radio", name: "game", value: name, "data-title": title }),
          create("b", {}, title),
          create("small", {}, kind),
        ),
      ),
    );
    games.querySelector("input")?.click();
  });
}
