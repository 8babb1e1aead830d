"""What a seat of Magic Rabbit observes, and where every card is."""

from itertools import product
from typing import Annotated

import numpy as np

from cardcoop_env.authoring import (
    CARD_NAMES,
    JOKER,
    Axis,
    Field,
    Places,
    Row,
    copy_field,
    has,
    left_of,
    lowest,
    places_from,
    rule,
    seats,
    write_bits,
    write_row,
)
from cardcoop_env.games.magic_rabbit.doves import MAX_DOVES, PILES
from cardcoop_env.games.magic_rabbit.knowledge import Knowledge, known_to
from cardcoop_env.games.magic_rabbit.rules import (
    MAX_PLAYERS,
    MAX_TURNS,
    NO_DEED,
    STOP,
    SWAP_HATS,
    SWAP_PILES,
    TOUCHED,
    Rabbits,
)

FIRST_HAT, FIRST_RABBIT = CARD_NAMES.index("AS"), CARD_NAMES.index("AH")

# Places in `variants`.
REVERSED_RABBITS, JOKER_RABBIT, SHOW_OTHERS, FOUR_DOVES, FIVE_DOVES = range(5)
LAZY_DOVES, LOVEBIRDS, OWL, DOVES_FOLLOW_LOOKS = range(5, 9)

SEATS, BY_PILE = seats(MAX_PLAYERS), Axis("pile", PILES)
DOVES = Axis("dove", MAX_DOVES)  # counted from the left
DEEDS = Axis("deed", ("look", "swap hats", "swap piles"))
VARIANTS = Axis(
    "variant",
    (
        *("reversed_rabbits", "joker_rabbit", "show_others", "four_doves", "five_doves"),
        *("lazy_doves", "lovebirds", "owl", "doves_follow_looks"),
    ),
)


class Observation:
    hats: Annotated[Row, Field.one_of("Each pile's hat.", BY_PILE, BY_PILE, first=1)]
    rabbits: Annotated[
        Row,
        Field.one_of(
            "Each rabbit that you know by sight or by elimination, else 0.", BY_PILE, BY_PILE, first=1, none=0
        ),
    ]
    joker: Annotated[Row, Field.flags("The joker's pile, if you know it.", BY_PILE)]
    doves: Annotated[Row, Field.flags("Piles with a dove of any kind.", BY_PILE, members=DOVES)]
    owl: Annotated[Row, Field.flags("The owl's pile.", BY_PILE)]
    lovebirds: Annotated[Row, Field.flags("The lovebirds' piles.", BY_PILE)]
    looked: Annotated[Row, Field.flags("The rabbits that each seat has looked at.", SEATS, BY_PILE)]
    sighted: Annotated[Row, Field.flags("The rabbits that each seat has seen.", SEATS, BY_PILE)]
    hat_mover: Annotated[
        Row, Field.one_of("1 + the seat that last changed each rabbit's hat, or 0.", SEATS, BY_PILE, first=1, none=0)
    ]
    pile_mover: Annotated[
        Row, Field.one_of("1 + the seat that last moved each rabbit, or 0.", SEATS, BY_PILE, first=1, none=0)
    ]
    hat_claims: Annotated[Row, Field.flags("Rabbits claimed to have the right hat.", BY_PILE)]
    place_claims: Annotated[Row, Field.flags("Rabbits claimed to be on the right pile.", BY_PILE)]
    last_deed: Annotated[Row, Field.flags("Whether the latest deed was a look, a hat swap or a pile swap.", DEEDS)]
    last_piles: Annotated[Row, Field.flags("The piles that it touched.", BY_PILE)]
    flown_from: Annotated[Row, Field.flags("The pile that a dove left after it.", BY_PILE)]
    flown_to: Annotated[Row, Field.flags("The pile where that dove landed.", BY_PILE)]
    dove_step: Annotated[int, Field.flags("Whether the seat to move is deciding about the doves.")]
    to_move: Annotated[int, Field.one_of("The seat to move.", SEATS)]
    turns_left: Annotated[int, Field.count("Looks and swaps that the team may still make.", MAX_TURNS)]
    max_turns: Annotated[int, Field.count("The option `max_turns`.", MAX_TURNS, low=1)]
    players: Annotated[int, Field.count("The number of players.", MAX_PLAYERS, low=2)]
    variants: Annotated[Row, Field.flags("The variants, in the order of the table above.", VARIANTS)]


@rule
def kind_of(deed: int) -> int:
    """The place of a look or a swap in `DEEDS`."""
    return int(deed >= SWAP_HATS) + int(deed >= SWAP_PILES)


_MOVERS = np.zeros((MAX_PLAYERS + 1, MAX_PLAYERS, 1 + MAX_PLAYERS), np.int8)
for _players in range(2, MAX_PLAYERS + 1):
    for _viewer, _mover in product(range(_players), repeat=2):
        _MOVERS[_players, _viewer, 1 + _mover] = 1 + (_mover - _viewer) % _players


@rule
def mover_seen_by(players: int, seat: int, mover: int) -> int:
    """A mover is 1 + a seat, or 0 for nobody. Its number from this seat is looked up, which is much faster."""
    return int(_MOVERS[players, seat, np.uint8(mover)])  # unsigned, which spares a test for a negative index


@rule
def observe(game: Knowledge, seat: int, seen: Observation) -> None:
    numbers, joker = known_to(game, seat)
    copy_field(seen.hats, game.hat)
    write_bits(seen.rabbits, numbers)
    for pile in range(PILES):
        seen.rabbits[pile] *= game.rabbit[pile]
        seen.hat_mover[pile] = mover_seen_by(game.players, seat, game.hat_mover[pile])
        seen.pile_mover[pile] = mover_seen_by(game.players, seat, game.pile_mover[pile])
    write_bits(seen.joker, joker)
    write_bits(seen.doves, game.doves)
    write_bits(seen.owl, game.owl_pile)
    write_bits(seen.lovebirds, game.lovebird_piles)
    for places in range(game.players):
        write_row(seen.looked, places, game.looked[left_of(game, seat, places)])
        write_row(seen.sighted, places, game.sighted[left_of(game, seat, places)])
    write_bits(seen.hat_claims, game.hat_claims)
    write_bits(seen.place_claims, game.place_claims)
    if NO_DEED < game.last_deed < STOP:
        seen.last_deed[kind_of(game.last_deed)] = 1
        write_bits(seen.last_piles, int(TOUCHED[game.last_deed]))
    write_bits(seen.flown_from, game.flown_from)
    write_bits(seen.flown_to, game.flown_to)
    seen.dove_step = game.flights != 0
    seen.to_move = places_from(game, seat, game.seat)
    seen.turns_left, seen.max_turns, seen.players = game.max_turns - game.turns, game.max_turns, game.players
    show_variants(game, seen.variants)


@rule
def show_variants(game: Rabbits, flags: Row) -> None:
    flags[REVERSED_RABBITS], flags[JOKER_RABBIT] = game.reversed_rabbits, game.joker_rabbit
    flags[SHOW_OTHERS], flags[FOUR_DOVES], flags[FIVE_DOVES] = game.show_others, game.four_doves, game.five_doves
    flags[LAZY_DOVES], flags[LOVEBIRDS], flags[OWL] = game.lazy_doves, game.lovebirds, game.owl
    flags[DOVES_FOLLOW_LOOKS] = game.doves_follow_looks


@rule
def locate(game: Rabbits, where: Row) -> None:
    for pile in range(PILES):
        where[FIRST_HAT + game.hat[pile] - 1] = 1 + pile
        where[FIRST_RABBIT + game.rabbit[pile] - 1] = 1 + (PILES if has(game.joker, pile) else pile)
    if game.joker:
        where[JOKER] = 1 + lowest(game.joker)


PLACES = Places(locate, (*(f"pile {pile}" for pile in BY_PILE.labels), "replaced by the joker"), per_seat=())
