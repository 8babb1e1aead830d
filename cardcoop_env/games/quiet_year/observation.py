"""What a seat of The Quiet Year knows: everything but the cards to come and those that a short game sets aside."""

from typing import Annotated

from cardcoop_env.core.bits import has
from cardcoop_env.core.buffers import copy_field, write_bits, write_row
from cardcoop_env.core.cards import NO_CARD
from cardcoop_env.core.game import left_of, places_from
from cardcoop_env.core.jit import rule
from cardcoop_env.core.layout import Field
from cardcoop_env.core.records import Row
from cardcoop_env.games.quiet_year.rules import (
    ABUNDANCES,
    CONTEMPT_TOKENS,
    DICE,
    ENTRIES,
    FAILED,
    LONGEST_PROJECT,
    MAX_PLAYERS,
    NO_OPTION,
    OVER,
    PLACES,
    REMOVE_SCARCITY,
    SCARCITIES,
    Year,
    shorten,
)


class Observation:
    map: Annotated[Row, Field("By rows: empty, a discovery, a project under way, finished, failed.", FAILED, (PLACES,))]
    gone: Annotated[Row, Field("Cards drawn or discarded.", shape=(52,))]
    lists: Annotated[Row, Field("The entries that are abundances, and those that are scarcities.", shape=(2, ENTRIES))]
    dice: Annotated[Row, Field("Weeks left on each die, and 0 for a free one.", LONGEST_PROJECT, (DICE,))]
    sites: Annotated[Row, Field("Each die's place on the map, or -1.", PLACES - 1, (DICE,), low=-1)]
    fresh: Annotated[Row, Field("Dice placed this week.", shape=(DICE,))]
    contempt: Annotated[Row, Field("Each seat's contempt tokens.", CONTEMPT_TOKENS, (MAX_PLAYERS,))]
    phase: Annotated[Row, Field("The phase, in the order of the table under Actions.", shape=(OVER + 1,))]
    card: Annotated[int, Field("This week's card, or -1.", 51, low=-1)]
    effects: Annotated[Row, Field("The number of each option's effect, or -1.", REMOVE_SCARCITY, (2,), low=-1)]
    delays: Annotated[Row, Field("The weeks by which each option delays a project.", LONGEST_PROJECT - 1, (2,))]
    chosen: Annotated[int, Field("The option chosen this week, 1 or 2, or else 0.", 2)]
    planned: Annotated[int, Field("The length of the project that is waiting for its place.", LONGEST_PROJECT)]
    actions_left: Annotated[int, Field("Actions not yet begun this week.", 2)]
    week: Annotated[int, Field("The week, and 0 during set-up.", 52)]
    active: Annotated[int, Field("The seat whose week it is.", MAX_PLAYERS - 1)]
    to_move: Annotated[int, Field("The seat to move.", MAX_PLAYERS - 1)]
    players: Annotated[int, Field("The number of players.", MAX_PLAYERS, low=2)]
    variants: Annotated[Row, Field("`deep_forest`, `short_game`.", shape=(2,))]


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
    write_bits(seen.variants, game.deep_forest | game.short_game << 1)


@rule
def resample(game: Year, seat: int) -> None:
    if game.short_game:
        game.deck |= game.set_aside
        shorten(game)
