"""What a seat of Card Combat observes, and where every card is."""

from typing import Annotated

from cardcoop_env.authoring import (
    CARDS,
    CARDS_AND_JOKERS,
    FACES,
    JOKER,
    JOKERS,
    Axis,
    Field,
    Places,
    Row,
    copy_field,
    count,
    has,
    left_of,
    members,
    places_from,
    put,
    read_bits,
    rule,
    seats,
    write_bits,
    write_row,
)
from cardcoop_env.games.card_combat.knowledge import Knowledge, known_to_be_held
from cardcoop_env.games.card_combat.rules import FULL_HEALTH, MAX_PLAYERS, card_of

MAX_HEALTH = FULL_HEALTH + 10 + 9  # overhealed by the owner and then by the partner
MAX_CARDS = 50  # all but the four characters of a two-player game
SEATS, BY_CHARACTER = seats(MAX_PLAYERS), CARDS.only(members(FACES))
VARIANTS = Axis("variant", ("joker_revive", "suited_buffs", "overheal", "teams"))
JOKER_REVIVE, SUITED_BUFFS, OVERHEAL, TEAMS = range(len(VARIANTS))


class Observation:
    hand: Annotated[Row, Field.flags("Your cards.", CARDS_AND_JOKERS)]
    discards: Annotated[Row, Field.flags("The discard pile.", CARDS_AND_JOKERS)]
    held: Annotated[Row, Field.flags("Cards that you know to be in the other hands.", CARDS_AND_JOKERS)]
    lies_on: Annotated[
        Row,
        Field.one_of("For a card that lies on a character: 1 + that character.", BY_CHARACTER, CARDS, first=1, none=0),
    ]
    characters: Annotated[Row, Field.flags("Each seat's characters, in play or fallen.", SEATS, BY_CHARACTER)]
    health: Annotated[
        Row, Field.count("Each character's hit points, or 0 if it is not in play.", MAX_HEALTH, BY_CHARACTER)
    ]
    spent_jokers: Annotated[Row, Field.flags("The jokers that have left the game.", CARDS.only(members(JOKERS)))]
    hand_sizes: Annotated[Row, Field.count("Cards in each seat's hand.", MAX_CARDS, SEATS)]
    old_cards: Annotated[Row, Field.count("How many of those were drawn before the last rebuild.", MAX_CARDS, SEATS)]
    deck_size: Annotated[int, Field.count("Cards in the draw pile.", MAX_CARDS)]
    aiming: Annotated[int, Field.flags("Whether `last_card` is waiting for its target.")]
    last_card: Annotated[int, Field.one_of("The card of the last move, or -1.", CARDS_AND_JOKERS, none=-1)]
    last_target: Annotated[
        int, Field.one_of("The character that the last move aimed at, or -1.", BY_CHARACTER, none=-1)
    ]
    drew: Annotated[int, Field.flags("Whether this turn began with a draw.")]
    idle_turns: Annotated[int, Field.count("Finished turns in a row with no draw and no play.", 2 * MAX_PLAYERS)]
    to_move: Annotated[int, Field.one_of("The seat to move.", SEATS)]
    players: Annotated[int, Field.count("The number of players.", MAX_PLAYERS, low=2)]
    variants: Annotated[Row, Field.flags("`joker_revive`, `suited_buffs`, `overheal`, `teams`.", VARIANTS)]


@rule
def observe(game: Knowledge, seat: int, seen: Observation) -> None:
    write_bits(seen.hand, game.hands[seat])
    write_bits(seen.discards, game.discards)
    write_bits(seen.held, known_to_be_held(game, seat))
    copy_field(seen.lies_on, game.lies_on)
    copy_field(seen.health, game.health)
    write_bits(seen.spent_jokers, game.spent_jokers >> JOKER)
    for places in range(game.players):
        other = left_of(game, seat, places)
        write_row(seen.characters, places, game.in_play[other] | game.fallen[other])
        seen.hand_sizes[places] = count(game.hands[other])
        seen.old_cards[places] = count(game.hands[other] & ~game.lots[game.rebuilds])
    seen.deck_size = count(game.deck)
    seen.aiming, seen.last_card, seen.last_target = game.aiming, game.last_card, game.last_target
    seen.drew, seen.idle_turns = game.drew, game.idle_turns
    seen.to_move, seen.players = places_from(game, seat, game.seat), game.players
    seen.variants[JOKER_REVIVE], seen.variants[SUITED_BUFFS] = game.joker_revive, game.suited_buffs
    seen.variants[OVERHEAL], seen.variants[TEAMS] = game.overheal, game.teams


@rule
def locate(game: Knowledge, where: Row) -> None:
    put(where, game.deck, 1)
    put(where, game.discards, 2)
    put(where, read_bits(game.lies_on), 5)
    for seat in range(game.players):
        put(where, game.hands[seat], 6 + 3 * seat)
    for seat in range(game.players):
        for character in members(game.in_play[seat] | game.fallen[seat]):
            where[card_of(character)] = 7 + 3 * seat + has(game.fallen[seat], character)
    for joker in members(game.spent_jokers):
        where[joker] = 3
    if game.aiming:
        where[game.last_card] = 4


PLACES = Places(
    locate,
    ("deck", "discards", "spent", "waiting for a target", "on a character"),
    per_seat=("player_{}", "in play for player_{}", "fallen for player_{}"),
)
