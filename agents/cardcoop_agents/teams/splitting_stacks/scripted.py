"""A Splitting Stacks team: play what fits, hand on what fits a teammate, and draw only when the table needs it."""

from cardcoop_agents.mistakes import MIND, Mind, misjudgement
from cardcoop_agents.teams.splitting_stacks.facts import cut_off, role_after, role_of, top_cards
from cardcoop_env.authoring import (
    DECK,
    Float,
    Row,
    count,
    has,
    is_legal,
    legal_among,
    local_record,
    lowest,
    members,
    read_bits,
    read_row,
    rule,
)
from cardcoop_env.games.splitting_stacks.observation import Observation
from cardcoop_env.games.splitting_stacks.rules import (
    CARD,
    CHOOSING_GIFT,
    DRAW,
    END_TURN,
    GIVE_TO,
    MAX_STACKS,
    STACK,
    beside,
    playable_on,
    playable_under,
)

# What a casual seat can get wrong. Each is the first of 52 topics: one for each card, or for each teammate.
PLAYING_CARD, COVERING_CARD, GIVING_CARD, GIVING_TO, DRAWING_CARD, NOTICING_CARD, RECALLING_CARD = range(0, 7 * 52, 52)
# How far it misjudges each score at a skill of 0.
PLAY_ERROR, GIFT_ERROR, RECEIVER_ERROR, DRAW_ERROR = 6.0, 45.0, 4.5, 4.5


class Weights:
    follow_up: Float = 2.0
    split: Float = 1.5
    near_split: Float = 0.3
    reach: Float = 0.3
    scarce: Float = 0.2
    draw: Float = -1.0
    draw_per_idle_round: Float = 2.0
    draw_per_card_held: Float = -0.1
    draw_when_able_to_play: Float = -2.0
    draw_per_chance: Float = 1.0
    give: Float = -0.5
    give_fitting: Float = 2.0
    give_per_card_held: Float = 0.0
    give_last_card: Float = -0.5
    # These count only with open hands.
    teammate_follow_up: Float = 1.0
    team_cut_off: Float = -2.0
    draw_when_teammate_can_play: Float = -2.0


@rule
def shown_by_teammates(seen: Observation) -> int:
    """Their cards, or none if hands are hidden."""
    return read_row(seen.open_hands, 0) | read_row(seen.open_hands, 1) | read_row(seen.open_hands, 2)


@rule
def worth_to_teammates(seen: Observation, card: int, after: int, weights: Weights) -> float:
    """What the tops after a play are worth to the hands that lie open."""
    team, follow_ups = (read_bits(seen.hand) | shown_by_teammates(seen)) & ~(1 << card), 0
    for seat in range(1, seen.players):
        follow_ups += count(read_row(seen.open_hands, seat - 1) & playable_on(after, role_after(seen, seat, card)))
    return weights.teammate_follow_up * follow_ups + weights.team_cut_off * cut_off(after, team)


@rule
def teammates_plays(seen: Observation, tops: int) -> int:
    """The cards in open hands that their holders could play now."""
    playable = 0
    for seat in range(1, seen.players):
        playable |= read_row(seen.open_hands, seat - 1) & playable_on(tops, role_of(seen, seat))
    return playable


@rule
def fitting_for(seen: Observation, seat: int, tops: int) -> int:
    """The cards that a teammate could play now or, with open hands, after a play that is in sight."""
    coming = teammates_plays(seen, tops) if shown_by_teammates(seen) else 0
    return playable_on(tops | coming, role_of(seen, seat))


@rule
def worth_of_play(seen: Observation, card: int, stack: int, tops: int, weights: Weights) -> float:
    hand, unplayed = read_bits(seen.hand) & ~(1 << card), DECK & ~read_bits(seen.played) & ~(1 << card)
    after = tops & ~(1 << seen.top[stack]) | 1 << card
    worth = (
        weights.follow_up * count(hand & playable_on(after, role_after(seen, 0, card)))
        + weights.split * (seen.until_split[stack] == 1)
        - weights.near_split * seen.until_split[stack]
        + weights.reach * count(unplayed & beside(after))
        - weights.scarce * count(unplayed & beside(1 << card))
    )
    return worth + worth_to_teammates(seen, card, after, weights) if shown_by_teammates(seen) else worth


@rule
def best_play(seen: Observation, cards: int, tops: int, weights: Weights, mind: Mind) -> tuple[int, int]:
    """The best of these cards, and its stack."""
    best, choice = -1e9, (0, 0)
    for card in members(cards):
        bases = playable_under(card, role_of(seen, 0))
        for stack in range(MAX_STACKS):
            if seen.top[stack] < 0:
                break
            if has(bases, seen.top[stack]):
                worth = worth_of_play(seen, card, stack, tops, weights)
                worth += misjudgement(mind, PLAYING_CARD + card, PLAY_ERROR)
                worth += misjudgement(mind, COVERING_CARD + seen.top[stack], PLAY_ERROR)
                if worth > best:
                    best, choice = worth, (card, stack)
    return choice


@rule
def best_gift(seen: Observation, tops: int, noticed: int, mind: Mind) -> int:
    """A card that the receiver can play, and else one that goes with few others in the hand."""
    hand, fitting = read_bits(seen.hand), noticed & fitting_for(seen, seen.receiver, tops)
    best, choice = -1e9, 0
    for card in members(hand):
        merit = 20 * has(fitting, card) + 2 * has(beside(tops), card) - count(hand & beside(1 << card))
        worth = merit + misjudgement(mind, GIVING_CARD + card, GIFT_ERROR)
        if worth > best:
            best, choice = worth, card
    return choice


@rule
def wants_to_draw(seen: Observation, playable: int, tops: int, weights: Weights, mind: Mind) -> bool:
    if not playable and not seen.busy and seen.idle_turns >= seen.players:
        return True  # this seat has no later turn before the team is stuck
    hand, shown = read_bits(seen.hand), shown_by_teammates(seen)
    unseen = DECK & ~read_bits(seen.played) & ~hand & ~shown
    chance = count(unseen & playable_on(tops, role_of(seen, 0))) / max(count(unseen), 1)
    worth = (
        weights.draw
        + weights.draw_per_idle_round * seen.idle_turns / seen.players
        + weights.draw_per_card_held * count(hand)
        + weights.draw_when_able_to_play * (playable != 0)
        + weights.draw_per_chance * chance
    )
    if shown and teammates_plays(seen, tops):
        worth += weights.draw_when_teammate_can_play
    return worth + misjudgement(mind, DRAWING_CARD, DRAW_ERROR) > 0


@rule
def gift_or_end(seen: Observation, legal: Row, tops: int, noticed: int, weights: Weights, mind: Mind) -> int:
    hand, best, choice = read_bits(seen.hand), 0.0, END_TURN
    for next_seat in members(legal_among(legal, GIVE_TO, 3)):
        worth = (
            weights.give
            + weights.give_fitting * (hand & noticed & fitting_for(seen, next_seat + 1, tops) != 0)
            + weights.give_per_card_held * (count(hand) - seen.hand_sizes[next_seat + 1])
            + weights.give_last_card * (count(hand) == 1)
            + misjudgement(mind, GIVING_TO + next_seat, RECEIVER_ERROR)
        )
        if worth > best:
            best, choice = worth, GIVE_TO + next_seat
    return choice


@rule
def best_move(seen: Observation, legal: Row, noticed: int, weights: Weights, mind: Mind) -> int:
    """The seat overlooks that a card fits a stack unless it is in the set `noticed`."""
    tops, cards = top_cards(seen), legal_among(legal, CARD, 52) & noticed
    if seen.shown >= 0:
        return STACK + best_play(seen, 1 << seen.shown, tops, weights, mind)[1]
    if seen.phase[CHOOSING_GIFT]:
        return CARD + best_gift(seen, tops, noticed, mind)
    if is_legal(legal, DRAW) and wants_to_draw(seen, cards, tops, weights, mind):
        return DRAW
    if count(cards) == 1:
        return CARD + lowest(cards)
    if cards:
        return CARD + best_play(seen, cards, tops, weights, mind)[0]
    return gift_or_end(seen, legal, tops, noticed, weights, mind)


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    return best_move(seen, legal, DECK, weights, local_record(MIND))
