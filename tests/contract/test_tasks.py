"""A task's presets, against each of its game's variants."""

import pickle

import pytest

import cardcoop_env as cc
from cardcoop_env.core.setup import UnplayableError
from cardcoop_env.games.tasks import TASKS
from cardcoop_env.testing import soundness
from cardcoop_experiments.plan import benchmark_plan


def test_no_variant_undoes_a_preset():
    refused = []
    for task, presets in TASKS.items():
        for variant in cc.spec(task).variants:
            try:
                assert cc.Setup(task, variants=[variant]).options.items() >= presets.items()
            except UnplayableError as error:
                refused.append(str(error))
    assert refused == ["rummy_4x4-easy: small_hands sets hand_size=3, against the task's hand_size=2"]


def test_an_option_that_is_given_takes_the_presets_place_for_the_variant_too():
    setup = cc.Setup("rummy_4x4-easy", variants=["small_hands"], hand_size=3)
    assert pickle.loads(pickle.dumps(setup)).options["hand_size"] == 3


@pytest.mark.xdist_group("rummy_4x4")
def test_a_benchmark_and_a_check_leave_the_variant_out_and_say_so():
    plan = benchmark_plan(["rummy_4x4-easy"], agents=["random"])
    assert {cell.variant for cell in plan.cells} == {"base", "jokers"}
    assert any("against the task's hand_size=2" in note for note in plan.notes)
    assert soundness.variants(cc.spec("rummy_4x4-easy"), 0) == "The task rules out small_hands."
