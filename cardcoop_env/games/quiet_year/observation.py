"""What a seat of The Quiet Year observes, and where every card is."""

from typing import Annotated

from cardcoop_env.authoring import (
    CARDS,
    NO_CARD,
    Axis,
    Field,
    Places,
    Row,
    copy_field,
    has,
    left_of,
    places_from,
    put,
    rule,
    seats,
    write_bits,
    write_row,
)
from cardcoop_env.games.quiet_year.rules import (
    ABUNDANCES,
    CONTEMPT_TOKENS,
    DICE,
    ENTRIES,
    FAILED,
    LONGEST_PROJECT,
    MAX_PLAYERS,
    NO_OPTION,
    REMOVE_SCARCITY,
    ROWS,
    SCARCITIES,
    Year,
)

COLUMN_NAMES = "ABCDEFGHIJKL"
MAP = Axis("cell", [f"{column}{row + 1}" for row in range(ROWS) for column in COLUMN_NAMES])
SEATS, BY_DIE, BY_ENTRY, OPTIONS = seats(MAX_PLAYERS), Axis("die", DICE), Axis("entry", ENTRIES), Axis("option", 2)
PHASES = Axis(
    "phase",
    (
        *("naming", "sorting", "choosing an option", "adding an entry", "removing an entry", "choosing a project"),
        *("planning a project", "acting", "placing", "discussing", "offering contempt", "over"),
    ),
)
VARIANTS = Axis("variant", ("deep_forest", "short_game"))
IN_DECK, DRAWN, DISCARDED, SET_ASIDE = range(1, 5)  # as in `PLACES`


class Observation:
    map: Annotated[
        Row, Field.category("By rows: empty, a discovery, a project under way, finished, failed.", FAILED, MAP, none=0)
    ]
    gone: Annotated[Row, Field.flags("Cards drawn or discarded.", CARDS)]
    lists: Annotated[
        Row, Field.flags("The entries that are abundances, and those that are scarcities.", Axis("list", 2), BY_ENTRY)
    ]
    dice: Annotated[Row, Field.count("Weeks left on each die, and 0 for a free one.", LONGEST_PROJECT, BY_DIE)]
    sites: Annotated[Row, Field.one_of("Each die's place on the map, or -1.", MAP, BY_DIE, none=-1)]
    fresh: Annotated[Row, Field.flags("Dice placed this week.", BY_DIE)]
    contempt: Annotated[Row, Field.count("Each seat's contempt tokens.", CONTEMPT_TOKENS, SEATS)]
    phase: Annotated[Row, Field.flags("The phase, in the order of the table under Actions.", PHASES)]
    card: Annotated[int, Field.one_of("This week's card, or -1.", CARDS, none=-1)]
    effects: Annotated[
        Row, Field.category("The number of each option's effect, or -1.", REMOVE_SCARCITY, OPTIONS, low=-1, none=-1)
    ]
    delays: Annotated[
        Row, Field.count("The weeks by which each option delays a project.", LONGEST_PROJECT - 1, OPTIONS)
    ]
    chosen: Annotated[int, Field.one_of("The option chosen this week, 1 or 2, or else 0.", OPTIONS, first=1, none=0)]
    planned: Annotated[int, Field.count("The length of the project that is waiting for its place.", LONGEST_PROJECT)]
    actions_left: Annotated[int, Field.count("Actions not yet begun this week.", 2)]
    week: Annotated[int, Field.count("The week, and 0 during set-up.", 52)]
    active: Annotated[int, Field.one_of("The seat whose week it is.", SEATS)]
    to_move: Annotated[int, Field.one_of("The seat to move.", SEATS)]
    players: Annotated[int, Field.count("The number of players.", MAX_PLAYERS, low=2)]
    variants: Annotated[Row, Field.flags("`deep_forest`, `short_game`.", VARIANTS)]


@rule
def observe(game: Year, seat: int, seen: Observation) -> None:
    copy_field(seen.map, game.map)
    write_bits(seen.gone, game.drawn | game.discarded)
    write_row(seen.lists, ABUNDANCES, game.lists[ABUNDANCES])
    write_row(seen.lists, SCARCITIES, game.lists[SCARCITIES])
    for die in range(DICE):
        seen.dice[die] = game.dice[die]
        seen.sites[die] = game.sites[die] if game.dice[die] else -1
        seen.fresh[die] = has(game.fresh, die)
    for places in range(game.players):
        seen.contempt[places] = game.contempt[left_of(game, seat, places)]
    seen.phase[game.phase] = 1
    seen.card = game.card
    for option in range(2):
        seen.effects[option] = NO_OPTION if game.card == NO_CARD else game.effects[game.card, option]
        seen.delays[option] = 0 if game.card == NO_CARD else game.delays[game.card, option]
    seen.chosen = game.chosen + 1
    seen.planned, seen.actions_left, seen.week = game.planned, game.actions_left, game.week
    seen.active = places_from(game, seat, game.active)
    seen.to_move = places_from(game, seat, game.seat)
    seen.players = game.players
    seen.variants[0], seen.variants[1] = game.deep_forest, game.short_game


@rule
def locate(game: Year, where: Row) -> None:
    put(where, game.deck, IN_DECK)
    put(where, game.drawn, DRAWN)
    put(where, game.discarded, DISCARDED)
    put(where, game.set_aside, SET_ASIDE)


PLACES = Places(locate, ("deck", "drawn", "discarded", "set aside"), per_seat=())
