"""Hanabi's declaration."""

from cardcoop_env.authoring import Dial, GameSpec, Measure, Named, Option, Rules, Start, Variant, Words
from cardcoop_hanabi import observation, picture, rules, words
from cardcoop_hanabi.cards import DECK, EVERY_CARD, FIRST_COPY


def _arrange(game: rules.Hanabi, named: Named) -> None:
    for seat, hand in enumerate(named.lists_by_seat("hands", rules.full_hand(game))):
        for card in hand or ():
            rules.hold(game, seat, FIRST_COPY[card])
    draws = named.cards("deck", None) or []
    rules.stock(game, EVERY_CARD & ~named.taken)
    missing = game.players * rules.full_hand(game) - sum(game.hand_sizes[seat] for seat in range(game.players))
    if 0 < game.deck_size < missing:
        raise ValueError("too few cards are left for the hands; name fewer cards, or all of them")
    if game.deck_size == 0:  # every card is named, so any hand that is not gets the deck's first
        _stack(game, draws)
        draws = []
    rules.set_up(game)
    _stack(game, draws)


def _stack(game: rules.Hanabi, cards: list[int]) -> None:
    """Puts cards on top of the deck, to be drawn in this order."""
    for card in reversed(cards):
        game.deck[game.deck_size] = FIRST_COPY[card]
        game.deck_size, game.stacked = game.deck_size + 1, game.stacked + 1


SPEC = GameSpec(
    name="hanabi",
    players=(2, 3, 4, 5),
    options={
        "hint_tokens": Option("Hint tokens at the start, and the most there can be.", 8, 1, rules.MAX_TOKENS),
        "lives": Option("The number of misplays that loses the game.", 3, 1, rules.MAX_LIVES),
        "target": Option("The score that wins, and ends the game.", rules.PERFECT, 1, rules.PERFECT, ours=True),
    },
    variants={
        "few_hints": Variant("harder", "Four hint tokens.", sets={"hint_tokens": 4}),
        "one_life": Variant("harder", "The first misplay loses.", sets={"lives": 1}),
    },
    dial=Dial("target", range(15, rules.PERFECT + 1)),
    outcomes={
        rules.TARGET_REACHED: "target reached",
        rules.OUT_OF_LIVES: "out of lives",
        rules.OUT_OF_TURNS: "out of turns",
    },
    max_steps=1_000,
    deck=DECK,
    state=rules.Hanabi,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    moves=words.MOVES,
    places=observation.PLACES,
    symmetries=DECK.suits_alike(),
    start=Start(_arrange, deck=True),
    measure=Measure("score", rules.score, better="higher"),
    words=Words(words.RULES, words.view, words.describe, words.name_move, words.guide, words.consequences),
    picture=picture.scene,
)
