from tests.decoding import flags, from_viewer, number_of, open_hands, padded, relative

SUITS = ["clubs", "diamonds", "hearts", "spades"]


def observation_from(view):
    return {
        "hand": flags(view["hands"][view["seat"]]),
        "gone": flags([*view["played"], view["upcard"]]),
        "voids": padded([suit in voids for voids in from_viewer(view, view["voids"]) for suit in SUITS], 28),
        "trump": [suit == view["trump"] for suit in SUITS],
        "led_suit": [suit == view["led_suit"] for suit in SUITS],
        "bids": padded([-1 if bid is None else bid for bid in from_viewer(view, view["bids"])], 7, -1),
        "tricks": padded(from_viewer(view, view["tricks"]), 7),
        **{key: padded([*map(number_of, from_viewer(view, view[key]))], 7, -1) for key in ("trick", "last_trick")},
        **{key: relative(view, view[key]) for key in ("winning_seat", "leader", "dealer", "to_move")},
        **{key: view[key] for key in ("unbid", "tricks_left", "deal_size", "players")},
        "deals_left": view["max_deals"] - view["deals"],
        "lives_left": view["lives"] or 0,
        "lives": "lives" in view["variants"],
        "open_hands": open_hands(view),
    }
