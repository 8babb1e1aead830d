"""A simple player of Task Tricks, for comparison. It thinks only of the trick in progress, and never shows a card."""

import numpy as np
from cardcoop_task_tricks import DECK, PASS, PLAY, TAKE, TRUMPS

from cardcoop_agents import Turn
from cardcoop_env import Array, Setup


def card_worth(card: int, trick: dict[int, int], owners: dict[int, int], suit_led: int) -> float:
    """`trick` has each seat's card, and `owners` each task's seat. The mover is seat 0."""
    trick, rank = trick | {0: card}, card % 9 / 10
    winner = max(trick, key=lambda seat: trick[seat] if DECK.suit_of(trick[seat]) in (suit_led, TRUMPS) else -1)
    due = [owners[one] for one in trick.values() if one in owners]
    if any(owner != winner and owner in trick for owner in due) or len(set(due)) > 1:
        return -10.0
    if due:
        return 5 + len(due) + (rank if winner == 0 else -rank) if due[0] == winner else -1 - len(due) - rank
    wants_suit = any(owner == 0 and DECK.suit_of(task) == DECK.suit_of(card) for task, owner in owners.items())
    return 1 + rank if wants_suit and winner == 0 else -rank


class Greedy:
    def __init__(self, setup: Setup, seed: int = 0) -> None:
        self.layout = setup.layout

    def act(self, turn: Turn) -> list[int]:
        return list(map(self.move, turn.observation, turn.action_mask))

    def move(self, observation: Array, mask: Array) -> int:
        seen, legal = self.layout.decode(observation), np.flatnonzero(mask).tolist()
        if legal[0] in TAKE:  # the task in whose suit it holds the highest card
            hand = np.flatnonzero(seen["your_hand"]).tolist()
            highest = {DECK.suit_of(card): card % 9 for card in hand}
            return max(legal, key=lambda action: highest.get(DECK.suit_of(TAKE.of(action)), -1))
        if legal[-1] in PASS:
            return legal[-1]
        trick = {seat: int(card) - 1 for seat, card in enumerate(seen["trick"]) if card}
        owners = {card: seat for seat, card in np.argwhere(seen["to_win"]).tolist()}

        def worth(action: int) -> float:
            card = PLAY.of(action)
            return card_worth(card, trick, owners, int(seen["suit_led"]) - 1 if trick else DECK.suit_of(card))

        return max(legal, key=worth)
