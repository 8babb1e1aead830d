from dataclasses import replace

from cardcoop_env.authoring import (
    COLOURS_ALIKE,
    DECK,
    JACK,
    STANDARD_DECK,
    Dial,
    GameSpec,
    Named,
    Option,
    Options,
    Rules,
    Start,
    Variant,
    deal_named_hands,
)
from cardcoop_env.games.common import OPEN_HANDS_READING, TURNS_TO_WIN, standard_parts
from cardcoop_env.games.splitting_stacks import guide, knowledge, observation, picture, rules, words


def _refusal(players: int, variants: tuple[str, ...], options: Options) -> str | None:
    if options["hand_size"] > options["hand_limit"]:
        return f"hand_size={options['hand_size']} is above hand_limit={options['hand_limit']}"
    return None


def _arrange(game: rules.Stacks, named: Named) -> None:
    game.deck = deal_named_hands(game, game.hands, DECK, game.hand_size, named)
    rules.start_stacks(game)


# With two players nobody plays upward or downward, so the circle of ranks can be mirrored in the jack.
_RANKS_REVERSED = replace(
    STANDARD_DECK.rank_symmetry("the ranks run the other way", [(2 * JACK - rank) % 13 for rank in range(13)]),
    holds=lambda players, variants, options: players == 2 and "royal_rotation" not in variants,
)


SPEC = GameSpec(
    name="splitting_stacks",
    title="Splitting Stacks",
    version=0,
    kind="cooperative",
    players=(2, 3, 4),
    default_players=3,
    options={
        "hand_size": Option("Cards dealt to each player.", 4, 1, 10),
        "hand_limit": Option("No draw or gift may take a hand above this.", 8, 1, observation.MAX_HAND),
        "deck_reserve": Option("The last cards of the deck, which may never be drawn.", 0, 0, 48, ours=True),
        "open_hands": OPEN_HANDS_READING,
        "split_opens_other_end": Option(
            "A split's new stack is topped by the card that the old stack began with.", False, reading=True
        ),
        "new_stack_counts_from_one": Option(
            "A split's new stack counts as one card, so its first split comes a card sooner.", False, reading=True
        ),
        "starter_not_counted": Option(
            "A starter does not count, so its stack's first split comes a card later.", False, reading=True
        ),
    },
    dial=Dial("deck_reserve", range(25)),
    variants={
        "two_stacks": Variant("harder", "Start with two stacks."),
        "late_split": Variant("harder", "Stacks split at every fifth card."),
        "royal_rotation": Variant("harder", "Queens and kings rotate the roles too."),
    },
    outcomes={rules.HANDS_EMPTY: "all hands empty", rules.STUCK: "stuck"},
    max_steps=5_000,
    state=knowledge.Knowledge,
    rules=Rules(
        rules.reset, rules.legal_moves, knowledge.step, observation.observe, knowledge.resample, rules.progress
    ),
    symmetries=(*COLOURS_ALIKE, _RANKS_REVERSED),
    start=Start(_arrange),
    **standard_parts(observation, words, guide, picture),
    measure=TURNS_TO_WIN,
    refusal=_refusal,
)
