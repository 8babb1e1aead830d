"""Every text agent reports to the open ledger, wherever it sits."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from cardcoop_agents import TextAgent, Turn, turn_in
from cardcoop_agents.text.ledger import CallForbidden, Ledger
from cardcoop_experiments.evaluation import evaluate
from tests.support import dealt
from tests.text_support import PATIENCE, SHORT, Model, first_listed, lines_of, play

pytestmark = [pytest.mark.xdist_group("splitting_stacks"), pytest.mark.usefixtures("scratch")]


def wrapper(act):
    return SimpleNamespace(imagines=True, act=act)


def in_pool(work, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work, *arguments).result()


def row_by_row(act, turn):
    with ThreadPoolExecutor(2) as pool:
        rows = [Turn(*(field[[row]] for field in turn)) for row in range(len(turn.slot))]
        return np.concatenate(list(pool.map(act, rows)))


def in_closure(make, shared):
    agents = [make()]
    return wrapper(lambda turn: agents[0].act(turn))


def pooled(make, shared):
    agent = make()
    return wrapper(lambda turn: in_pool(agent.act, turn))


PLACES = {
    "closure": in_closure,
    "lazy": lambda make, shared: wrapper(lambda turn: make().act(turn)),
    "shared": lambda make, shared: shared,
    "pool": pooled,
    "lazy in a pool": lambda make, shared: wrapper(lambda turn: row_by_row(lambda row: make().act(row), turn)),
    "shared in a pool": lambda make, shared: wrapper(lambda turn: row_by_row(shared.act, turn)),
}


def team_of(place, model):
    def make():
        return TextAgent(model, SHORT, model="m")

    shared = make()
    return lambda setup, seed: PLACES[place](make, shared)


def ask(agent):
    return agent.act(turn_in(dealt(SHORT), agent))


@pytest.mark.parametrize("place", PLACES)
def test_replies_are_counted_kept_and_paid_for_once(place, monkeypatch):
    monkeypatch.setattr("cardcoop_experiments.evaluation.BLOCK", 2)
    model = Model(lambda prompt: first_listed(prompt) if "invalid" in prompt else "um")
    team = team_of(place, model)
    for may_call in True, False:
        with Ledger(Path("run/calls.jsonl"), may_call=may_call) as ledger:
            assert evaluate(SHORT, team, 4).invalid_replies.tolist() == [3] * 4
        assert (ledger.models, ledger.replies, ledger.invalid_replies) == (["m"], 24, 12)
        assert len(model.prompts) == len(lines_of("run/calls.jsonl")) == 24


@pytest.mark.parametrize("place", PLACES)
def test_ledgers_in_different_threads_do_not_mix(place):
    meeting = threading.Barrier(2)
    team = team_of(place, lambda prompt: "um")

    def in_step(setup, seed):
        agent = team(setup, seed)
        return wrapper(lambda turn: (meeting.wait(PATIENCE), agent.act(turn), meeting.wait(PATIENCE))[1])

    def run(games):
        with Ledger(Path(f"{games}.jsonl")) as ledger:
            invalid = evaluate(SHORT, in_step, games).invalid_replies.sum()
        return invalid, ledger.replies, len(lines_of(f"{games}.jsonl"))

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(run, [1, 2])) == [(6, 6, 6), (12, 12, 12)]


def test_an_agent_that_plays_elsewhere_meanwhile_is_not_counted():
    def make(setup, seed):
        agent = TextAgent(first_listed, setup)
        return wrapper(lambda turn: (in_pool(lambda: ask(TextAgent(str, SHORT, model="other"))), agent.act(turn))[1])

    with Ledger() as ledger:
        evaluate(SHORT, make, 1)
    assert (ledger.models, ledger.replies, ledger.invalid_replies) == ([None], 3, 0)


def test_an_unmarked_turn_in_a_pool_goes_to_the_only_ledger_or_the_agents_own():
    model, first, second = Model(), Ledger(), Ledger()
    shared = TextAgent(model, SHORT)
    with first:
        own = TextAgent(model, SHORT)
        in_pool(ask, shared)

    def at_second():
        with second:
            in_pool(ask, own)
            with pytest.raises(ValueError, match="copy_context"):
                in_pool(ask, shared)

    with first:
        in_pool(at_second)
    assert (first.replies, second.replies, len(model.prompts)) == (2, 0, 2)


def test_ledgers_nest_and_may_be_entered_again():
    outer, inner = Ledger(Path("run/calls.jsonl")), Ledger()
    with outer, inner:
        agent = TextAgent(lambda prompt: "um", SHORT, model="m")
    assert (outer.models, inner.models, Path("run").exists()) == (["m"], ["m"], False)
    with outer, inner:
        ask(agent)
    with inner:
        ask(agent)
    ask(agent)
    assert (outer.invalid_replies, inner.invalid_replies, agent.invalid_replies) == (2, 4, {0: 6})
    assert len(lines_of("run/calls.jsonl")) == 2


def test_a_forbidden_call_is_not_made_or_hidden():
    def make(setup, seed):
        def act(turn):
            with suppress(Exception):
                return TextAgent(model, setup).act(turn)
            return turn.action_mask.argmax(axis=1)

        return wrapper(act)

    model = Model()
    with pytest.raises(CallForbidden), Ledger(Path("run/calls.jsonl"), may_call=False), Ledger():
        evaluate(SHORT, make, 4)
    assert (model.prompts, Path("run").exists()) == ([], False)


def test_replies_before_a_failure_are_counted():
    with pytest.raises(ValueError, match="down"), Ledger() as ledger:
        play(Model(limit=3), retries=0)
    assert ledger.replies == 3


def test_a_wrapper_is_told_that_it_must_imagine():
    with pytest.raises(ValueError, match="imagines = True"):
        evaluate(SHORT, lambda setup, seed: SimpleNamespace(act=TextAgent(first_listed, setup).act), 1)
