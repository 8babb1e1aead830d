"""A game of Portraits that starts from named cards."""

from cardcoop_env.authoring import DECK, Named, count, deal
from cardcoop_env.games.portraits.payments import ASSETS, LINE_SIZE, PORTRAITS
from cardcoop_env.games.portraits.rules import MARKET_SIZE, Portraits, fill_line, must_deal_again, open_market


def arrange(game: Portraits, named: Named) -> None:
    """A named private market is the whole of it. Otherwise it takes the portraits that filling lines turns up."""
    public = named.cards("public_market", MARKET_SIZE, DECK)
    lines = named.by_seat("lines", LINE_SIZE, ASSETS)
    private = named.cards("private_market", None, PORTRAITS)
    if private and len(private) > game.private_limit:
        raise ValueError(f"private_market has room for {game.private_limit} portraits, not {len(private)}")
    unnamed, fill = DECK & ~named.taken, fill_line if private is None else _fill_with_assets
    while True:
        game.public = _as_set(public) if public else deal(game, unnamed, MARKET_SIZE)
        game.private, game.draw_pile = _as_set(private or []), unnamed & ~game.public
        for seat, line in enumerate(lines):
            game.lines[seat] = line or 0
            fill(game, seat)
        if not must_deal_again(game):
            break
    open_market(game)


def _as_set(cards: list[int]) -> int:
    return sum(1 << card for card in cards)


def _fill_with_assets(game: Portraits, seat: int) -> None:
    game.lines[seat] |= deal(game, game.draw_pile & ASSETS, LINE_SIZE - count(game.lines[seat]))
    game.draw_pile &= ~game.lines[seat]
