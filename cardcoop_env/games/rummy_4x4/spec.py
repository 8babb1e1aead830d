import numpy as np

from cardcoop_env.authoring import (
    Array,
    Dial,
    GameSpec,
    Named,
    Option,
    Options,
    Rules,
    Start,
    Symmetry,
    Variant,
    count,
    deal_named_hands,
)
from cardcoop_env.games.common import OPEN_HANDS_READING, TURNS_TO_WIN, standard_parts
from cardcoop_env.games.rummy_4x4 import guide, knowledge, observation, picture, rules, words
from cardcoop_env.games.rummy_4x4.grid import CORNERS

_CELLS = np.arange(16).reshape(4, 4)
_MOST_SET_ASIDE = 32  # all that four players leave in the deck


def _refusal(players: int, variants: tuple[str, ...], options: Options) -> str | None:
    deck = 4 * options["highest_rank"] + 2 * ("jokers" in variants) - count(CORNERS) - players * options["hand_size"]
    if deck < 0:
        return f"highest_rank={options['highest_rank']} leaves too few cards for the hands and the corners"
    if options["set_aside"] > deck:
        return f"set_aside={options['set_aside']} is more than the {deck} cards that the deal leaves"
    return None


def _arrange(game: knowledge.Knowledge, named: Named) -> None:
    game.deck = deal_named_hands(game, game.hands, rules.whole_deck(game), game.hand_size, named)
    rules.lay_corners(game)
    knowledge.note_set_up(game)


def _turned(name: str, cells: Array, series: tuple[int, ...], corners: tuple[int, ...]) -> Symmetry:
    maps = {observation.GRID: cells.ravel().tolist(), words.SERIES: series}
    return Symmetry(name, maps, first_draws=lambda draws: [*draws[:-4], *(draws[corner - 4] for corner in corners)])


SPEC = GameSpec(
    name="rummy_4x4",
    title="4x4 Rummy",
    version=0,
    kind="cooperative",
    players=(1, 2, 3, 4),
    default_players=2,
    options={
        "hand_size": Option("Cards in a hand while the deck lasts.", 4, 1, rules.MAX_HAND),
        "open_hands": OPEN_HANDS_READING,
        "set_aside": Option("Cards of the deck that are never drawn or seen.", 0, 0, _MOST_SET_ASIDE, ours=True),
        "highest_rank": Option("The deck runs from the aces to this rank, 13 being the kings.", 13, 4, 13, ours=True),
        "may_leave": Option("A removal wins if it leaves at most this many cards on the grid.", 0, 0, 13, ours=True),
    },
    dial=Dial("set_aside", range(_MOST_SET_ASIDE + 1)),
    refusal=_refusal,
    variants={
        "jokers": Variant("easier", "Add two wild jokers. A removal that empties the table may not contain one."),
        "small_hands": Variant("harder", "Hands of 3.", sets={"hand_size": 3}),
    },
    outcomes={rules.TABLE_EMPTY: "table empty", rules.GRID_FULL: "grid full", rules.OUT_OF_CARDS: "out of cards"},
    max_steps=1_000,
    state=knowledge.Knowledge,
    rules=Rules(
        knowledge.reset, rules.legal_moves, knowledge.step, observation.observe, knowledge.resample, rules.progress
    ),
    symmetries=(
        _turned("left and right change places", _CELLS[:, ::-1], series=(1, 0, 2, 3, 4, 5), corners=(1, 0, 3, 2)),
        _turned("rows and columns change places", _CELLS.T, series=(3, 4, 5, 0, 1, 2), corners=(0, 2, 1, 3)),
    ),
    start=Start(_arrange),
    **standard_parts(observation, words, guide, picture),
    measure=TURNS_TO_WIN,
)
