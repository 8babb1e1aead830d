// The form that sets a table for one game.

import { fill, make, paragraphs } from "./dom.js";

const PERSON = "person";
const PACES = [
  ["Slow", 2],
  ["Steady", 1],
  ["Quick", 0.3],
  ["At once", 0],
];

const words = (name) => name.replaceAll("_", " ");
const field = (text, control, note) =>
  make("label.field", {}, make("span", {}, text), control, note && make("small", {}, note));
const group = (legend, ...children) => make("fieldset", {}, make("legend", {}, legend), children);

function tick(text, note, value = "") {
  const box = make("input", { type: "checkbox", value });
  return {
    box,
    element: make("label.tick", {}, box, make("span", {}, make("b", {}, text), " ", make("small", {}, note))),
  };
}

function optionControl({ default: usual, choices, range: [min, max] }) {
  const values = typeof usual === "boolean" ? [true, false] : choices;
  const blank = usual === null ? "default" : `default: ${usual}`;
  if (!values.length) return make("input", { type: "number", min, max, placeholder: blank });
  return make(
    "select",
    {},
    new Option(blank, ""),
    values.map((value) => new Option(value, JSON.stringify(value))),
  );
}

/** Gives the form's `fields`, and a function to `read` the order from them. */
export function orderForm(game) {
  const count = make(
    "select",
    {},
    game.players.map((number) => new Option(number, number, false, number === game.default_players)),
  );
  const seatList = make("div.seats");
  let seats = [];
  const variants = game.variants.map((variant) => ({
    ...variant,
    ...tick(words(variant.name), `${variant.label ? `(${variant.label}) ` : ""}${variant.meaning}`, variant.name),
  }));
  const drawn = tick(
    "Assign at random",
    "The table plays the base game or one of the ticked variants, with equal chance.",
  );
  const clock = tick("Play against the clock", game.clock);
  const pace = make(
    "select",
    {},
    PACES.map(([name, seconds]) => new Option(name, seconds, false, seconds === 1)),
  );
  const options = game.options.map((option) => ({ ...option, control: optionControl(option) }));

  function seatPlayers() {
    const players = Number(count.value),
      agents = game.agents[players];
    const usual = agents.includes(game.default_agent) ? game.default_agent : (agents[0] ?? PERSON);
    seats = Array.from({ length: players }, (_, seat) => {
      const earlier = seats[seat]?.who.value ?? (seat ? usual : PERSON);
      const who = make(
        "select",
        {},
        new Option("A person", PERSON),
        agents.map((agent) => new Option(`Agent: ${agent}`, agent)),
      );
      who.value = [PERSON, ...agents].includes(earlier) ? earlier : usual;
      const name =
        seats[seat]?.name ??
        make("input", {
          dir: "auto",
          maxLength: 40,
          placeholder: "Name, if you like",
          "aria-label": `Name in seat ${seat}`,
        });
      (who.onchange = () => (name.hidden = who.value !== PERSON))();
      return { who, name };
    });
    fill(
      seatList,
      seats.map(({ who, name }, seat) => make("div", {}, field(`player_${seat}`, who), name)),
    );
    for (const { box, players: allowed } of variants) {
      box.disabled = Boolean(allowed) && !allowed.includes(players);
      box.checked &&= !box.disabled;
    }
  }

  function read() {
    const ticked = variants.filter(({ box }) => box.checked).map(({ name }) => name);
    const value = (control) => (control.type === "number" ? control.valueAsNumber : JSON.parse(control.value));
    return {
      game: game.name,
      seats: seats.map(({ who }) => who.value),
      names: seats.map(({ name }) => name.value),
      ...(drawn.box.checked ? { draw_from: ["base", ...ticked] } : { variants: ticked }),
      options: Object.fromEntries(
        options.filter(({ control }) => control.value).map(({ name, control }) => [name, value(control)]),
      ),
      clock: clock.box.checked,
      pace: Number(pace.value),
    };
  }

  (count.onchange = seatPlayers)();
  const fields = [
    game.rules && make("details", {}, make("summary", {}, "Rules"), paragraphs(game.rules)),
    group("Seats", field("Players", count), seatList, field("Agents' pace", pace)),
    game.clock && group("Clock", clock.element),
    variants.length &&
      group(
        "Variants",
        variants.map(({ element }) => element),
        drawn.element,
      ),
    options.length &&
      make(
        "details",
        {},
        make("summary", {}, "Options"),
        options.map(({ name, control, meaning }) => field(words(name), control, meaning)),
      ),
  ];
  return { fields, read };
}
