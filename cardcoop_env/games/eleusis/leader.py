"""The option `rule`, by which a person or a program leads: a rule of the family, named by its English sentence."""

import re
import reprlib
from difflib import get_close_matches
from functools import cache

from cardcoop_env.authoring import Options
from cardcoop_env.games.eleusis import family
from cardcoop_env.games.eleusis.grammar import in_english
from cardcoop_env.games.eleusis.rules import Eleusis

SUGGESTIONS, SHORTLIST = 3, 30
LONGEST_COMPARED = 300  # characters, which is more than any sentence has


def sentence_of(secret: int) -> str:
    return in_english(*family.WORDING[secret].tolist())


def sentences_of(tier: str = "all", split: str = "all") -> list[str]:
    if tier not in ("all", *family.TIERS) or split not in family.SPLITS:
        raise ValueError(f"the tiers are all, {', '.join(family.TIERS)}; the splits are {', '.join(family.SPLITS)}")
    return [
        sentence_of(secret) for one in family.TIERS if tier in (one, "all") for secret in family.pool_of(one, split)
    ]


def _squeezed(sentence: str) -> str:
    return "".join(sentence.casefold().split()).removesuffix(".")


@cache
def _secrets() -> dict[str, int]:
    """Each rule, by its squeezed sentence."""
    return {_squeezed(sentence_of(secret)): secret for tier in family.TIERS for secret in family.pool_of(tier, "all")}


def _words(sentence: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", sentence.casefold()))


def _nearest(text: str) -> list[str]:
    """Comparing letters is slow, so words make a shortlist first."""
    by_words = {_words(sentence): sentence for sentence in map(sentence_of, _secrets().values())}
    shortlist = [by_words[tuple(words)] for words in get_close_matches(_words(text), by_words, SHORTLIST, 0)]
    by_letters = {_squeezed(sentence): sentence for sentence in shortlist}
    return [by_letters[letters] for letters in get_close_matches(_squeezed(text), by_letters, SUGGESTIONS, 0)]


def load(text: object) -> str:
    """The sentence as the family words it."""
    if not isinstance(text, str):
        raise ValueError(f"option rule must be the English sentence of a rule, not {reprlib.repr(text)}")
    if _squeezed(text) not in _secrets():
        text = text[:LONGEST_COMPARED]
        nearest = "".join(f"\n  {sentence}" for sentence in _nearest(text))
        raise ValueError(f"option rule: {text!r} is not a rule of the family; the nearest are:{nearest}")
    return sentence_of(_secrets()[_squeezed(text)])


def refusal(players: int, variants: tuple[str, ...], options: Options) -> str | None:
    if options["rule"] is None:
        return None
    secret = _secrets()[_squeezed(options["rule"])]
    tier = next(tier for tier in family.TIERS if secret in family.pool_of(tier, "all"))
    split = "test" if secret in family.pool_of(tier, "test") else "train"
    for name, own in ("rules", tier), ("split", split):
        if options[name] not in ("all", own):
            return f"{name}={options[name]} excludes the given rule, which needs {name}={own} or {name}=all"
    return None


def prepare(game: Eleusis, options: Options) -> None:
    if options["rule"] is not None:
        game.secret, game.secret_is_given = _secrets()[_squeezed(options["rule"])], 1
