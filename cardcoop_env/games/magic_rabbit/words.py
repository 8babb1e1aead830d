"""Magic Rabbit in words. Piles count from 1 here."""

from cardcoop_env.authoring import PLAYING, Move, Options, View, count, has, lowest, members, remarks
from cardcoop_env.games.magic_rabbit import rules
from cardcoop_env.games.magic_rabbit.doves import PILES, ROW, exchanged
from cardcoop_env.games.magic_rabbit.knowledge import Knowledge, known_to, singled_out
from cardcoop_env.games.magic_rabbit.observation import BY_PILE, DEEDS, DOVES, kind_of
from cardcoop_env.games.magic_rabbit.rules import FLY, STOP, SWAP_HATS, SWAP_PILES, TOUCHED, Rabbits

RULES = """\
Nine piles lie in a row, each a face-down rabbit (1 to 9) under a face-up hat (1 to 9). The team wins if, when its
turns run out, every pile n holds hat n and rabbit n. While the hats are in order you may stop the clock instead of
taking a turn; the row is then judged as it lies.
On your turn do one thing, touching no pile that has a dove: look in secret at one rabbit, swap two hats, or swap two
whole piles. Then you may move one dove to a pile that has none. Everyone sees what you did, but not the rabbit.
The table also lists claims, which may be false and are no part of the rules. Swapping the hat of a rabbit that you
have seen claims that its new hat is right, and swapping its pile claims that its new place is right. Nothing is
claimed for a rabbit that has a claim still, if both rabbits would qualify, or if the swap leaves a claimed rabbit with
hat n on pile n. After seeing a rabbit, choosing to leave the doves claims that its hat is right; under
doves_follow_looks, covering a pile n with hat n claims that instead, if nobody else has seen the rabbit.
Variants. reversed_rabbits: pile n needs hat n and rabbit 10 - n. joker_rabbit: one rabbit shows as a joker, and counts
as the missing number. show_others: a look shows the rabbit to everyone but the looker. four_doves, five_doves: more
doves. lazy_doves: a dove moves only to a neighbouring pile. lovebirds: two doves stay neighbours, one moving by hopping
over the other. owl: one dove is an owl, and no dove may be next to it. doves_follow_looks: a dove moves only after a
look, and only onto that pile."""

MOVES = (
    *Move.each("look at pile {}", BY_PILE),
    *(
        Move(f"{verb} {left + 1} and {right + 1}", verb, BY_PILE[left], BY_PILE[right], ordered=False)
        for verb in ("swap hats on piles", "swap piles")
        for left, right in rules.PAIRS
    ),
    Move("stop the clock"),
    Move("leave the doves"),
    *Move.each("move dove {} to pile {}", DOVES, BY_PILE),
)
_TELLS = "This tells your partners, and an agent will believe it, that"


def name_move(game: Rabbits, action: int) -> str | None:
    if action < FLY:
        return None
    source, target = rules.flight_of(action, game.doves)
    return f"move dove from pile {source + 1} to pile {target + 1}"


def _numbers(piles: int) -> list[int]:
    return [pile + 1 for pile in members(piles)]


def _number(pile: int) -> int | None:
    return lowest(pile) + 1 if pile else None


def _last_turn(game: Rabbits) -> View | None:
    if game.last_deed in (rules.NO_DEED, STOP):
        return None
    return {
        "seat": int(game.last_seat),
        "deed": DEEDS.labels[kind_of(game.last_deed)],
        "piles": _numbers(TOUCHED[game.last_deed]),
        "dove_from": _number(game.flown_from),
        "dove_to": _number(game.flown_to),
    }


def _last_move(game: Rabbits) -> str | None:
    turn = _last_turn(game)
    if turn is None:
        return f"player_{game.last_seat} stopped the clock" if game.last_deed == STOP else None
    deed = {"look": "looked at pile", "swap hats": "swapped the hats on piles", "swap piles": "swapped piles"}
    flight = f", then moved a dove from pile {turn['dove_from']} to pile {turn['dove_to']}" if turn["dove_to"] else ""
    return f"player_{turn['seat']} {deed[turn['deed']]} {' and '.join(map(str, turn['piles']))}{flight}"


def _swap_claims(game: Knowledge, swap: int) -> bool:
    """Whether this swap would make a claim, from the sets as it would leave them."""
    pair, sighted = int(TOUCHED[swap]), int(game.sighted[game.seat])
    if not pair & sighted:
        return False
    left, right = members(pair)
    matching = (
        game.matching & ~pair | int(game.hat[right] == left + 1) << left | int(game.hat[left] == right + 1) << right
    )
    if swap < SWAP_PILES:
        return singled_out(pair, sighted, game.hat_claims & ~pair | game.place_claims, matching) != 0
    claimed = exchanged(game.hat_claims, pair) | game.place_claims & ~pair
    return singled_out(pair, exchanged(sighted, pair), claimed, matching) != 0


def _dove_warnings(game: Knowledge) -> dict[str, str]:
    looked_at = int(TOUCHED[game.last_deed])
    if game.last_deed >= SWAP_HATS or game.show_others or looked_at & (game.hat_claims | game.place_claims):
        return {}
    warning = f"{_TELLS} the rabbit on pile {_number(looked_at)} has its right hat."
    if not game.doves_follow_looks:
        return {MOVES[rules.LEAVE_DOVES].name: f"{warning} If it has not, move a dove."}
    if any(looked_at & game.sighted[seat] for seat in range(game.players) if seat != game.seat):
        return {}
    flights = members(game.flights) if looked_at & game.matching else ()
    return {str(name_move(game, FLY + flight)): f"{warning} If it has not, leave the doves." for flight in flights}


def _move_warnings(game: Knowledge) -> dict[str, str]:
    """The moves that make a claim, which a newcomer could make without knowing it."""
    if game.hide_claims or game.outcome != PLAYING:
        return {}
    if game.flights:
        return _dove_warnings(game)
    return {
        MOVES[swap].name: f"{_TELLS} the unclaimed rabbit that you have seen "
        + ("now has its right hat." if swap < SWAP_PILES else "is now on its right pile.")
        for swap in range(SWAP_HATS, STOP)
        if not TOUCHED[swap] & game.doves and _swap_claims(game, swap)
    }


def _end_reason(game: Rabbits, seat: int | None) -> str | None:
    if game.outcome not in (rules.OUT_OF_TIME, rules.STOPPED_EARLY):
        return "every hat and rabbit is on its right pile" if game.outcome == rules.SORTED else None
    cause = "its turns ran out" if game.outcome == rules.OUT_OF_TIME else f"player_{game.last_seat} stopped the clock"
    wrong = {"hat": ROW & ~game.matching, "rabbit": ROW & ~rules.rabbits_at_home(game) if seat is None else 0}
    faults = [
        f"the wrong {thing} on pile{'s' * (count(piles) > 1)} {', '.join(map(str, _numbers(piles)))}"
        for thing, piles in wrong.items()
        if piles
    ]
    return f"{cause} with {' and '.join(faults) or 'some rabbits on the wrong piles'}"


def view(game: Knowledge, seat: int | None, options: Options) -> View:
    numbers, joker = (ROW, game.joker) if seat is None else known_to(game, seat)
    piles, seats = range(PILES), range(game.players)
    return {
        "hats": [int(game.hat[pile]) for pile in piles],
        "rabbits": [int(game.rabbit[pile]) if has(numbers, pile) else None for pile in piles],
        "joker": _number(joker),
        "doves": _numbers(game.doves),
        "owl": _number(game.owl_pile),
        "lovebirds": _numbers(game.lovebird_piles),
        "looked_by": [[other for other in seats if has(game.looked[other], pile)] for pile in piles],
        "seen_by": [[other for other in seats if has(game.sighted[other], pile)] for pile in piles],
        "hat_moved_by": [int(game.hat_mover[pile]) - 1 if game.hat_mover[pile] else None for pile in piles],
        "pile_moved_by": [int(game.pile_mover[pile]) - 1 if game.pile_mover[pile] else None for pile in piles],
        "hat_claims": _numbers(game.hat_claims),
        "place_claims": _numbers(game.place_claims),
        "phase": "moving a dove" if game.flights else "acting",
        "turns": int(game.turns),
        "max_turns": int(game.max_turns),
        "last_turn": _last_turn(game),
        "last_move": _last_move(game),
        **remarks(
            mid_move="begun" if game.flights else None,
            can_take_back=bool(game.flights and game.last_deed >= SWAP_HATS),
            move_warnings=_move_warnings(game) if seat in (None, game.seat) else None,
            end_reason=_end_reason(game, seat),
        ),
    }


def bird_on(view: View, pile: int) -> str | None:
    if pile not in view["doves"]:
        return None
    return "owl" if pile == view["owl"] else "lovebird" if pile in view["lovebirds"] else "dove"


def _describe_pile(view: View, pile: int) -> str:
    index = pile - 1
    rabbit = view["rabbits"][index] or "unknown"
    notes = [f"hat {view['hats'][index]}", f"rabbit {rabbit}" + (" (the joker)" if pile == view["joker"] else "")]
    if bird := bird_on(view, pile):
        notes.append(bird)
    if view["seen_by"][index]:
        notes.append("seen by " + " and ".join(f"player_{seat}" for seat in view["seen_by"][index]))
    for key, deed in ("hat_moved_by", "hat changed"), ("pile_moved_by", "moved"):
        if view[key][index] is not None:
            notes.append(f"{deed} by player_{view[key][index]}")
    notes += [f"{kind} claimed right" for kind in ("hat", "place") if pile in view[f"{kind}_claims"]]
    return f"Pile {pile}: {', '.join(notes)}"


def describe(view: View) -> str:
    lines = [_describe_pile(view, pile) for pile in range(1, PILES + 1)]
    return "\n".join([*lines, f"Turns used: {view['turns']} of {view['max_turns']}. Phase: {view['phase']}."])
