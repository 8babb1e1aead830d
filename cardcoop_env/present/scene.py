"""What a picture shows, as plain data. Games fill a `Scene`, and `drawing/draw.py` turns it into an image.

A game lays out its table only; the header above it and the seats below it are added for it. The table is `WIDTH`
pixels wide and `height` tall, with (0, 0) at its top left. **Every (x, y) is a piece's centre**, unless `align` says
otherwise. Later pieces cover earlier ones. A card is `CARD_WIDTH` by `CARD_HEIGHT` at scale 1; leave 6 pixels around
it for a highlight, 12 for a badge and 24 below it for a caption. Below scale 0.65 a card has a plainer, bolder face.

Cards are named rank (`A23456789TJQK`) then suit (`CDHS`), as in "7H" or "TS", or "JK1" and "JK2". A card of a game's
own deck shows its name, and `None` lies face down. Colours are "#rrggbb" strings.

For the table in the browser, a piece's `target` says what a click on it means, and `section`, `part` and `backdrop` say
how a phone may rearrange the pieces. Images ignore them.

    seats = [Seat("Player 0", "Upward", hand=["7H", "TS"]), Seat("Player 1", "Downward", hand=4)]
    scene = Scene("Splitting Stacks", height=200, status="Draw step", seats=seats, to_move=0, viewer=0)
    scene.pile(80, 90, count=30, caption="Deck")
    for x, top in zip(spread(3, step=120), ["8S", "QD", "AC"]):
        scene.card(x, 90, top, highlight=top == "QD")
"""

from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from cardcoop_env.core.views import player_name
from cardcoop_env.declare.spec import View
from cardcoop_env.present.targets import Break, Target

WIDTH = 960
CENTRE = WIDTH / 2
CARD_WIDTH = 64
CARD_HEIGHT = 90

WHITE = "#f7f5ee"
MUTED = "#b5d0c2"
BLACK = "#1d2027"
RED = "#c8242f"
GOLD = "#ffcf4a"
BLUE = "#2c62b5"
GREEN = "#2f9455"
GREY = "#6b7280"
FELT = "#1f6349"
PANEL = "#19523c"
SEAT_COLOURS = ("#2f7fd6", "#e0702a", "#9b5fd0", "#d6457f", "#159aa3", "#a8861b", "#8a6248")

Align = Literal["left", "centre", "right"]
TokenKind = Literal["disc", "dove", "owl", "hospital", "used_hospital", "die"]


def spread(count: int, step: float, centre: float = CENTRE) -> list[float]:
    """Return `count` positions, `step` apart and centred on `centre`."""
    return [centre + (index - (count - 1) / 2) * step for index in range(count)]


@dataclass(frozen=True)
class Seat:
    """A player in the strip under the table. Seat n has the colour `SEAT_COLOURS[n]`, for tokens to match.

    Attributes:
        name: What the player is called.
        note: One line of about 30 characters, such as a role or a bid.
        hand: The cards' names, or a number of backs.
        out: Whether the player has left the game, and is dimmed.
    """

    name: str
    note: str = ""
    hand: Sequence[str | None] | int = 0
    out: bool = False


@dataclass(frozen=True)
class Card:
    """See `Scene.card`. A `cascaded` card repeats its suit along the top edge, which may be all that shows."""

    x: float
    y: float
    name: str | None
    scale: float = 1
    highlight: bool = False
    dimmed: bool = False
    crosswise: bool = False
    cascaded: bool = False
    ink: str | None = None  # for a card of a game's own deck, which shows its name in this colour
    target: Target | None = None


@dataclass(frozen=True)
class Box:
    """See `Scene.panel`."""

    x: float
    y: float
    width: float
    height: float
    fill: str | None
    outline: str | None = None
    thickness: float = 1
    radius: float = 10
    target: Target | None = None


@dataclass(frozen=True)
class Text:
    """See `Scene.text`."""

    x: float
    y: float
    text: str
    size: int = 16
    colour: str = WHITE
    align: Align = "centre"
    bold: bool = False
    width: float = WIDTH
    lines: int = 1
    may_cut: bool = False


@dataclass(frozen=True)
class Badge:
    """See `Scene.badge`."""

    x: float
    y: float
    text: str
    colour: str = BLACK


@dataclass(frozen=True)
class Token:
    """See `Scene.token`."""

    x: float
    y: float
    kind: TokenKind
    label: str
    colour: str
    size: float
    highlight: bool = False
    target: Target | None = None


@dataclass(frozen=True)
class Line:
    """See `Scene.line`."""

    x: float
    y: float
    to_x: float
    to_y: float
    colour: str
    thickness: float
    arrow: bool


Piece = Card | Box | Text | Badge | Token | Line


@dataclass
class Scene:
    """One picture of a game. Start one with `scene_for`, and add pieces with its methods.

    Its size depends only on `height`, `hands` and the number of seats, so keep those fixed within a game.

    Attributes:
        title: The first line of the header. If it is empty, the spec's title is shown.
        height: The table's height in pixels.
        status: A line of the header, of up to about 80 characters.
        last_move: A line of the header, of up to about 110 characters.
        seats: The players under the table.
        to_move: The index of the seat to move, or None once the game is over.
        viewer: The index of the seat that is looking, or None for a spectator.
        hands: False makes the seats shorter, for games in which nobody holds cards.
        pieces: What has been added, in the order of drawing.
        inks: The colour of each name in a game's own deck. The default is black.
        prompt: In the browser, tells the mover what to click, where the marks do not make it plain. See `prompt_for`.
        hand_targets: In the browser, what a click means on each card of a hand, by seat.
        hand_notes: In the browser, a few characters under each card of a hand, by seat.
        breaks: Where `section`, `part` and `backdrop` were called.
    """

    title: str
    _: KW_ONLY
    height: int
    status: str = ""
    last_move: str = ""
    seats: Sequence[Seat] = ()
    to_move: int | None = None
    viewer: int | None = None
    hands: bool = True
    pieces: list[Piece] = field(default_factory=list)
    inks: dict[str, str] = field(default_factory=dict)
    prompt: str = ""
    hand_targets: dict[int, Sequence[Target | None]] = field(default_factory=dict)
    hand_notes: dict[int, Sequence[str]] = field(default_factory=dict)
    breaks: list[Break] = field(default_factory=list)

    def section(self, heading: str = "") -> None:
        """On a phone, the pieces that follow start a new row, under the heading."""
        self.breaks.append(Break(len(self.pieces), "section", heading))

    def part(self) -> None:
        """On a phone, the pieces that follow stay together, and wrap as a word does. Keep a part under 520 wide."""
        self.breaks.append(Break(len(self.pieces), "part"))

    def backdrop(self) -> None:
        """A phone leaves out the pieces that follow, such as a panel under several parts."""
        self.breaks.append(Break(len(self.pieces), "backdrop"))

    def ink_of(self, name: str | None) -> str | None:
        """The colour that `inks` gives a card's name, if any."""
        return self.inks.get(name or "")

    def card(
        self,
        x: float,
        y: float,
        name: str | None,
        *,
        scale: float = 1,
        highlight: bool = False,
        dimmed: bool = False,
        crosswise: bool = False,
        caption: str = "",
        badge: str | int = "",
        badge_colour: str = BLACK,
        target: Target | None = None,
    ) -> None:
        """Add a card. `highlight` marks the last move, `caption` goes below and `badge` on the top right corner."""
        self.pieces.append(Card(x, y, name, scale, highlight, dimmed, crosswise, ink=self.ink_of(name), target=target))
        width, height = (CARD_HEIGHT, CARD_WIDTH) if crosswise else (CARD_WIDTH, CARD_HEIGHT)
        self._caption(x, y + height * scale / 2, caption)
        if badge != "":
            self.badge(x + width * scale / 2 - 3, y - height * scale / 2 + 2, badge, colour=badge_colour)

    def slot(
        self,
        x: float,
        y: float,
        *,
        scale: float = 1,
        highlight: bool = False,
        caption: str = "",
        target: Target | None = None,
    ) -> None:
        """Add the outline of a place with no card."""
        outline, thickness = (GOLD, 3) if highlight else ("#5c9680", 1.5)
        size = CARD_WIDTH * scale, CARD_HEIGHT * scale
        self.pieces.append(Box(x, y, *size, PANEL, outline, thickness, 6 * scale, target))
        self._caption(x, y + CARD_HEIGHT * scale / 2, caption)

    def pile(
        self,
        x: float,
        y: float,
        count: int,
        top: str | None = None,
        *,
        scale: float = 1,
        highlight: bool = False,
        crosswise: bool = False,
        caption: str = "",
        target: Target | None = None,
    ) -> None:
        """Add a pile with its count as a badge: face down unless `top` is given, and a slot if `count` is 0.

        `crosswise` turns only the top card.
        """
        if count == 0:
            self.slot(x, y, scale=scale, highlight=highlight, caption=caption, target=target)
            return
        for depth in range(min(count - 1, 2), 0, -1):
            self.card(x - 2 * depth * scale, y + 2 * depth * scale, None, scale=scale)
        self.card(x, y, top, scale=scale, highlight=highlight, crosswise=crosswise, badge=count, target=target)
        self._caption(x, y + CARD_HEIGHT * scale / 2 + 2, caption)

    def fan(
        self,
        x: float,
        y: float,
        cards: Sequence[str | None],
        length: float,
        *,
        scale: float = 1,
        align: Align = "centre",
        vertical: bool = False,
        step: float | None = None,
        highlight: Collection[int] = (),
        dimmed: Collection[int] = (),
        apart: bool = False,
    ) -> list[float]:
        """Add a row of cards, overlapped as far as needed to fit `length` pixels. Return each card's x (or y).

        With `align="left"` or `"right"`, x is that edge of the row. A `vertical` fan cascades down from a first card
        centred on (x, y). `step` is the widest spacing; by default cards lie side by side. They stay readable down
        to a spacing of about 17 pixels. `highlight` and `dimmed` hold indices into `cards`. `apart` makes each card
        a `part`.
        """
        extent = (CARD_HEIGHT if vertical else CARD_WIDTH) * scale
        gaps = max(len(cards) - 1, 1)
        step = max(0, min(extent + 6 if step is None else step, (length - extent) / gaps))
        span = step * (len(cards) - 1)
        starts = {"left": x + extent / 2, "centre": x - span / 2, "right": x - span - extent / 2}
        places = [(y if vertical else starts[align]) + index * step for index in range(len(cards))]
        for index, (place, name) in enumerate(zip(places, cards, strict=True)):
            at = (x, place) if vertical else (place, y)
            cascaded = vertical and step < extent * 0.6 and index < len(cards) - 1
            marks = index in highlight, index in dimmed
            if apart:
                self.part()
            self.pieces.append(Card(*at, name, scale, *marks, cascaded=cascaded, ink=self.ink_of(name)))
        return places

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        size: int = 16,
        colour: str = WHITE,
        align: Align = "centre",
        bold: bool = False,
        width: float = WIDTH,
        lines: int = 1,
        may_cut: bool = False,
    ) -> None:
        """Add text, wrapped to `width` and cut with "..." after `lines` lines, which are 1.3 * `size` apart.

        y is the middle of the first line. With `align="left"` or `"right"`, x is that edge. A character is about
        half of `size` wide. Cut text counts as a layout fault unless `may_cut` is set, as it should be for users' text.
        """
        self.pieces.append(Text(x, y, text, size, colour, align, bold, width, lines, may_cut))

    def panel(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        *,
        title: str = "",
        fill: str | None = PANEL,
        outline: str | None = None,
        highlight: bool = False,
        target: Target | None = None,
    ) -> None:
        """Add a rounded box, before the pieces that lie on it. A `title` takes its top 28 pixels."""
        radius = min(10, width / 6, height / 6)
        outline = GOLD if highlight else outline
        self.pieces.append(Box(x, y, width, height, fill, outline, 1 + highlight, radius, target))
        if title:
            left, top = x - width / 2, y - height / 2
            self.text(left + 10, top + 15, title, size=14, colour=MUTED, align="left", width=width - 20)

    def badge(self, x: float, y: float, text: str | int, *, colour: str = BLACK) -> None:
        """Add a number or a word in a pill, 22 pixels tall."""
        self.pieces.append(Badge(x, y, str(text), colour))

    def token(
        self,
        x: float,
        y: float,
        kind: TokenKind = "disc",
        *,
        label: str | int = "",
        colour: str = GREY,
        size: float = 36,
        highlight: bool = False,
        caption: str = "",
        target: Target | None = None,
    ) -> None:
        """Add a token, `size` pixels across.

        A "disc" has a `colour` and a `label` of up to three characters. A "die" shows `label`, 1 to 6, as pips.
        The others are "dove", "owl", "hospital" (face up) and "used_hospital" (face down).
        """
        if kind == "die" and str(label) not in list("123456"):
            raise ValueError(f"a die's label must be 1 to 6, not {label!r}")
        self.pieces.append(Token(x, y, kind, str(label), colour, size, highlight, target))
        self._caption(x, y + size / 2, caption)

    def line(
        self,
        x: float,
        y: float,
        to_x: float,
        to_y: float,
        *,
        colour: str = MUTED,
        thickness: float = 2,
        arrow: bool = False,
    ) -> None:
        """Add a straight line, with an `arrow` head at its end if asked."""
        self.pieces.append(Line(x, y, to_x, to_y, colour, thickness, arrow))

    def _caption(self, x: float, bottom: float, caption: str) -> None:
        if caption:
            self.text(x, bottom + 14, caption, size=14, colour=MUTED)


def scene_for(view: View, height: int, status: str, notes: Sequence[str] = (), out: Container[int] = ()) -> Scene:
    """A scene with its header and seats filled in from a view.

    Args:
        view: The hands are drawn from its `hands` and `hand_sizes`, if it has them.
        height: The table's height in pixels.
        status: A line of the header. The outcome replaces it once the game is over.
        notes: A short line for each seat.
        out: The seats that have left the game.
    """
    seats = []
    for seat in range(view["players"]):
        hand = view["hands"][seat] if "hands" in view else 0
        shown = view["hand_sizes"][seat] if hand is None else hand
        seats.append(Seat(player_name(seat), notes[seat] if notes else "", shown, seat in out))
    return Scene(
        "",  # the spec's title is put in when the scene is drawn
        height=height,
        status=status if view["outcome"] is None else f"Game over: {view['outcome']}",
        last_move=view["last_move"] or "",
        seats=seats,
        to_move=view["to_move"],
        viewer=view["seat"],
        hands="hands" in view,
    )


def prompt_for(view: View, offers: Mapping[str, str]) -> str:
    """A prompt that offers only what is legal, such as "Draw a card, or end your turn."

    Args:
        view: The mover's view, with its `legal_moves`.
        offers: By the first words of some moves' names, what to call those moves, as in `{"draw": "draw a card"}`.
    """
    legal = [f"{name} " for name in view["legal_moves"]]
    phrases = [phrase for words, phrase in offers.items() if any(name.startswith(f"{words} ") for name in legal)]
    phrases = list(dict.fromkeys(phrases))
    sentence = ", or ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
    return sentence and f"{sentence[0].upper()}{sentence[1:]}."
