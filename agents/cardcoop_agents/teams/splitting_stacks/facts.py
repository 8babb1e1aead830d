"""What each move of Splitting Stacks would do."""

from cardcoop_agents.teams.facts import ByAction
from cardcoop_env.authoring import (
    ACES,
    DECK,
    FACES,
    JACK,
    Float,
    Row,
    count,
    has,
    is_legal,
    legal_among,
    lowest,
    members,
    ranks_in,
    read_bits,
    read_row,
    rule,
    with_ranks,
)
from cardcoop_env.games.splitting_stacks.observation import ROYAL_ROTATION, Observation
from cardcoop_env.games.splitting_stacks.rules import (
    CARD,
    CHOOSING_GIFT,
    DOWNWARD,
    DRAW,
    END_TURN,
    GIVE_TO,
    MAX_STACKS,
    STACK,
    beside,
    one_higher,
    playable_on,
    playable_under,
)


class Facts:
    plays: Float
    draws: Float
    ends_turn: Float
    gives: Float
    follow_ups: Float  # cards of the hand that then fit
    splits: Float
    until_split: Float
    rotates: Float
    top_remains: Float  # another stack shows the covered card's rank
    strands: Float  # cards not yet played that lose a neighbouring rank to go on
    neighbours_left: Float  # cards not yet played that are one rank from this one
    cuts_off: Float  # cards not yet played that no chain of such cards would link to a stack any more
    brings_near: Float  # the gain in cards not yet played that are one rank from a top
    ranks_shown: Float  # the gain in different ranks on top
    tops_near_covered: Float  # other stacks within two ranks of the covered card
    tops_near_card: Float  # other stacks within two ranks of this one
    wanted_near_covered: Float  # cards not yet played within two ranks of the covered card
    wanted_near_card: Float
    same_rank_left: Float  # cards of this rank not yet played
    hand_loses: Float  # cards of the hand that lose a neighbouring rank to go on
    fits_receiver: Float
    receiver_cards: Float
    hand_cards: Float
    playable_cards: Float
    fitting_teammates: Float  # cards of the hand that some teammate could play
    cut_off: Float
    draw_fits: Float  # the chance that a drawn card could be played at once
    team_cards: Float
    deck_cards: Float
    turns_to_spare: Float  # idle turns left before the team is stuck


@rule
def top_cards(seen: Observation) -> int:
    tops = 0
    for stack in range(MAX_STACKS):
        if seen.top[stack] < 0:
            break
        tops |= 1 << seen.top[stack]
    return tops


@rule
def role_of(seen: Observation, seat: int) -> int:
    # In an impossible position the seat may be -1, for which `read_row` does not wrap round, or have no role.
    return min(lowest(read_row(seen.roles, seat & 3)), DOWNWARD)


@rule
def near(cards: int) -> int:
    """Every card within two ranks."""
    return beside(cards) | beside(beside(cards))


@rule
def cut_off(tops: int, unplayed: int) -> int:
    linked = beside(tops) & unplayed
    while beside(linked) & unplayed & ~linked:
        linked |= beside(linked) & unplayed
    return count(unplayed & ~linked)


@rule
def rotating_cards(seen: Observation) -> int:
    return FACES if seen.variants[ROYAL_ROTATION] else ACES << JACK


@rule
def role_after(seen: Observation, seat: int, card: int) -> int:
    """The seat's role once the card has been played."""
    if not has(rotating_cards(seen), card):
        return role_of(seen, seat)
    return (role_of(seen, seat) + 1) % 2 if seen.players == 2 else (role_of(seen, seat) + 3) % 4


@rule
def describe_play(seen: Observation, card: int, stack: int, facts: Facts) -> None:
    if card < 0 or seen.top[stack] < 0:  # only in an impossible position
        return
    hand, unplayed = read_bits(seen.hand) & ~(1 << card), DECK & ~read_bits(seen.played) & ~(1 << card)
    others = 0
    for other in range(MAX_STACKS):
        if other != stack and seen.top[other] >= 0:
            others |= 1 << seen.top[other]
            facts.tops_near_covered += has(near(1 << seen.top[stack]), seen.top[other])
            facts.tops_near_card += has(near(1 << card), seen.top[other])
    covered = 1 << seen.top[stack]
    facts.plays = 1
    facts.follow_ups = count(hand & playable_on(others | 1 << card, role_after(seen, 0, card)))
    facts.splits = seen.until_split[stack] == 1
    facts.until_split = seen.until_split[stack]
    facts.rotates = has(rotating_cards(seen), card)
    facts.top_remains = one_higher(covered) & one_higher(others) != 0
    facts.strands = count(unplayed & beside(covered) & ~beside(others | 1 << card))
    facts.neighbours_left = count(unplayed & beside(1 << card))
    before, after = others | covered, others | 1 << card
    facts.cuts_off = cut_off(after, unplayed) - cut_off(before, unplayed | 1 << card)
    facts.brings_near = count(unplayed & beside(after)) - count(unplayed & beside(before))
    facts.ranks_shown = count(ranks_in(after)) - count(ranks_in(before))
    facts.wanted_near_covered = count(unplayed & near(covered))
    facts.wanted_near_card = count(unplayed & near(1 << card))
    facts.same_rank_left = count(unplayed & with_ranks(ranks_in(1 << card)))
    facts.hand_loses = count(hand & beside(before) & ~beside(after))


@rule
def describe_moves(seen: Observation, legal: Row, facts: ByAction[Facts]) -> None:
    hand, tops = read_bits(seen.hand), top_cards(seen)
    for card in members(legal_among(legal, CARD, 52)):
        move = facts[CARD + card]
        if seen.phase[CHOOSING_GIFT]:
            move.gives = 1
            move.fits_receiver = has(playable_on(tops, role_of(seen, seen.receiver)), card)
            move.follow_ups = count(hand & beside(1 << card))
            move.top_remains = has(beside(tops), card)
            move.neighbours_left = count(DECK & ~read_bits(seen.played) & beside(1 << card))
        else:
            bases, nearest = playable_under(card, role_of(seen, 0)), -1
            for stack in range(MAX_STACKS):
                takes = seen.top[stack] >= 0 and has(bases, seen.top[stack])
                if takes and (nearest < 0 or seen.until_split[stack] < seen.until_split[nearest]):
                    nearest = stack
            describe_play(seen, card, nearest, move)
    for stack in members(legal_among(legal, STACK, MAX_STACKS)):
        describe_play(seen, seen.shown, stack, facts[STACK + stack])
    for next_seat in members(legal_among(legal, GIVE_TO, 3)):
        move = facts[GIVE_TO + next_seat]
        move.gives = 1
        move.fits_receiver = count(hand & playable_on(tops, role_of(seen, next_seat + 1)))
        move.receiver_cards = seen.hand_sizes[next_seat + 1]
    facts[DRAW].draws = facts[END_TURN].ends_turn = 1
    fitting, stranded = 0, cut_off(tops, DECK & ~read_bits(seen.played))
    unseen = DECK & ~read_bits(seen.played) & ~hand
    draw_fits = count(unseen & playable_on(tops, role_of(seen, 0))) / max(count(unseen), 1)
    for teammate in range(1, seen.players):
        fitting |= hand & playable_on(tops, role_of(seen, teammate))
    for action in range(GIVE_TO + 3):
        if is_legal(legal, action):
            move = facts[action]
            move.hand_cards = count(hand)
            move.playable_cards = count(hand & playable_on(tops, role_of(seen, 0)))
            move.fitting_teammates, move.cut_off, move.draw_fits = count(fitting), stranded, draw_fits
            move.team_cards = seen.hand_sizes[0] + seen.hand_sizes[1] + seen.hand_sizes[2] + seen.hand_sizes[3]
            move.deck_cards = seen.deck_size
            move.turns_to_spare = 2 * seen.players - (0 if seen.busy else seen.idle_turns + 1)
