"""What each move of Card Combat would do. A card with several targets gets the most that any of them offers."""

from typing import NamedTuple

from cardcoop_agents.teams.facts import ByAction
from cardcoop_env.authoring import (
    FACES,
    JOKER,
    Float,
    Row,
    count,
    has,
    legal_among,
    members,
    read_bits,
    read_row,
    rule,
    suit_of,
)
from cardcoop_env.games.card_combat.observation import OVERHEAL, SUITED_BUFFS, TEAMS, Observation
from cardcoop_env.games.card_combat.rules import (
    BLACK_CHARACTERS,
    CARD,
    CHARACTERS,
    FULL_HEALTH,
    PASS,
    RED_CHARACTERS,
    TARGET,
    buffed,
    character_of,
    number_targets,
    strength,
)

PARTNER = 2


class Facts:
    passes: Float
    card_strength: Float
    damage: Float
    fells: Float
    knocks_out: Float
    weakness: Float  # how far below full health an attack leaves its target
    owner_health: Float  # of the attacked seat, in all
    heals: Float
    overheals: Float
    adds_character: Float
    adds_colour: Float  # opens the side to attack by the other half of the deck
    guards_last: Float  # helps a seat that has one character left
    own_health: Float
    own_characters: Float
    friend_health: Float
    enemy_health: Float
    enemy_characters: Float
    hand_cards: Float
    other_cards: Float
    deck_cards: Float


class Sides(NamedTuple):
    """Sets of characters."""

    friends: int
    enemies: int
    damaged: int
    revivable: int
    alone: int  # their owner's last in play


class Effect(NamedTuple):
    damage: int
    fells: bool
    knocks_out: bool
    weakness: int
    heals: int
    overheals: int
    adds_character: bool
    adds_colour: bool
    guards_last: bool


@rule
def sides_of(seen: Observation) -> Sides:
    alive = read_bits(seen.health)
    friends = damaged = revivable = alone = 0
    for seat in range(seen.players):
        characters = read_row(seen.characters, seat)
        alone |= characters & alive if count(characters & alive) == 1 else 0
        if seat == 0 or (seat == PARTNER and seen.variants[TEAMS] and characters & alive):
            friends |= characters & alive
            revivable |= characters & ~alive
    for character in range(CHARACTERS):
        damaged |= (1 if seen.health[character] < FULL_HEALTH else 0) << character
    return Sides(friends, alive & ~friends, damaged & friends, revivable, alone)


@rule
def targets_for(seen: Observation, sides: Sides, card: int) -> int:
    """A face card's target is itself."""
    if card >= JOKER:
        return sides.revivable
    if has(FACES, card):
        return 1 << character_of(card)
    suited_buffs, overheal = seen.variants[SUITED_BUFFS], seen.variants[OVERHEAL]
    return number_targets(suit_of(card), sides.friends, sides.enemies, sides.damaged, suited_buffs, overheal)


@rule
def effect_of(seen: Observation, sides: Sides, card: int, target: int) -> Effect:
    health = int(seen.health[target])
    if has(sides.enemies, target):
        left = max(health - strength(card), 0)
        last = has(sides.alone, target)
        return Effect(health - left, left == 0, left == 0 and last, FULL_HEALTH - left, 0, 0, False, False, False)
    if health == 0:
        colour = RED_CHARACTERS if has(RED_CHARACTERS, target) else BLACK_CHARACTERS
        owner = PARTNER if seen.characters[PARTNER, target] else 0
        guards_last = sides.alone & read_row(seen.characters, owner) != 0
        return Effect(0, False, False, 0, 0, 0, True, sides.friends & colour == 0, guards_last)
    after = buffed(health, card, target, seen.variants[OVERHEAL])
    heals = min(after, FULL_HEALTH) - min(health, FULL_HEALTH)
    return Effect(0, False, False, 0, heals, after - health - heals, False, False, has(sides.alone, target))


@rule
def total_health(seen: Observation, characters: int) -> int:
    total = 0
    for character in members(characters):
        total += int(seen.health[character])
    return total


@rule
def describe_play(seen: Observation, sides: Sides, card: int, targets: int, move: Facts) -> None:
    move.card_strength = strength(card)
    for target in members(targets):
        effect = effect_of(seen, sides, card, target)
        move.damage, move.weakness = max(move.damage, effect.damage), max(move.weakness, effect.weakness)
        move.heals, move.overheals = max(move.heals, effect.heals), max(move.overheals, effect.overheals)
        move.fells = 1 if effect.fells else move.fells
        move.knocks_out = 1 if effect.knocks_out else move.knocks_out
        move.adds_character = 1 if effect.adds_character else move.adds_character
        move.adds_colour = 1 if effect.adds_colour else move.adds_colour
        move.guards_last = 1 if effect.guards_last else move.guards_last
        for seat in range(1, seen.players):
            if effect.damage and seen.characters[seat, target]:
                move.owner_health = max(move.owner_health, total_health(seen, read_row(seen.characters, seat)))


@rule
def describe_position(seen: Observation, sides: Sides, move: Facts) -> None:
    own = sides.friends & read_row(seen.characters, 0)
    move.own_health, move.own_characters = total_health(seen, own), count(own)
    move.friend_health = total_health(seen, sides.friends)
    move.enemy_health, move.enemy_characters = total_health(seen, sides.enemies), count(sides.enemies)
    move.hand_cards, move.deck_cards = seen.hand_sizes[0], seen.deck_size
    move.other_cards = seen.hand_sizes[1] + seen.hand_sizes[2] + seen.hand_sizes[3]


@rule
def describe_moves(seen: Observation, legal: Row, facts: ByAction[Facts]) -> None:
    sides = sides_of(seen)
    for card in members(legal_among(legal, CARD, TARGET)):
        describe_play(seen, sides, card, targets_for(seen, sides, card), facts[CARD + card])
        describe_position(seen, sides, facts[CARD + card])
    for target in members(legal_among(legal, TARGET, CHARACTERS)):
        describe_play(seen, sides, max(int(seen.last_card), 0), 1 << target, facts[TARGET + target])
        describe_position(seen, sides, facts[TARGET + target])
    facts[PASS].passes = 1
    describe_position(seen, sides, facts[PASS])
