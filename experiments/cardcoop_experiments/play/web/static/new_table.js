// The form in which the host chooses a new table's seats, variants and options.

/** @import { Child } from "./dom.js" */
/** @import { GameDetails, GameOption, TableSettings } from "./types.js" */
import { create, paragraphs, setChildren } from "./dom.js";

const PERSON = "person";
/**
 * How long an agent waits before each move.
 * @type {[name: string, seconds: number][]}
 */
const PACES = [
  ["Slow", 2],
  ["Steady", 1],
  ["Quick", 0.3],
  ["At once", 0],
];

/** @param {string} name */
const withSpaces = (name) => name.replaceAll("_", " ");
/** @type {(text: string, control: HTMLElement, note?: string) => HTMLElement} */
const field = (text, control, note) =>
  create("label.field", {}, create("span", {}, text), control, note && create("small", {}, note));
/** @type {(legend: string, ...children: Child[]) => HTMLElement} */
const fieldset = (legend, ...children) => create("fieldset", {}, create("legend", {}, legend), children);

/**
 * @param {string} text
 * @param {string | null} note
 */
function checkbox(text, note, value = "") {
  const box = create("input", { type: "checkbox", value });
  return {
    box,
    element: create("label.tick", {}, box, create("span", {}, create("b", {}, text), " ", create("small", {}, note))),
  };
}

/**
 * A menu or a box for a number. Left empty, it stands for the option's default.
 * @param {GameOption} option
 */
function optionControl({ default: usual, choices, range: [min, max] }) {
  const values = typeof usual === "boolean" ? [true, false] : choices;
  const blank = usual === null ? "default" : `default: ${usual}`;
  if (!values.length) return create("input", { type: "number", min: `${min}`, max: `${max}`, placeholder: blank });
  return create(
    "select",
    {},
    new Option(blank, ""),
    values.map((value) => new Option(`${value}`, JSON.stringify(value))),
  );
}

/**
 * Returns the form's fields, and a function that reads the settings from them.
 * @param {GameDetails} game
 */
export function newTableForm(game) {
  const playerCount = create(
    "select",
    {},
    game.players.map((number) => new Option(`${number}`, `${number}`, false, number === game.default_players)),
  );
  const seatList = create("div.seats");
  /** @type {{ player: HTMLSelectElement, name: HTMLInputElement }[]} */
  let seats = [];
  const variants = game.variants.map((variant) => ({
    ...variant,
    ...checkbox(
      withSpaces(variant.name),
      `${variant.label ? `(${variant.label}) ` : ""}${variant.meaning}`,
      variant.name,
    ),
  }));
  const assignAtRandom = checkbox(
    "Assign at random",
    "The table plays the base game or one of the ticked variants, with equal chance.",
  );
  const clock = checkbox("Play against the clock", game.clock);
  const pace = create(
    "select",
    {},
    PACES.map(([name, seconds]) => new Option(name, `${seconds}`, false, seconds === 1)),
  );
  const options = game.options.map((option) => ({ ...option, control: optionControl(option) }));

  /** Fits the seats and the variants to the number of players, and keeps what was chosen where it can. */
  function showSeats() {
    const players = Number(playerCount.value);
    const agents = game.agents[players];
    const usual = agents.includes(game.default_agent) ? game.default_agent : (agents[0] ?? PERSON);
    seats = Array.from({ length: players }, (_, seat) => {
      const previous = seats[seat]?.player.value ?? (seat ? usual : PERSON);
      const player = create(
        "select",
        {},
        new Option("A person", PERSON),
        agents.map((agent) => new Option(`Agent: ${agent}`, agent)),
      );
      player.value = [PERSON, ...agents].includes(previous) ? previous : usual;
      const name =
        seats[seat]?.name ??
        create("input", {
          dir: "auto",
          maxLength: 40,
          placeholder: "Name, if you like",
          "aria-label": `Name in seat ${seat}`,
        });
      const hideAgentsName = () => {
        name.hidden = player.value !== PERSON;
      };
      player.onchange = hideAgentsName;
      hideAgentsName();
      return { player, name };
    });
    setChildren(
      seatList,
      seats.map(({ player, name }, seat) => create("div", {}, field(`player_${seat}`, player), name)),
    );
    for (const { box, players: allowed } of variants) {
      box.disabled = allowed !== null && !allowed.includes(players);
      box.checked &&= !box.disabled;
    }
  }

  /** @returns {TableSettings} */
  function readSettings() {
    const ticked = variants.filter(({ box }) => box.checked).map(({ name }) => name);
    /** @param {HTMLInputElement | HTMLSelectElement} control */
    const value = (control) =>
      control instanceof HTMLInputElement ? control.valueAsNumber : JSON.parse(control.value);
    return {
      game: game.name,
      seats: seats.map(({ player }) => player.value),
      names: seats.map(({ name }) => name.value),
      ...(assignAtRandom.box.checked ? { draw_from: ["base", ...ticked] } : { variants: ticked }),
      options: Object.fromEntries(
        options.filter(({ control }) => control.value).map(({ name, control }) => [name, value(control)]),
      ),
      clock: clock.box.checked,
      pace: Number(pace.value),
    };
  }

  playerCount.onchange = showSeats;
  showSeats();
  const fields = [
    game.rules && create("details", {}, create("summary", {}, "Rules"), paragraphs(game.rules)),
    fieldset("Seats", field("Players", playerCount), seatList, field("Agents' pace", pace)),
    game.clock && fieldset("Clock", clock.element),
    variants.length &&
      fieldset(
        "Variants",
        variants.map(({ element }) => element),
        assignAtRandom.element,
      ),
    options.length &&
      create(
        "details",
        {},
        create("summary", {}, "Options"),
        options.map(({ name, control, meaning }) => field(withSpaces(name), control, meaning)),
      ),
  ];
  return { fields, readSettings };
}
