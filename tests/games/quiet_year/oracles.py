"""Oracles for the tests."""

from tests.chance import CARDS


def oracle_of(effect="none", text="Something happens.", **fields):
    """Every card has this option first, and one with no effect second."""
    options = [{"text": text, "effect": effect, **fields}, {"text": "Nothing happens."}]
    return {"format": 1, "cards": dict.fromkeys(CARDS[:52], options)}
