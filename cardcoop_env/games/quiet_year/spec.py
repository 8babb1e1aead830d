import numpy as np

from cardcoop_env.authoring import (
    DECK,
    GameSpec,
    Measure,
    Named,
    Option,
    Rules,
    Start,
    Symmetry,
    Variant,
    card_name,
    count,
    has,
    whole_suit,
)
from cardcoop_env.games.common import standard_parts
from cardcoop_env.games.quiet_year import chronicle, guide, knowledge, observation, oracle, picture, rules, words

_MAP = np.arange(rules.PLACES).reshape(rules.ROWS, rules.COLUMNS)


def _arrange(game: rules.Year, named: Named) -> None:
    rules.reset(game)
    if named.parts.get("set_aside") and not game.short_game:
        raise ValueError("set_aside needs the variant short_game")
    if named.cards("set_aside", count(game.set_aside), DECK ^ (1 << rules.LAST_CARD)):
        even = all(count(named.taken & whole_suit(suit)) == rules.SET_ASIDE_PER_SUIT for suit in rules.SEASONS)
        if not (even and has(named.taken, rules.double_card(game))):
            raise ValueError(
                f"set_aside needs four cards of each suit, {card_name(rules.double_card(game))} among them"
            )
        game.set_aside, game.deck = named.taken, DECK ^ named.taken


SPEC = GameSpec(
    name="quiet_year",
    title="The Quiet Year",
    version=0,
    kind="story",
    players=(2, 3, 4),
    default_players=3,
    options={
        "oracle": Option(
            "A TOML file of each card's options.", None, load=oracle.load, default_text="the setting's own"
        ),
    },
    variants={
        "deep_forest": Variant(None, "The Deep Forest: adoptions and taboos, uncovering and agreeing."),
        "short_game": Variant(None, "Four cards fewer in each season."),
    },
    outcomes={rules.YEAR_OVER: "the year is over"},
    max_steps=5_000,
    state=rules.Year,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, knowledge.resample),
    symmetries=(
        Symmetry("east and west change places", {observation.MAP: _MAP[:, ::-1].ravel().tolist()}),
        Symmetry("north and south change places", {observation.MAP: _MAP[::-1].ravel().tolist()}),
    ),
    start=Start(_arrange, hands=False, layout=("set_aside",)),
    chronicle=chronicle.CHRONICLE,
    **standard_parts(observation, words, guide, picture),
    measure=Measure("weeks", rules.weeks_played),
    prepare=oracle.prepare,
)
