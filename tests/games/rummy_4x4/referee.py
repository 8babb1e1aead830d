"""4x4 Rummy as the rulebook tells it. Cells are names such as `b2`, and the table maps the occupied ones to cards."""

from tests.chance import CARDS

JOKERS = ["JK1", "JK2"]
COLUMNS, ROWS = "abcd", "1234"
CELLS = [column + row for row in ROWS for column in COLUMNS]
CORNERS = ["a1", "d1", "a4", "d4"]
LADDER = "A23456789TJQKA"


def in_order(cards):
    return sorted(cards, key=CARDS.index)


def are_neighbours(one, other):
    across = abs(COLUMNS.index(one[0]) - COLUMNS.index(other[0]))
    down = abs(ROWS.index(one[1]) - ROWS.index(other[1]))
    return across + down == 1


def is_series(cards):
    """Whether the cards spell a set or a run, such as `777`, `A23` or `AKQJ`, with a joker for any rank."""
    length = len(cards)
    sets = [rank * length for rank in LADDER]
    rising = [LADDER[start : start + length] for start in range(len(LADDER) - length + 1)]
    falling = [run[::-1] for run in rising]
    return any(
        all(card in JOKERS or card[0] == rank for card, rank in zip(cards, ranks, strict=True))
        for ranks in sets + rising + falling
    )


class Referee:
    def __init__(self, chance, players, variants, options):
        self.chance = chance
        self.players = players
        self.hand_size = 3 if "small_hands" in variants else options.get("hand_size", 4)
        self.open_hands = options.get("open_hands", False)
        self.set_aside = options.get("set_aside", 0)
        self.may_leave = options.get("may_leave", 0)
        self.highest_rank = options.get("highest_rank", 13)

        # Only the deck shrinks: series keep the whole ladder, so a joker may stand for a missing rank.
        self.deck = {card for card in CARDS if card not in JOKERS and card[0] in LADDER[: self.highest_rank]}
        if "jokers" in variants:
            self.deck.update(JOKERS)
        self.hands = []
        for _ in range(players):
            self.hands.append(chance.deal(self.deck, self.hand_size))
            self.deck -= self.hands[-1]
        self.table = {corner: self.draw() for corner in CORNERS}

        self.to_move = 0
        self.phase = "placing"
        self.turns = 0
        self.removed = []
        self.last_removed = []
        self.last_cell = None
        self.last_cells = [None] * players
        self.outcome = None
        self.winners = []

    def draw(self):
        card = self.chance.pick(self.deck)
        self.deck.remove(card)
        return card

    def open_cells(self):
        empty = [cell for cell in CELLS if cell not in self.table]
        return [cell for cell in empty if any(are_neighbours(cell, occupied) for occupied in self.table)]

    def series_among(self, stretches):
        """The named stretches of cells that hold a series with the card just placed."""
        return {
            name: cells
            for name, cells in stretches.items()
            if self.last_cell in cells
            and all(cell in self.table for cell in cells)
            and is_series([self.table[cell] for cell in cells])
        }

    def may_remove(self, cells):
        # `may_leave` changes no other rule, so a joker may be part of a win that leaves cards.
        empties_the_table = set(cells) == set(self.table)
        has_a_joker = any(self.table[cell] in JOKERS for cell in cells)
        return not (empties_the_table and has_a_joker)

    def removals(self):
        """Each allowed removal's name, and the cells that it clears."""
        row = [cell for cell in CELLS if cell[1] == self.last_cell[1]]
        column = [cell for cell in CELLS if cell[0] == self.last_cell[0]]
        across = self.series_among({"left three": row[:3], "right three": row[1:], "whole row": row})
        down = self.series_among({"top three": column[:3], "bottom three": column[1:], "whole column": column})

        choices = {"nothing": [], **across, **down}
        for row_name, row_cells in across.items():
            for column_name, column_cells in down.items():
                choices[f"{row_name} and {column_name}"] = row_cells + column_cells
        return {f"remove {name}": set(cells) for name, cells in choices.items() if self.may_remove(cells)}

    def legal_moves(self):
        if self.outcome:
            return []
        if self.phase == "removing":
            return list(self.removals())
        return [f"place {card} on {cell}" for card in self.hands[self.to_move] for cell in self.open_cells()]

    def play(self, name):
        assert name in self.legal_moves()
        if self.phase == "placing":
            _, card, _, cell = name.split()
            self.place(card, cell)
        else:
            self.remove(self.removals()[name])

    def place(self, card, cell):
        self.hands[self.to_move].remove(card)
        self.table[cell] = card
        self.last_cell = self.last_cells[self.to_move] = cell
        self.last_removed = []
        if list(self.removals()) == ["remove nothing"]:
            self.end_turn()
        else:
            self.phase = "removing"

    def remove(self, cells):
        self.last_removed = [self.table.pop(cell) for cell in cells]
        self.removed += self.last_removed
        self.end_turn()

    def end_turn(self):
        self.phase = "placing"
        self.turns += 1
        if self.last_removed and len(self.table) <= self.may_leave:
            self.outcome = "table empty"
            self.winners = list(range(self.players))
            return
        if len(self.table) == len(CELLS):
            self.outcome = "grid full"
            return

        hand = self.hands[self.to_move]
        while len(self.deck) > self.set_aside and len(hand) < self.hand_size:
            hand.add(self.draw())
        if not any(self.hands):
            self.outcome = "out of cards"
            return

        self.to_move = (self.to_move + 1) % self.players
        assert self.hands[self.to_move], "hands run out in turn order"

    def view(self, seat):
        shown = range(self.players) if seat is None or self.open_hands else [seat]
        return {
            "to_move": None if self.outcome else self.to_move,
            "outcome": self.outcome,
            "winners": self.winners,
            "hands": [in_order(hand) if owner in shown else None for owner, hand in enumerate(self.hands)],
            "hand_sizes": [len(hand) for hand in self.hands],
            "grid": [[self.table.get(column + row) for column in COLUMNS] for row in ROWS],
            "removed": in_order(self.removed),
            "phase": self.phase,
            "turns": self.turns,
            "last_cells": self.last_cells,
            "last_cell": self.last_cell,
            "last_removed": in_order(self.last_removed),
            "deck_size": len(self.deck) - self.set_aside,
            "hand_size": self.hand_size,
            **({"may_leave": self.may_leave} if self.may_leave else {}),
            **({"highest_rank": self.highest_rank} if self.highest_rank != 13 else {}),
        }
