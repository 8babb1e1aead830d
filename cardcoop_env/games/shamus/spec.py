from cardcoop_env.authoring import (
    DECK,
    SUITS_ALIKE,
    Dial,
    GameSpec,
    Measure,
    Named,
    Option,
    Rules,
    Start,
    Variant,
    deal_named_hands,
)
from cardcoop_env.games.common import OUR_OPEN_HANDS, standard_parts
from cardcoop_env.games.shamus import guide, knowledge, observation, picture, rules, words


def _arrange(game: rules.Shamus, named: Named) -> None:
    game.stock = deal_named_hands(game, game.hands, DECK, rules.HAND_SIZE, named)
    rules.lay_circle(game)


FEWEST_TURNS, MOST_TURNS = rules.CIRCLE_SIZE // rules.MOST_DROPPED, observation.MAX_UNO_DRAWS

SPEC = GameSpec(
    name="shamus",
    title="Shamus",
    version=0,
    kind="cooperative",
    players=(2, 4),
    default_players=2,
    options={
        "circle_turns": Option(
            "The turns that the Circle lasts. Its first cards fall later, or two at a time.",
            rules.CIRCLE_SIZE,
            FEWEST_TURNS,
            MOST_TURNS,
            ours=True,
        ),
        "open_hands": OUR_OPEN_HANDS,
    },
    dial=Dial("circle_turns", range(MOST_TURNS, FEWEST_TURNS - 1, -1)),
    variants={"senior_only": Variant(None, "Only Senior counts, and the game is lost once it is gone.")},
    outcomes={
        rules.SENIOR: "senior",
        rules.JUNIOR: "junior",
        rules.CIRCLE_OUT: "circle ran out",
        rules.SENIOR_GONE: "senior gone",
    },
    max_steps=1_000,
    state=knowledge.Knowledge,
    rules=Rules(
        rules.reset, rules.legal_moves, knowledge.step, observation.observe, knowledge.resample, rules.progress
    ),
    symmetries=SUITS_ALIKE,
    start=Start(_arrange),
    **standard_parts(observation, words, guide, picture),
    measure=Measure("Circle cards left at a win", rules.circle_cards_left, wins_only=True),
)
