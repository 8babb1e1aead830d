"""Tries each legal move in the simulator, on samples of what the mover cannot see, and tallies what comes of it.

All moves of a decision are tried on the same samples. After a move, play goes on greedily for a few steps: whichever
seat is to move tries each of its moves on that sample, and takes the one that is worth most at once. The results are
tallied at four *horizons*:

    MOVE   the move itself
    REPLY  one greedy step later, by the mover or by the next seat
    TURN   when the mover's turn is over, so that a move which is cut into steps is seen whole
    ROUND  when the turn has come back to the mover

Every trial starts from a new sample, so none depends on the hidden cards of the game that was given.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from cardcoop_env import Array, GameSpec, Setup
from cardcoop_env.authoring import Game, has, local_ints, members, rule
from cardcoop_env.declare.game import PLAYING, count_moves
from cardcoop_env.declare.streams import branch
from cardcoop_env.kernels import driver, drivers_for

MOVE, REPLY, TURN, ROUND = HORIZONS = range(4)
TRIED, WON, LOST, GAINED, FELL, GAIN = TALLIES = range(6)  # counts of samples, and the sum of their gains in progress
BETTER, WORSE, SURE = REPLY_KINDS = range(3)
CURRENT, TRIAL, BEST, FIRST_RESULT, VIEW = WORKING_GAMES = range(5)
SHOWN = 2  # every move gets this many samples, and the mover's next observation is kept from each of them
MANY_MOVES = 16  # with more legal moves than this, each gets fewer samples
MOST_STEPS = 8  # of greedy play after a move
STEPS_PER_SAMPLE = 8  # the cost of drawing and observing a sample, in steps of the simulator
REPLY_SAMPLES, MOST_TESTED_REPLIES = 6, 5  # from the next seat's view
MOST_COUNTS = 20  # a field with more counts than this, such as one for each card, is left out of `Trials.shifts`


class Effort(NamedTuple):
    """How much is simulated for one decision."""

    samples: int  # the most for one move
    steps: int  # of the simulator, for greedy play after all the moves together


class Trials(NamedTuple):
    """What each legal move led to. `choices`, `replies` and `confidence` are from the first sample."""

    tallies: Array  # by move, horizon and tally
    observations: Array  # the mover's after the move, `SHOWN` rows for each
    choices: Array  # how many moves are legal next
    replies: Array  # by move and kind, bit sets of the next moves: those that gain, that lose, and that surely gain
    confidence: Array  # in how many samples from its own seat's view the surest reply gains, or -1 if not tested
    shifts: Array  # by move and element of `counts_in`: in how many more samples it rose over the round than fell
    varied: Array  # by action: whether its result differed from sample to sample
    secrets: Array  # by decision and sample: the spec's hidden values other than cards


class Scratch(NamedTuple):
    games: Array  # the `WORKING_GAMES`
    samples: Array
    progresses: Array  # of the samples
    seen: Array  # one observation
    hidden: Array  # the hidden part of one state
    counts: Array  # from `counts_in`


@cache
def worth_rule(spec: GameSpec) -> Callable[[Game, int], float]:
    progress = spec.rules.progress

    @rule
    def worth(game: Game, seat: int) -> float:
        """The seat's progress, plus 1 if it has won and minus 1 if it has lost."""
        return progress(game, seat) + (0 if game.outcome == PLAYING else 1 if has(game.winners, seat) else -1)

    return worth


@rule
def _tally(tallies: Array, game: Game, seat: int, gain: float) -> None:
    won = has(game.winners, seat)
    tallies[TRIED] += 1
    tallies[WON] += won
    tallies[LOST] += game.outcome != PLAYING and not won
    tallies[GAINED] += gain > 0
    tallies[FELL] += gain < 0
    tallies[GAIN] += gain


def _greedy_play(spec: GameSpec) -> Callable[..., int]:
    drivers, worth, progress = drivers_for(spec), worth_rule(spec), spec.rules.progress
    play, offer, words = drivers.apply_move, drivers.update_legal, drivers.mask_words

    @rule
    def step_greedily(games: Array, replies: Array, notes_replies: bool) -> None:
        game, trial = games[CURRENT], games[TRIAL]
        before, best = worth(game, game.seat), -np.inf
        for word in range(words):
            for bit in members(game.legal[word]):
                games[TRIAL] = game
                play(trial, 64 * word + bit)
                gain = worth(trial, game.seat) - before
                if notes_replies and gain != 0:
                    replies[BETTER if gain > 0 else WORSE, word] |= 1 << bit
                gain += 1e-9 * (branch(game.stream ^ game.steps, 64 * word + bit) & 1023)  # breaks ties at random
                if gain > best:
                    games[BEST], best = trial, gain
        games[CURRENT] = games[BEST]

    @rule
    def play_round(games: Array, seat: int, before: float, trials: Trials, move: int, is_first: bool, most: int) -> int:
        """Plays the current game on. Returns the simulator's steps, or -1 if the round would take more than `most`."""
        game, tallies, spent, horizon = games[CURRENT], trials.tallies[move], 0, TURN
        for step in range(MOST_STEPS + 1):
            is_over, gain = game.outcome != PLAYING or step == MOST_STEPS, progress(game, seat) - before
            if step == 1 or (step == 0 and is_over):
                _tally(tallies[REPLY], game, seat, gain)
            if horizon == TURN and (is_over or game.seat != seat):
                _tally(tallies[TURN], game, seat, gain)
                horizon = ROUND
            if horizon == ROUND and (is_over or game.seat == seat):
                _tally(tallies[ROUND], game, seat, gain)
                break
            offer(game)
            spent += count_moves(game.legal, words)
            if is_first and step == 0:
                trials.choices[move] = spent
            if spent > most:
                return -1
            step_greedily(games, trials.replies[move], is_first and step == 0)
        return spent

    return play_round


def _reply_test(spec: GameSpec) -> Callable[..., int]:
    drivers, worth, resample = drivers_for(spec), worth_rule(spec), spec.rules.resample
    play, words = drivers.apply_move, drivers.mask_words

    @rule
    def test_replies(games: Array, replies: Array, is_uncertain: Array) -> int:
        """Tries the better replies on samples of what their own seat cannot see. Returns its confidence."""
        game, view, trial, tested = games[FIRST_RESULT], games[VIEW], games[TRIAL], 0
        actions, gains = local_ints(MOST_TESTED_REPLIES), local_ints(MOST_TESTED_REPLIES)
        for word in range(words if count_moves(replies[BETTER], words) <= MOST_TESTED_REPLIES else 0):
            for bit in members(replies[BETTER, word]):
                if is_uncertain[64 * word + bit]:
                    actions[tested], tested = 64 * word + bit, tested + 1
        for sample in range(REPLY_SAMPLES if tested else 0):
            games[VIEW] = game
            view.stream = branch(game.stream, sample)
            resample(view, game.seat)
            before = worth(view, game.seat)
            for index in range(tested):
                games[TRIAL] = view
                play(trial, actions[index])
                gains[index] += worth(trial, game.seat) > before
        confidence = -1
        for index in range(tested):
            replies[SURE, actions[index] // 64] |= (gains[index] == REPLY_SAMPLES) << actions[index] % 64
            confidence = max(confidence, gains[index])
        return confidence

    return test_replies


def _secrets_in(spec: GameSpec) -> int:
    return len(spec.places.secrets) if spec.places else 0


def _sampling(spec: GameSpec) -> Callable[..., int]:
    resample, progress, secrets, cards = spec.rules.resample, spec.rules.progress, _secrets_in(spec), len(spec.deck)
    read_hidden = drivers_for(spec).read_hidden

    @rule
    def draw_more(scratch: Scratch, root: Game, drawn: int, found: Array) -> int:
        """Draws one more sample or, to find their secrets, all of them. Returns how many there are then."""
        stop = len(scratch.samples) if secrets else drawn + 1
        for index in range(drawn, stop):
            scratch.samples[index] = root
            sample = scratch.samples[index]
            sample.stream = branch(branch(~root.stream, root.steps), index)
            resample(sample, root.seat)
            scratch.progresses[index] = progress(sample, root.seat)
            if secrets:
                read_hidden(sample, scratch.hidden, 0)
                for secret in range(secrets):
                    found[index, secret] = scratch.hidden[0, cards + secret]
        return stop

    return draw_more


@cache
def _driver_for(spec: GameSpec) -> Callable[..., None]:
    drivers, progress, words = drivers_for(spec), spec.rules.progress, drivers_for(spec).mask_words
    play, observe = drivers.apply_move, drivers.write_observation
    draw_more, play_round, test_replies = _sampling(spec), _greedy_play(spec), _reply_test(spec)

    @rule
    def note_shifts(scratch: Scratch, seat: int, seen_before: Array, shifts: Array) -> None:
        observe(scratch.games[CURRENT], seat, scratch.seen, 0)
        for index, element in enumerate(scratch.counts):
            shifts[index] += np.sign(int(scratch.seen[0, element]) - seen_before[element])

    @driver(spec.checked)
    def try_moves(
        roots: Array,
        observations: Array,
        effort: Effort,
        is_uncertain: Array,
        scratch: Scratch,
        trials: Trials,
    ) -> None:
        """The samples are drawn as they are first needed. `share` is each move's part of the steps."""
        move, game, first, first_gain = 0, scratch.games[CURRENT], scratch.games[FIRST_RESULT], 0.0
        for row in range(len(roots)):
            root, seat, moves, drawn = roots[row], roots[row].seat, count_moves(roots[row].legal, words), 0
            share, most_samples = effort.steps // moves, max(effort.samples * MANY_MOVES // max(moves, MANY_MOVES), 4)
            for word in range(words):
                for bit in members(root.legal[word]):
                    action, spent, varies = 64 * word + bit, 0, False
                    for sample in range(most_samples):
                        if sample >= SHOWN and spent >= share and not is_uncertain[action]:
                            break
                        if sample == drawn:
                            drawn = draw_more(scratch, root, drawn, trials.secrets[row])
                        scratch.games[CURRENT], before = scratch.samples[sample], scratch.progresses[sample]
                        play(game, action)
                        gain = progress(game, seat) - before
                        _tally(trials.tallies[move, MOVE], game, seat, gain)
                        if sample == 0:
                            scratch.games[FIRST_RESULT], first_gain = game, gain
                        varies |= abs(gain - first_gain) > 1e-9 or game.outcome != first.outcome
                        if sample < SHOWN:
                            observe(game, seat, trials.observations, SHOWN * move + sample)
                        if spent < share:
                            most = 2 * share - spent  # a round that is begun may overrun the move's share
                            steps = play_round(scratch.games, seat, before, trials, move, sample == 0, most)
                            spent = share if steps < 0 else spent + steps + STEPS_PER_SAMPLE
                            if steps >= 0:
                                note_shifts(scratch, seat, observations[row], trials.shifts[move])
                    trials.varied[action] |= varies
                    if first.seat != seat and not varies:  # otherwise one sample would say little of the replies
                        trials.confidence[move] = test_replies(scratch.games, trials.replies[move], is_uncertain)
                    move += 1

    return try_moves


def counts_in(setup: Setup) -> Array:
    """The elements of an observation that are quantities."""
    parts = [
        part for part in setup.layout.parts if part.field.kind == "count" and part.stop - part.start <= MOST_COUNTS
    ]
    return np.array([element for part in parts for element in range(part.start, part.stop)], np.int64)


def try_moves(
    setup: Setup, games: Array, observations: Array, moves: int, effort: Effort, is_uncertain: Array
) -> Trials:
    """The trials of the games' legal moves, of which there are `moves` in all.

    A move gets more than `SHOWN` samples only while there are steps to spare, or if its action `is_uncertain`.
    """
    spec, size = setup.spec, setup.layout.size
    scratch = Scratch(
        games=np.empty(len(WORKING_GAMES), games.dtype),
        samples=np.empty(effort.samples, games.dtype),
        progresses=np.empty(effort.samples),
        seen=np.empty((1, size), np.int8),
        hidden=np.empty((1, setup.hidden_size), np.int8),
        counts=counts_in(setup),
    )
    trials = Trials(
        tallies=np.zeros((moves, len(HORIZONS), len(TALLIES)), np.float32),
        observations=np.empty((SHOWN * moves, size), np.int8),
        choices=np.zeros(moves, np.int64),
        replies=np.zeros((moves, len(REPLY_KINDS), drivers_for(spec).mask_words), np.int64),
        confidence=np.full(moves, -1),
        shifts=np.zeros((moves, len(scratch.counts)), np.int16),
        varied=np.zeros(setup.num_actions, bool),
        secrets=np.empty((len(games), effort.samples, _secrets_in(spec)), np.int8),
    )
    _driver_for(spec)(games, observations, effort, is_uncertain, scratch, trials)
    return trials
