// Cards, 64 by 90 units, and tokens, 40 by 40, as SVG.

const RED = "#c8242f",
  BLACK = "#1d2027",
  WHITE = "#f7f5ee",
  NAVY = "#24478a",
  GILT = "#e3ac2b";
const SUITS = {
  C: [
    "clubs",
    "M0-5a2.5 2.5 0 0 1 2.1 3.85A2.5 2.5 0 1 1 .5 2Q.6 4 1.8 5H-1.8Q-.6 4-.5 2A2.5 2.5 0 1 1-2.1-1.15A2.5 2.5 0 0 1 0-5z",
  ],
  D: ["diamonds", "M0-5Q1.7-2.2 4 0Q1.7 2.2 0 5Q-1.7 2.2-4 0Q-1.7-2.2 0-5z"],
  H: ["hearts", "M0 5C-1.5 2.5-4.8.6-4.8-2.2C-4.8-5.2-.8-5.6 0-2.5C.8-5.6 4.8-5.2 4.8-2.2C4.8.6 1.5 2.5 0 5z"],
  S: [
    "spades",
    "M0-5C1.5-2.8 4.6-1.4 4.6 1.1C4.6 3.4 1.6 4 .5 2.1Q.6 4 1.8 5H-1.8Q-.6 4-.5 2.1C-1.6 4-4.6 3.4-4.6 1.1C-4.6-1.4-1.5-2.8 0-5z",
  ],
};
const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
const HEADGEAR = {
  J: "M-9 4C-9-5 7-7 9 4zM3-4Q8-10 13-8Q10-3 5-1z",
  Q: "M-8 4L-11-5L-5.5-1L-4-7L0-2L4-7L5.5-1L11-5L8 4z",
  K: "M-10 4V-6L-5-1L0-8L5-1L10-6V4z",
};

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

const drawing = (width, height, parts) =>
  shape("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true }, ...parts);
const box = (x, y, width, height, rx, fill, stroke = "none") =>
  shape("rect", { x, y, width, height, rx, fill, stroke });
const disc = (cx, cy, r, fill) => shape("circle", { cx, cy, r, fill });
const path = (d, fill, transform = "") => shape("path", { d, fill, transform });
const pip = (suit, x, y, size, fill) => path(SUITS[suit][1], fill, `translate(${x} ${y}) scale(${size / 10})`);

function letters(text, x, y, size, fill, room) {
  const fitted = Math.min(size, (1.6 * room) / Math.max([...text].length, 1));
  const style = { "font-size": fitted, "font-weight": 700, "text-anchor": "middle", "dominant-baseline": "central" };
  return shape("text", { x, y, fill, ...style }, text);
}

function back() {
  const lattice = [0, 1, 2, 3, 4, 5].flatMap((row) =>
    [0, 1, 2, 3].map((column) => pip("D", 14 + 12 * column, 13 + 12.8 * row, 10, "#4a70bb")),
  );
  return [box(4, 4, 56, 82, 4, NAVY), ...lattice, disc(32, 45, 13, NAVY), pip("D", 32, 45, 18, GILT)];
}

function joker(ink) {
  const cap = "M14 62L9 42Q20 42 25 53Q25 36 32 30Q39 36 39 53Q44 42 55 42L50 62z";
  const bells = [
    [9, 42],
    [32, 29],
    [55, 42],
  ].map(([x, y]) => disc(x, y, 3.5, GILT));
  return [letters("JK", 15, 14, 18, ink, 24), path(cap, ink), ...bells, box(14, 62, 36, 5, 1, GILT)];
}

function court(rank, suit, ink) {
  return [
    box(22, 22, 37, 63, 4, "#fbf0cf", GILT),
    path("M25 84V72Q25 60 40.5 60Q56 60 56 72V84z", ink === RED ? RED : NAVY),
    disc(40.5, 49, 9.5, "#f3cfa4"),
    ...[37, 44].map((x) => disc(x, 49, 1, BLACK)),
    path(HEADGEAR[rank], rank === "J" ? ink : GILT, "translate(40.5 38)"),
    pip(suit, 40.5, 73, 14, WHITE),
  ];
}

/** Large corners and one large pip read better on a small screen than rows of pips do. */
function face([rank, suit], cascaded) {
  const ink = "DH".includes(suit) ? RED : BLACK;
  const corner = [letters(rank === "T" ? "10" : rank, rank === "T" ? 15 : 12, 15, 23, ink, 27)];
  if (cascaded) return [...corner, pip(suit, 46, 15, 20, ink)];
  return [
    ...corner,
    pip(suit, 12, 37, 16, ink),
    ...(rank in HEADGEAR ? court(rank, suit, ink) : [pip(suit, 40, 64, 34, ink)]),
  ];
}

export function cardArt({ name, ink, cascaded }) {
  let parts;
  if (!name) parts = back();
  else if (ink) parts = [letters(name, 16, 13, 15, ink, 26), letters(name, 32, 52, 32, ink, 52)];
  else parts = name.startsWith("JK") ? joker(name === "JK1" ? RED : BLACK) : face(name, cascaded);
  return drawing(64, 90, [box(0.5, 0.5, 63, 89, 6, "#fffefa", "#767c80"), ...parts]);
}

export function cardName({ name, ink }) {
  if (!name) return "face-down card";
  if (ink) return name;
  return name.startsWith("JK") ? "joker" : `${RANKS[name[0]] ?? name[0]} of ${SUITS[name[1]][0]}`;
}

const PIPS = ["", "4", "26", "246", "0268", "02468", "023568"]; // cells of a 3 by 3 grid
const counter = (colour) => [disc(20, 20, 20, WHITE), disc(20, 20, 18, colour)];
const hospital = (ground, cross) => [
  box(0, 0, 40, 40, 8, ground),
  box(7, 15.5, 26, 9, 1, cross),
  box(15.5, 7, 9, 26, 1, cross),
];
const TOKENS = {
  disc: ({ colour, label }) => [...counter(colour), letters(label, 20, 20, 21, WHITE, 27)],
  dove: () => [
    ...counter("#4b93d1"),
    path("M5 23L14 22Q9 15 11 8Q20 12 23 19Q25 14 29 15Q32 16 32 20Q31 29 20 29L9 30z", WHITE),
    path("M31.5 17L36 19.5L31.5 21z", "#f09a2a"),
    disc(28.5, 18.3, 1, BLACK),
  ],
  owl: () => [
    ...counter("#2a2f55"),
    path("M10 7L17 11H23L30 7V24Q30 35 20 35Q10 35 10 24z", "#a9743f"),
    ...[15.3, 24.7].flatMap((x) => [disc(x, 18, 4.6, WHITE), disc(x, 18, 2, BLACK)]),
    path("M18 22H22L20 26z", "#f09a2a"),
  ],
  hospital: () => hospital(WHITE, RED),
  used_hospital: () => hospital("#48525c", "#6f7a85"),
  die: ({ label }) => [
    box(0.5, 0.5, 39, 39, 8, WHITE, "#767c80"),
    ...[...PIPS[label]].map((cell) => disc(10 + (cell % 3) * 10, 10 + Math.floor(cell / 3) * 10, 3.8, BLACK)),
  ],
};

export const tokenArt = (token) => drawing(40, 40, TOKENS[token.kind](token));
export const tokenName = ({ kind, label }) => `${kind.replace("_", " ")} ${label}`.trim();
