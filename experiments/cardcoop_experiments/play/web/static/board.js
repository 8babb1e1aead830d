// Draws a scene's pieces. On a wide screen they lie where the game put them.
// A narrow screen gets a row for each of the scene's sections, in which the section's parts wrap like words.

/** @import { BoxPiece, CardFace, Piece, Scene, TextPiece } from "./types.js" */
import { create } from "./dom.js";
import { cardName, cardSprite, tokenName, tokenSprite } from "./sprites.js";

/** @typedef {Piece & { key: string }} KeyedPiece A piece, with the key by which moves name it. */
/** @typedef {{ heading?: string, parts: KeyedPiece[][] }} Section */
/** @typedef {[left: number, top: number, width: number, height: number]} Bounds In the scene's units. */

const NARROW = 690; // pixels, below which the whole scene would be too small to read
const SMALLEST_TEXT = 11; // pixels
// A part that is too wide for a phone shrinks as far as `squeezed`, and beyond that it scrolls.
const PHONE_SCALE = { least: 0.7, most: 0.85, squeezed: 0.55 };
const textMeasurer = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/**
 * @param {HTMLElement} element
 * @param {Record<string, string | number>} styles A number is in pixels.
 */
function setStyles(element, styles) {
  for (const [key, value] of Object.entries(styles))
    Object.assign(element.style, { [key]: typeof value === "number" ? `${value}px` : value });
  return element;
}

/**
 * A button of the class "spot" if a legal move may need a click on this key, and otherwise a plain element.
 * @param {string} className
 * @param {string} key
 * @param {string | undefined} label For screen readers.
 * @param {Set<string>} clickable The keys that the legal moves use.
 * @returns {HTMLElement}
 */
export function clickTarget(className, key, label, clickable) {
  if (clickable.has(key))
    return create(`button.spot.${className}`, { type: "button", "data-key": key, "aria-label": label });
  return create(`div.${className}`, label ? { role: "img", "aria-label": label } : {});
}

/**
 * @param {CardFace} face
 * @param {string} key
 * @param {Set<string>} clickable
 * @param {number} scale
 */
export function cardElement(face, key, clickable, scale) {
  const element = clickTarget("card", key, [face.called, cardName(face)].filter(Boolean).join(": "), clickable);
  element.append(cardSprite(face));
  if (face.name) element.dataset.card = face.name;
  element.classList.toggle("dimmed", Boolean(face.dimmed));
  return setStyles(element, { width: 64 * scale, height: 90 * scale, borderRadius: 6 * scale });
}

/**
 * @param {BoxPiece & { key: string }} piece
 * @param {Set<string>} clickable
 * @param {number} scale
 */
function boxElement(piece, clickable, scale) {
  const element = clickTarget("box", piece.key, clickable.has(piece.key) ? piece.called : "", clickable);
  const border = piece.outline ? `${Math.max(1, piece.thickness * scale)}px solid ${piece.outline}` : "none";
  return setStyles(element, {
    backgroundColor: piece.fill ?? "transparent",
    border,
    borderRadius: piece.radius * scale,
  });
}

/**
 * @param {TextPiece} piece
 * @param {number} size
 */
function textElement(piece, size) {
  const element = create("span.text", { dir: "auto" }, piece.text);
  return setStyles(element, { fontSize: size, color: piece.colour, fontWeight: piece.bold ? "700" : "" });
}

/**
 * @param {Piece} piece
 * @returns {Bounds}
 */
function boundsOf(piece) {
  /** @type {(width: number, height: number) => Bounds} */
  const centred = (width, height) => [piece.x - width / 2, piece.y - height / 2, width, height];
  switch (piece.is) {
    case "card":
      return centred(64 * piece.scale, 90 * piece.scale);
    case "box":
      return centred(piece.width, piece.height);
    case "token":
      return centred(piece.size, piece.size);
    case "badge":
      return centred(Math.max(22, 14 + 8.5 * piece.text.length), 22);
    case "line":
      return [
        Math.min(piece.x, piece.to_x),
        Math.min(piece.y, piece.to_y),
        Math.abs(piece.to_x - piece.x),
        Math.abs(piece.to_y - piece.y),
      ];
    default: {
      const size = Math.max(piece.size, SMALLEST_TEXT / PHONE_SCALE.least);
      textMeasurer.font = `${piece.bold ? 700 : 400} ${size}px ${getComputedStyle(document.body).fontFamily}`;
      const width = Math.min(piece.width, textMeasurer.measureText(piece.text).width);
      const left = piece.x - width * { left: 0, centre: 0.5, right: 1 }[piece.align];
      return [left, piece.y - 0.65 * piece.size, width, 1.3 * piece.size * piece.lines];
    }
  }
}

/**
 * @param {KeyedPiece} piece
 * @param {Set<string>} clickable
 * @param {number} scale
 * @param {[x: number, y: number]} origin The point of the scene that lies at the parent's top left.
 */
function pieceElement(piece, clickable, scale, origin) {
  const at = { left: (piece.x - origin[0]) * scale, top: (piece.y - origin[1]) * scale };
  /** @type {HTMLElement} */
  let element;
  if (piece.is === "badge") {
    const fontSize = Math.max(SMALLEST_TEXT, 13 * scale);
    return setStyles(create("span.badge", {}, piece.text), { ...at, fontSize, backgroundColor: piece.colour });
  } else if (piece.is === "text") {
    const size = Math.max(SMALLEST_TEXT, piece.size * scale);
    element = textElement(piece, size);
    element.classList.add(piece.align, piece.lines > 1 ? "lines" : "line");
    if (piece.may_cut) element.title = piece.text;
    const maxWidth = piece.may_cut || piece.lines > 1 ? piece.width * scale : "none";
    return setStyles(element, {
      left: at.left,
      top: at.top - 0.65 * size,
      maxWidth,
      maxHeight: 1.3 * size * piece.lines + 1,
    });
  } else if (piece.is === "line") {
    const [across, down] = [piece.to_x - piece.x, piece.to_y - piece.y];
    const size = { width: Math.hypot(across, down) * scale, height: Math.max(1, piece.thickness * scale) };
    return setStyles(create(piece.arrow ? "div.stroke.arrow" : "div.stroke"), {
      ...at,
      ...size,
      color: piece.colour,
      rotate: `${Math.atan2(down, across)}rad`,
    });
  } else if (piece.is === "card") {
    element = cardElement(piece, piece.key, clickable, piece.scale * scale);
    if (piece.crosswise) element.style.rotate = "-90deg";
  } else if (piece.is === "token") {
    element = clickTarget("token", piece.key, piece.called ?? tokenName(piece), clickable);
    element.append(tokenSprite(piece));
    element.style.borderRadius = ["disc", "dove", "owl"].includes(piece.kind) ? "50%" : "20%";
  } else {
    element = boxElement(piece, clickable, scale);
  }
  element.classList.toggle("latest", Boolean(piece.highlight));
  const [left, top, width, height] = boundsOf(piece);
  return setStyles(element, {
    left: (left - origin[0]) * scale,
    top: (top - origin[1]) * scale,
    width: width * scale,
    height: height * scale,
  });
}

/**
 * Puts each piece where the game put it.
 * @param {KeyedPiece[]} pieces
 * @param {Set<string>} clickable
 * @param {number} scale
 * @param {Bounds} bounds The area of the scene to show.
 */
function layOut(pieces, clickable, scale, [left, top, width, height]) {
  const elements = pieces.map((piece) => pieceElement(piece, clickable, scale, [left, top]));
  return setStyles(create("div.canvas", {}, elements), { width: width * scale, height: height * scale });
}

/**
 * Leaves out the badges on cards. They come and go, and would move their neighbours each time.
 * @param {Piece[]} pieces
 * @returns {Bounds}
 */
function boundsOfAll(pieces) {
  const all = pieces.filter((piece, index) => piece.is !== "badge" || pieces[index - 1]?.is !== "card").map(boundsOf);
  const [left, top] = [0, 1].map((axis) => Math.min(...all.map((bounds) => bounds[axis])));
  const [right, bottom] = [0, 1].map((axis) => Math.max(...all.map((bounds) => bounds[axis] + bounds[axis + 2])));
  return [left, top, right - left, bottom - top];
}

/**
 * Groups the pieces at the scene's breaks, and drops the backdrops.
 * @param {Scene} scene
 * @param {KeyedPiece[]} pieces
 */
function sectionsOf(scene, pieces) {
  /** @type {Section[]} */
  const sections = [{ heading: "", parts: [] }];
  /** @type {Scene["breaks"]} */
  const breaks = [[0, "part"], ...scene.breaks];
  breaks.forEach(([start, kind, heading], index) => {
    if (kind === "section") sections.push({ heading, parts: [] });
    const part = pieces.slice(start, breaks[index + 1]?.[0]);
    if (kind !== "backdrop" && part.length) sections[sections.length - 1].parts.push(part);
  });
  return sections.filter(({ heading, parts }) => heading || parts.length);
}

/**
 * Whether the part is only text, perhaps on a panel. Such a part can flow, and needs no fixed layout.
 * @param {Piece[]} part
 */
function isText(part) {
  const words = part[0].is === "box" ? part.slice(1) : part;
  const isSlot = part[0].is === "box" && part[0].height > part[0].width;
  return words.length > 0 && !isSlot && words.every((piece) => piece.is === "text");
}

/**
 * @param {KeyedPiece[]} part
 * @param {Set<string>} clickable
 */
function flowingText(part, clickable) {
  const element = part[0].is === "box" ? boxElement(part[0], clickable, 1) : create("div");
  const words = part.filter((piece) => piece.is === "text");
  element.classList.add("prose", "width" in part[0] && part[0].width < 300 ? "short" : "long");
  element.append(...words.map((piece) => textElement(piece, 14)));
  element.removeAttribute("aria-label");
  return element;
}

/**
 * @param {Section} section
 * @param {Set<string>} clickable
 * @param {number} width The pixels that there are for it.
 */
function wrappedSection({ heading, parts }, clickable, width) {
  const fixed = parts.filter((part) => !isText(part));
  const extents = new Map(fixed.map((part) => [part, boundsOfAll(part)]));
  const inOneRow = (width - 8 * (fixed.length - 1)) / [...extents.values()].reduce((sum, extent) => sum + extent[2], 0);
  const smallestCard = Math.min(1, ...fixed.flat().map((piece) => (piece.is === "card" ? piece.scale : 1)));
  const scale = Math.min(PHONE_SCALE.most, Math.max(inOneRow, PHONE_SCALE.least / smallestCard));
  const elements = parts.map((part) => {
    const extent = extents.get(part);
    if (!extent) return flowingText(part, clickable);
    return layOut(part, clickable, Math.max(PHONE_SCALE.squeezed, Math.min(scale, width / extent[2])), extent);
  });
  const scrolls = [...extents.values()].some((extent) => extent[2] * PHONE_SCALE.squeezed > width);
  return create(
    "section.row",
    {},
    heading && create("h3", {}, heading),
    create(scrolls ? "div.parts.wide" : "div.parts", {}, elements),
  );
}

/**
 * @param {HTMLElement} board
 * @param {Scene} scene
 * @param {Set<string>} clickable
 * @param {number} height The pixels that there are for it.
 */
export function drawBoard(board, scene, clickable, height) {
  const pieces = scene.pieces.map((piece, index) => ({ ...piece, key: `p${index}` }));
  const width = board.clientWidth;
  if (width < NARROW) {
    board.replaceChildren(
      ...sectionsOf(scene, pieces).map((section) => wrappedSection(section, clickable, width - 24)),
    );
  } else {
    const scale = Math.min(width / scene.width, Math.max(0.8, height / scene.height), 1.5);
    const whole = layOut(pieces, clickable, scale, [0, 0, scene.width, scene.height]);
    board.replaceChildren(setStyles(whole, { marginTop: Math.max(0, (height - scene.height * scale) / 2) }));
  }
}
