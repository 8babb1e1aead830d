"""A Card Combat player: take the biggest swing in hit points, finish off the weak, and waste little."""

from cardcoop_agents.mistakes import MIND, Mind, misjudgement
from cardcoop_agents.teams.card_combat.facts import Sides, effect_of, sides_of, targets_for
from cardcoop_env.authoring import Float, Row, legal_among, local_record, members, rule
from cardcoop_env.games.card_combat.observation import Observation
from cardcoop_env.games.card_combat.rules import CARD, CHARACTERS, PASS, TARGET, strength

# What a casual player can get wrong. Each is the first of 54 topics: one for each card, or for each character.
JUDGING_CARD, JUDGING_TARGET, NOTICING_CARD = range(0, 3 * 54, 54)
ERROR = 12.0  # how far it misjudges a card, and a target, at a skill of 0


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
def best_target(
    seen: Observation, sides: Sides, card: int, targets: int, weights: Weights, mind: Mind
) -> tuple[float, int]:
    """What the card is worth at best, and on whom."""
    best, choice = -1e9, 0
    for target in members(targets):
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
            + misjudgement(mind, JUDGING_TARGET + target, ERROR)
        )
        if worth > best:
            best, choice = worth, target
    return best + weights.card_spent * strength(card) + misjudgement(mind, JUDGING_CARD + card, ERROR), choice


@rule
def best_move(seen: Observation, legal: Row, cards: int, weights: Weights, mind: Mind) -> int:
    """`cards` is the set of legal cards that the player has noticed."""
    if not cards and not seen.aiming:
        return PASS
    sides = sides_of(seen)
    if seen.aiming:  # only the mask shows which buffs `buffs_must_fit` forbids
        card, targets = max(int(seen.last_card), 0), legal_among(legal, TARGET, CHARACTERS)
        return TARGET + best_target(seen, sides, card, targets, weights, mind)[1]
    best, choice = 0.0, PASS
    for card in members(cards):
        worth = best_target(seen, sides, card, targets_for(seen, sides, card), weights, mind)[0]
        if worth > best:
            best, choice = worth, CARD + card
    return choice


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    return best_move(seen, legal, legal_among(legal, CARD, TARGET), weights, local_record(MIND))
