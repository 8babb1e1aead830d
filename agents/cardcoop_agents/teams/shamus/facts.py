"""What each move of Shamus would do."""

from typing import NamedTuple

from cardcoop_agents.teams.facts import ByAction
from cardcoop_env.authoring import (
    ACES,
    DECK,
    KING,
    QUEEN,
    Float,
    Row,
    count,
    has,
    members,
    read_bits,
    read_row,
    rule,
    same_rank,
    suit_of,
    whole_suit,
)
from cardcoop_env.declare.game import MOVE_WORDS
from cardcoop_env.games.shamus.melds import (
    beside,
    fit_for_runs,
    fit_for_sets,
    laid_in_run,
    laid_in_set,
    next_suit,
    run_starts,
    score,
)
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
    matching,
)

RUN_STARTS = DECK & ~(ACES << QUEEN | ACES << KING)


class Facts:
    draws: Float
    plays: Float
    takes: Float
    melds: Float
    discards: Float
    # A Rummy move, once all that it allows has been melded.
    gain: Float
    senior_shortfall: Float  # points
    junior_shortfall: Float
    cards_left: Float
    loose_cards: Float  # cards left that go with no other
    outs: Float  # cards not yet seen that could then be melded
    wins: Float
    can_feed: Float  # a card is left that the next Uno hand is known to match
    # A card put on the pile.
    card_points: Float
    meldable: Float  # with the Rummy cards known and the top of the pile
    meldable_later: Float  # with the whole pile
    penalises: Float
    match_chance: Float  # that the next Uno hand holds a match, if it is an even share of the unseen cards
    suit_played: Float  # by the next Uno seat
    suit_drawn_on: Float
    cover: Float  # cards that the rest of an Uno hand could be played on
    # The position.
    circle_cards: Float
    slack: Float  # Circle cards beyond the larger Uno hand, or -1 once Senior is gone
    uno_cards: Float
    rummy_cards: Float
    points: Float
    junior_counts: Float


class Holding(NamedTuple):
    """A Rummy hand with the table that it melds onto."""

    hand: int
    runs: int
    sets: int


@rule
def marked_two(field: Row) -> int:
    cards = 0
    for card in members(read_bits(field)):
        cards |= (field[card] >> 1) << card
    return cards


@rule
def holding_of(seen: Observation) -> Holding:
    """The observer's own cards if it plays Rummy, and else those that it knows the next seat to hold."""
    sets = marked_two(seen.melded)
    if seen.plays_rummy:
        hand = read_bits(seen.hand)
    else:
        hand = read_row(seen.open_hands, 0) | read_bits(seen.taken) & ~marked_two(seen.taken)
    return Holding(hand, read_bits(seen.melded) ^ sets, sets)


@rule
def unseen_cards(seen: Observation) -> int:
    held = read_bits(seen.hand) | read_bits(seen.taken) | read_row(seen.open_hands, 0)
    return DECK & ~(held | read_bits(seen.pile) | read_bits(seen.melded))


@rule
def uno_cards(seen: Observation) -> int:
    """The size of the larger Uno hand."""
    return max(seen.hand_sizes[seen.plays_rummy], seen.hand_sizes[seen.plays_rummy + 2])


@rule
def cover_of(cards: int) -> int:
    """The top cards that one of these could be played on without a penalty."""
    cover = same_rank(cards)
    for suit in range(4):
        cover |= whole_suit(suit) if cards & whole_suit(suit) else 0
    return cover & ~PENALTY_CARDS


@rule
def outs_of(holding: Holding) -> int:
    """The cards that could be melded if they joined the hand. Some may be gone already."""
    pool = holding.hand | holding.runs
    pairs, gaps = pool & pool >> 1, pool & pool >> 2 & RUN_STARTS
    for_runs = (pairs & RUN_STARTS) << 2 | pairs >> 1 & RUN_STARTS | gaps << 1
    pool = holding.hand | holding.sets
    return for_runs | same_rank(pool & (pool >> 13 | pool >> 26 | pool >> 39))


@rule
def loose_cards(holding: Holding) -> int:
    """The cards of the hand that are more than one card short of a meld."""
    hand, pool = holding.hand, holding.hand | holding.runs
    near = beside(pool) | (pool & RUN_STARTS) << 2 | pool >> 2 & RUN_STARTS
    return hand & ~(near | next_suit(hand | next_suit(hand | next_suit(hand))))


@rule
def after_laying(holding: Holding, in_runs: int, in_sets: int) -> Holding:
    return Holding(holding.hand ^ in_runs ^ in_sets, holding.runs | in_runs, holding.sets | in_sets)


@rule
def after_meld(seen: Observation, holding: Holding, action: int) -> Holding:
    if action >= SET:
        return after_laying(holding, 0, laid_in_set(action - SET, holding.sets))
    return after_laying(holding, laid_in_run(action - RUN, holding.runs, 1 << seen.owed if seen.owed >= 0 else 0), 0)


@rule
def melded_out(holding: Holding) -> Holding:
    """Melds greedily, runs first or sets first, and keeps a card to discard."""
    hand, runs, sets = holding
    in_runs, in_sets = fit_for_runs(hand, runs), fit_for_sets(hand, sets)
    if in_runs & in_sets:
        sets_second, runs_second = fit_for_sets(hand ^ in_runs, sets), fit_for_runs(hand ^ in_sets, runs)
        if count(in_runs | sets_second) >= count(in_sets | runs_second):
            in_sets = sets_second
        else:
            in_runs = runs_second
    if hand and hand == in_runs | in_sets:
        kept = kept_back(in_runs, in_sets, runs | in_runs, sets | in_sets)
        in_runs, in_sets = in_runs & ~kept, in_sets & ~kept
    return after_laying(holding, in_runs, in_sets)


@rule
def kept_back(in_runs: int, in_sets: int, runs: int, sets: int) -> int:
    """A card that a meld of four or more can spare. Failing that, a whole meld stays in the hand."""
    starts = run_starts(runs)
    fours = starts & starts >> 1
    low_ends, high_ends = fours & ~((runs & ~(ACES << KING)) << 1), fours << 3 & ~((runs & ~ACES) >> 1)
    spare = in_runs & (low_ends | high_ends) | in_sets & same_rank(sets & sets >> 13 & sets >> 26 & sets >> 39)
    if spare:
        return spare & -spare
    return in_sets & same_rank(in_sets & -in_sets) if in_sets else 7 * (in_runs & -in_runs)


@rule
def points_of(holding: Holding) -> int:
    return score(holding.runs, holding.sets)


@rule
def senior_is_won(seen: Observation, points: int) -> bool:
    return uno_cards(seen) == 0 and not seen.senior_gone and points >= SENIOR_POINTS_A_SEAT * seen.players


@rule
def wins(seen: Observation, holding: Holding) -> bool:
    """Whether the Rummy player to move wins this turn by melding down to this."""
    points = points_of(holding)
    goes_out = count(holding.hand) == 1 and seen.hand_sizes[2] == 0 and not seen.senior_only
    return senior_is_won(seen, points) or (goes_out and points >= JUNIOR_POINTS_A_SEAT * seen.players)


@rule
def top_of_pile(seen: Observation, depth: int) -> int:
    cards = 0
    for card in members(read_bits(seen.pile)):
        cards |= (1 if seen.pile[card] > seen.pile_size - depth else 0) << card
    return cards


@rule
def match_chance(seen: Observation, card: int, unseen: int) -> float:
    """The chance that the next seat, an Uno player, holds a match for the card."""
    shown = read_row(seen.open_hands, 0)
    if shown:
        return 1.0 if shown & matching(card) else 0.0
    expected = seen.hand_sizes[1] * count(unseen & matching(card)) / max(count(unseen), 1)
    return 1 - 1 / (1 + expected + expected * expected)  # near enough to the hypergeometric tail


@rule
def meldable_with(holding: Holding, cards: int) -> int:
    """Which of the hand and these cards could be melded."""
    return fit_for_runs(holding.hand | cards, holding.runs) | fit_for_sets(holding.hand | cards, holding.sets)


@rule
def describe_result(seen: Observation, before: Holding, after: Holding, unseen: int, move: Facts) -> None:
    points = points_of(after)
    move.gain = points - points_of(before)
    move.senior_shortfall = max(SENIOR_POINTS_A_SEAT * seen.players - points, 0)
    move.junior_shortfall = max(JUNIOR_POINTS_A_SEAT * seen.players - points, 0)
    move.cards_left, move.loose_cards = count(after.hand), count(loose_cards(after))
    move.outs = count(outs_of(after) & unseen)
    move.can_feed = seen.plays_rummy == 1 and after.hand & cover_of(read_row(seen.open_hands, 0)) != 0


@rule
def describe_shedding(seen: Observation, holding: Holding, card: int, unseen: int, move: Facts) -> None:
    move.card_points = score(1 << card, 0)
    move.meldable = has(meldable_with(holding, top_of_pile(seen, 2) | 1 << card), card)
    move.meldable_later = has(meldable_with(holding, read_bits(seen.pile) | 1 << card), card)
    if seen.plays_rummy:
        move.discards = 1
        move.penalises = has(PENALTY_CARDS, card) and seen.hand_sizes[1] > 0 and seen.stock_size > 0
        move.match_chance = match_chance(seen, card, unseen)
        move.suit_played = seen.suits_played[0, suit_of(card)]
        move.suit_drawn_on = seen.suits_drawn_on[0, suit_of(card)]
        describe_result(seen, holding, Holding(holding.hand ^ 1 << card, holding.runs, holding.sets), unseen, move)
        move.wins = wins(seen, holding)
    else:
        move.plays = 1
        move.cover = count(cover_of(read_bits(seen.hand) ^ 1 << card) & (unseen | holding.hand))


@rule
def describe_moves(seen: Observation, legal: Row, facts: ByAction[Facts]) -> None:
    holding, unseen = holding_of(seen), unseen_cards(seen)
    for word in range(MOVE_WORDS):
        for bit in members(legal[word]):
            action = 64 * word + bit
            move = facts[action]
            if action >= DRAW:
                move.draws = action != PASS
                describe_result(seen, holding, holding, unseen, move)
            elif action < RUN and not seen.phase[RUMMY_DRAW]:
                describe_shedding(seen, holding, action - CARD, unseen, move)
            else:
                move.takes, move.melds = action < RUN, action >= RUN
                if action < RUN:
                    taken = top_of_pile(seen, seen.pile_size - seen.pile[action - CARD] + 1)
                    after = melded_out(Holding(holding.hand | taken, holding.runs, holding.sets))
                else:
                    after = melded_out(after_meld(seen, holding, action))
                describe_result(seen, holding, after, unseen, move)
                move.wins = wins(seen, after)
            move.circle_cards, move.uno_cards = seen.circle_size, uno_cards(seen)
            move.slack = -1 if seen.senior_gone else seen.circle_size - uno_cards(seen)
            move.rummy_cards = seen.hand_sizes[1 - seen.plays_rummy] + seen.hand_sizes[3 - seen.plays_rummy]
            move.points, move.junior_counts = points_of(holding), not seen.senior_only
