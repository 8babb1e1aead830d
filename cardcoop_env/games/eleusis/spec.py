from cardcoop_env.authoring import DECK, Dial, GameSpec, Named, Option, Rules, Start, pick
from cardcoop_env.games.common import OUR_OPEN_HANDS, TURNS_TO_WIN, standard_parts
from cardcoop_env.games.eleusis import family, guide, knowledge, leader, observation, picture, rules, words


def _arrange(game: rules.Eleusis, named: Named) -> None:
    """The rule is one that has a starter outside the hands."""
    for seat, hand in enumerate(named.by_seat("hands", rules.HAND_SIZE, DECK)):
        game.hands[seat] = hand or 0
    rest = DECK & ~named.taken
    if game.secret_is_given and not rest & family.LAST_CARDS[game.secret]:
        raise ValueError("the hands hold every card that could be the starter under the given rule")
    rules.choose_secret(game)
    while not rest & family.LAST_CARDS[game.secret]:
        rules.choose_secret(game)
    rules.deal_around(game, pick(game, rest & family.LAST_CARDS[game.secret]), rest)


SPEC = GameSpec(
    name="eleusis",
    title="Eleusis",
    version=0,
    kind="cooperative",
    players=(2, 3, 4, 5, 6),
    default_players=4,
    options={
        "rules": Option(
            "The tier that the secret rule is drawn from.", "all", choices=("all", *family.TIERS), ours=True
        ),
        "split": Option("The part of the family that it is drawn from.", "all", choices=family.SPLITS, ours=True),
        "rule": Option(
            "The secret rule of every deal, so that a person or a program can lead.",
            None,
            load=leader.load,
            loads="the English sentence of a rule of the family",
            default_text="drawn for each deal",
            secret=True,
        ),
        "deck_size": Option(
            "The most cards in the deck after the deal. Any others are set aside unseen.",
            rules.MAX_DECK,
            0,
            rules.MAX_DECK,
            ours=True,
        ),
        "open_hands": OUR_OPEN_HANDS,
    },
    dial=Dial("deck_size", range(rules.MAX_DECK, -1, -1)),
    refusal=leader.refusal,
    prepare=leader.prepare,
    variants={},
    outcomes={rules.RIGHT_GUESS: "right guess", rules.EMPTY_HAND: "empty hand", rules.DECK_OUT: "deck ran out"},
    max_steps=1_000,
    state=rules.Eleusis,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, knowledge.resample, rules.progress),
    # No symmetries: the family's tests name suits and ranks.
    start=Start(_arrange),
    **standard_parts(observation, words, guide, picture),
    measure=TURNS_TO_WIN,
)
