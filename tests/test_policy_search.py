"""`search:BUDGET:AGENT`."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_agents import make_agent, turn_in
from cardcoop_experiments.evaluation import evaluate
from tests.commands import cardcoop, refused

pytestmark = pytest.mark.usefixtures("scratch")
on_infection = pytest.mark.xdist_group("controlled_infection")
INFECTION = cc.Setup("controlled_infection-hard")
AGENTS = """
import numpy as np
from cardcoop_agents import TextAgent

class Lowest:
    def __init__(self, setup, seed): pass
    def act(self, turn):
        assert turn.imagined is None and turn.slot.max() < 4096
        return turn.action_mask.argmax(axis=1)

class Sampling:
    def __init__(self, setup, seed): pass
    def act(self, turn):
        return [np.random.choice(np.flatnonzero(mask)) for mask in turn.action_mask]

class Counting:
    def __init__(self, setup, seed):
        self.seen = np.zeros((4096, setup.players), int)
    def act(self, turn):
        self.seen[turn.slot, turn.seat] += turn.observation.sum(axis=1)
        ranks = turn.action_mask.cumsum(axis=1)
        return (ranks > (self.seen[turn.slot, turn.seat] % ranks[:, -1])[:, None]).argmax(axis=1)

class Clearing(Lowest):
    def act(self, turn):
        self.cleared = turn.slot[turn.first]
        return super().act(turn)

class Sliced:
    def __init__(self, setup, seed):
        self.inner = Counting(setup, seed)
    def act(self, turn):
        from cardcoop_agents import Turn
        return self.inner.act(Turn(*turn))

class Forking(Clearing):
    has_memory, forks = True, []
    def fork(self, slots, seats):
        Forking.forks.append((slots, seats, other := Forking(None, 0)))
        return other

class Paid(Lowest):
    repeatable = False

class Wrapping(Lowest):
    def __init__(self, setup, seed):
        self.inner = Paid(setup, seed)

def talker(setup, seed):
    return TextAgent(lambda prompt: 1 / 0, setup, seed)
"""


@pytest.fixture(autouse=True)
def mine(scratch):
    Path("mine.py").write_text(AGENTS)


@on_infection
@pytest.mark.parametrize("agent", ["mine:Lowest", "random"])
def test_search_improves_on_a_weak_agent(agent):
    alone, searching = (evaluate(INFECTION, name, 64, seed=7).win_rate for name in (agent, f"search:48:{agent}"))
    assert searching > alone + 0.1


@on_infection
@pytest.mark.parametrize("relabel", [False, True])
@pytest.mark.parametrize("agent", ["ppo", "mine:Lowest", "scripted"])
def test_it_chooses_alike_in_games_that_look_alike(agent, relabel):
    env = cc.make("controlled_infection-hard", relabel=relabel)
    env.reset(seed=1)
    while not env.over:
        searches = [make_agent(f"search:24:{agent}", env.setup, seed=0) for _ in range(2)]
        twins = env, env.resample(env.agent_selection, seed=len(env.history))
        move, twins_move = (one.act(turn_in(twin, one))[0] for one, twin in zip(searches, twins, strict=True))
        assert move == twins_move
        env.step(move)


@pytest.mark.xdist_group("rummy_4x4")
def test_compiled_search_makes_the_same_moves_whatever_its_labels():
    envs = [cc.make("rummy_4x4", relabel=relabel) for relabel in (False, True)]
    search, numbers = make_agent("search:8:scripted", envs[0].setup), []
    for env in envs:
        env.reset(seed=2)
        numbers.append([])
        while not env.over:
            numbers[-1].append(search.act(turn_in(env, search))[0])
            env.step(numbers[-1][-1])
    assert (envs[0].history == envs[1].history, numbers[0] == numbers[1]) == (True, False)


@on_infection
@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        ("mine:Counting", "mine:Counting remembers"),
        ("mine:Clearing", "mine:Clearing remembers"),
        ("mine:Sliced", "mine:Sliced remembers"),
        ("casual", "casual remembers"),
        ("mine:talker", "cost money"),
        ("mine:Paid", "cost money"),
        ("mine:Wrapping", "cost money"),
        ("nobody", "unknown agent 'nobody'"),
    ],
)
def test_an_agent_that_cannot_be_played_out_is_refused_by_name(agent, cause):
    assert cause in refused("benchmark", "controlled_infection", "--agent", f"search:8:{agent}")


@on_infection
def test_unseeded_chance_is_not_taken_for_memory():
    assert len(evaluate(INFECTION, "search:8:mine:Sampling", 2).won) == 2


@on_infection
def test_the_movers_memory_is_carried_into_the_rollouts_and_not_cleared_there():
    env = cc.make("controlled_infection")
    env.reset(seed=0)
    env.step(env.last()[0]["action_mask"].argmax())
    search = make_agent("search:16:mine:Forking", env.setup)
    search.act(turn_in(env, search)._replace(slot=np.array([7])))
    slots, seats, forked = type(search.agent).forks[0]
    assert (set(slots), set(seats), len(forked.cleared)) == ({7}, {1}, 0)


@on_infection
def test_a_recurrent_policys_fork_goes_on_as_the_mover_would_and_knows_nothing_of_the_others():
    setup = cc.Setup("controlled_infection")
    name = str(Path(__file__).parent / "stored/training-format-2/symmetric-finished")
    env, agent, blank = cc.make("controlled_infection"), make_agent(name, setup), make_agent(name, setup)
    env.reset(seed=0)
    for _ in range(4):
        env.step(agent.act(turn_in(env, agent))[0])
    turn = turn_in(env, agent)
    own, others = (agent.fork(turn.slot, seats).score_moves(turn) for seats in (turn.seat, 1 - turn.seat))
    assert np.array_equal(own, agent.score_moves(turn))
    assert np.array_equal(others, blank.score_moves(turn))
    assert not np.array_equal(own, others)
    assert len(evaluate(setup, f"search:8:{name}", 2).won) == 2


@on_infection
def test_a_saved_run_knows_the_agent_under_the_search():
    command = "benchmark", "controlled_infection", "--variant", "base", "--games", 2, "--out", "run"
    cardcoop(*command, "--agent", "search:8:mine:Lowest")
    make_agent("mine:Lowest", INFECTION).__class__.act = lambda self, turn: (-turn.action_mask.cumsum(1)).argmin(1)
    assert "now plays otherwise" in refused(*command, "--agent", "search:8:mine:Lowest")


@pytest.mark.xdist_group("rummy_4x4")
def test_the_example_is_short_and_runs(monkeypatch, capsys):
    example = Path(__file__).parents[1] / "examples/search_over_policy.py"
    monkeypatch.setattr("sys.argv", [example.name, "2"])
    runpy.run_path(str(example), run_name="__main__")
    assert ("95% interval" in capsys.readouterr().out, len(example.read_text().splitlines()) < 60) == (True, True)
