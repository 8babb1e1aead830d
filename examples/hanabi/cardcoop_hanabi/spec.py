"""Hanabi's declaration."""

from dataclasses import replace

from cardcoop_env.authoring import (
    Dial,
    GameSpec,
    Measure,
    Named,
    Option,
    Options,
    Rules,
    Start,
    Symmetry,
    Variant,
    Words,
)
from cardcoop_hanabi import observation, picture, rules, words
from cardcoop_hanabi.cards import COLOURS, DECK, FIRST_COPY, LETTERS, PER_COLOUR, TOP


def _arrange(game: rules.Hanabi, named: Named) -> None:
    for seat, hand in enumerate(named.lists_by_seat("hands", game.hand_size)):
        for card in hand or ():
            rules.hold(game, seat, FIRST_COPY[card])
    draws = named.cards("deck", None) or []
    if named.taken & ~rules.cards_in_play(game):
        raise ValueError(f"only the colours {', '.join(LETTERS[: game.colours])} are in play")
    rules.stock(game, rules.cards_in_play(game) & ~named.taken)
    missing = game.players * game.hand_size - sum(game.hand_sizes[seat] for seat in range(game.players))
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


def _refusal(players: int, variants: tuple[str, ...], options: Options) -> str | None:
    colours = options["colours"]
    if options["target"] > TOP * colours:
        return f"colours={colours} allows a score of {TOP * colours}, and not target={options['target']}"
    if players * options["hand_size"] >= PER_COLOUR * colours:
        return f"colours={colours} leaves no deck after {players} hands of {options['hand_size']}"
    return None


def _colours_alike(colours: int) -> list[Symmetry]:
    """The symmetries of the game with so many colours."""
    alike = DECK.suits_alike(colours)
    return [replace(one, holds=lambda players, variants, options: options["colours"] == colours) for one in alike]


SPEC = GameSpec(
    name="hanabi",
    players=(2, 3, 4, 5),
    options={
        "hint_tokens": Option("Hint tokens at the start, and the most there can be.", 8, 1, rules.MAX_TOKENS),
        "lives": Option("The number of misplays that loses the game.", 3, 1, rules.MAX_LIVES),
        "colours": Option("How many colours are in play.", COLOURS, 1, COLOURS),
        "hand_size": Option(
            "Cards in a hand.",
            lambda players, options: 5 if players <= 3 else 4,
            1,
            rules.MAX_HAND,
            default_text="5, or 4 for four or five players",
        ),
        "target": Option(
            "The score that wins, and ends the game.",
            lambda players, options: TOP * options["colours"],
            1,
            rules.PERFECT,
            default_text="5 for each colour",
            ours=True,
        ),
    },
    variants={
        "few_hints": Variant("harder", "Four hint tokens.", sets={"hint_tokens": 4}),
        "one_life": Variant("harder", "The first misplay loses.", sets={"lives": 1}),
    },
    dial=Dial("target", range(15, rules.PERFECT + 1)),
    tasks={"full": {}, "small": {"colours": 2, "hand_size": 2, "hint_tokens": 3, "lives": 1}},
    refusal=_refusal,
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
    symmetries=[symmetry for colours in range(COLOURS, 1, -1) for symmetry in _colours_alike(colours)],
    start=Start(_arrange, deck=True),
    measure=Measure("score", rules.score, better="higher"),
    words=Words(words.RULES, words.view, words.describe, words.name_move, words.guide, words.consequences),
    picture=picture.scene,
)
