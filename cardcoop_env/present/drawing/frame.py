"""The header and the seats strip that every game shares, each laid out as a scene of its own."""

import math

from cardcoop_env.present.scene import (
    BLACK,
    CARD_HEIGHT,
    CARD_WIDTH,
    GOLD,
    MUTED,
    SEAT_COLOURS,
    WHITE,
    WIDTH,
    Box,
    Scene,
    Seat,
    spread,
)

_MARGIN = 10
_SEATS_PER_ROW = 4
_HAND_HEIGHT = 80
# Rows, card scale and the narrowest spacing that still shows a card's corner, from the roomiest layout down.
_HAND_LAYOUTS = ((1, 0.86, 14), (2, 0.55, 14), (3, 0.4, 10))


def header(scene: Scene) -> Scene:
    """Lay out the title, the status and the last move."""
    band = Scene("", height=68)
    band.text(16, 22, scene.title, size=22, bold=True, align="left", width=270)
    band.text(WIDTH - 16, 23, scene.status, align="right", width=WIDTH - 310)
    if scene.last_move:
        text = f"Last move: {scene.last_move}"
        band.text(16, 50, text, size=15, colour=GOLD, align="left", width=WIDTH - 32, may_cut=True)
    return band


def seats_strip(scene: Scene) -> Scene:
    """Lay out the seats in reading order, in as few rows as hold them."""
    count = len(scene.seats)
    if count == 0:
        return Scene("", height=0)
    rows = math.ceil(count / _SEATS_PER_ROW)
    columns = math.ceil(count / rows)
    width = (WIDTH - _MARGIN) / columns - _MARGIN
    height = 56 + (_HAND_HEIGHT + 6 if scene.hands else 0)
    band = Scene("", height=_MARGIN + rows * (height + _MARGIN), inks=scene.inks)
    for index, seat in enumerate(scene.seats):
        row, column = divmod(index, columns)
        x = spread(min(columns, count - row * columns), width + _MARGIN)[column]
        top = _MARGIN + row * (height + _MARGIN)
        fill, outline = ("#2b4a3c", GOLD) if index == scene.to_move else ("#1e342c", None)
        band.pieces.append(Box(x, top + height / 2, width, height, fill, outline, thickness=2.5))
        _add_labels(band, scene, index, x - width / 2 + 10, x + width / 2 - 10, top)
        if scene.hands:
            _add_hand(band, seat, x, top + 54 + _HAND_HEIGHT / 2, width - 20)
    return band


def _add_labels(band: Scene, scene: Scene, index: int, left: float, right: float, top: float) -> None:
    seat, y = scene.seats[index], top + 19
    band.text(left, top + 41, seat.note, size=14, colour=MUTED, align="left", width=right - left)
    band.pieces.append(Box(left + 6, y, 12, 12, SEAT_COLOURS[index % len(SEAT_COLOURS)], radius=6))
    for marked, tag, width, colour in ((scene.to_move, "to move", 60, GOLD), (scene.viewer, "you", 34, "#a9d6ff")):
        if marked == index:
            band.pieces.append(Box(right - width / 2, y, width, 20, colour))
            band.text(right - width / 2, y, tag, size=13, colour=BLACK, bold=True)
            right -= width + 4
    colour = "#7d9188" if seat.out else WHITE
    band.text(left + 18, y, seat.name, colour=colour, bold=True, align="left", width=right - left - 18)


def _add_hand(band: Scene, seat: Seat, x: float, y: float, width: float) -> None:
    cards = [None] * seat.hand if isinstance(seat.hand, int) else list(seat.hand)
    dimmed = range(len(cards) if seat.out else 0)
    if not any(cards):
        scale = _HAND_LAYOUTS[0][1]
        places = band.fan(x, y, cards, width - 16, scale=scale, step=18, dimmed=dimmed)
        if places:
            band.badge(places[-1], y, len(cards))
        return
    for rows, scale, spacing in _HAND_LAYOUTS:
        per_row = math.ceil(len(cards) / rows)
        if CARD_WIDTH * scale + (per_row - 1) * spacing <= width:
            break
    row_step = (_HAND_HEIGHT - CARD_HEIGHT * scale) / max(rows - 1, 1)
    for row, row_y in enumerate(spread(rows, row_step, y)):
        band.fan(x, row_y, cards[row * per_row : (row + 1) * per_row], width, scale=scale, dimmed=dimmed)
