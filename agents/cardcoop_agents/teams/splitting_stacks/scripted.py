"""A Splitting Stacks team: play what fits, hand on what fits a teammate, and draw only when the table needs it."""

from cardcoop_agents.teams.splitting_stacks.facts import beside, role_after, role_of, top_cards
from cardcoop_env.authoring import DECK, Float, Row, count, has, is_legal, legal_among, members, read_bits, rule
from cardcoop_env.games.splitting_stacks.observation import Observation
from cardcoop_env.games.splitting_stacks.rules import (
    CARD,
    CHOOSING_GIFT,
    DRAW,
    END_TURN,
    GIVE_TO,
    MAX_STACKS,
    STACK,
    playable_on,
    playable_under,
)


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


@rule
def worth_of_play(seen: Observation, card: int, stack: int, tops: int, weights: Weights) -> float:
    hand, unplayed = read_bits(seen.hand) & ~(1 << card), DECK & ~read_bits(seen.played) & ~(1 << card)
    after = tops & ~(1 << seen.top[stack]) | 1 << card
    return (
        weights.follow_up * count(hand & playable_on(after, role_after(seen, card)))
        + weights.split * (seen.until_split[stack] == 1)
        - weights.near_split * seen.until_split[stack]
        + weights.reach * count(unplayed & beside(after))
        - weights.scarce * count(unplayed & beside(1 << card))
    )


@rule
def best_play(seen: Observation, cards: int, tops: int, weights: Weights) -> tuple[int, int]:
    """The best of these cards, and its stack."""
    best, choice = -1e9, (0, 0)
    for card in members(cards):
        bases = playable_under(card, role_of(seen, 0))
        for stack in range(MAX_STACKS):
            if seen.top[stack] < 0:
                break
            if has(bases, seen.top[stack]):
                worth = worth_of_play(seen, card, stack, tops, weights)
                if worth > best:
                    best, choice = worth, (card, stack)
    return choice


@rule
def best_gift(seen: Observation, receiver: int, tops: int) -> int:
    """A card that the receiver can play, and else one that goes with few others in the hand."""
    hand, fitting = read_bits(seen.hand), playable_on(tops, role_of(seen, receiver))
    best, choice = -99, 0
    for card in members(hand):
        worth = 20 * has(fitting, card) + 2 * has(beside(tops), card) - count(hand & beside(1 << card))
        if worth > best:
            best, choice = worth, card
    return choice


@rule
def wants_to_draw(seen: Observation, playable: int, tops: int, weights: Weights) -> bool:
    if not playable and not seen.busy and seen.idle_turns >= seen.players:
        return True  # this seat has no later turn before the team is stuck
    hand = read_bits(seen.hand)
    unseen = DECK & ~read_bits(seen.played) & ~hand
    chance = count(unseen & playable_on(tops, role_of(seen, 0))) / max(count(unseen), 1)
    return (
        weights.draw
        + weights.draw_per_idle_round * seen.idle_turns / seen.players
        + weights.draw_per_card_held * count(hand)
        + weights.draw_when_able_to_play * (playable != 0)
        + weights.draw_per_chance * chance
    ) > 0


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    tops, cards = top_cards(seen), legal_among(legal, CARD, 52)
    if seen.shown >= 0:
        return STACK + best_play(seen, 1 << seen.shown, tops, weights)[1]
    if seen.phase[CHOOSING_GIFT]:
        return CARD + best_gift(seen, seen.receiver, tops)
    if is_legal(legal, DRAW) and wants_to_draw(seen, cards, tops, weights):
        return DRAW
    if cards:
        return CARD + best_play(seen, cards, tops, weights)[0]
    hand, best, choice = read_bits(seen.hand), 0.0, END_TURN
    for next_seat in members(legal_among(legal, GIVE_TO, 3)):
        worth = (
            weights.give
            + weights.give_fitting * (hand & playable_on(tops, role_of(seen, next_seat + 1)) != 0)
            + weights.give_per_card_held * (count(hand) - seen.hand_sizes[next_seat + 1])
            + weights.give_last_card * (count(hand) == 1)
        )
        if worth > best:
            best, choice = worth, GIVE_TO + next_seat
    return choice
