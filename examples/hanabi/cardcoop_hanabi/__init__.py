"""Hanabi, the game by Antoine Bauza, for cardcoop."""

from cardcoop_hanabi.spec import SPEC

__all__ = ["SPEC"]
