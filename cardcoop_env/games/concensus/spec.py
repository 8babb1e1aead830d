from cardcoop_env.authoring import (
    DECK,
    SUITS_ALIKE,
    Dial,
    GameSpec,
    Measure,
    Named,
    Option,
    Options,
    Rules,
    Start,
    Variant,
    deal_named_hands,
    pick,
)
from cardcoop_env.games.common import OUR_OPEN_HANDS, standard_parts
from cardcoop_env.games.concensus import guide, knowledge, observation, picture, rules, words


def _most_cards(players: int) -> int:
    return min(rules.MAX_HAND, (rules.DECK_SIZE - 1) // players)  # one card is turned up


def _refusal(players: int, variants: tuple[str, ...], options: Options) -> str | None:
    hand_size, max_deals = options["hand_size"], options["max_deals"]
    if hand_size > _most_cards(players):
        return f"the deck allows {players} players at most hand_size={_most_cards(players)}, not {hand_size}"
    if max_deals < hand_size:
        return f"max_deals={max_deals} is fewer than the {hand_size} deals that hand_size={hand_size} needs"
    return None


def _arrange(game: rules.Table, named: Named) -> None:
    """Only the first deal can be named."""
    rules.reset(game)
    upcard = named.card("upcard", DECK)
    undealt = deal_named_hands(game, game.hands, DECK, game.deal_size, named)
    if upcard is None:
        upcard = pick(game, undealt)
    rules.open_bidding(game, game.dealer, undealt | (1 << upcard), upcard)


SPEC = GameSpec(
    name="concensus",
    title="Concensus",
    version=0,
    kind="cooperative",
    players=(3, 4, 5, 6, 7),
    default_players=4,
    options={
        "hand_size": Option(
            "Cards for each player in the first deal.",
            lambda players, options: _most_cards(players),
            1,
            rules.MAX_HAND,
            default_text="10 for 3-5 players, 8 for 6, 7 for 7",
        ),
        "max_deals": Option(
            "The team loses if this many deals are not enough.",
            lambda players, options: 3 * options["hand_size"],
            1,
            rules.MAX_DEALS,
            default_text="3 times `hand_size`",
            ours=True,
        ),
        "finer_progress": Option(
            "The shaped reward also charges a missed deal for its unplayed tricks. Play is the same.", False, ours=True
        ),
        "open_hands": OUR_OPEN_HANDS,
    },
    dial=Dial("max_deals", range(36, 13, -1)),
    variants={"lives": Variant("harder", "Start with 5 lives. An exact deal gains one and a missed deal costs one.")},
    outcomes={
        rules.ALL_EXACT: "reached zero cards",
        rules.OUT_OF_DEALS: "out of deals",
        rules.OUT_OF_LIVES: "out of lives",
    },
    max_steps=10_000,
    state=knowledge.Knowledge,
    rules=Rules(
        rules.reset, rules.legal_moves, knowledge.step, observation.observe, knowledge.resample, rules.progress
    ),
    symmetries=SUITS_ALIKE,  # the trump suit is relabelled with the rest
    start=Start(_arrange, layout=("upcard",)),
    **standard_parts(observation, words, guide, picture),
    measure=Measure("deals needed", rules.deals_needed, better="lower"),
    refusal=_refusal,
)
