"""The lookahead network's further inputs: for each legal move, a bag of features that say what the move leads to.

`trials.py` plays the moves out, and this file puts the results into words. For a hint in Hanabi they might be:

    results   the move gains nothing; the best reply gains 1/25 in every sample; no other move's round gains more
    replies   the next seat has 12 moves, of which one gains, and it gains in 6 of 6 samples from that seat's view
    changes   `told_number` is turned on for the next seat's fifth card, which is named by a reply that surely gains
    shifts    over the round, `hints_left` falls and `fireworks` rises

As in `features.py`, each is hashed, and things that the game treats alike give the same feature.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy import uint64
from torch import Tensor, nn

from cardcoop_agents.networks.embedding_bag import EmbeddingBag
from cardcoop_agents.networks.entities import WITH_DIFFERENCES
from cardcoop_agents.networks.features import (
    Bags,
    Position,
    add_feature,
    atoms_at,
    decode,
    empty_bags,
    mix,
    scratch_for,
    size_bin,
)
from cardcoop_agents.networks.tables import NONE, Atom, Tables, tables_for
from cardcoop_agents.networks.trials import (
    BETTER,
    FELL,
    GAIN,
    HORIZONS,
    LOST,
    REPLY_KINDS,
    ROUND,
    SHOWN,
    TRIED,
    WON,
    WORSE,
    Effort,
    Trials,
    counts_in,
    try_moves,
)
from cardcoop_env import Array, Setup
from cardcoop_env.authoring import count, local_floats, members, rule
from cardcoop_env.kernels import assume_no_aliasing, driver

ROWS = 4096
RESULT, SHARE, BEHIND, REPLIES, CONFIDENCE, CHANGE, UNSURE, SHIFT, SECRET = range(1, 10)
SHARE_BINS = 6
NUMBER_OF_HORIZONS, NUMBER_OF_KINDS = len(HORIZONS), len(REPLY_KINDS)
BLOCK = 32  # elements of two observations that are compared at once


class Meanings(NamedTuple):
    """What the elements of an observation and the actions are."""

    part_at: Array
    is_count: Array
    is_told: Array  # whether each change in it gets features, which is not so in a count for each card
    highest: Array
    counts: Array  # the elements that `Trials.shifts` follows
    verbs: Array  # for each action, the number of its verb
    named: Array  # the number of the first thing that each action names, or a number far from any


@rule
def _key(kind: int, first: int, second: int, third: int) -> int:
    return mix(mix(mix((kind << 32) + first) + second) + third)


@rule
def _share_bin(share: float) -> int:
    """Never, always, and a few bins between."""
    return 0 if share == 0 else 1 + int(share * SHARE_BINS)


@rule
def _mean_worth(tallies: Array) -> float:
    return float((tallies[GAIN] + tallies[WON] - tallies[LOST]) / tallies[TRIED])


@rule
def _add_results(tallies: Array, best: Array, bags: Bags, end: int) -> int:
    for horizon in range(NUMBER_OF_HORIZONS):
        own = tallies[horizon]
        if own[TRIED] == 0:
            continue
        end = add_feature(bags, end, _key(RESULT, horizon, GAIN, size_bin(256 * own[GAIN] / own[TRIED])), 1.0)
        end = add_feature(bags, end, _key(BEHIND, horizon, 0, size_bin(256 * (best[horizon] - _mean_worth(own)))), 1.0)
        for tally in range(WON, FELL + 1):
            if own[tally]:
                share = own[tally] / own[TRIED]
                end = add_feature(bags, end, _key(RESULT, horizon, tally, _share_bin(share)), 1.0)
                end = add_feature(bags, end, _key(SHARE, horizon, tally, 0), 2 * share)
    return end


@rule
def _add_replies(trials: Trials, move: int, bags: Bags, end: int) -> int:
    better = worse = 0
    for word in range(trials.replies.shape[2]):
        better += count(trials.replies[move, BETTER, word])
        worse += count(trials.replies[move, WORSE, word])
    end = add_feature(bags, end, _key(REPLIES, NONE, 0, size_bin(trials.choices[move])), 1.0)
    end = add_feature(bags, end, _key(REPLIES, BETTER, 0, size_bin(better)), 1.0)
    end = add_feature(bags, end, _key(REPLIES, WORSE, worse == trials.choices[move], size_bin(worse)), 1.0)
    return add_feature(bags, end, _key(CONFIDENCE, 0, 0, trials.confidence[move]), 1.0)


@rule
def _tag_replies(tables: Tables, position: Position, replies: Array) -> None:
    """Gives each entity its key in `position.relative`, which also says what the replies that name it lead to.

    Cards are left out. A reply's suit and rank are two entities, and would mark other cards too.
    """
    for entity in range(len(position.relative)):
        position.relative[entity] = position.absolute[entity]
    for kind in range(NUMBER_OF_KINDS):
        for word in range(replies.shape[1]):
            for bit in members(replies[kind, word]):
                action = 64 * word + bit
                for frame in tables.frames[tables.frame_starts[action] : tables.frame_starts[action + 1]]:
                    for anchor in tables.anchors[frame.anchors_start : frame.anchors_stop]:
                        if anchor.element == NONE and not tables.entities[anchor.entity].is_card:
                            position.relative[anchor.entity] |= 1 << kind


@rule
def _place_key(tables: Tables, meanings: Meanings, entity_keys: Array, element: int) -> int:
    """Stands for an element's field and its place there."""
    key: int = meanings.part_at[element] + 1
    start, stop = atoms_at(tables, meanings.highest, element)
    if stop > start:
        atom: Atom = tables.atoms[start]
        for place in range(atom.value_arity, atom.arity):
            key = mix(key + entity_keys[atom.entities[place]])
    return key


@rule
def _add_change(
    tables: Tables,
    meanings: Meanings,
    position: Position,
    seen: Array,
    after: Array,
    element: int,
    bags: Bags,
    end: int,
) -> int:
    """Adds what an element becomes, and how that stands to what it was."""
    place = _place_key(tables, meanings, position.relative, element)
    (old, old_stop), (new, new_stop) = atoms_at(tables, seen, element), atoms_at(tables, after, element)
    if meanings.is_count[element]:
        end = add_feature(bags, end, _key(CHANGE, place, 1, size_bin(after[element] - seen[element])), 1.0)
    if new == new_stop:
        return add_feature(bags, end, _key(CHANGE, place, 2, 0), 1.0)
    atom: Atom = tables.atoms[new]
    value, step = atom.predicate, 0
    for index in range(atom.value_arity):
        value = mix(value + position.relative[atom.entities[index]])
        if old < old_stop and index < tables.atoms[old].value_arity:
            step = mix(step + tables.relations[tables.atoms[old].entities[index], atom.entities[index]].key)
    if step:
        end = add_feature(bags, end, _key(CHANGE, place, 3, step), 1.0)
    return add_feature(bags, end, _key(CHANGE, place, 4, value), 1.0)


@rule
def _add_changes(
    tables: Tables, meanings: Meanings, position: Position, seen: Array, afters: Array, bags: Bags, end: int
) -> int:
    """Only the changes on which the samples agree. Of the others, such as a drawn card, just the field is named."""
    first, second, unsure = afters[0], afters[1], NONE
    for start in range(0, len(seen), BLOCK):
        stop, differs = min(start + BLOCK, len(seen)), 0
        for element in range(uint64(start), uint64(stop)):
            differs |= (first[element] ^ seen[element]) | (second[element] ^ seen[element])
        for element in range(start, stop if differs else start):
            if first[element] == second[element] == seen[element]:
                continue
            if first[element] == second[element] and meanings.is_told[element]:
                end = _add_change(tables, meanings, position, seen, first, element, bags, end)
            elif meanings.part_at[element] != unsure:
                unsure = meanings.part_at[element]
                end = add_feature(bags, end, _key(UNSURE, unsure, 0, 0), 1.0)
    return end


@rule
def _add_shifts(
    tables: Tables, meanings: Meanings, position: Position, shifts: Array, rounds: float, bags: Bags, end: int
) -> int:
    for index in range(len(shifts)):
        if shifts[index]:
            place = _place_key(tables, meanings, position.absolute, meanings.counts[index])
            end = add_feature(bags, end, _key(SHIFT, place, 0, shifts[index] > 0), abs(shifts[index]) / rounds)
    return end


@rule
def _add_secrets(meanings: Meanings, secrets: Array, action: int, bags: Bags, end: int) -> int:
    """Adds how often the move names a secret's value, as a guess does. A game may count its values from 0 or from 1."""
    for secret in range(secrets.shape[1]):
        for first in range(2):
            matches = 0
            for sample in range(len(secrets)):
                matches += secrets[sample, secret] == meanings.named[action] + first
            if matches:
                context, share = mix(meanings.verbs[action] + 1) + 2 * secret + first, matches / len(secrets)
                end = add_feature(bags, end, _key(SECRET, context, 0, _share_bin(share)), 1.0)
                end = add_feature(bags, end, _key(SECRET, context, 1, 0), 2 * share)
    return end


@driver()
def _describe(
    tables: Tables,
    meanings: Meanings,
    scratch: Position,
    observations: Array,
    starts: Array,
    actions: Array,
    trials: Trials,
    most: int,
    bags: Bags,
) -> bool:
    """Returns False if the bags have no room for the `most` features that a move may have."""
    assume_no_aliasing()
    end = 0
    for row in range(len(observations)):
        seen, best = observations[row], local_floats(NUMBER_OF_HORIZONS)
        position = decode(tables, seen, scratch)
        for horizon in range(NUMBER_OF_HORIZONS):
            best[horizon] = -np.inf
            for move in range(starts[row], starts[row + 1]):
                if trials.tallies[move, horizon, TRIED]:
                    best[horizon] = max(best[horizon], _mean_worth(trials.tallies[move, horizon]))
        for move in range(starts[row], starts[row + 1]):
            if end + most > len(bags.indices):
                return False
            afters = trials.observations[SHOWN * move : SHOWN * move + SHOWN]
            rounds = trials.tallies[move, ROUND, TRIED]
            _tag_replies(tables, position, trials.replies[move])
            end = _add_results(trials.tallies[move], best, bags, end)
            end = _add_replies(trials, move, bags, end)
            end = _add_changes(tables, meanings, position, seen, afters, bags, end)
            end = _add_shifts(tables, meanings, position, trials.shifts[move], rounds, bags, end)
            bags.offsets[move + 1] = end = _add_secrets(meanings, trials.secrets[row], actions[move], bags, end)
    return True


def _meanings_of(setup: Setup) -> Meanings:
    layout, moves = setup.layout, setup.spec.moves
    verbs = list(dict.fromkeys(move.verb for move in moves))
    is_count, counts = np.array([part.field.kind == "count" for part in layout.parts])[layout.part_at], counts_in(setup)
    return Meanings(
        part_at=layout.part_at,
        is_count=is_count,
        is_told=~is_count | np.isin(np.arange(layout.size), counts),
        highest=layout.high,
        counts=counts,
        verbs=np.array([verbs.index(move.verb) for move in moves]),
        named=np.array([move.things[0].number if move.things else -1000 for move in moves]),
    )


class Lookahead(nn.Module):
    """Tries the legal moves, and embeds what they lead to.

    Training notes each verb whose result has ever varied from sample to sample. Only those get many samples.
    """

    def __init__(self, setup: Setup, width: int) -> None:
        super().__init__()
        self._setup, self._tables, self._meanings = setup, tables_for(setup, WITH_DIFFERENCES), _meanings_of(setup)
        self._scratch, self._capacity_per_move = scratch_for(self._tables), 64  # doubled whenever it proves too small
        self._is_uncertain = np.zeros(setup.num_actions, bool)
        self.features = EmbeddingBag(ROWS, width, std=0.1, is_normed=True)

    def get_extra_state(self) -> Tensor:
        return torch.tensor(self._is_uncertain)

    def set_extra_state(self, state: Tensor) -> None:
        self._is_uncertain = state.cpu().numpy().astype(bool)

    def extract(self, games: Array, observations: Array, starts: Array, actions: Array, effort: Effort) -> Bags:
        moves, verbs = len(actions), self._meanings.verbs
        trials = try_moves(self._setup, games, observations, moves, effort, self._is_uncertain)
        if self.training and (trials.varied > self._is_uncertain).any():
            self._is_uncertain |= np.isin(verbs, verbs[trials.varied])
        most = 64 + 4 * (self._setup.layout.size + self._setup.hidden_size)
        given = self._tables, self._meanings, self._scratch, observations, starts, actions, trials
        while not _describe(*given, most, bags := empty_bags(moves, moves * self._capacity_per_move + most)):
            self._capacity_per_move *= 2
        self.features.look_up(bags)
        return bags

    def forward(self, bags: Bags) -> Tensor:
        embedded: Tensor = self.features(bags)
        return embedded
