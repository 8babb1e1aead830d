"""A Card Combat player: take the biggest swing in hit points, finish off the weak, and waste little."""

from cardcoop_agents.teams.card_combat.facts import Sides, effect_of, sides_of, targets_for
from cardcoop_env.authoring import Float, Row, legal_among, members, rule
from cardcoop_env.games.card_combat.observation import Observation
from cardcoop_env.games.card_combat.rules import CARD, PASS, TARGET, strength


class Weights:
    """In points of damage."""

    fells: Float = 3.0
    knocks_out: Float = 100.0
    weakness: Float = 0.1
    heals: Float = 0.9
    overheals: Float = 0.3
    adds_character: Float = 10.0
    adds_colour: Float = -4.0
    guards_last: Float = 4.0
    card_spent: Float = -0.25


@rule
def best_target(seen: Observation, sides: Sides, card: int, weights: Weights) -> tuple[float, int]:
    """What the card is worth at best, and on whom."""
    best, choice = -1e9, 0
    for target in members(targets_for(seen, sides, card)):
        effect = effect_of(seen, sides, card, target)
        worth = (
            effect.damage
            + weights.fells * effect.fells
            + weights.knocks_out * effect.knocks_out
            + weights.weakness * effect.weakness
            + weights.heals * effect.heals
            + weights.overheals * effect.overheals
            + weights.adds_character * effect.adds_character
            + weights.adds_colour * effect.adds_colour
            + weights.guards_last * effect.guards_last
        )
        if worth > best:
            best, choice = worth, target
    return best + weights.card_spent * strength(card), choice


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    sides = sides_of(seen)
    if seen.aiming:
        return TARGET + best_target(seen, sides, max(int(seen.last_card), 0), weights)[1]
    best, choice = 0.0, PASS
    for card in members(legal_among(legal, CARD, TARGET)):
        worth = best_target(seen, sides, card, weights)[0]
        if worth > best:
            best, choice = worth, CARD + card
    return choice
