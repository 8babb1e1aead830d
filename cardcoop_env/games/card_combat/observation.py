"""What a seat of Card Combat knows, and how the rest is drawn anew."""

from typing import Annotated

from cardcoop_env.core.bits import count
from cardcoop_env.core.buffers import copy_field, write_bits, write_row
from cardcoop_env.core.cards import JOKER
from cardcoop_env.core.game import left_of, places_from
from cardcoop_env.core.jit import rule
from cardcoop_env.core.layout import Field
from cardcoop_env.core.records import Row
from cardcoop_env.core.streams import deal
from cardcoop_env.games.card_combat.rules import CHARACTERS, FULL_HEALTH, MAX_PLAYERS, Combat

MAX_HEALTH = FULL_HEALTH + 10 + 9  # overhealed by the owner and then by the partner
MAX_CARDS = 50  # all but the four characters of a two-player game


class Observation:
    hand: Annotated[Row, Field("Your cards.", shape=(54,))]
    discards: Annotated[Row, Field("The discard pile.", shape=(54,))]
    held: Annotated[Row, Field("Cards that you know to be in the other hands.", shape=(54,))]
    lies_on: Annotated[Row, Field("For a card that lies on a character: 1 + that character.", CHARACTERS, (52,))]
    characters: Annotated[Row, Field("Each seat's characters, in play or fallen.", shape=(MAX_PLAYERS, CHARACTERS))]
    health: Annotated[Row, Field("Each character's hit points, or 0 if it is not in play.", MAX_HEALTH, (CHARACTERS,))]
    spent_jokers: Annotated[Row, Field("The jokers that have left the game.", shape=(2,))]
    hand_sizes: Annotated[Row, Field("Cards in each seat's hand.", MAX_CARDS, (MAX_PLAYERS,))]
    old_cards: Annotated[Row, Field("How many of those were drawn before the last rebuild.", MAX_CARDS, (MAX_PLAYERS,))]
    deck_size: Annotated[int, Field("Cards in the draw pile.", MAX_CARDS)]
    aiming: Annotated[int, Field("Whether `last_card` is waiting for its target.")]
    last_card: Annotated[int, Field("The card of the last move, or -1.", 53, low=-1)]
    last_target: Annotated[int, Field("The character that the last move aimed at, or -1.", CHARACTERS - 1, low=-1)]
    drew: Annotated[int, Field("Whether this turn began with a draw.")]
    idle_turns: Annotated[int, Field("Finished turns in a row with no draw and no play.", 2 * MAX_PLAYERS)]
    to_move: Annotated[int, Field("The seat to move.", 3)]
    players: Annotated[int, Field("The number of players.", MAX_PLAYERS, low=2)]
    variants: Annotated[Row, Field("`joker_revive`, `suited_buffs`, `overheal`, `teams`.", shape=(4,))]


@rule
def held_by_others(game: Combat, seat: int) -> int:
    return (game.hands[0] | game.hands[1] | game.hands[2] | game.hands[3]) ^ game.hands[seat]


@rule
def known_to_be_held(game: Combat, seat: int) -> int:
    """An unseen card that cannot be in the draw pile is in somebody's hand."""
    return held_by_others(game, seat) & ~(game.lots[game.rebuilds] if game.deck else 0)


@rule
def observe(game: Combat, seat: int, seen: Observation) -> None:
    write_bits(seen.hand, game.hands[seat])
    write_bits(seen.discards, game.discards)
    write_bits(seen.held, known_to_be_held(game, seat))
    copy_field(seen.lies_on, game.lies_on)
    copy_field(seen.health, game.health)
    write_bits(seen.spent_jokers, game.spent_jokers >> JOKER)
    for places in range(game.players):
        other = left_of(game, seat, places)
        write_row(seen.characters, places, game.fighters[other] | game.fallen[other])
        seen.hand_sizes[places] = count(game.hands[other])
        seen.old_cards[places] = count(game.hands[other] & ~game.lots[game.rebuilds])
    seen.deck_size = count(game.deck)
    seen.aiming, seen.last_card, seen.last_target = game.aiming, game.last_card, game.last_target
    seen.drew, seen.idle_turns = game.drew, game.idle_turns
    seen.to_move, seen.players = places_from(game, seat, game.seat), game.players
    write_bits(seen.variants, game.joker_revive | game.suited_buffs << 1 | game.overheal << 2 | game.teams << 3)


@rule
def resample(game: Combat, seat: int) -> None:
    unseen = game.deck | held_by_others(game, seat)
    for number in range(game.rebuilds + 1):
        lot = game.lots[number]
        for other in range(game.players):
            if other != seat:
                dealt = deal(game, unseen & lot, count(game.hands[other] & lot))
                game.hands[other] = game.hands[other] & ~lot | dealt
                unseen ^= dealt
    game.deck = unseen
