from cardcoop_env.authoring import DECK, SUITS_ALIKE, Dial, GameSpec, Named, Option, Rules, Start, Variant, count, deal
from cardcoop_env.games.common import TURNS_TO_WIN, standard_parts
from cardcoop_env.games.portraits import guide, knowledge, observation, picture, rules, words
from cardcoop_env.games.portraits.payments import ASSETS, LINE_SIZE, PORTRAITS


def _arrange(game: rules.Portraits, named: Named) -> None:
    """A named private market is the whole of it. Otherwise it takes the portraits that filling lines turns up."""
    public = named.cards("public_market", rules.MARKET_SIZE, DECK)
    lines = named.by_seat("lines", LINE_SIZE, ASSETS)
    private = named.cards("private_market", None, PORTRAITS)
    if private and len(private) > game.private_limit:
        raise ValueError(f"private_market has room for {game.private_limit} portraits, not {len(private)}")
    unnamed, fill = DECK & ~named.taken, rules.fill_line if private is None else _fill_with_assets
    while True:
        game.public = _as_set(public) if public else deal(game, unnamed, rules.MARKET_SIZE)
        game.private, game.draw_pile = _as_set(private or []), unnamed & ~game.public
        for seat, line in enumerate(lines):
            game.lines[seat] = line or 0
            fill(game, seat)
        if not rules.must_deal_again(game):
            break
    rules.open_market(game)


def _as_set(cards: list[int]) -> int:
    return sum(1 << card for card in cards)


def _fill_with_assets(game: rules.Portraits, seat: int) -> None:
    game.lines[seat] |= deal(game, game.draw_pile & ASSETS, LINE_SIZE - count(game.lines[seat]))
    game.draw_pile &= ~game.lines[seat]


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
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, knowledge.resample, rules.progress),
    symmetries=SUITS_ALIKE,
    start=Start(_arrange, hands=False, layout=("public_market", "lines", "private_market")),
    **standard_parts(observation, words, guide, picture),
    measure=TURNS_TO_WIN,
)
