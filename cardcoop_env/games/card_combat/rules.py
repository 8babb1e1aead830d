"""The rules of Card Combat."""

from typing import Annotated

from cardcoop_env.authoring import (
    CLUBS,
    DECK,
    DIAMONDS,
    FACES,
    HEARTS,
    JACK,
    JOKER,
    JOKERS,
    NO_CARD,
    PLAYING,
    SPADES,
    Game,
    Int,
    Row,
    allow,
    allow_each,
    count,
    deal,
    has,
    left_of,
    lose,
    lowest,
    members,
    pick,
    rank_of,
    rule,
    suit_of,
    whole_suit,
    win_for,
)
from cardcoop_env.games.common import all_hands

MAX_PLAYERS = 4
FULL_HEALTH = 11
NUMBERS = DECK & ~FACES
LAST_STANDING, STALEMATE = 1, 2

# Characters are numbered suit by suit: JC, QC, KC, JD and so on.
PER_SUIT = 3
CHARACTERS = 4 * PER_SUIT
ONE_SUIT = (1 << PER_SUIT) - 1
RED_CHARACTERS = ONE_SUIT << PER_SUIT * DIAMONDS | ONE_SUIT << PER_SUIT * HEARTS
BLACK_CHARACTERS = ONE_SUIT << PER_SUIT * CLUBS | ONE_SUIT << PER_SUIT * SPADES
NO_TARGET = -1

# Actions.
CARD, TARGET = 0, 54
PASS = TARGET + CHARACTERS


class Combat(Game):
    buffs_must_fit: Int
    redraw_ties: Int
    joker_revive: Int
    suited_buffs: Int
    overheal: Int
    teams: Int

    deck: Int
    discards: Int
    spent_jokers: Int
    hands: Annotated[Row, "i8", MAX_PLAYERS]
    in_play: Annotated[Row, "i8", MAX_PLAYERS]  # each seat's characters in play
    fallen: Annotated[Row, "i8", MAX_PLAYERS]
    damaged: Int  # the characters below full health
    health: Annotated[Row, "i1", CHARACTERS]
    lies_on: Annotated[Row, "i1", 52]  # for a card on a character, 1 + that character
    cards_on: Annotated[Row, "i8", CHARACTERS]  # the same, as a set for each character

    aiming: Int  # whether `last_card` is waiting for its target
    drew: Int  # whether this turn began with a draw
    idle_turns: Int
    turns: Int
    last_seat: Int
    last_card: Int
    last_target: Int

    rebuilds: Int  # how often the discards have become the deck
    shuffled: Int  # the cards that last entered the deck together


@rule
def character_of(card: int) -> int:
    return PER_SUIT * suit_of(card) + rank_of(card) - JACK


@rule
def card_of(character: int) -> int:
    return 13 * (character // PER_SUIT) + JACK + character % PER_SUIT


@rule
def strength(card: int) -> int:
    return rank_of(card) + 1 if has(NUMBERS, card) else 0


@rule
def reset(game: Combat) -> None:
    game.deck = whole_deck(game)
    for seat in range(game.players):
        start_with(game, seat, deal(game, game.deck & FACES, 2))
    draw_for_the_start(game)


@rule
def whole_deck(game: Combat) -> int:
    return DECK | JOKERS if game.joker_revive else DECK


@rule
def start_with(game: Combat, seat: int, characters: int) -> None:
    game.deck &= ~characters
    for card in members(characters):
        bring_in(game, seat, character_of(card))


@rule
def draw_for_the_start(game: Combat) -> None:
    game.shuffled = game.deck
    leaders = turn_up_cards(game, (1 << game.players) - 1)
    while game.redraw_ties and 1 < count(leaders) <= count(game.deck):
        leaders = turn_up_cards(game, leaders)
    game.seat = lowest(leaders)
    game.last_seat, game.last_card, game.last_target = -1, NO_CARD, NO_TARGET
    start_turn(game)


@rule
def turn_up_cards(game: Combat, seats: int) -> int:
    """Each of these seats turns a card onto the discard pile. Returns the seats with the highest number."""
    highest, leaders = 0, 0
    for seat in members(seats):
        card = pick(game, game.deck)
        game.deck ^= 1 << card
        game.discards |= 1 << card
        if strength(card) > highest:
            highest, leaders = strength(card), 0
        if strength(card) == highest:
            leaders |= 1 << seat
    return leaders


@rule
def opposite(seat: int) -> int:
    """The seat across a table of four."""
    return seat ^ 2


@rule
def partner_of(game: Combat, seat: int) -> int:
    """Without teams, a seat is its own partner."""
    return opposite(seat) if game.teams else seat


@rule
def friends_of(game: Combat, seat: int) -> int:
    return game.in_play[seat] | game.in_play[partner_of(game, seat)]


@rule
def enemies_of(game: Combat, seat: int) -> int:
    return all_hands(game.in_play) ^ friends_of(game, seat)


@rule
def revivable(game: Combat, seat: int) -> int:
    partner = partner_of(game, seat)
    return game.fallen[seat] | (game.fallen[partner] if game.in_play[partner] else 0)


@rule
def of_suit(suit: int) -> int:
    return ONE_SUIT << PER_SUIT * suit


@rule
def number_targets(suit: int, friends: int, enemies: int, damaged: int, suited_buffs: int, overheal: int) -> int:
    """The characters that a number card of this suit may attack or buff."""
    colour = RED_CHARACTERS if of_suit(suit) & RED_CHARACTERS else BLACK_CHARACTERS
    buffs = damaged & (of_suit(suit) if suited_buffs else colour) | (of_suit(suit) if overheal else 0)
    return enemies & ~colour | friends & buffs


@rule
def suit_targets(game: Combat, suit: int) -> int:
    friends, enemies = friends_of(game, game.seat), enemies_of(game, game.seat)
    return number_targets(suit, friends, enemies, game.damaged, game.suited_buffs, game.overheal)


@rule
def overfilled_by(game: Combat, card: int) -> int:
    """The friends on whom some of this card's healing would be lost."""
    characters = 0
    for character in members(friends_of(game, game.seat)):
        health = game.health[character]
        if buffed(health, card, character, game.overheal) < health + strength(card):
            characters |= 1 << character
    return characters


@rule
def targets_of(game: Combat, card: int) -> int:
    """The characters that a number card or a joker may go on."""
    if card >= JOKER:
        return revivable(game, game.seat)
    targets = suit_targets(game, suit_of(card))
    return targets & ~overfilled_by(game, card) if game.buffs_must_fit else targets


@rule
def usable_cards(game: Combat) -> int:
    usable = FACES | (JOKERS if revivable(game, game.seat) else 0)
    for suit in range(4):
        usable |= whole_suit(suit) if suit_targets(game, suit) else 0
    usable &= game.hands[game.seat]
    if game.buffs_must_fit:  # only then does a card's number matter
        for card in members(usable & NUMBERS):
            usable ^= 0 if targets_of(game, card) else 1 << card
    return usable


@rule
def legal_moves(game: Combat) -> None:
    if game.aiming:
        allow_each(game, TARGET, targets_of(game, game.last_card))
    else:
        allow_each(game, CARD, usable_cards(game))
        allow(game, PASS, True)


@rule
def step(game: Combat, action: int) -> None:
    game.last_seat, game.last_target = game.seat, NO_TARGET
    if action == PASS:
        game.last_card = NO_CARD
    elif action >= TARGET:
        aim(game, action - TARGET)
    else:
        show(game, action - CARD)
    if not game.aiming:
        end_turn(game)


@rule
def show(game: Combat, card: int) -> None:
    """The first half of a play. The second is skipped when the card needs no target, or has only one."""
    game.hands[game.seat] ^= 1 << card
    game.last_card = card
    if has(FACES, card):
        bring_in(game, game.seat, character_of(card))
        return
    targets = targets_of(game, card)
    if count(targets) == 1:
        aim(game, lowest(targets))
    else:
        game.aiming = 1


@rule
def bring_in(game: Combat, seat: int, character: int) -> None:
    game.in_play[seat] |= 1 << character
    set_health(game, character, FULL_HEALTH)


@rule
def set_health(game: Combat, character: int, health: int) -> None:
    game.health[character] = health
    game.damaged = game.damaged & ~(1 << character) | (1 if health < FULL_HEALTH else 0) << character


@rule
def owner_of(game: Combat, character: int) -> int:
    owner = 0
    for seat in range(1, MAX_PLAYERS):
        owner += seat if has(game.in_play[seat] | game.fallen[seat], character) else 0
    return owner


@rule
def buffed(health: int, card: int, character: int, overheal: int) -> int:
    if overheal and has(of_suit(suit_of(card)), character):
        return health + strength(card)
    return min(health + strength(card), FULL_HEALTH)


@rule
def aim(game: Combat, character: int) -> None:
    card, game.aiming, game.last_target = game.last_card, 0, character
    if card >= JOKER:
        revive(game, card, character)
        return
    game.lies_on[card] = character + 1
    game.cards_on[character] |= 1 << card
    if has(friends_of(game, game.seat), character):
        buff(game, card, character)
    else:
        attack(game, card, character)


@rule
def revive(game: Combat, joker: int, character: int) -> None:
    owner = owner_of(game, character)
    game.spent_jokers |= 1 << joker
    game.fallen[owner] ^= 1 << character
    bring_in(game, owner, character)


@rule
def buff(game: Combat, card: int, character: int) -> None:
    set_health(game, character, buffed(game.health[character], card, character, game.overheal))


@rule
def attack(game: Combat, card: int, character: int) -> None:
    set_health(game, character, max(game.health[character] - strength(card), 0))
    if game.health[character] == 0:
        fall(game, character)


@rule
def fall(game: Combat, character: int) -> None:
    owner = owner_of(game, character)
    game.in_play[owner] ^= 1 << character
    game.fallen[owner] |= 1 << character
    for card in members(game.cards_on[character]):
        game.lies_on[card] = 0
    game.discards |= game.cards_on[character]
    game.cards_on[character] = 0
    if game.in_play[owner] == 0:
        game.discards |= game.hands[owner]
        game.hands[owner] = 0
    if enemies_of(game, game.seat) == 0:
        win_for(game, LAST_STANDING, 1 << game.seat | 1 << partner_of(game, game.seat))


@rule
def seats_left(game: Combat) -> int:
    seats = 0
    for seat in range(MAX_PLAYERS):
        seats += 1 if game.in_play[seat] else 0
    return seats


@rule
def end_turn(game: Combat) -> None:
    game.turns += 1
    game.idle_turns = 0 if game.drew or game.last_card != NO_CARD else game.idle_turns + 1
    if game.idle_turns and game.idle_turns == 2 * seats_left(game):
        lose(game, STALEMATE)
    if game.outcome == PLAYING:
        game.seat = left_of(game, game.seat, 1)
        while game.in_play[game.seat] == 0:
            game.seat = left_of(game, game.seat, 1)
        start_turn(game)


@rule
def start_turn(game: Combat) -> None:
    if game.overheal:
        for character in members(game.in_play[game.seat]):
            game.health[character] = min(game.health[character], FULL_HEALTH)
    if game.deck == 0 and game.discards:
        game.deck = game.shuffled = game.discards
        game.discards = 0
        game.rebuilds += 1
    game.drew = 1 if game.deck else 0
    if game.deck:
        card = 1 << pick(game, game.deck)
        game.deck ^= card
        game.hands[game.seat] |= card


@rule
def health_of(game: Combat, characters: int) -> int:
    total = 0
    for character in members(characters):
        total += min(game.health[character], FULL_HEALTH)
    return total


@rule
def progress(game: Combat, seat: int) -> float:
    """The side's share of the lasting hit points in play, which is 1 for a winner."""
    if game.outcome == STALEMATE:
        return 0.0
    ours = health_of(game, friends_of(game, seat))
    return ours / (ours + health_of(game, enemies_of(game, seat)))
