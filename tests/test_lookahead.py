"""The lookahead network, its learner, and the search over it."""

import json
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import safetensors.numpy
import torch

import cardcoop_env as cc
from cardcoop_agents import make_agent, turn_in
from cardcoop_agents.networks import trials
from cardcoop_agents.networks.embedding_bag import EmbeddingBag, stored_weights, weights_from_stored
from cardcoop_agents.networks.lookahead_policy import USUAL, LookaheadNetwork
from cardcoop_agents.planning import value_search
from cardcoop_agents.planning.rounds import choose_moves
from cardcoop_agents.planning.value_search import ValueSearchAgent
from cardcoop_agents.policy import policy_folder
from cardcoop_env import registry
from cardcoop_env.engine import observations_of, resampled
from cardcoop_experiments.ablation import search_against_policy
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.statistics import rate
from cardcoop_experiments.store.sheets import read_csv
from cardcoop_experiments.training import train as run_loop
from cardcoop_experiments.training.ladder import Ladder
from cardcoop_experiments.training.recipe import recipe_for
from tests.commands import cardcoop, refused, rows_of
from tests.example_games import HANABI

on_infection, on_hanabi = pytest.mark.xdist_group("controlled_infection"), pytest.mark.xdist_group("hanabi")
ROOT = Path(__file__).parents[1]
INFECTION = cc.Setup("controlled_infection-hard")
TINY = {"games": 16, "rollout": 8, "evaluation_games": 8}


def hanabi_trials(hands, moves=(), samples=400):
    """The trials of each legal move, by its name, after these moves from these hands."""
    env = cc.make(HANABI)
    env.reset(seed=0, options={"hands": hands})
    for move in moves:
        env.step(HANABI.move_names.index(move))
    games = env.records()
    observations, masks = observations_of(env.setup, games)
    effort, is_uncertain = trials.Effort(samples, USUAL.steps), np.ones(env.setup.num_actions, bool)
    tried = trials.try_moves(env.setup, games, observations, int(masks.sum()), effort, is_uncertain)
    return tried, {HANABI.move_names[action]: row for row, action in enumerate(np.flatnonzero(masks))}


OWN, PARTNERS = ["R2", "R3", "Y3", "G4", "B4"], ["Y1", "W2", "W3", "G3", "B5"]


@on_hanabi
def test_a_blind_play_gains_as_often_as_the_unseen_cards_allow_and_not_as_the_true_card_does():
    tried, row_of = hanabi_trials([OWN, PARTNERS], samples=2000)
    tallies = tried.tallies[row_of["play card 1"], trials.MOVE]
    # The true card is R2. Of the 45 cards that the mover cannot see, 14 are ones.
    assert tallies[trials.GAINED] / tallies[trials.TRIED] == pytest.approx(14 / 45, abs=0.04)
    assert tallies[trials.GAIN] == pytest.approx(tallies[trials.GAINED] / 25, rel=1e-3)
    assert tallies[trials.WON] == tallies[trials.LOST] == tallies[trials.FELL] == 0


@on_hanabi
def test_a_hint_is_seen_through_what_the_next_seat_then_knows():
    tried, row_of = hanabi_trials([OWN, PARTNERS])
    ones, fives, play_first = row_of["tell seat +1 about 1s"], row_of["tell seat +1 about 5s"], 1 << 5
    assert HANABI.move_names[5] == "play card 1"
    assert tried.replies[ones, :, 0].tolist() == [play_first, 0, play_first]
    assert tried.replies[fives, :, 0].tolist() == [play_first, 0, 0]
    assert tried.confidence[fives] < tried.confidence[ones] == trials.REPLY_SAMPLES
    # It may play or discard each of five cards, and give a hint or two of each kind.
    assert 12 <= tried.choices[ones] <= 20
    assert tried.tallies[ones, trials.MOVE, trials.GAINED] == 0 < tried.tallies[ones, trials.ROUND, trials.GAINED]


@pytest.mark.xdist_group("rummy_4x4")
def test_a_move_that_is_cut_into_steps_is_seen_to_its_end():
    batch = cc.make_batch("rummy_4x4", 200, seed=0)
    batch.reset()
    for _ in range(6):
        batch.step(batch.random_actions())
    games = batch.records(np.flatnonzero(batch.setup.layout.decode(batch.observe().observation)["removing"] == 0))
    observations, masks = observations_of(batch.setup, games)
    certain = np.zeros(batch.setup.num_actions, bool)
    tried = trials.try_moves(batch.setup, games, observations, int(masks.sum()), USUAL, certain)
    completes_series = batch.setup.layout.decode(tried.observations[:: trials.SHOWN])["removing"] == 1
    gains = tried.tallies[..., trials.GAIN] / np.maximum(tried.tallies[..., trials.TRIED], 1)
    # A cell is worth 1/32. Placing fills one, and a removal then empties at least three.
    assert completes_series.any()
    assert gains[:, trials.MOVE] == pytest.approx(-1 / 32)
    assert (gains[completes_series, trials.TURN] >= 2 / 32 - 1e-6).all()
    assert gains[~completes_series, trials.TURN] == pytest.approx(-1 / 32)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lookahead")
    run_loop.train(recipe_for("controlled_infection-hard", network="lookahead", steps=80_000), folder, points=1)
    return str(folder)


@on_infection
def test_it_learns_from_scratch(trained):
    assert evaluate(INFECTION, "random", 500).win_rate < 0.1 < 0.4 < evaluate(INFECTION, trained, 500).win_rate


@on_infection
@pytest.mark.parametrize("relabel", [False, True])
@pytest.mark.parametrize("search", ["", "search:12:"])
def test_games_that_look_alike_get_the_same_move(trained, search, relabel):
    env, differed = cc.make("controlled_infection-hard", relabel=relabel), 0
    agents = [make_agent(search + trained, env.setup, seed=0) for _ in range(2)]
    for seed in range(3):
        env.reset(seed=seed)
        while not env.over:
            twins = env, env.resample(env.agent_selection, seed=len(env.history))
            move, twins_move = (one.act(turn_in(twin, one))[0] for one, twin in zip(agents, twins, strict=True))
            assert move == twins_move
            differed += not np.array_equal(*(twin.state() for twin in twins))
            env.step(move)
    assert differed > 10


@on_hanabi
def test_in_training_too_the_policys_inputs_owe_nothing_to_the_hidden_cards():
    batch = cc.make_batch(HANABI, 32, seed=0)
    network, _ = LookaheadNetwork(batch.setup, 32), batch.reset()
    for _ in range(6):
        games = batch.records(np.arange(32))
        twins = resampled(batch.setup, games, 1, key=1)
        twins["stream"] = games["stream"]
        assert not np.array_equal(games["hands"], twins["hands"])
        network.read(games)  # learns which verbs are uncertain
        assert torch.equal(*(network(network.read(one))[0] for one in (games, twins)))
        batch.step(batch.random_actions())


@on_infection
def test_a_search_over_it_uses_its_values_and_plays_no_worse(trained):
    assert isinstance(make_agent(f"search:32:{trained}", INFECTION), ValueSearchAgent)
    alone, searching = (evaluate(INFECTION, name, 128, seed=3).win_rate for name in (trained, f"search:24:{trained}"))
    assert searching > alone - 0.05


@on_hanabi
def test_a_search_follows_the_beliefs():
    """The policy would give a hint, and its beliefs say that the mover's first card is a one."""
    env = cc.make(HANABI, lives=1)
    env.reset(seed=0, options={"hands": [OWN, PARTNERS]})
    hint, play = (HANABI.move_names.index(name) for name in ("tell seat +1 about 5s", "play card 1"))

    class Policy:
        shaping, discount = 1.0, 1.0

        def logits(self, games):
            masks = observations_of(env.setup, games)[1]
            logits = np.where(masks, np.arange(masks.shape[1]) / 100 - 10, -1e9)  # the last legal move is a hint
            logits[games["steps"] == 0, hint], logits[games["steps"] == 0, play] = 1, 0
            return logits

        def logits_and_values(self, samples):
            return self.logits(samples), np.full(len(samples), 0.5)

        def log_weights(self, games, samples):
            is_a_one = [HANABI.deck.names[card][1] == "1" for card in samples["hands"][:, 0, 0]]
            return 20.0 * np.reshape(is_a_one, (len(games), -1))

    searches = [ValueSearchAgent(env.setup, 0, Policy(), 64, uses_beliefs) for uses_beliefs in (False, True)]
    assert [search.act(turn_in(env, search))[0] for search in searches] == [hint, play]


@on_infection
def test_a_stopped_run_resumes_on_its_rung(tmp_path, monkeypatch, capsys):
    recipe, learners = recipe_for("controlled_infection-hard", network="lookahead", steps=1024, **TINY), []
    learn = run_loop.LEARNERS["lookahead"].learn_from_one_rollout

    def learn_until_stopped(learner):
        learners.append((learner, learner._ladder.setups[0].options["hospitals"]))
        if len(learners) == 5:
            raise KeyboardInterrupt
        learn(learner)

    monkeypatch.setattr(run_loop.LEARNERS["lookahead"], "learn_from_one_rollout", learn_until_stopped)
    with pytest.raises(KeyboardInterrupt):
        run_loop.train(recipe, tmp_path, points=2)
    assert [point["steps"] for point in run_loop.train(recipe, tmp_path, points=2)] == [0, 512, 1024]
    assert "Resuming at step 512" in capsys.readouterr().err
    assert [hospitals for _, hospitals in learners] == [4, 4, 4, 4, 3, 3, 1, 1, 1]
    saved, live = (evaluate(INFECTION, agent, 20).steps.tolist() for agent in (str(tmp_path), learners[-1][0].agent))
    assert saved == live


def test_a_ladder_climbs_from_the_easy_task_on_wins_and_reaches_the_top_by_half_time():
    ladder = Ladder([cc.Setup("concensus-hard")])

    def rung():
        return ladder.setups[0].options["hand_size"], ladder.setups[0].options["max_deals"]

    ladder.count(won=np.arange(400) < 100, ended=np.ones(400))
    ladder.climb(0.1)
    assert rung() == (2, 4)
    ladder.count(won=np.ones(400), ended=np.ones(400))
    ladder.climb(0.1)
    ladder.climb(0.1)
    assert rung() == (3, 6)
    ladder.climb(0.5)
    assert (rung(), ladder.is_at_top) == ((10, 19), True)


def test_without_an_easy_task_a_ladder_follows_the_dial_and_keeps_what_a_variant_fixes():
    assert Ladder([cc.Setup(HANABI)]).setups[0].options["target"] == 15
    assert Ladder([cc.Setup(HANABI, target=15)]).is_at_top
    assert Ladder([cc.Setup("rummy_4x4", variants="small_hands")]).setups[0].options["hand_size"] == 3


def test_a_task_in_a_mix_is_dealt_as_often_as_the_variants_together():
    setups = recipe_for("portraits", variants=("base", "any_suit", "portraits-hard")).setups()
    dealt = [(setup.variant_name, setup.options["private_limit"]) for setup in setups]
    assert dealt == [("base", 5), ("any_suit", 5), ("base", 3), ("base", 3)]
    with pytest.raises(ValueError, match="no variant 'shamus-hard'"):
        recipe_for("portraits", variants=("shamus-hard",))


def test_it_is_the_default_without_facts_and_has_the_same_settings_for_every_game(monkeypatch):
    monkeypatch.setitem(registry._specs, "hanabi", HANABI)
    assert (recipe_for("hanabi").network, recipe_for("hanabi", memory=True).network) == ("lookahead", "symmetric")
    recipes = [vars(recipe_for(game, network="lookahead")) for game in ("hanabi", *cc.tasks())]
    assert all(recipe | {"game": "", "players": 0} == recipes[0] | {"game": "", "players": 0} for recipe in recipes)
    assert [recipe_for("hanabi", minutes=minutes).width for minutes in (9, 10)] == [32, 64]


def test_a_table_in_bytes_is_within_half_a_step_of_its_weights():
    network = torch.nn.ModuleDict({"bag": EmbeddingBag(9, 32, 1.0)})
    network["bag"].set_extra_state(torch.tensor([8, *range(1, 9)]))
    stored = {name: tensor.numpy() for name, tensor in stored_weights(network, in_bytes=True).items()}
    table = network["bag"].table.detach()
    assert stored["bag.table"].dtype == np.int8
    assert ((weights_from_stored(stored)["bag.table"] - table).abs() <= table.abs().amax(1, keepdim=True) / 200).all()


@on_infection
@pytest.mark.parametrize("network", ["plain", "symmetric", "lookahead", "facts"])
def test_minutes_are_a_budget_of_cpu_time_and_the_curve_has_the_measure(network, tmp_path, monkeypatch):
    monkeypatch.setattr(run_loop, "time", Mock(process_time=count().__next__, monotonic=lambda: 0))
    monkeypatch.setattr("cardcoop_experiments.training.recipe.recipe_for", lambda *a, **k: recipe_for(*a, **k | TINY))
    said = cardcoop("train", "controlled_infection", "--network", network, "--minutes", 0.5, "--out", tmp_path).out
    card, curve = json.loads((tmp_path / "policy.json").read_text()), rows_of(tmp_path / "curve.csv")
    assert 27 <= card["cpu_seconds"] <= 35  # each look at the clock takes a second here
    assert card["steps"] == card["recipe"]["steps"] == int(curve[-1]["steps"])
    assert int(curve[0]["steps"]) > 0  # an untrained policy's games may take the whole budget
    assert all(0 <= float(point["measure_mean"]) <= 2 for point in curve if point["measure_mean"])
    assert "hospitals left" in said


def test_steps_and_minutes_together_are_refused(tmp_path):
    assert "not in both" in refused("train", "shamus", "--steps", 9, "--minutes", 1, "--out", tmp_path)


def test_the_shipped_policy_is_small_and_plays_as_published(game, rewrite):
    if cc.spec(game).kind != "cooperative":
        with pytest.raises(ValueError, match=r"--network lookahead|nothing to win"):
            make_agent("expert", cc.Setup(game))
        return
    setup, folder = cc.Setup(f"{game}-hard"), policy_folder(cc.Setup(game), "lookahead")
    card = json.loads((folder / "policy.json").read_text())
    assert sum(path.stat().st_size for path in folder.iterdir()) < 1_000_000
    assert card["cpu_seconds"] <= 20 * 60
    assert card["command"].startswith(f"cardcoop train {game} --network lookahead --labelled --variant {game}-hard ")

    # A change to the trials or the features changes what the stored weights mean, and needs a new policy format.
    batch, pinned = cc.Batch(setup, 12, seed=0), ROOT / f"tests/playthroughs/lookahead/{game}.safetensors"
    batch.reset()
    for _ in range(5):
        step = batch.step(batch.random_actions())
    logits = make_agent("lookahead", setup).logits(batch.records(np.arange(12)))[step.action_mask != 0]
    if rewrite:
        safetensors.numpy.save_file({"logits": logits}, pinned)
    np.testing.assert_allclose(logits, safetensors.numpy.load_file(pinned)["logits"], atol=1e-4 * abs(logits).max())

    rows = read_csv(ROOT / "experiments/results/suite/lookahead/tasks.csv")
    (published,), games = [row for row in rows if row["task"] == f"{game}-hard"], 30 if game == "concensus" else 100
    now = rate(int(evaluate(setup, "lookahead", games, seed=1).won.sum()), games)
    assert now.low <= published["ci_high"]
    assert now.high >= published["ci_low"]


@on_infection
def test_the_published_search_is_the_experts_and_is_compared_with_its_policy_on_the_same_deals():
    row = search_against_policy(INFECTION, policy_folder(INFECTION, "lookahead"), 8, uses_beliefs=True)
    expert, policy = (evaluate(INFECTION, name, 8).win_rate for name in ("expert", "lookahead"))
    assert (row["win_rate"], row["gain"]) == (expert, expert - policy)


@on_infection
def test_a_search_keeps_to_its_budget_on_average_and_gives_doubtful_moves_more(monkeypatch):
    shares, moves, values = [], [], ValueSearchAgent._values
    monkeypatch.setattr(value_search, "choose_moves", lambda *given: shares.append(given[2]) or choose_moves(*given))
    monkeypatch.setattr(ValueSearchAgent, "_values", lambda *given: moves.append(len(given[1])) or values(*given))
    monkeypatch.setattr(value_search, "HORIZON", 1)  # so that no rollout is cut short
    decisions = evaluate(INFECTION, "search:40:lookahead", 16).steps.sum()
    assert 20 * decisions < sum(moves) <= 40 * decisions
    assert 40 < max(shares) <= 40 * value_search.MOST_SAVED


@on_infection
def test_the_expert_is_the_search_over_the_shipped_policy():
    budget = make_agent("expert", INFECTION).budget
    expert, search = (evaluate(INFECTION, name, 6) for name in ("expert", f"search:{budget}:lookahead"))
    assert (expert.steps.tolist(), expert.won.tolist()) == (search.steps.tolist(), search.won.tolist())
    assert "--players 3 --network lookahead" in refused(
        "benchmark", "controlled_infection", "--players", 3, "--agent", "expert"
    )
