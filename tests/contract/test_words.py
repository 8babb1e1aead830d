"""Observations, views, move names, state vectors and pictures say the same things."""

from functools import partial
from importlib import import_module

import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_env.present.picture import scene_of
from tests.picture_checks import overflows
from tests.support import is_over, playable, positions


def test_the_observation_decodes_to_the_view(setup):
    observation_from = import_module(f"tests.games.{setup.name}.decoding").observation_from
    for env in positions(setup, seeds=[0, 1], most=8):
        for agent in env.possible_agents:
            view = env.view(agent)
            if is_over(env):  # the observation goes on naming the seat that moved last
                view["to_move"] = env.possible_agents.index(env.agent_selection)
            expected = observation_from(view)
            for name, values in setup.layout.decode(env.observe(agent)["observation"]).items():
                assert values.tolist() == np.array(expected[name], int).tolist(), name


def test_legal_moves_are_in_the_text_and_parse_in_any_case_and_spacing(game):
    for env in positions(cc.Setup(game), seeds=[0, 1], most=12):
        names = env.view(None)["legal_moves"]
        assert all(name in env.describe(env.agent_selection) for name in names)
        assert [env.action_name(env.parse_action(f" {name.upper()} ".replace(" ", "  "))) for name in names] == names


def test_every_action_has_a_name_of_its_own(game):
    for env in positions(cc.Setup(game), seeds=[0], most=6):
        actions = list(range(env.setup.num_actions))
        assert [env.parse_action(env.action_name(action)) for action in actions] == actions


def test_only_the_seat_to_move_has_a_mask_and_the_state_is_in_its_space(setup):
    for env in positions(setup, seeds=[3], most=5):
        assert env.state_space.contains(env.state())
        for agent in env.possible_agents:
            seen = env.observe(agent)
            assert list(seen) == list(env.observation_space(agent)) == ["observation", "action_mask"]
            assert env.observation_space(agent).contains(seen)
            assert seen["action_mask"].any() == (agent == env.agent_selection and not is_over(env))


def test_observe_writes_nothing_past_its_row(setup):
    for env in positions(setup, seeds=[3], most=3):
        rows, masks = np.full((3, setup.layout.size), 77, np.int8), np.empty((1, setup.num_actions), np.int8)
        env._drivers.observe(env.records(), 0, rows[:1], masks)
        assert (rows[1:] == 77).all()


def test_variants_leave_the_spaces_alone(game):
    for players in cc.spec(game).players:
        setups = list(filter(None, (playable(game, players, [name]) for name in ["base", *cc.spec(game).variants])))
        assert len({(setup.layout_hash, setup.num_actions) for setup in setups}) == 1


def test_pictures_keep_their_size_and_nothing_is_clipped(setup):
    scene = partial(scene_of, setup.spec)
    envs = list(positions(setup, seeds=[0, 1], most=4))
    for env in envs:
        assert overflows(scene(env.view(None))) == overflows(scene(env.view("player_0"))) == []
    assert envs[0].picture().size == envs[-1].picture("player_0").size


def test_a_name_that_was_legal_elsewhere_means_only_what_it_does_here(game):
    envs = [env.clone() for env in positions(cc.Setup(game), seeds=[0, 1], most=6)]
    names = {name for env in envs for name in env.position().legal_names() if env.parse_action(name) >= 0}
    for env in envs:
        position = env.position()
        here = dict(zip(position.legal_names(), position.legal_actions(), strict=True))
        plain = {name: action for action, name in enumerate(env.setup.spec.move_names)}
        for name in names:
            if name in here or name in plain:
                assert env.parse_action(name) == (plain | here)[name]
            else:
                with pytest.raises(ValueError, match="no move is called"):
                    env.parse_action(name)
