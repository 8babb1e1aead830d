"""The built-in games keep the contract that `cardcoop check` holds anyone's game to."""

import pytest

import cardcoop_env as cc
from cardcoop_env.testing import CHECKS


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_the_contract(game, check):
    assert "not checked" not in (check(cc.spec(game), 0) or "")
