// Draws a scene's pieces: as its picture has them if there is room, and otherwise part by part, wrapped like words.

import { cardArt, cardName, tokenArt, tokenName } from "./art.js";
import { make } from "./dom.js";

const NARROW = 690; // pixels, below which the whole scene would be too small to read
const SMALLEST_TEXT = 11;
const PHONE_SCALE = { least: 0.7, most: 0.85, squeezed: 0.55 }; // a part that is too wide is squeezed, and then scrolls
const ruler = document.createElement("canvas").getContext("2d");

function place(element, styles) {
  for (const [key, value] of Object.entries(styles))
    element.style[key] = typeof value === "number" ? `${value}px` : value;
  return element;
}

/** A button if some legal move may need a click on it. */
export function spot(kind, key, label, clickable) {
  if (clickable.has(key)) return make(`button.spot.${kind}`, { type: "button", "data-key": key, "aria-label": label });
  return make(`div.${kind}`, label ? { role: "img", "aria-label": label } : {});
}

export function card(face, key, clickable, scale) {
  const element = spot("card", key, [face.called, cardName(face)].filter(Boolean).join(": "), clickable);
  element.append(cardArt(face));
  if (face.name) element.dataset.card = face.name;
  element.classList.toggle("dimmed", Boolean(face.dimmed));
  return place(element, { width: 64 * scale, height: 90 * scale, borderRadius: 6 * scale });
}

function box(piece, clickable, scale) {
  const element = spot("box", piece.key, clickable.has(piece.key) ? piece.called : "", clickable);
  const border = piece.outline ? `${Math.max(1, piece.thickness * scale)}px solid ${piece.outline}` : "none";
  return place(element, { backgroundColor: piece.fill ?? "transparent", border, borderRadius: piece.radius * scale });
}

function text(piece, size) {
  const element = make("span.text", { dir: "auto" }, piece.text);
  return place(element, { fontSize: size, color: piece.colour, fontWeight: piece.bold ? "700" : "" });
}

/** [left, top, width, height], in the scene's units. */
function boundsOf(piece) {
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
      ruler.font = `${piece.bold ? 700 : 400} ${size}px ${getComputedStyle(document.body).fontFamily}`;
      const width = Math.min(piece.width, ruler.measureText(piece.text).width);
      const left = piece.x - width * { left: 0, centre: 0.5, right: 1 }[piece.align];
      return [left, piece.y - 0.65 * piece.size, width, 1.3 * piece.size * piece.lines];
    }
  }
}

function elementOf(piece, clickable, scale, origin) {
  const at = { left: (piece.x - origin[0]) * scale, top: (piece.y - origin[1]) * scale };
  let element;
  if (piece.is === "badge") {
    const fontSize = Math.max(SMALLEST_TEXT, 13 * scale);
    return place(make("span.badge", {}, piece.text), { ...at, fontSize, backgroundColor: piece.colour });
  } else if (piece.is === "text") {
    const size = Math.max(SMALLEST_TEXT, piece.size * scale);
    element = text(piece, size);
    element.classList.add(piece.align, piece.lines > 1 ? "lines" : "line");
    if (piece.may_cut) element.title = piece.text;
    const maxWidth = piece.may_cut || piece.lines > 1 ? piece.width * scale : "none";
    return place(element, {
      left: at.left,
      top: at.top - 0.65 * size,
      maxWidth,
      maxHeight: 1.3 * size * piece.lines + 1,
    });
  } else if (piece.is === "line") {
    const [across, down] = [piece.to_x - piece.x, piece.to_y - piece.y];
    const size = { width: Math.hypot(across, down) * scale, height: Math.max(1, piece.thickness * scale) };
    return place(make(piece.arrow ? "div.stroke.arrow" : "div.stroke"), {
      ...at,
      ...size,
      color: piece.colour,
      rotate: `${Math.atan2(down, across)}rad`,
    });
  } else if (piece.is === "card") {
    element = card(piece, piece.key, clickable, piece.scale * scale);
    if (piece.crosswise) element.style.rotate = "-90deg";
  } else if (piece.is === "token") {
    element = spot("token", piece.key, piece.called ?? tokenName(piece), clickable);
    element.append(tokenArt(piece));
    element.style.borderRadius = ["disc", "dove", "owl"].includes(piece.kind) ? "50%" : "20%";
  } else {
    element = box(piece, clickable, scale);
  }
  element.classList.toggle("latest", Boolean(piece.highlight));
  const [left, top, width, height] = boundsOf(piece);
  return place(element, {
    left: (left - origin[0]) * scale,
    top: (top - origin[1]) * scale,
    width: width * scale,
    height: height * scale,
  });
}

function canvas(pieces, clickable, scale, [left, top, width, height]) {
  const elements = pieces.map((piece) => elementOf(piece, clickable, scale, [left, top]));
  return place(make("div.canvas", {}, elements), { width: width * scale, height: height * scale });
}

/** Badges come and go at the corners of cards, so they may stick out rather than move their neighbours. */
function extentOf(pieces) {
  const isCorner = (piece, index) => piece.is === "badge" && pieces[index - 1]?.is === "card";
  const all = pieces.filter((piece, index) => !isCorner(piece, index)).map(boundsOf);
  const [left, top] = [0, 1].map((axis) => Math.min(...all.map((bounds) => bounds[axis])));
  const [right, bottom] = [0, 1].map((axis) => Math.max(...all.map((bounds) => bounds[axis] + bounds[axis + 2])));
  return [left, top, right - left, bottom - top];
}

function sectionsOf(scene, pieces) {
  const sections = [{ heading: "", parts: [] }];
  const breaks = [[0, "part"], ...scene.breaks];
  breaks.forEach(([start, kind, heading], index) => {
    if (kind === "section") sections.push({ heading, parts: [] });
    const part = pieces.slice(start, breaks[index + 1]?.[0]);
    if (kind !== "backdrop" && part.length) sections.at(-1).parts.push(part);
  });
  return sections.filter(({ heading, parts }) => heading || parts.length);
}

/** Words, perhaps on a panel, need no fixed layout. */
function isProse(part) {
  const words = part[0].is === "box" ? part.slice(1) : part;
  const isSlot = part[0].is === "box" && part[0].height > part[0].width;
  return words.length > 0 && !isSlot && words.every((piece) => piece.is === "text");
}

function prose(part, clickable) {
  const element = part[0].is === "box" ? box(part[0], clickable, 1) : make("div");
  const words = part.filter((piece) => piece.is === "text");
  element.classList.add("prose", part[0].width < 300 ? "short" : "long");
  element.append(...words.map((piece) => text(piece, 14)));
  element.removeAttribute("aria-label");
  return element;
}

function wrapped({ heading, parts }, clickable, room) {
  const fixed = parts.filter((part) => !isProse(part));
  const extents = new Map(fixed.map((part) => [part, extentOf(part)]));
  const inOneRow = (room - 8 * (fixed.length - 1)) / [...extents.values()].reduce((sum, extent) => sum + extent[2], 0);
  const smallestCard = Math.min(1, ...fixed.flat().map((piece) => piece.scale ?? 1));
  const scale = Math.min(PHONE_SCALE.most, Math.max(inOneRow, PHONE_SCALE.least / smallestCard));
  const elements = parts.map((part) => {
    if (!extents.has(part)) return prose(part, clickable);
    const extent = extents.get(part);
    return canvas(part, clickable, Math.max(PHONE_SCALE.squeezed, Math.min(scale, room / extent[2])), extent);
  });
  const scrolls = [...extents.values()].some((extent) => extent[2] * PHONE_SCALE.squeezed > room);
  return make(
    "section.row",
    {},
    heading && make("h3", {}, heading),
    make(scrolls ? "div.parts.wide" : "div.parts", {}, elements),
  );
}

export function drawBoard(board, scene, clickable, height) {
  const pieces = scene.pieces.map((piece, index) => ({ ...piece, key: `p${index}` }));
  const width = board.clientWidth;
  if (width < NARROW) {
    board.replaceChildren(...sectionsOf(scene, pieces).map((section) => wrapped(section, clickable, width - 24)));
  } else {
    const scale = Math.min(width / scene.width, Math.max(0.8, height / scene.height), 1.5);
    const whole = canvas(pieces, clickable, scale, [0, 0, scene.width, scene.height]);
    board.replaceChildren(place(whole, { marginTop: Math.max(0, (height - scene.height * scale) / 2) }));
  }
}
