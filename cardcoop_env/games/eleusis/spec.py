from cardcoop_env.authoring import (
    DECK,
    OPEN_HANDS_OPTION,
    GameSpec,
    Measure,
    Named,
    Option,
    Rules,
    Start,
    Words,
    deal_named_hands,
    pick,
)
from cardcoop_env.games.eleusis import family, observation, picture, rules, words


def _arrange(game: rules.Eleusis, named: Named) -> None:
    """The rule is one that has a starter outside the hands."""
    deck = deal_named_hands(game, game.hands, DECK, rules.HAND_SIZE, named)
    rules.choose_secret(game)
    while not deck & family.LAST_CARDS[game.secret]:
        rules.choose_secret(game)
    rules.start_mainline(game, pick(game, deck & family.LAST_CARDS[game.secret]))
    game.deck = deck ^ 1 << game.last_card


SPEC = GameSpec(
    name="eleusis",
    title="Eleusis",
    version=0,
    kind="cooperative",
    players=(2, 3, 4, 5, 6),
    default_players=4,
    options={
        "rules": Option("The tier that the secret rule is drawn from.", "all", choices=("all", *family.TIERS)),
        "split": Option("The part of the family that it is drawn from.", "all", choices=family.SPLITS),
        "open_hands": OPEN_HANDS_OPTION,
    },
    variants={},
    outcomes={rules.RIGHT_GUESS: "right guess", rules.EMPTY_HAND: "empty hand", rules.DECK_OUT: "deck ran out"},
    max_steps=1_000,
    state=rules.Eleusis,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    moves=words.MOVES,
    places=observation.PLACES,
    # No symmetries: the family's tests name suits and ranks.
    start=Start(_arrange),
    words=Words(words.RULES, words.view, words.describe),
    picture=picture.scene,
    checked=False,
    measure=Measure("turns to win", rules.turns_taken, wins_only=True),
)
