"""Controlled Infection in words."""

from cardcoop_env.authoring import (
    CARDS,
    CLUBS,
    DECK,
    JOKER,
    SPADES,
    SUIT_NAMES,
    SUITS,
    Move,
    Options,
    View,
    card_name,
    card_names,
    count,
    highest,
    members,
    remarks,
)
from cardcoop_env.games.common import cards_drawn, hand_in_words, hands_in_view
from cardcoop_env.games.controlled_infection import rules
from cardcoop_env.games.controlled_infection.knowledge import Knowledge, cases_for, possible_drawers
from cardcoop_env.games.controlled_infection.rules import CARD, DOCTOR_TO
from cardcoop_env.games.controlled_infection.table import MAX_PLAYERS, REGIONS, TOKENS, deck_of, walk

RULES = """\
Four regions form a ring: clubs, diamonds, hearts, spades. Each has a deck of its suit without the ace, and each black
deck also holds a doctor (JK1, JK2). There are four tokens: one for each player, and the rest are rogues. The team wins
the moment the last deck is empty.
Each round, first each rogue discards a card from its region's deck and walks that many regions clockwise; face cards
and doctors are 0. Then each player who has a card plays one and walks likewise, or plays a doctor and goes to any open
region. Then each player, from player_0 on, draws one card for each token in their region, their own included: the
first from that region and each further one from the next deck clockwise, skipping empty decks.
A player who now holds two or more cards of a suit is infected, discards all cards of each such suit, and needs one
cure. Doctors have no suit. A cure turns a face-up hospital face down, or else removes a face-down one; with no hospital
left the team loses. After a round with no infection, all hospitals turn face up.
A region with an empty deck closes at the end of the round. Its tokens move on to the next open region, and walks no
longer count it. Everyone sees which deck each card is drawn from.
Variants. extra_hospital: one more hospital. no_doctors: there are no doctors.
Option, which the position names if it is in use. closing_moves_all: at the end of a round in which any region closes,
every token moves on to the next open region, wherever it stands."""

DRAWER_NAMES = (*(f"player_{seat}" for seat in range(MAX_PLAYERS)), "rogue", "nobody")
MOVES = (*Move.each("play {}", CARDS), *Move.each("play doctor to {}", SUITS))


def name_move(game: Knowledge, action: int) -> str | None:
    if action >= DOCTOR_TO:
        return None
    region = walk(game.open_regions, game.region[game.seat], action - CARD)
    return f"{MOVES[action].name} to {SUIT_NAMES[region]}"


def _last_move(game: Knowledge) -> str | None:
    if game.last_seat < 0:
        return None
    action = game.last_action
    played = f"a doctor to {SUIT_NAMES[action - DOCTOR_TO]}" if action >= DOCTOR_TO else card_name(action - CARD)
    return f"player_{game.last_seat} played {played}"


def _doctor_drawers(game: Knowledge, seat: int | None, region: int) -> list[str]:
    if seat is None:
        return [] if game.no_doctors else [DRAWER_NAMES[game.drawer[region]]]
    return [DRAWER_NAMES[drawer] for drawer in members(possible_drawers(cases_for(game, seat), region))]


def _end_reason(game: Knowledge) -> str | None:
    if game.outcome == rules.NO_HOSPITAL:  # seats are cured in order, and the game ends at the first that cannot be
        return f"player_{highest(game.infected)} was infected, and no hospital was left for the cure"
    return "the last deck is empty" if game.outcome == rules.DECKS_EMPTY else None


def view(game: Knowledge, seat: int | None, options: Options) -> View:
    seats = range(game.players)
    return {
        **hands_in_view(game, game.hands, seat, game.open_hands),
        "tallies": [[int(game.tally[other, region]) for region in range(REGIONS)] for other in seats],
        "doctors_played": [int(game.doctors_played[other]) for other in seats],
        "doctor_drawers": {SUIT_NAMES[region]: _doctor_drawers(game, seat, region) for region in (CLUBS, SPADES)},
        "discarded": card_names(game.discarded & DECK),
        "deck_sizes": [count(deck_of(game, region)) for region in range(REGIONS)],
        "open_regions": [SUIT_NAMES[region] for region in members(game.open_regions)],
        "tokens": [SUIT_NAMES[game.region[token]] for token in range(TOKENS)],
        "shown": ["doctor" if game.shown[token] == JOKER else card_name(game.shown[token]) for token in range(TOKENS)],
        "face_up": int(game.face_up),
        "face_down": int(game.face_down),
        "infected": list(members(game.infected)),
        "round": int(game.rounds),
        "last_move": _last_move(game),
        "last_seat": int(game.last_seat) if game.last_seat >= 0 else None,
        **({"closing_moves_all": True} if game.closing_moves_all else {}),
        **remarks(end_reason=_end_reason(game)),
    }


def token_name(view: View, token: int) -> str:
    return f"player_{token}" if token < view["players"] else f"rogue {token - view['players'] + 1}"


def consequences(before: View, after: View) -> list[str]:
    """The end of a round, and the rogues' walks that begin the next."""
    lines = cards_drawn(before, after)
    if after["round"] == before["round"]:
        return lines
    infected = " and ".join(f"player_{seat}" for seat in after["infected"]) or "nobody"
    lines.append(f"Infected: {infected}. Hospitals: {after['face_up']} face up, {after['face_down']} face down.")
    lines += [f"The region of {name} closed." for name in before["open_regions"] if name not in after["open_regions"]]
    walks = [
        f"{token_name(after, token)} turned up {after['shown'][token]} and is in {after['tokens'][token]}"
        for token in range(after["players"], TOKENS)
    ]
    return [*lines, f"Round {after['round']}: {'; '.join(walks)}."] if walks and not after["outcome"] else lines


def describe(view: View) -> str:
    lines = [f"Round {view['round']}. Hospitals: {view['face_up']} face up, {view['face_down']} face down."]
    if view.get("closing_moves_all"):
        lines.append("closing_moves_all: when a region closes, every token moves on.")
    for region, size in zip(SUIT_NAMES, view["deck_sizes"], strict=True):
        tokens = ", ".join(token_name(view, token) for token in range(TOKENS) if view["tokens"][token] == region)
        lines.append(
            f"{region}: " + (f"{size} cards; {tokens or 'no tokens'}" if region in view["open_regions"] else "closed")
        )
    for seat, hand in enumerate(view["hands"]):
        cards = hand_in_words(view, seat)
        tally = ", ".join(
            f"{number} from {suit}" for number, suit in zip(view["tallies"][seat], SUIT_NAMES, strict=True) if number
        )
        if hand is None and tally:
            played = view["doctors_played"][seat]
            cards += f" ({tally}" + (f", less {played} played as a doctor)" if played else ")")
        lines.append(f"player_{seat}: {cards}" + (", infected at the latest check" if seat in view["infected"] else ""))
    for region, drawers in view["doctor_drawers"].items():
        if drawers:
            lines.append(f"The doctor of {region} was drawn by: {' or '.join(drawers)}")
    if used := [f"{token_name(view, token)} {card}" for token, card in enumerate(view["shown"]) if card]:
        lines.append(f"Latest cards: {', '.join(used)}")
    lines.append(f"Discarded: {' '.join(view['discarded']) or 'nothing'}")
    return "\n".join(lines)
