"""4x4 Rummy in words."""

from cardcoop_env.authoring import NO_CARD, RANK_NAMES, Axis, Move, Options, View, card_name, card_names, has, remarks
from cardcoop_env.games.common import hand_in_words, hands_in_view
from cardcoop_env.games.rummy_4x4 import rules
from cardcoop_env.games.rummy_4x4.grid import CELLS
from cardcoop_env.games.rummy_4x4.observation import COLUMNS, GRID, HAND
from cardcoop_env.games.rummy_4x4.rules import PLACE, REMOVE, Rummy

RULES = """\
The team wins the moment the 4x4 grid is empty. It loses if the grid is still full at the end of a turn, or when nobody
has a card left. The grid starts with a card in each corner. Columns are a to d from the left, rows 1 to 4 from the top.
On your turn you must place one card on an empty cell that shares a side with an occupied one. You may then remove a
series that contains this card: one from its row, one from its column, both or neither. Then you draw a card, while the
deck lasts. A series is 3 or 4 cards side by side, all of one rank or of consecutive ranks in order, rising or falling.
Suits do not matter. An ace is low (A 2 3) or high (Q K A), never both (K A 2). You may take three cards of a four.
Variants. jokers: two jokers are shuffled in. A joker stands for any rank, and may stand for different ones in its row
and its column, but a removal that empties the grid may not contain one. small_hands: hands hold 3 cards.
Options. set_aside: part of the deck is put away unseen, so it runs out sooner. open_hands: all hands show.
The position names two more if they are in use. highest_rank: the deck has no higher card, an ace being 1. may_leave: a
removal wins if it leaves at most that many cards on the grid."""

CELL_NAMES = GRID.labels
SERIES = Axis("series", ("left three", "right three", "whole row", "top three", "bottom three", "whole column"))


def _removal(*parts: int | None) -> Move:
    taken = [SERIES[part] for part in parts if part is not None]
    return Move(f"remove {' and '.join(part.label for part in taken) or 'nothing'}", "remove", *taken, ordered=False)


MOVES = (
    *Move.each("place card {} on {}", HAND, GRID),
    *(_removal(in_row, in_column) for in_column in (None, 3, 4, 5) for in_row in (None, 0, 1, 2)),
)


def name_move(game: Rummy, action: int) -> str | None:
    if action >= REMOVE:
        return None
    return f"place {card_name(rules.card_placed_by(game, action))} on {CELL_NAMES[(action - PLACE) % CELLS]}"


def _cell_name(cell: int) -> str | None:
    return None if cell == rules.NO_CELL else CELL_NAMES[cell]


def _last_move(game: Rummy) -> str | None:
    if game.last_card == NO_CARD:
        return None
    removal = f" and removed {' '.join(card_names(game.last_removed))}" if game.last_removed else ""
    cell = CELL_NAMES[game.last_cells[game.last_seat]]
    return f"player_{game.last_seat} placed {card_name(game.last_card)} on {cell}{removal}"


def _end_reason(game: Rummy) -> str | None:
    how_many = "enough" if game.table else "the last"
    return {
        rules.TABLE_EMPTY: f"player_{game.last_seat} removed {how_many} cards from the grid",
        rules.GRID_FULL: f"the grid was full at the end of player_{game.last_seat}'s turn",
        rules.OUT_OF_CARDS: "nobody has a card left, and the grid is not empty",
    }.get(game.outcome)


def view(game: Rummy, seat: int | None, options: Options) -> View:
    seats = range(game.players)
    cells = [card_name(game.grid[cell]) if has(game.table, cell) else None for cell in range(CELLS)]
    return {
        **hands_in_view(game, game.hands, seat, game.open_hands),
        "hand_size": int(game.hand_size),
        "grid": [cells[left : left + 4] for left in range(0, CELLS, 4)],
        "removed": card_names(game.removed),
        "deck_size": int(rules.left_to_draw(game)),
        "phase": "removing" if game.removals else "placing",
        "turns": int(game.turns),
        "last_cells": [_cell_name(game.last_cells[other]) for other in seats],
        "last_cell": _cell_name(game.last_cells[game.last_seat]),
        "last_removed": card_names(game.last_removed),
        "last_move": _last_move(game),
        **({"highest_rank": int(game.highest_rank)} if game.highest_rank < len(RANK_NAMES) else {}),
        **({"may_leave": int(game.may_leave)} if game.may_leave else {}),
        **remarks(
            mid_move="begun" if game.removals else None,
            can_take_back=bool(game.removals),
            end_reason=_end_reason(game),
        ),
    }


def describe(view: View) -> str:
    rows = [[" ", *COLUMNS]]
    rows += [[str(number), *(card or "." for card in row)] for number, row in enumerate(view["grid"], 1)]
    lines = ["".join(entry.ljust(4) for entry in row).rstrip() for row in rows]
    for seat, cell in enumerate(view["last_cells"]):
        lines.append(f"player_{seat}: {hand_in_words(view, seat)}" + (f" (last placed on {cell})" if cell else ""))
    lines.append(f"Removed: {' '.join(view['removed']) or 'nothing'}")
    lines.append(f"Deck: {view['deck_size']} cards. Hand size: {view['hand_size']}. Phase: {view['phase']}.")
    if view.get("highest_rank"):
        lines.append(f"highest_rank: the deck runs from A to {RANK_NAMES[view['highest_rank'] - 1]}.")
    if view.get("may_leave"):
        lines.append(f"may_leave: a removal wins if it leaves at most {view['may_leave']} cards.")
    return "\n".join(lines)
