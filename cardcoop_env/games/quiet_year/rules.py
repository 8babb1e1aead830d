"""The procedure of The Quiet Year. Its words are kept outside the record."""

from typing import Annotated

from cardcoop_env.authoring import (
    CARD_NAMES,
    CLUBS,
    DECK,
    DIAMONDS,
    HEARTS,
    NO_CARD,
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
    lowest,
    members,
    pick,
    rule,
    whole_suit,
)

MAX_PLAYERS = 4
DICE = LONGEST_PROJECT = 6
CONTEMPT_TOKENS = 20
LIST_CAP = 8
ENTRIES = 2 * LIST_CAP
COLUMNS, ROWS = 12, 9
PLACES = COLUMNS * ROWS  # 51 weeks can fill 102: one place by each card and one by each action
SET_ASIDE_PER_SUIT = 4

SEASONS = (HEARTS, DIAMONDS, CLUBS, SPADES)
LAST_CARD, DOUBLE_CARD, FOREST_DOUBLE_CARD = map(CARD_NAMES.index, ("KS", "KD", "QD"))
NOBODY = -1
YEAR_OVER = 1
ABUNDANCES, SCARCITIES = 0, 1  # adoptions and taboos in the deep forest
EMPTY, DISCOVERY, UNDER_WAY, FINISHED, FAILED = range(5)

NO_OPTION = -1
NO_EFFECT, START_PROJECT, FINISH_PROJECT, FAIL_PROJECT, DELAY_PROJECT, FREEZE_DICE, DISCUSSION = range(7)
ADD_ABUNDANCE, ADD_SCARCITY, REMOVE_ABUNDANCE, REMOVE_SCARCITY = range(7, 11)

NAMING, SORTING, CHOOSING_OPTION, ADDING_ENTRY, REMOVING_ENTRY, CHOOSING_PROJECT = range(6)
PLANNING, ACTING, PLACING, DISCUSSING, OFFERING_CONTEMPT, OVER = range(6, 12)

# Actions
NAME, FAVOUR = 0, 1
OPTION = FAVOUR + MAX_PLAYERS
DISCOVER, DISCUSS, START = range(OPTION + 2, OPTION + 5)
SPEAK, PASS, TAKE_CONTEMPT, RETURN_CONTEMPT, PROJECT = range(START + LONGEST_PROJECT, START + LONGEST_PROJECT + 5)
REMOVE = PROJECT + DICE
PLACE = REMOVE + ENTRIES
EVERY_LENGTH = (1 << LONGEST_PROJECT) - 1  # as a set of moves from START


class Year(Game):
    deep_forest: Int
    short_game: Int
    # The oracle, by [card, option].
    effects: Annotated[Row, "i1", (52, 2)]
    delays: Annotated[Row, "i1", (52, 2)]

    deck: Int
    set_aside: Int
    drawn: Int
    discarded: Int
    map: Annotated[Row, "i1", PLACES]
    dice: Annotated[Row, "i1", DICE]  # weeks left, and 0 for a free die
    sites: Annotated[Row, "i1", DICE]  # where each die lies
    named: Int  # entries of the set-up that are in no list yet
    lists: Annotated[Row, "i8", 2]  # sets of entries
    contempt: Annotated[Row, "i1", MAX_PLAYERS]

    week: Int
    active: Int  # whose week it is
    phase: Int
    card: Int
    chosen: Int  # the card's option
    actions_left: Int
    planned: Int  # the length of the project that is waiting for its place
    counted_down: Int
    fresh: Int  # the dice placed this week
    finished: Int  # the dice whose projects were finished this week
    finished_sites: Annotated[Row, "i1", DICE]  # where they lay, since a die may be used again at once
    last_seat: Int
    last_action: Int


@rule
def reset(game: Year) -> None:
    game.deck = DECK
    if game.short_game:
        shorten(game)
    game.card, game.chosen, game.last_seat = NO_CARD, NO_OPTION, NOBODY


@rule
def double_card(game: Year) -> int:
    return FOREST_DOUBLE_CARD if game.deep_forest else DOUBLE_CARD


@rule
def shorten(game: Year) -> None:
    game.set_aside = 1 << double_card(game)
    for suit in SEASONS:
        candidates = game.deck & whole_suit(suit) & ~game.set_aside & ~(1 << LAST_CARD)
        game.set_aside |= deal(game, candidates, SET_ASIDE_PER_SUIT - count(game.set_aside & whole_suit(suit)))
    game.deck &= ~game.set_aside


@rule
def chosen_effect(game: Year) -> int:
    return NO_EFFECT if game.chosen == NO_OPTION else int(game.effects[game.card, game.chosen])


@rule
def dice_showing(game: Year, least: int, most: int) -> int:
    dice = 0
    for die in range(DICE):
        if least <= game.dice[die] <= most:
            dice |= 1 << die
    return dice


@rule
def free_dice(game: Year) -> int:
    return dice_showing(game, 0, 0)


@rule
def affected_projects(game: Year) -> int:
    """The dice that the chosen option could finish, fail or delay."""
    return dice_showing(game, 1, LONGEST_PROJECT - 1 if chosen_effect(game) == DELAY_PROJECT else LONGEST_PROJECT)


@rule
def affected_list(game: Year) -> int:
    effect = chosen_effect(game)
    return SCARCITIES if effect in (ADD_SCARCITY, REMOVE_SCARCITY) else ABUNDANCES


@rule
def next_entry(game: Year) -> int:
    return lowest(~(game.named | game.lists[ABUNDANCES] | game.lists[SCARCITIES]))


@rule
def contempt_left(game: Year) -> int:
    return CONTEMPT_TOKENS - game.contempt[0] - game.contempt[1] - game.contempt[2] - game.contempt[3]


@rule
def empty_columns(game: Year, row: int) -> int:
    columns = 0
    for column in range(COLUMNS):
        columns |= int(game.map[COLUMNS * row + column] == EMPTY) << column
    return columns


@rule
def legal_moves(game: Year) -> None:
    phase = game.phase
    if phase in (NAMING, ADDING_ENTRY):
        allow(game, NAME, True)
    elif phase == SORTING:
        allow_each(game, FAVOUR, game.named)
    elif phase == CHOOSING_OPTION:
        allow(game, OPTION, True)
        allow(game, OPTION + 1, game.effects[game.card, 1] != NO_OPTION)
    elif phase == REMOVING_ENTRY:
        allow_each(game, REMOVE, game.lists[affected_list(game)])
    elif phase == CHOOSING_PROJECT:
        allow_each(game, PROJECT, affected_projects(game))
    elif phase in (PLANNING, ACTING):
        allow(game, DISCOVER, phase == ACTING)
        allow(game, DISCUSS, phase == ACTING)
        if free_dice(game):
            allow_each(game, START, EVERY_LENGTH)
    elif phase == PLACING:
        for row in range(ROWS):
            allow_each(game, PLACE + COLUMNS * row, empty_columns(game, row))
    elif phase == DISCUSSING:
        allow(game, SPEAK, True)
    elif phase == OFFERING_CONTEMPT:
        allow(game, PASS, True)
        allow(game, TAKE_CONTEMPT, contempt_left(game) > 0)
        allow(game, RETURN_CONTEMPT, game.contempt[game.seat] > 0)


@rule
def step(game: Year, action: int) -> None:
    game.last_seat, game.last_action = game.seat, action
    phase = game.phase
    if phase == NAMING:
        name_resource(game)
    elif phase == SORTING:
        sort_resources(game, action - FAVOUR)
    elif phase == CHOOSING_OPTION:
        choose_option(game, action - OPTION)
    elif phase == ADDING_ENTRY:
        add_entry(game)
    elif phase == REMOVING_ENTRY:
        remove_entry(game, action - REMOVE)
    elif phase == CHOOSING_PROJECT:
        change_project(game, action - PROJECT)
    elif phase == PLANNING:
        plan_project(game, action)
    elif phase == ACTING:
        take_action(game, action)
    elif phase == PLACING:
        add_to_map(game, action - PLACE)
    elif phase == DISCUSSING:
        speak(game)
    else:
        answer_contempt(game, action)


@rule
def pass_round(game: Year) -> bool:
    """Moves on one seat, and says whether that is the active player again."""
    game.seat = left_of(game, game.seat, 1)
    return game.seat == game.active


@rule
def name_resource(game: Year) -> None:
    game.named |= 1 << next_entry(game)
    if pass_round(game):
        game.phase = SORTING


@rule
def sort_resources(game: Year, abundance: int) -> None:
    game.lists[ABUNDANCES] = 1 << abundance
    game.lists[SCARCITIES] = game.named ^ game.lists[ABUNDANCES]
    game.named = 0
    begin_week(game, 0)


@rule
def take_card(game: Year) -> int:
    season = 0
    while not game.deck & whole_suit(SEASONS[season]):
        season += 1
    card = pick(game, game.deck & whole_suit(SEASONS[season]))
    game.deck ^= 1 << card
    return card


@rule
def begin_week(game: Year, seat: int) -> None:
    game.week += 1
    game.seat = game.active = seat
    game.counted_down = game.fresh = game.finished = 0
    game.card, game.chosen = take_card(game), NO_OPTION
    game.drawn |= 1 << game.card
    if game.card == LAST_CARD:
        game.outcome, game.phase = YEAR_OVER, OVER
        return
    game.phase, game.actions_left = CHOOSING_OPTION, 1
    if game.card == double_card(game):
        game.actions_left = 2
        for _ in range(2):
            game.discarded |= 1 << take_card(game)


@rule
def choose_option(game: Year, option: int) -> None:
    game.chosen = option
    effect, entries = chosen_effect(game), count(game.lists[affected_list(game)])
    if effect == START_PROJECT and free_dice(game):
        game.phase = PLANNING
    elif effect in (FINISH_PROJECT, FAIL_PROJECT, DELAY_PROJECT) and affected_projects(game):
        game.phase = CHOOSING_PROJECT
    elif effect in (ADD_ABUNDANCE, ADD_SCARCITY) and entries < LIST_CAP:
        game.phase = ADDING_ENTRY
    elif effect in (REMOVE_ABUNDANCE, REMOVE_SCARCITY) and entries > 0:
        game.phase = REMOVING_ENTRY
    elif effect == DISCUSSION:
        game.phase = DISCUSSING
    else:
        carry_on(game)


@rule
def add_entry(game: Year) -> None:
    game.lists[affected_list(game)] |= 1 << next_entry(game)
    carry_on(game)


@rule
def remove_entry(game: Year, entry: int) -> None:
    game.lists[affected_list(game)] ^= 1 << entry
    carry_on(game)


@rule
def change_project(game: Year, die: int) -> None:
    effect = chosen_effect(game)
    if effect == FINISH_PROJECT:
        finish(game, die)
    elif effect == FAIL_PROJECT:
        game.dice[die], game.map[game.sites[die]] = 0, FAILED
    else:
        game.dice[die] = min(game.dice[die] + game.delays[game.card, game.chosen], LONGEST_PROJECT)
    carry_on(game)


@rule
def finish(game: Year, die: int) -> None:
    game.dice[die], game.map[game.sites[die]] = 0, FINISHED
    game.finished |= 1 << die
    game.finished_sites[die] = game.sites[die]


@rule
def take_action(game: Year, action: int) -> None:
    game.actions_left -= 1
    if action >= START:
        plan_project(game, action)
    else:
        game.phase = DISCUSSING if action == DISCUSS else PLACING


@rule
def plan_project(game: Year, action: int) -> None:
    game.planned, game.phase = action - START + 1, PLACING


@rule
def add_to_map(game: Year, place: int) -> None:
    game.map[place] = UNDER_WAY if game.planned else DISCOVERY
    if game.planned:
        die = lowest(free_dice(game))
        game.dice[die], game.sites[die], game.planned = game.planned, place, 0
        game.fresh |= 1 << die
    carry_on(game)


@rule
def speak(game: Year) -> None:
    if pass_round(game):
        carry_on(game)


@rule
def answer_contempt(game: Year, action: int) -> None:
    game.contempt[game.seat] += int(action == TAKE_CONTEMPT) - int(action == RETURN_CONTEMPT)
    if pass_round(game):
        begin_week(game, left_of(game, game.active, 1))


@rule
def count_down(game: Year) -> None:
    game.counted_down = 1
    if chosen_effect(game) != FREEZE_DICE:
        for die in members(dice_showing(game, 1, LONGEST_PROJECT)):
            if not has(game.fresh, die):
                game.dice[die] -= 1
                if game.dice[die] == 0:
                    finish(game, die)


@rule
def carry_on(game: Year) -> None:
    """What follows the card's effect, and each action."""
    if not game.counted_down:
        count_down(game)
    if game.actions_left:
        game.phase = ACTING
    else:
        game.phase, game.seat = OFFERING_CONTEMPT, left_of(game, game.active, 1)


@rule
def weeks_played(game: Year) -> float:
    return game.week
