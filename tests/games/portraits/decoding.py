from tests.decoding import flags, from_viewer, number_of, padded, relative

PAYS = dict(zip("23456789TA", range(2, 12), strict=True))


def observation_from(view):
    lines = from_viewer(view, view["lines"])
    return {
        "line": flags(lines[0]),
        "teammates": flags([name for line in lines[1:] for name in line]),
        "markets": flags(view["public_market"] + view["private_market"]),
        "draw_pile": flags(view["draw_pile"]),
        "private": [rank + suit in view["private_market"] for suit in "CDHS" for rank in "JQK"],
        "lines": padded([padded(list(map(number_of, line)), 5, -1) for line in lines], 4, [-1] * 5),
        "worth": [sum(PAYS[name[0]] for name in lines[0] if name[1] == suit) for suit in "CDHS"],
        "wanted": number_of(view["wanted"]),
        "exchanges": view["exchanges"],
        "idle_turns": view["idle_turns"],
        "vault_size": len(view["vault"]),
        "to_move": relative(view, view["to_move"]),
        "players": view["players"],
        "variants": [name in view["variants"] for name in ("any_suit", "costly_swaps")],
    }
