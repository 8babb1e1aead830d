// Draws cards and tokens as SVG. A card is 64 by 90 units, and a token 40 by 40.

/** @import { CardFace, TokenPiece } from "./types.js" */

const RED = "#c8242f";
const BLACK = "#1d2027";
const WHITE = "#f7f5ee";
const NAVY = "#24478a";
const GOLD = "#e3ac2b";

/**
 * Each suit's name, and its symbol as an SVG path that is 10 units tall.
 * @type {Record<string, [name: string, path: string]>}
 */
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
/** @type {Record<string, string>} */
const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
/**
 * The jack's cap and the two crowns, as SVG paths.
 * @type {Record<string, string>}
 */
const HEADGEAR = {
  J: "M-9 4C-9-5 7-7 9 4zM3-4Q8-10 13-8Q10-3 5-1z",
  Q: "M-8 4L-11-5L-5.5-1L-4-7L0-2L4-7L5.5-1L11-5L8 4z",
  K: "M-10 4V-6L-5-1L0-8L5-1L10-6V4z",
};

/**
 * @param {string} tag
 * @param {Record<string, string | number | boolean>} attributes
 * @param {(Node | string)[]} children
 */
function svgElement(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.append(...children);
  return element;
}

/** @type {(width: number, height: number, parts: SVGElement[]) => SVGElement} */
const svg = (width, height, parts) =>
  svgElement("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true }, ...parts);
/**
 * @type {(x: number, y: number, width: number, height: number, rx: number, fill: string, stroke?: string)
 *   => SVGElement}
 */
const rect = (x, y, width, height, rx, fill, stroke = "none") =>
  svgElement("rect", { x, y, width, height, rx, fill, stroke });
/** @type {(cx: number, cy: number, r: number, fill: string) => SVGElement} */
const circle = (cx, cy, r, fill) => svgElement("circle", { cx, cy, r, fill });
/** @type {(d: string, fill: string, transform?: string) => SVGElement} */
const path = (d, fill, transform = "") => svgElement("path", { d, fill, transform });
/** @type {(suit: string, x: number, y: number, size: number, fill: string) => SVGElement} */
const pip = (suit, x, y, size, fill) => path(SUITS[suit][1], fill, `translate(${x} ${y}) scale(${size / 10})`);

/**
 * Centred text, in a smaller font if it would be too wide.
 * @type {(content: string, x: number, y: number, size: number, fill: string, maxWidth: number) => SVGElement}
 */
function text(content, x, y, size, fill, maxWidth) {
  const fitted = Math.min(size, (1.6 * maxWidth) / Math.max([...content].length, 1));
  const style = { "font-size": fitted, "font-weight": 700, "text-anchor": "middle", "dominant-baseline": "central" };
  return svgElement("text", { x, y, fill, ...style }, content);
}

function cardBack() {
  const lattice = [0, 1, 2, 3, 4, 5].flatMap((row) =>
    [0, 1, 2, 3].map((column) => pip("D", 14 + 12 * column, 13 + 12.8 * row, 10, "#4a70bb")),
  );
  return [rect(4, 4, 56, 82, 4, NAVY), ...lattice, circle(32, 45, 13, NAVY), pip("D", 32, 45, 18, GOLD)];
}

/** @param {string} ink */
function joker(ink) {
  const cap = "M14 62L9 42Q20 42 25 53Q25 36 32 30Q39 36 39 53Q44 42 55 42L50 62z";
  const bells = [
    [9, 42],
    [32, 29],
    [55, 42],
  ].map(([x, y]) => circle(x, y, 3.5, GOLD));
  return [text("JK", 15, 14, 18, ink, 24), path(cap, ink), ...bells, rect(14, 62, 36, 5, 1, GOLD)];
}

/**
 * @param {string} rank
 * @param {string} suit
 * @param {string} ink
 */
function courtFigure(rank, suit, ink) {
  return [
    rect(22, 22, 37, 63, 4, "#fbf0cf", GOLD),
    path("M25 84V72Q25 60 40.5 60Q56 60 56 72V84z", ink === RED ? RED : NAVY),
    circle(40.5, 49, 9.5, "#f3cfa4"),
    ...[37, 44].map((x) => circle(x, 49, 1, BLACK)),
    path(HEADGEAR[rank], rank === "J" ? ink : GOLD, "translate(40.5 38)"),
    pip(suit, 40.5, 73, 14, WHITE),
  ];
}

/**
 * A large corner and one large suit symbol are easier to read on a small screen than rows of symbols.
 * @param {string} name
 * @param {boolean} [cascaded] Only the top edge shows, so the suit goes there.
 */
function cardFront(name, cascaded) {
  const [rank, suit] = name;
  const ink = "DH".includes(suit) ? RED : BLACK;
  const corner = [text(rank === "T" ? "10" : rank, rank === "T" ? 15 : 12, 15, 23, ink, 27)];
  if (cascaded) return [...corner, pip(suit, 46, 15, 20, ink)];
  return [
    ...corner,
    pip(suit, 12, 37, 16, ink),
    ...(rank in HEADGEAR ? courtFigure(rank, suit, ink) : [pip(suit, 40, 64, 34, ink)]),
  ];
}

/** @param {CardFace} face */
export function cardSprite({ name, ink, cascaded }) {
  /** @type {SVGElement[]} */
  let parts;
  if (!name) parts = cardBack();
  else if (ink) parts = [text(name, 16, 13, 15, ink, 26), text(name, 32, 52, 32, ink, 52)];
  else parts = name.startsWith("JK") ? joker(name === "JK1" ? RED : BLACK) : cardFront(name, cascaded);
  return svg(64, 90, [rect(0.5, 0.5, 63, 89, 6, "#fffefa", "#767c80"), ...parts]);
}

/**
 * The card in words, for screen readers.
 * @param {CardFace} face
 */
export function cardName({ name, ink }) {
  if (!name) return "face-down card";
  if (ink) return name;
  return name.startsWith("JK") ? "joker" : `${RANKS[name[0]] ?? name[0]} of ${SUITS[name[1]][0]}`;
}

// For each number on a die, the cells of a 3 by 3 grid that have a dot.
const DIE_FACES = ["", "4", "26", "246", "0268", "02468", "023568"];

/** @param {string} colour */
const counter = (colour) => [circle(20, 20, 20, WHITE), circle(20, 20, 18, colour)];
/** @type {(ground: string, cross: string) => SVGElement[]} */
const hospital = (ground, cross) => [
  rect(0, 0, 40, 40, 8, ground),
  rect(7, 15.5, 26, 9, 1, cross),
  rect(15.5, 7, 9, 26, 1, cross),
];
/** @type {Record<string, (token: TokenPiece) => SVGElement[]>} */
const TOKENS = {
  disc: ({ colour, label }) => [...counter(colour), text(label, 20, 20, 21, WHITE, 27)],
  dove: () => [
    ...counter("#4b93d1"),
    path("M5 23L14 22Q9 15 11 8Q20 12 23 19Q25 14 29 15Q32 16 32 20Q31 29 20 29L9 30z", WHITE),
    path("M31.5 17L36 19.5L31.5 21z", "#f09a2a"),
    circle(28.5, 18.3, 1, BLACK),
  ],
  owl: () => [
    ...counter("#2a2f55"),
    path("M10 7L17 11H23L30 7V24Q30 35 20 35Q10 35 10 24z", "#a9743f"),
    ...[15.3, 24.7].flatMap((x) => [circle(x, 18, 4.6, WHITE), circle(x, 18, 2, BLACK)]),
    path("M18 22H22L20 26z", "#f09a2a"),
  ],
  hospital: () => hospital(WHITE, RED),
  used_hospital: () => hospital("#48525c", "#6f7a85"),
  die: ({ label }) => [
    rect(0.5, 0.5, 39, 39, 8, WHITE, "#767c80"),
    ...[...DIE_FACES[Number(label)]]
      .map(Number)
      .map((cell) => circle(10 + (cell % 3) * 10, 10 + Math.floor(cell / 3) * 10, 3.8, BLACK)),
  ],
};

/** @param {TokenPiece} token */
export const tokenSprite = (token) => svg(40, 40, TOKENS[token.kind](token));
/** @param {TokenPiece} token */
export const tokenName = ({ kind, label }) => `${kind.replace("_", " ")} ${label}`.trim();
