from cardcoop_env.authoring import (
    DECK,
    SUITS_ALIKE,
    GameSpec,
    Measure,
    Named,
    Rules,
    Start,
    Variant,
    Words,
    count,
    deal,
)
from cardcoop_env.games.portraits import observation, picture, rules, words


def _arrange(game: rules.Portraits, named: Named) -> None:
    """A private market that is named is the whole of it. Otherwise it takes the portraits that filling lines turns up."""
    public = named.cards("public_market", rules.MARKET_SIZE, DECK)
    lines = named.by_seat("lines", rules.LINE_SIZE, rules.ASSETS)
    private = named.cards("private_market", None, rules.PORTRAITS)
    game.private = sum(1 << card for card in private or ())
    if rules.overflows(game):
        raise ValueError(f"private_market cannot hold {count(game.private)} portraits")
    fill = rules.fill_line if private is None else _fill_with_assets
    while True:
        unnamed = DECK & ~named.taken
        game.public = sum(1 << card for card in public) if public else deal(game, unnamed, rules.MARKET_SIZE)
        game.draw_pile = unnamed & ~game.public
        for seat, line in enumerate(lines):
            game.lines[seat] = line or 0
            fill(game, seat)
        if not rules.overflows(game):
            break
        game.private = 0
    rules.open_market(game)


def _fill_with_assets(game: rules.Portraits, seat: int) -> None:
    game.lines[seat] |= deal(game, game.draw_pile & rules.ASSETS, rules.LINE_SIZE - count(game.lines[seat]))
    game.draw_pile &= ~game.lines[seat]


SPEC = GameSpec(
    name="portraits",
    title="Portraits",
    version=0,
    kind="cooperative",
    players=(1, 2, 3, 4),
    default_players=2,
    options={},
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
    start=Start(_arrange, hands=False, layout=("public_market", "lines", "private_market")),
    words=Words(words.RULES, words.view, words.describe, words.name_move),
    picture=picture.scene,
    checked=False,
    measure=Measure("turns to win", rules.turns_taken, wins_only=True),
)
