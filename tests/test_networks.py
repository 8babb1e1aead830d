"""The networks that learn from scratch."""

import json
import shlex
from collections import Counter
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch

import cardcoop_env as cc
from cardcoop_agents import Turn, make_agent
from cardcoop_agents.networks import features
from cardcoop_agents.networks.critic import CriticInputs
from cardcoop_agents.networks.embedding_bag import EmbeddingBag
from cardcoop_agents.networks.features import Bags, FeatureExtractor
from cardcoop_agents.networks.formats import inputs_digest, migrate_weights
from cardcoop_agents.networks.symmetric import SymmetricAgent, Team
from cardcoop_env.compiler.errors import RulesError
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.store.sheets import read_csv
from cardcoop_experiments.training import race
from cardcoop_experiments.training import train as run_loop
from cardcoop_experiments.training.recipe import recipe_for
from tests.commands import cardcoop, refused
from tests.example_games import FOUR_PILES, HANABI
from tests.torch_settings import USERS_SETTINGS, torch_state

TINY = {"steps": 2048, "games": 16, "rollout": 16, "minibatch": 64, "evaluation_games": 8}
STACKS = cc.Setup("splitting_stacks")


def bags_of(*bags):
    indices = np.array([index for bag in bags for index in bag], np.uint32)
    return Bags(indices, np.linspace(1, 2, len(indices), dtype=np.float32), np.cumsum([0, *map(len, bags)]))


def rows_for(sums, *indices):
    sums.look_up(bags := bags_of(indices))
    return bags.indices.tolist()


@pytest.mark.xdist_group("splitting_stacks")
def test_the_worked_example_is_true():
    batch = cc.make_batch("splitting_stacks", 1, variants="two_stacks", hand_size=2)
    step = batch.reset(seed=62, options={"hands": [["6H", "9S"], ["2C", "3C"], ["2D", "3D"]]})  # turns up 7D and TC
    setup, extract = batch.setup, FeatureExtractor(batch.setup)
    header, *rows = ([*map(str.strip, line.split("|"))] for line in features.__doc__.splitlines() if "|" in line)

    def bags_by_name(observation):
        positions, moves, _, actions = extract(observation, step.action_mask)
        bags = np.split(moves.indices, moves.offsets)[1:-1]
        by_name = {setup.spec.moves[action].name: Counter(bag) for action, bag in zip(actions, bags, strict=True)}
        return by_name | {"the position": Counter(positions.indices[: positions.offsets[1]])}

    meanings = set()
    for atom, *cells in rows:
        field, card = atom.split()[0], setup.spec.deck.names.index(atom.split()[1])
        fields = setup.layout.decode(without_atom := step.observation.copy())
        if field == "hand":
            fields["hand"][0, card] = 0
        else:
            fields["top"][fields["top"] == card] = -1
        for bag, words in zip(header[1:], cells, strict=True):
            lost = bags_by_name(step.observation)[bag] - bags_by_name(without_atom)[bag]
            assert lost.total() == bool(words), (atom, bag)
            meanings |= {(words, feature) for feature in lost}
    assert len(meanings) == len({words for words, _ in meanings}) == len({feature for _, feature in meanings}) == 7


def test_merging_a_bags_repeated_rows_adds_up_their_weights():
    bags = Bags(np.array([2, 1, 2, 2, 1, 1], np.uint32), np.arange(1, 7, dtype=np.float32), np.array([0, 3, 3, 6]))
    EmbeddingBag(4, 32, 1.0).merge(bags)
    assert bags.offsets.tolist() == [0, 2, 2, 4]
    assert (bags.indices[:4].tolist(), bags.weights[:4].tolist()) == ([2, 1, 2, 1], [4, 2, 4, 11])


def test_a_feature_keeps_its_row_and_one_never_met_in_training_says_nothing():
    sums = EmbeddingBag(4, 32, 1.0)
    assert rows_for(sums, 700, 50, 700) == [1, 2, 1]
    (copy := EmbeddingBag(4, 32, 1.0).eval()).load_state_dict(sums.state_dict())
    assert rows_for(copy, 50, 9, 700) == [2, 0, 1]
    assert not copy.table[0].any()
    third, shared = rows_for(sums, 9, 11)
    assert (third, 1 <= shared <= 3) == (3, True)


def test_a_full_table_shares_rows_among_the_features_that_training_met_and_no_others():
    sums = EmbeddingBag(4, 32, 1.0)
    trained = rows_for(sums, 700, 50, 9, 11, 12)
    (copy := EmbeddingBag(4, 32, 1.0).eval()).load_state_dict(sums.state_dict())
    assert trained == [1, 2, 3, 3, 1]
    assert rows_for(copy, 700, 50, 9, 11, 12, 13) == rows_for(sums.eval(), 700, 50, 9, 11, 12, 13) == [*trained, 0]


def test_a_full_table_stored_without_its_sharing_features_plays_as_it_did_and_learns_them_on_resuming():
    rows_for(sums := EmbeddingBag(4, 32, 1.0), 700, 50, 9, 11)
    stored = {f"team.move_clues.{name}": tensor for name, tensor in sums.state_dict().items() if name != "sharing"}
    playing, resumed = EmbeddingBag(9, 32, 1.0).eval(), EmbeddingBag(9, 32, 1.0)
    for one in playing, resumed:
        weights = migrate_weights(stored, for_play=one is playing).items()
        one.load_state_dict({name.removeprefix("team.move_features."): torch.as_tensor(part) for name, part in weights})
        assert rows_for(one, 50, 11) == [2, 3]
    assert (rows_for(playing, 13), rows_for(resumed.eval(), 11, 13)) == ([2], [3, 0])


def test_a_wider_network_has_as_many_rows():
    players = [Team(STACKS, width).players[0] for width in (4, 32, 64, 256)]
    assert {(len(one.position_features.table), len(one.move_features.table)) for one in players} == {(3072, 6144)}
    assert players[-1].move_features.table[1:].std(1).min() > 0.05


def test_compiled_sums_refuse_a_table_that_is_not_float32():
    with pytest.raises(RulesError):
        EmbeddingBag(9, 32, 1.0).double()(bags_of([1, 2]))


@pytest.mark.xdist_group("splitting_stacks")
@pytest.mark.parametrize("network", ["plain", "symmetric", "facts"])
def test_torchs_settings_change_no_training_and_are_left_as_they_were(network, tmp_path):
    def weights(name):
        run_loop.train(
            recipe_for("splitting_stacks", network=network, options={"max_steps": 20}, **TINY | {"steps": 512}),
            tmp_path / name,
            "cpu",
            points=1,
        )
        return (tmp_path / name / "policy.safetensors").read_bytes()

    usual = weights("usual")
    for name, setting in USERS_SETTINGS.items():
        with setting():
            before = torch_state()
            assert weights(name) == usual, name
            assert torch_state() == before, name


def logits_of(team, step):
    decisions = team.extract(step.observation, step.action_mask, step.seat)
    logits = torch.full(step.action_mask.shape, -99.0)
    logits[torch.tensor(step.action_mask != 0)] = team(decisions, team.blank_memory(len(step.seat)))[0].detach()
    return logits


@pytest.mark.xdist_group("splitting_stacks")
def test_with_weights_of_their_own_seats_score_a_mixed_batch_as_they_score_it_alone():
    torch.manual_seed(0)
    team, step = Team(STACKS, 32, own_weights=True), cc.make_batch("splitting_stacks", 9, seed=0).reset()
    mixed = logits_of(team, step._replace(seat=np.arange(9) % 3))
    for seat in range(3):
        alone = logits_of(team, step._replace(seat=np.full(9, seat)))
        assert torch.isclose(mixed, alone).all(1).tolist() == [row % 3 == seat for row in range(9)]


@pytest.mark.xdist_group("shamus")
def test_relabelled_suits_give_the_same_scores_to_other_actions():
    torch.manual_seed(0)
    team = Team(cc.Setup("shamus"), 32)
    true, relabelled = (
        logits_of(team, cc.make_batch("shamus", 64, seed=0, relabel=relabel).reset()) for relabel in (False, True)
    )
    torch.testing.assert_close(true.sort().values, relabelled.sort().values)
    assert (true.argmax(1) != relabelled.argmax(1)).any()


def test_every_game_is_read_whatever_its_observation(game):
    setup, chance = cc.Setup(game), np.random.default_rng(0)
    team = Team(setup, 32)
    observations = chance.integers(setup.layout.low, setup.layout.high, (4, setup.layout.size), np.int8, endpoint=True)
    step = Mock(observation=observations, action_mask=np.ones((4, setup.num_actions), np.int8), seat=np.zeros(4, int))
    assert logits_of(team, step).abs().max() < 99


@pytest.mark.xdist_group("splitting_stacks")
def test_a_seats_memory_holds_its_own_past_and_nobody_elses():
    torch.manual_seed(0)
    team, games = Team(STACKS, 32, has_memory=True), 300
    now, one, other = (cc.make_batch("splitting_stacks", games, seed=seed).reset() for seed in range(3))
    for step in now, one, other:
        logits_of(team, step)
    team.players[0].memory.weight_hh.data *= 20
    weights = {name: tensor.numpy() for name, tensor in team.stored().items()}

    def choices(past, seat_then, new_game=False):
        agent = SymmetricAgent(STACKS, weights)
        for step, seat, first in (past, seat_then, True), (now, 0, new_game):
            seats, firsts = np.full(games, seat), np.full(games, first)
            chosen = agent.act(Turn(step.observation, step.action_mask, np.arange(games), seats, firsts))
        return chosen.tolist()

    assert choices(one, 0) != choices(other, 0)
    assert choices(one, 1) == choices(other, 1) == choices(one, 0, new_game=True)


@pytest.mark.xdist_group("splitting_stacks")
def test_the_critic_sees_the_other_hands():
    indices = []
    for hands in (["4D", "5D"], ["9S", "TS"]), (["9S", "TS"], ["4D", "5D"]):
        batch = cc.make_batch("splitting_stacks", 1, seed=0, hand_size=2)
        step = batch.reset(options={"hands": [["2C", "3C"], *hands]})
        bags = CriticInputs(batch.setup)(batch.state(), step.seat)
        indices.append((step.observation.tolist(), set(bags.indices[: bags.offsets[-1]])))
    assert indices[0][0] == indices[1][0]
    assert indices[0][1] != indices[1][1]


@pytest.mark.xdist_group("splitting_stacks")
@pytest.mark.parametrize(("network", "steps", "number"), [("plain", 200_000, 2), ("symmetric", 400_000, 3)])
def test_it_learns_from_scratch(network, steps, number, tmp_path):
    run_loop.train(recipe_for("splitting_stacks-easy", network=network, steps=steps), tmp_path, points=1)
    card = json.loads((tmp_path / "policy.json").read_text())
    assert (card["format"], card["network"], card["began_by_imitation"]) == (number, network, False)
    assert evaluate(STACKS, "random", 500).win_rate < 0.15 < 0.4 < evaluate(STACKS, str(tmp_path), 500).win_rate


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("splitting_stacks", {"network": "plain"}),
        ("splitting_stacks", {"network": "symmetric", "memory": True, "own_weights": True}),
        ("card_combat", {"network": "symmetric"}),
    ],
)
def test_a_stopped_run_resumes_and_its_policy_is_the_learner(name, settings, tmp_path, monkeypatch, capsys):
    recipe, learners = recipe_for(name, **TINY, **settings), []
    kind = run_loop.LEARNERS[recipe.network]
    learn = kind.learn_from_one_rollout

    def learn_until_stopped(learner):
        learners.append(learner)
        if len(learners) == 5:
            raise KeyboardInterrupt
        learn(learner)

    monkeypatch.setattr(kind, "learn_from_one_rollout", learn_until_stopped)
    with pytest.raises(KeyboardInterrupt):
        run_loop.train(recipe, tmp_path, points=2)
    assert [point["steps"] for point in run_loop.train(recipe, tmp_path, points=2)] == [0, 1024, 2048]
    assert "Resuming at step 1,024" in capsys.readouterr().err
    saved, live = (evaluate(cc.Setup(name), agent, 20).steps.tolist() for agent in (str(tmp_path), learners[-1].agent))
    assert saved == live


def test_a_shaped_reward_fades_over_its_share_of_the_run():
    recipe = recipe_for("shamus", network="symmetric", steps=1_000_000, fade=0.4)
    assert [recipe.shaping_at(steps) for steps in (0, 100_000, 400_000, 900_000)] == [1, 0.75, 0, 0]
    assert recipe_for("shamus", network="symmetric", steps=75_000, fade=0.4).shaping_at(75_000) == 0.75


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--network", "symmetric", "--imitate", 0.5], "from scratch"), (["--network", "plain", "--memory"], "symmetric")],
)
def test_what_a_network_cannot_do_is_refused(options, cause, tmp_path):
    assert cause in refused("train", "shamus", *options, "--out", tmp_path)


@pytest.mark.xdist_group("magic_rabbit")
def test_selfplay_makes_nothing_of_magic_rabbits_claims():
    shown, hidden = (evaluate(cc.Setup("magic_rabbit", hide_claims=hide), "selfplay", 100) for hide in (False, True))
    assert shown.steps.tolist() == hidden.steps.tolist()


def test_selfplay_at_another_player_count_says_how_to_train_one():
    with pytest.raises(ValueError, match="--players 4 --network symmetric"):
        make_agent("selfplay", cc.Setup("shamus", 4))


@pytest.mark.xdist_group("splitting_stacks")
def test_a_baseline_is_what_train_makes_and_the_printed_command_scores_it(tmp_path):
    said = cardcoop(
        "baselines", "--task", "splitting_stacks-hard", "--seeds", 7, "--steps", 1, "--out", tmp_path / "a"
    ).out
    cardcoop(*shlex.split(said.partition("Score them: cardcoop")[2]), "--games", 4, "--out", tmp_path / "scores")
    for network in "plain", "symmetric":
        alone = tmp_path / network
        cardcoop("train", "splitting_stacks-hard", "--network", network, "--seed", 7, "--steps", 1, "--out", alone)
        among = tmp_path / "a" / network / "splitting_stacks-hard" / "7"
        assert (alone / "policy.safetensors").read_bytes() == (among / "policy.safetensors").read_bytes()
    scored = {(Path(row["agent"]).parts[-3], row["seed"]) for row in read_csv(tmp_path / "scores" / "runs.csv")}
    assert scored == {("plain", 7), ("symmetric", 7)}
    assert "plain or symmetric" in refused("baselines", "--network", "facts", "--out", tmp_path / "b")


@pytest.mark.xdist_group("controlled_infection")
def test_a_race_fits_each_run_to_its_time_and_repeats_none_that_finished(tmp_path, monkeypatch):
    monkeypatch.setattr(race, "time", Mock(process_time=count().__next__))  # whatever is timed takes a second
    monkeypatch.setattr(race, "SHARES", (0.5, 1))
    monkeypatch.setattr(race, "DEALS", 20)
    command = "race", "controlled_infection", "--plain", 5.5 / 60, "--symmetric", 4.5 / 60, "--out", tmp_path
    said = cardcoop(*command).out
    ends = {row["network"]: (row["cpu_seconds"], row["steps"]) for row in read_csv(tmp_path / "race.csv")}
    assert ends == {"plain": (5, 4 * 8192), "symmetric": (4, 3 * 8192)}
    monkeypatch.delattr(race, "timed_curve")
    assert cardcoop(*command).out == said
    assert "different race" in refused(*command, "--seed", 1)


def move_bags(setup, observation, mask, feature_set):
    _, moves, _, actions = FeatureExtractor(setup, feature_set)(observation[None], mask[None])
    bags = np.split(moves.indices, moves.offsets)[1:-1]
    return {setup.spec.moves[action].name: set(bag.tolist()) for action, bag in zip(actions, bags, strict=True)}


@pytest.mark.xdist_group("hanabi")
def test_a_hinted_card_is_read_with_its_own_colours_firework():
    """A red 3 is playable if the red firework is at 2, and fatal if that is the yellow one."""
    env = cc.make(HANABI)
    env.reset(seed=0)
    observation, mask = env.last()[0].values()

    def play_first(feature_set, colour, fireworks):
        fields = env.setup.layout.decode(seen := observation.copy())
        fields["possible_colours"][0, :5], fields["possible_numbers"][0, :5] = np.eye(5)[colour], np.eye(5)[2]
        fields["fireworks"][:], fields["colours"][:] = fireworks, 0
        return move_bags(env.setup, seen, mask, feature_set)["play card 1"]

    assert play_first(1, 0, [2, 0, 0, 0, 0]) == play_first(1, 0, [0, 2, 0, 0, 0])
    assert play_first(2, 0, [2, 0, 0, 0, 0]) != play_first(2, 0, [0, 2, 0, 0, 0])
    assert play_first(2, 0, [2, 0, 0, 0, 0]) == play_first(2, 1, [0, 2, 0, 0, 0])


@pytest.mark.xdist_group("four_piles")
def test_numbered_cards_are_read_by_their_distance_and_by_the_cards_between_them():
    setup = cc.Setup(FOUR_PILES)

    def play(feature_set, top, card, gone=()):
        fields = setup.layout.decode(seen := setup.layout.low.copy())
        fields["your_hand"][card - 2], fields["pile_top"][0] = 1, top - 1  # 0 is an empty pile
        fields["piles"][[number - 2 for number in gone]] = 1
        mask = np.array([name == f"play {card} on up A" for name in setup.spec.move_names], np.int8)
        return move_bags(setup, seen, mask, feature_set)[f"play {card} on up A"]

    assert play(1, 39, 43) != play(1, 40, 44)
    assert len({frozenset(play(2, top, 44)) for top in (43, 40, 36, 20, 54, 55)}) == 6
    assert play(2, 39, 43) == play(2, 40, 44)
    # These cards are too far from the one played to be features by themselves.
    assert play(2, 20, 44, gone=[22, 23, 24]) != play(2, 20, 44, gone=[12, 13, 14]) == play(2, 20, 44)


def test_the_built_in_games_features_are_those_of_the_first_set(game):
    digests = {inputs_digest(cc.Setup(game), {"_extra_state": np.array(number)}) for number in (1, 2)}
    assert len(digests) == 1
