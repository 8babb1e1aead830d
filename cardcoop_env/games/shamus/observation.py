"""What a seat of Shamus observes, and where every card is."""

from typing import Annotated

from cardcoop_env.authoring import (
    CARDS,
    NO_CARD,
    PLAYING,
    SUITS,
    Axis,
    Field,
    Places,
    Row,
    copy_field,
    count,
    left_of,
    lowest,
    members,
    other_seats,
    places_from,
    put,
    rule,
    seats,
    write_bits,
)
from cardcoop_env.games.common import show_other_hands
from cardcoop_env.games.shamus.knowledge import Knowledge, pair_of
from cardcoop_env.games.shamus.rules import CIRCLE_SIZE, MAX_PLAYERS, plays_rummy, top_card

MAX_UNO_DRAWS = 17  # the whole stock with four players; with two, the most that `circle_turns` may be
SEATS, NEAR_AND_FAR = seats(MAX_PLAYERS), Axis("partner", ("near", "far"))
PHASES = Axis("phase", ("playing", "playing the drawn card", "drawing", "melding the deepest", "melding"))


class Observation:
    hand: Annotated[Row, Field.flags("Your cards.", CARDS)]
    pile: Annotated[Row, Field.count("For a card in the discard pile: its place, the bottom being 1.", 52, CARDS)]
    melded: Annotated[Row, Field.category("1 for a card in a run, 2 for a card in a set.", 2, CARDS, none=0)]
    taken: Annotated[
        Row,
        Field.category(
            "For a card taken from the pile and still held: 1 by the near Rummy seat, 2 by the far.", 2, CARDS, none=0
        ),
    ]
    suits_played: Annotated[
        Row, Field.count("For the near and the far Uno seat: the cards of each suit played.", 13, NEAR_AND_FAR, SUITS)
    ]
    suits_drawn_on: Annotated[
        Row,
        Field.count("For the same seats: draws chosen on a top card of each suit.", MAX_UNO_DRAWS, NEAR_AND_FAR, SUITS),
    ]
    hand_sizes: Annotated[Row, Field.count("Cards in each seat's hand.", 52, SEATS)]
    phase: Annotated[
        Row, Field.flags("Playing, playing the drawn card, drawing, melding the deepest, melding.", PHASES)
    ]
    top: Annotated[int, Field.one_of("The top discard, or -1.", CARDS, none=-1)]
    drawn: Annotated[
        int, Field.one_of("The card that the Uno player has just drawn, if you see it, or -1.", CARDS, none=-1)
    ]
    owed: Annotated[int, Field.one_of("The card that a deep take must meld, or -1.", CARDS, none=-1)]
    points: Annotated[
        Row, Field.count("Points melded: how many of the first hundred, and of the second.", 100, Axis("hundred", 2))
    ]
    pile_size: Annotated[int, Field.count("Cards in the discard pile.", 52)]
    stock_size: Annotated[int, Field.count("Cards in the stock.", 29)]
    circle_size: Annotated[int, Field.count("Cards in the Circle.", CIRCLE_SIZE)]
    senior_gone: Annotated[int, Field.flags("Whether Senior is gone.")]
    plays_rummy: Annotated[int, Field.flags("Your role: 0 for Uno, 1 for Rummy.")]
    to_move: Annotated[int, Field.one_of("The seat to move.", SEATS)]
    first_seat: Annotated[int, Field.one_of("Where `player_0` sits.", SEATS)]
    players: Annotated[int, Field.count("The number of players.", MAX_PLAYERS, low=2)]
    senior_only: Annotated[int, Field.flags("The variant `senior_only`.")]
    open_hands: Annotated[Row, Field.flags("Each other seat's cards.", other_seats(MAX_PLAYERS), CARDS)]


@rule
def observe(game: Knowledge, seat: int, seen: Observation) -> None:
    write_bits(seen.hand, game.hands[seat])
    copy_field(seen.pile, game.height)
    copy_field(seen.melded, game.melded)
    # The near seat of a role is the first one clockwise, starting with the observer.
    near_uno, near_rummy = left_of(game, seat, plays_rummy(seat)), seat + 1 - plays_rummy(seat)
    far_rummy = MAX_PLAYERS - near_rummy  # seats 1 and 3
    write_bits(seen.taken, game.taken & game.hands[near_rummy])
    for card in members(game.taken & game.hands[far_rummy]):
        seen.taken[card] = 2
    copy_field(seen.suits_played, game.suits_played)
    copy_field(seen.suits_drawn_on, game.suits_drawn_on)
    if pair_of(near_uno):
        for row in range(2):
            for suit in range(4):
                seen.suits_played[row, suit] = game.suits_played[1 - row, suit]
                seen.suits_drawn_on[row, suit] = game.suits_drawn_on[1 - row, suit]
    for places in range(MAX_PLAYERS):  # a loop of fixed length is unrolled
        if places < game.players:
            seen.hand_sizes[places] = count(game.hands[left_of(game, seat, places)])
    if game.open_hands:
        show_other_hands(game, game.hands, seat, seen.open_hands)
    seen.phase[game.phase] = game.outcome == PLAYING
    seen.top = top_card(game)
    seen.drawn = game.drawn if game.open_hands or seat == game.seat else NO_CARD
    seen.owed = lowest(game.owed) if game.owed else NO_CARD
    seen.points[0], seen.points[1] = min(game.points, 100), min(max(game.points - 100, 0), 100)
    seen.pile_size, seen.stock_size, seen.circle_size = count(game.discards), count(game.stock), count(game.circle)
    seen.senior_gone, seen.senior_only = game.senior_gone, game.senior_only
    seen.plays_rummy, seen.players = plays_rummy(seat), game.players
    seen.to_move, seen.first_seat = places_from(game, seat, game.seat), places_from(game, seat, 0)


@rule
def locate(game: Knowledge, where: Row) -> None:
    top = 1 << top_card(game) if game.discards else 0
    put(where, game.stock, 1)
    put(where, game.circle, 2)
    put(where, top, 3)
    put(where, game.discards ^ top, 4)
    put(where, game.runs, 5)
    put(where, game.sets, 6)
    for seat in range(game.players):
        put(where, game.hands[seat], 7 + seat)


PLACES = Places(locate, ("stock", "circle", "top discard", "deeper discards", "runs", "sets"))
