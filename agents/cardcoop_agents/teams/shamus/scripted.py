"""A Shamus team. It plays for Senior while that is within reach, and otherwise for Junior."""

from cardcoop_agents.mistakes import MIND, Mind, misjudgement
from cardcoop_agents.teams.shamus.facts import (
    Holding,
    after_meld,
    cover_of,
    holding_of,
    loose_cards,
    match_chance,
    meldable_with,
    melded_out,
    outs_of,
    points_of,
    top_of_pile,
    uno_cards,
    unseen_cards,
    wins,
)
from cardcoop_env.authoring import (
    Float,
    Row,
    below,
    count,
    has,
    is_legal,
    legal_among,
    local_record,
    lowest,
    members,
    pick,
    read_bits,
    read_row,
    rule,
    suit_of,
    whole_suit,
)
from cardcoop_env.games.shamus.knowledge import Knowledge, pair_of
from cardcoop_env.games.shamus.melds import score
from cardcoop_env.games.shamus.observation import Observation
from cardcoop_env.games.shamus.rules import (
    CARD,
    DRAW,
    JUNIOR_POINTS_A_SEAT,
    PASS,
    PENALTY_CARDS,
    RUMMY_DRAW,
    RUN,
    SENIOR_POINTS_A_SEAT,
    SET,
)

WIN = 1e6
# What a sure match for an open Uno hand is worth. Tuning plays with hidden hands, so this is not among the weights.
FEEDING = 12.0
# By how much a casual seat misjudges a move, at worst, and the first topic of each kind. A card's number is added.
ERROR = 8.0
TAKING, SHEDDING, DRAWING = 0, 52, 104


class Weights:
    # How much Senior counts, from 0 to 1, among four hidden hands.
    hope: Float = 0.3
    hope_per_slack: Float = 0.1
    hope_per_uno_card: Float = -0.5
    # A Rummy hand and the table, after melding. Points count by the ten.
    senior_points: Float = 0.2
    senior_points_when_near: Float = 2.0
    senior_card: Float = 0.0
    junior_points: Float = 1.5
    card: Float = -0.3
    card_when_late: Float = -2.0
    card_with_points: Float = -0.7
    loose_card: Float = -0.3
    staller: Float = 0.5
    out: Float = 0.3
    senior_suit: Float = 1.0
    stock: Float = 1.0
    stock_when_late: Float = -1.0
    stock_per_out: Float = 0.3
    stock_for_senior: Float = 0.0
    stock_with_points: Float = -0.7
    stock_on_last_turn: Float = 0.5
    # Discards.
    keep_out: Float = 0.2
    keep_pile_out: Float = 0.1
    keep_points: Float = 0.5
    shed_loose: Float = 0.3
    stall: Float = 1.0
    stall_when_late: Float = 1.0
    stall_per_stock_spent: Float = -0.3
    stall_on_last_turn: Float = 20.0
    penalty: Float = -10.0
    match: Float = 15.0
    suit_played: Float = -0.5
    suit_drawn_on: Float = -5.0
    # Uno plays, against drawing or passing.
    play: Float = -0.5
    play_cover: Float = 5.0
    play_meldable: Float = 0.5
    play_meldable_later: Float = 0.5
    play_points: Float = 0.3
    play_staller: Float = 0.5


@rule
def senior_share(seen: Observation, weights: Weights) -> float:
    """How much of the team's effort goes to Senior rather than Junior."""
    if seen.senior_gone:
        return 0.0
    held = uno_cards(seen)
    if seen.senior_only or held == 0 or seen.players == 2 or read_row(seen.open_hands, 0):
        return 1.0
    share = weights.hope + weights.hope_per_slack * (seen.circle_size - held) + weights.hope_per_uno_card * held / 10
    return min(max(share, 0.0), 1.0)


@rule
def wanted_cards(seen: Observation) -> int:
    """The discards that the next Uno hand is known to match, while that matters."""
    return 0 if seen.senior_gone else cover_of(read_row(seen.open_hands, 0))


@rule
def worth(seen: Observation, holding: Holding, unseen: int, wanted: int, share: float, weights: Weights) -> float:
    """The value of a Rummy hand that has melded and is about to discard."""
    if wins(seen, holding):
        return WIN
    points, held, junior_goal = points_of(holding), count(holding.hand), JUNIOR_POINTS_A_SEAT * seen.players
    a_point = weights.senior_points + weights.senior_points_when_near / (1 + uno_cards(seen))
    senior = (
        a_point * min(points, SENIOR_POINTS_A_SEAT * seen.players) * 0.1
        + weights.senior_card * min(held, 6)
        + weights.senior_suit * count(cover_of(holding.hand & ~PENALTY_CARDS)) * 0.1 * (seen.hand_sizes[1] > 0)
        + FEEDING * (holding.hand & wanted != 0)
    )
    points = min(points, junior_goal)
    a_card = weights.card + weights.card_when_late / seen.circle_size + weights.card_with_points * points / junior_goal
    junior = weights.junior_points * points * 0.1 + a_card * held + weights.loose_card * count(loose_cards(holding))
    junior += weights.staller * (holding.hand & PENALTY_CARDS != 0 and seen.stock_size > 0)
    return share * senior + (1 - share) * junior + weights.out * count(outs_of(holding) & unseen)


@rule
def choose_draw(seen: Observation, legal: Row, holding: Holding, share: float, weights: Weights, mind: Mind) -> int:
    unseen, wanted = unseen_cards(seen), wanted_cards(seen)
    best, choice = -WIN, DRAW
    if is_legal(legal, DRAW):
        best = (
            min(worth(seen, melded_out(holding), unseen, wanted, share, weights), WIN / 2)
            + weights.stock
            + weights.stock_when_late / seen.circle_size
            + weights.stock_per_out * count(outs_of(holding) & unseen)
            + weights.stock_for_senior * share
            + weights.stock_with_points * min(points_of(holding) / (JUNIOR_POINTS_A_SEAT * seen.players), 1.0)
            + weights.stock_on_last_turn * (seen.circle_size == 1)
            + misjudgement(mind, DRAWING, ERROR)
        )
        if wanted and not holding.hand & wanted:
            best += share * FEEDING * count(unseen & wanted) / max(count(unseen), 1)
    for card in members(legal_among(legal, CARD, 52)):
        taken = 1 << card if card == seen.top else top_of_pile(seen, seen.pile_size - seen.pile[card] + 1)
        after = melded_out(Holding(holding.hand | taken, holding.runs, holding.sets))
        value = worth(seen, after, unseen, wanted, share, weights) + misjudgement(mind, TAKING + card, ERROR)
        if value > best:
            best, choice = value, CARD + card
    return choice


@rule
def choose_meld(seen: Observation, legal: Row, holding: Holding, share: float, weights: Weights) -> int:
    """The meld that leads to the best hand, or -1 to stop. It stops early only to keep a card that Uno can match."""
    unseen, wanted = unseen_cards(seen), wanted_cards(seen)
    best, choice = -WIN, -1
    for first in (RUN, SET):
        for card in members(legal_among(legal, first, 52)):
            after = after_meld(seen, holding, first + card)
            value = worth(seen, melded_out(after), unseen, wanted, share, weights)
            if holding.hand & wanted and not after.hand & wanted and value < WIN:
                if seen.owed < 0:
                    continue
                value -= FEEDING
            if value > best:
                best, choice = value, first + card
    return choice


@rule
def choose_discard(seen: Observation, holding: Holding, share: float, weights: Weights, mind: Mind) -> int:
    unseen, pile, loose = unseen_cards(seen), read_bits(seen.pile), loose_cards(holding)
    is_open = read_row(seen.open_hands, 0) != 0
    stallers = PENALTY_CARDS if seen.hand_sizes[1] > 0 and seen.stock_size > 0 else 0
    stalling = weights.stall + weights.stall_when_late / seen.circle_size
    stalling += weights.stall_on_last_turn * (seen.circle_size == 1)
    best, choice = -WIN, 0
    for card in members(holding.hand):
        outs = outs_of(Holding(holding.hand ^ 1 << card, holding.runs, holding.sets))
        points = score(1 << card, 0)
        value = (
            weights.keep_out * count(outs & unseen)
            + weights.keep_pile_out * count(outs & pile)
            - weights.keep_points * points * 0.1
            + weights.shed_loose * has(loose, card)
            + misjudgement(mind, SHEDDING + card, ERROR)
        )
        if has(stallers, card):
            value += (1 - share) * (stalling + weights.stall_per_stock_spent * points)
            value += share * (weights.penalty - FEEDING * is_open)
        elif is_open:
            value += share * FEEDING * match_chance(seen, card, unseen)
        elif seen.hand_sizes[1] > 0:
            value += share * (
                weights.match * match_chance(seen, card, unseen)
                + weights.suit_played * seen.suits_played[0, suit_of(card)]
                + weights.suit_drawn_on * seen.suits_drawn_on[0, suit_of(card)]
            )
        if value > best:
            best, choice = value, card
    return CARD + choice


@rule
def choose_uno_move(seen: Observation, legal: Row, weights: Weights, mind: Mind) -> int:
    cards, choice = legal_among(legal, CARD, 52), DRAW if is_legal(legal, DRAW) else PASS
    if not cards:
        return choice
    share = senior_share(seen, weights)
    if share == 1 and count(cards) == 1:
        return CARD + lowest(cards)
    holding, hand, pile = holding_of(seen), read_bits(seen.hand), read_bits(seen.pile)
    # The cards that the Rummy player before this seat may yet discard.
    offers = read_row(seen.open_hands, seen.players - 2) or unseen_cards(seen) | read_bits(seen.taken)
    best = 0.0 if seen.senior_gone else -WIN
    for card in members(cards):
        value = (
            weights.play
            + share * weights.play_cover * count(cover_of(hand ^ 1 << card) & offers) * 4 / max(count(offers), 1)
            + weights.play_meldable * has(meldable_with(holding, 1 << max(seen.top, 0) | 1 << card), card)
            + weights.play_meldable_later * has(meldable_with(holding, pile | 1 << card), card)
            + weights.play_points * score(1 << card, 0) * 0.1
            + weights.play_staller * has(PENALTY_CARDS, card)
            + misjudgement(mind, SHEDDING + card, ERROR)
        )
        if value > best:
            best, choice = value, CARD + card
    return choice


@rule
def best_move(seen: Observation, legal: Row, weights: Weights, mind: Mind) -> int:
    if not seen.plays_rummy:
        return choose_uno_move(seen, legal, weights, mind)
    holding, share = holding_of(seen), senior_share(seen, weights)
    if seen.phase[RUMMY_DRAW]:
        return choose_draw(seen, legal, holding, share, weights, mind)
    if legal_among(legal, RUN, 52) | legal_among(legal, SET, 52):
        meld = choose_meld(seen, legal, holding, share, weights)
        if meld >= 0:
            return meld
    return choose_discard(seen, holding, share, weights, mind)


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    return best_move(seen, legal, weights, local_record(MIND))


@rule
def believe(game: Knowledge, seat: int) -> None:
    """For search: an Uno player who drew on a suit had none of it, so a sample mostly gives them none."""
    for uno in range(0, game.players, 2):
        if uno != seat and not game.open_hands and not game.senior_gone:
            lacking = 0
            for suit in range(4):
                lacking |= whole_suit(suit) if game.suits_drawn_on[pair_of(uno), suit] else 0
            for card in members(game.hands[uno] & lacking):
                if game.stock & ~lacking and below(game, 4):
                    swapped = 1 << card | 1 << pick(game, game.stock & ~lacking)
                    game.hands[uno] ^= swapped
                    game.stock ^= swapped
