"""The rules of Controlled Infection. The `note_` calls tell `knowledge` what happened, and no rule depends on them."""

from cardcoop_env.authoring import (
    ACES,
    DECK,
    DIAMONDS,
    HEARTS,
    JOKER,
    JOKERS,
    NO_CARD,
    PLAYING,
    allow_each,
    count,
    lose,
    lowest,
    rule,
    suit_of,
    whole_suit,
    win,
)
from cardcoop_env.games.controlled_infection import knowledge
from cardcoop_env.games.controlled_infection.knowledge import Knowledge
from cardcoop_env.games.controlled_infection.table import (
    ALL_REGIONS,
    REGIONS,
    TOKENS,
    Table,
    deck_of,
    first_from,
    top_card,
    walk,
)

OPENING_DRAW = 2
DECKS_EMPTY, NO_HOSPITAL = 1, 2

# Actions.
CARD, DOCTOR_TO = 0, 52


@rule
def reset(game: Knowledge) -> None:
    set_out(game)
    for seat in range(game.players):
        draw(game, seat, OPENING_DRAW)
    start_round(game)


@rule
def whole_deck(game: Table) -> int:
    return (DECK & ~ACES) | (0 if game.no_doctors else JOKERS)


@rule
def set_out(game: Knowledge) -> None:
    game.decks = whole_deck(game)
    game.stocked = game.open_regions = ALL_REGIONS
    game.face_up = game.hospitals + game.extra_hospital
    game.last_seat = -1
    for region in range(REGIONS):  # token n starts in region n
        game.region[region], game.shown[region] = region, NO_CARD
        game.deck_sizes[region] = count(deck_of(game, region))
    if game.start_opposite:
        game.region[1], game.region[2] = HEARTS, DIAMONDS
    knowledge.note_set_up(game)


@rule
def draw(game: Knowledge, seat: int, number: int) -> None:
    """The first card comes from the seat's region and each further one from the next deck, skipping empty decks."""
    start = int(game.region[seat])
    for _ in range(number):
        region = first_from(game.stocked, start)
        take_into_hand(game, seat, region, top_card(game, region))
        if game.outcome != PLAYING:
            return
        start = region + 1


@rule
def take_into_hand(game: Knowledge, seat: int, region: int, card: int) -> None:
    take_from_deck(game, region, card)
    game.hands[seat] |= 1 << card
    knowledge.note_draw(game, seat, region, card)


@rule
def take_from_deck(game: Table, region: int, card: int) -> None:
    """The team wins the moment the last deck is empty."""
    game.decks ^= 1 << card
    game.deck_sizes[region] -= 1
    if game.deck_sizes[region] == 0:
        game.stocked ^= 1 << region
        if game.stocked == 0:
            win(game, DECKS_EMPTY)


@rule
def start_round(game: Knowledge) -> None:
    """Each rogue discards its region's top card, or the next deck's if that has run out, and walks by it."""
    game.rounds += 1
    for rogue in range(game.players, TOKENS):
        region = first_from(game.stocked, game.region[rogue])
        card = top_card(game, region)
        take_from_deck(game, region, card)
        game.discarded |= 1 << card
        game.shown[rogue] = min(card, JOKER)
        knowledge.note_rogue_card(game, region, card)
        if game.outcome != PLAYING:
            return
        game.region[rogue] = walk(game.open_regions, game.region[rogue], card)


@rule
def legal_moves(game: Table) -> None:
    hand = game.hands[game.seat]
    allow_each(game, CARD, hand & DECK)
    allow_each(game, DOCTOR_TO, game.open_regions if hand & JOKERS else 0)


@rule
def step(game: Knowledge, action: int) -> None:
    game.last_seat, game.last_action = game.seat, action
    if action >= DOCTOR_TO:
        play_doctor(game, game.seat, action - DOCTOR_TO)
    else:
        play_card(game, game.seat, action - CARD)
    pass_turn(game)


@rule
def play_card(game: Knowledge, seat: int, card: int) -> None:
    discard(game, seat, 1 << card)
    game.region[seat], game.shown[seat] = walk(game.open_regions, game.region[seat], card), card
    knowledge.note_discards(game, seat, suit_of(card), 1)


@rule
def play_doctor(game: Knowledge, seat: int, region: int) -> None:
    discard(game, seat, 1 << lowest(game.hands[seat] & JOKERS))
    game.region[seat], game.shown[seat] = region, JOKER
    knowledge.note_doctor_played(game, seat)


@rule
def discard(game: Table, seat: int, cards: int) -> None:
    game.hands[seat] ^= cards
    game.discarded |= cards


@rule
def pass_turn(game: Knowledge) -> None:
    """The turn goes to the next seat that has a card, through whole rounds if nobody has one."""
    seat = game.seat + 1
    while game.outcome == PLAYING:
        if seat == game.players:
            finish_round(game)
            seat = 0
        elif game.hands[seat]:
            game.seat = seat
            return
        else:
            seat += 1


@rule
def finish_round(game: Knowledge) -> None:
    """Each player draws a card for each token in their region, and then infections are checked."""
    for seat in range(game.players):
        draw(game, seat, tokens_in(game, game.region[seat]))
        if game.outcome != PLAYING:
            return
    treat_infections(game)
    if game.outcome != PLAYING:
        return
    if not game.infected:
        game.face_up, game.face_down = game.face_up + game.face_down, 0
    if game.open_regions != game.stocked:
        close_empty_regions(game)
    start_round(game)


@rule
def tokens_in(game: Table, region: int) -> int:
    tokens = 0
    for token in range(TOKENS):
        tokens += 1 if game.region[token] == region else 0
    return tokens


@rule
def infectious_cards(hand: int) -> int:
    """Every card of each suit of which the hand holds two or more. Doctors have no suit."""
    cards = 0
    for suit in range(REGIONS):
        of_suit = hand & whole_suit(suit)
        cards |= of_suit if count(of_suit) >= 2 else 0
    return cards


@rule
def treat_infections(game: Knowledge) -> None:
    game.infected = 0
    for seat in range(game.players):
        cards = infectious_cards(game.hands[seat])
        knowledge.note_infection_check(game, seat, cards)
        if cards:
            game.infected |= 1 << seat
            discard(game, seat, cards)
            cure(game)
            if game.outcome != PLAYING:
                return


@rule
def cure(game: Table) -> None:
    """A face-up hospital is always used first, which is never worse."""
    if game.face_up:
        game.face_up -= 1
        game.face_down += 1
    elif game.face_down:
        game.face_down -= 1
    else:
        lose(game, NO_HOSPITAL)


@rule
def close_empty_regions(game: Table) -> None:
    """The tokens of a closed region move to the next open one clockwise."""
    game.open_regions = game.stocked
    for token in range(TOKENS):
        start = game.region[token] + 1 if game.closing_moves_all else game.region[token]
        game.region[token] = first_from(game.open_regions, start)


@rule
def progress(game: Table, seat: int) -> float:
    """The share of the decks that is gone, discounted for the cures that the team can no longer afford."""
    if game.outcome == DECKS_EMPTY:
        return 1.0
    cures = 2 * game.face_up + game.face_down + (0 if game.outcome == NO_HOSPITAL else 1)
    health = cures / (2 * (game.hospitals + game.extra_hospital) + 1)
    return (1 - count(game.decks) / count(whole_deck(game))) * (0.5 + 0.5 * health)


@rule
def hospitals_left(game: Table) -> float:
    return game.face_up + game.face_down
