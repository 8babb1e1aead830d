from cardcoop_env.authoring import SUITS_ALIKE, Dial, GameSpec, Measure, Option, Rules, Start, Variant, Words
from cardcoop_env.games.portraits import observation, picture, rules, start, words

SPEC = GameSpec(
    name="portraits",
    title="Portraits",
    version=0,
    kind="cooperative",
    players=(1, 2, 3, 4),
    default_players=2,
    options={
        "private_limit": Option(
            "Portraits that the private market has room for.", rules.MARKET_SIZE, 1, rules.MARKET_SIZE, ours=True
        ),
        "set_up_can_lose": Option(
            "A set-up that overflows the private market is a loss, and is not dealt again.", False, reading=True
        ),
    },
    dial=Dial("private_limit", range(rules.MARKET_SIZE, 0, -1)),
    variants={
        "any_suit": Variant("easier", "Assets, but not portraits, may be bought with any mix of suits."),
        "costly_swaps": Variant("harder", "An exchange between players takes the whole turn.", players=(2, 3, 4)),
    },
    outcomes={
        rules.ALL_PORTRAITS: "all portraits bought",
        rules.OVERFLOW: "private market overflowed",
        rules.FROZEN: "market frozen",
    },
    max_steps=20_000,
    state=rules.Portraits,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    moves=words.MOVES,
    places=observation.PLACES,
    symmetries=SUITS_ALIKE,
    start=Start(start.arrange, hands=False, layout=("public_market", "lines", "private_market")),
    words=Words(words.RULES, words.view, words.describe, words.name_move),
    picture=picture.scene,
    checked=False,
    measure=Measure("turns to win", rules.turns_taken, wins_only=True),
)
