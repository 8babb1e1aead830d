"""Which legal move a person means by what they typed, such as `look 3`, `swap hats 5 2` or `ten of hearts on b2`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from cardcoop_env.core.match import Match
from cardcoop_env.core.position import IllegalActionError, Position
from cardcoop_env.declare.cards import RANK_NAMES
from cardcoop_env.declare.moves import normalized

MAX_TYPED = 200
# A person may add or leave out stop words. A negation reverses a move's meaning, so it must be typed.
_STOP_WORDS = {"a", "an", "the", "at", "on", "onto", "in", "of", "for", "from", "to", "with", "and", "my"}
_STOP_WORDS |= {"card", "play", "put"}
_NEGATIONS = {"no", "not", "if"}
_DECLINING = {"pass", "skip", "done", "none", "nothing", "no", "stay", "leave", "end"}
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SYNONYMS = {word: str(number) for number, word in enumerate(_NUMBERS)} | {"color": "colour"}
_RANKS = {"10": "t", "ace": "a", "jack": "j", "queen": "q", "king": "k"} | {rank: rank for rank in RANK_NAMES.lower()}
_SUIT_SIGNS = str.maketrans(dict(zip("♣♦♥♠♧♢♡♤", [" clubs ", " diamonds ", " hearts ", " spades "] * 2, strict=True)))
_CARD = re.compile(rf"\b({'|'.join(_RANKS)})(?: (?:of )?(club|diamond|heart|spade)s?| ?([cdhs]))\b")
_SHORTEST_STEM = 3


class Candidate(NamedTuple):
    """A move that the text may mean. It has two actions if the text also answers the choice that the first opens."""

    name: str
    actions: tuple[int, ...]


def moves_meant(match: Match, text: str) -> list[Candidate]:
    """One candidate if the text is clear, several if it is not, and none if it fits no legal move."""
    position, exact = match.position(), []
    with suppress(IllegalActionError):
        if (action := position.parse_action(text)) in position.legal_actions():
            exact = [Candidate(position.action_name(action), (action,))]
    if exact and normalized(exact[0].name) == normalized(text):
        return exact
    loose = _fuzzy_candidates(match, _tokens(text)) if len(text) <= MAX_TYPED else []
    # A move's plain name can look like a short form of another's: is "dove 2" the second dove, or the one on pile 2?
    return [*exact, *loose] if len(loose) == 1 and loose != exact else exact or loose


def _fuzzy_candidates(match: Match, typed: list[str]) -> list[Candidate]:
    """The legal moves whose names fit the typed words, which may be shortened, reordered or left out."""
    if not set(typed) - _STOP_WORDS:
        return []
    position = match.position()
    moves = {action: Candidate(position.action_name(action), (action,)) for action in position.legal_actions()}
    fits = _closest([*_fitting(position, typed, ()), *_fitting_after_a_choice(match, typed)], typed)
    if len(fits) > 1 and len({fit.actions[0] for fit in fits}) == 1:
        return [moves[fits[0].actions[0]]]  # the first step is clear, and the next prompt asks for the rest
    if not fits and set(typed) <= _DECLINING:
        return [move for move in moves.values() if _DECLINING.intersection(_tokens(move.name))]
    return fits


def _tokens(text: str) -> list[str]:
    """The words of a text, with numbers as digits and each card as one word, such as "th" for "ten of hearts"."""
    plain = unicodedata.normalize("NFKC", text).casefold().translate(_SUIT_SIGNS)
    plain = re.sub(r"\bp(?=\d\b)", "player ", re.sub(r"(?<=[a-z]{3})(?=\d)", " ", plain))
    plain = re.sub(r"\bjk(?=\d)", "joker ", plain)
    spaced = " ".join(_SYNONYMS.get(word, word) for word in re.findall(r"[^\W_]+", plain))
    return _CARD.sub(lambda card: _RANKS[card[1]] + (card[2] or card[3])[0], spaced).split()


def _fitting(position: Position, typed: list[str], earlier: tuple[int, ...]) -> Iterator[Candidate]:
    for action in position.legal_actions():
        name = position.action_name(action)
        if _fits(typed, _tokens(name), position.setup.spec.moves[position.true_action(action)].ordered):
            yield Candidate(name, (*earlier, action))


def _fitting_after_a_choice(match: Match, typed: list[str]) -> Iterator[Candidate]:
    """The moves that fit one step later, where a first step only opens a choice."""
    position = match.position()
    seat = int(position.game.seat)
    for action in position.legal_actions():
        trial = match.clone()
        trial.step(action)
        if (after := trial.position()).view(seat, with_moves=False).get("mid_move") == "choosing":
            yield from _fitting(after, typed, (action,))


def _stands_for(typed: str, word: str) -> bool:
    """The word itself, its plural, or its beginning."""
    stem = typed.removesuffix("s")
    return typed == word or (word.isalpha() and len(stem) >= _SHORTEST_STEM and word.startswith(stem))


def _fits(typed: list[str], name: list[str], ordered: bool) -> bool:
    if _NEGATIONS.intersection(name) - set(typed):
        return False
    if not all(any(_stands_for(one, word) for word in name) for one in set(typed) - _STOP_WORDS):
        return False
    if not ordered:
        return Counter(filter(str.isdecimal, typed)) <= Counter(name)
    # Numbers look alike, so only their order, among "from" and "to", says which is which.
    rest, has_numbers = iter(name), sum(map(str.isdecimal, name)) > 1
    directions = {"from", "to"}.intersection(name) if has_numbers else set()
    return all(one in rest for one in typed if one.isdecimal() or one in directions)


def _closest(fits: list[Candidate], typed: list[str]) -> list[Candidate]:
    """Prefers a name that was typed whole to the longer ones that contain it. A verb that all share may be missing."""
    names = [_tokens(fit.name) for fit in fits]
    given = {*typed, *(f"{word}s" for word in typed), *_STOP_WORDS}
    if len(verbs := {word for name in names for word in name[:1]}) == 1:
        given |= verbs
    return [fit for fit, name in zip(fits, names, strict=True) if set(name) <= given] or fits
