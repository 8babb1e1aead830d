"""Finds the move that a reply chooses. A move that is merely mentioned is never taken, and any doubt is a refusal."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from cardcoop_env.declare.moves import normalized
from cardcoop_env.engine import Position

_PLAIN = str.maketrans("♣♦♥♠\u2019\u201c\u201d", 'CDHS\'""', "\ufe0f\ufeff\u2018*`$")
_WRAPPING = re.compile(r"\\text\w*|</?(?:b|i|em|strong|code|answer|move|action)>|[\\\"'_\[\]{}]")
_TAGGED = re.compile(r"<(?:answer|move|action)>|\\boxed", re.IGNORECASE)
_LIST_MARK = re.compile(r"\s*(?:[-+*•]|\(?(?:\d+|[a-zA-Z])[.)])\s+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|,\s*(?=\"\w+\"\s*:)")  # or the end of a JSON member
_OPENING = r"(?:(?:so|thus|therefore|hence|ok|okay|sure|actually|instead|i think),? ){0,4}"
_NOUN = r"(?:(?:my|the|final|chosen|selected|best) )*(?:move|answer|action|choice|decision)"
_LABEL = re.compile(rf"{_OPENING}(?:{_NOUN}(?: is\b(?: to\b)? ?:?| ?[:=]| -)|final ?:) ?")
_CHOOSING = re.compile(rf"{_OPENING}i(?: will|ll)? (?:choose|pick|select|go with)(?: to| the move)?:?(?: |$)")
_INTENDING = re.compile(rf"{_OPENING}(?:(?:i will|ill|i am going to|im going to|i|lets|let us) )?")
_CLAUSE_BEFORE_CHOICE = re.compile(rf"(.*?)[,;] (?={_LABEL.pattern}|{_CHOOSING.pattern})")
_CONDITION = re.compile(r"\b(?:if|unless|when|once|were|had|next|later|otherwise|normally|usually|example|say)\b")
_REASON = re.compile(r",? (?=because |since |so that )|, (?=as )| \(| [-\u2013] | ?\u2014 ?")
_HEDGE = re.compile(r"(?:and|or|then|if|unless|but|maybe|perhaps|otherwise|alternatively|no)\b")
_RETRACTION = re.compile(r"\b(?:wait|actually|instead|however|second thought|scratch that|mistake|correction)\b")
_WARNING = re.compile(r"\b(?:not|never|avoid|cannot|cant|dont|wont|shouldnt|bad|worst|illegal|wrong|risky|example)\b")
# What follows these is as often a plan as an answer: "The best move is to play low", "Answer: Let me think it over".
_MUSING = re.compile(
    rf"{_OPENING}(?:(?:the )?(?:best )?(?:move|action|choice|decision) is |i choose to(?: \S+){{3}}"
    rf"|{_NOUN}: (?:the|this|it|there|let|lets|we|my|since|given|looking)(?: \S+){{3}})"
)
_STATING = re.compile(
    r"\b(?:(?P<plainly>i(?: will|ll)? (?:choose|pick|select))|choose|choosing|chose|picking|decided?|go(?:ing)? with"
    r"|like|(?:answer|move|choice|pick)(?: is|(?=:)))(?: to| on)?:? (?=(?P<named>[^,;]+))"
)
_TAKING_BACK = re.compile(
    r"\b(?:wait|actually|second thought|scratch that|mistake|correction|illegal|(?:not|isnt) (?:legal|allowed))\b"
)
_LONGEST_QUOTATION = 80


class InvalidReplyError(ValueError):
    """Its message tells the model what was wrong."""


class _Force(IntEnum):
    PROSE = 0  # "I will draw.", or an item of a list
    LINE = 1  # a line that holds only the move
    LABEL = 2  # "Move: draw", or "I choose draw"
    FINAL = 3  # "Final answer: draw"


class _Sentence(NamedTuple):
    text: str
    force: _Force
    listed: bool
    named: str | None  # what it puts forward as the move, if anything
    reason: str = ""


def _plain(text: str) -> str:
    return " ".join(_WRAPPING.sub("", text.translate(_PLAIN).casefold()).split()).strip("#> .,!")


def _words(text: str) -> str:
    return " " + " ".join(map(normalized, re.findall(r"\w+", text))) + " "


class Reader:
    """Reads replies to one decision. `legal` gives each name's action, and `others` show what a move looks like."""

    def __init__(self, legal: Mapping[str, int], others: list[str]) -> None:
        self._exact = {normalized(name): action for name, action in legal.items()}  # whatever punctuation they hold
        self._legal = [(_plain(name), action) for name, action in legal.items()]
        self._actions: dict[str, set[int]] = {}
        for name, action in self._legal:
            self._actions.setdefault(normalized(name), set()).add(action)
        names = [_plain(name).split() for name in (*legal, *others)]
        self._verbs = {word for name in names for word in name[:1]}
        self._names = {normalized("".join(name)) for name in names}
        self._vocabulary = {word for name in names for word in name}

    @classmethod
    def at(cls, position: Position) -> "Reader":
        """A move's short name is taken only where it begins the listed one, as "play KS" in "play KS on stack 2"."""
        short_names = position.setup.spec.move_names
        listed = dict(zip(position.legal_names(), position.legal_actions(), strict=True))
        begun = {
            short_names[action]: action for name, action in listed.items() if name.startswith(f"{short_names[action]} ")
        }
        return cls(begun | listed, list(short_names))

    def move_in(self, reply: str) -> int:
        if normalized(reply) in self._exact:
            return self._exact[normalized(reply)]
        answer = re.split(r"</think(?:ing)?>", reply)[-1]
        if re.search(r"<think(?:ing)?>", answer):
            raise InvalidReplyError("it broke off before its answer")
        sentences = list(self._sentences(answer))
        stated = [index for index, sentence in enumerate(sentences) if sentence.named is not None]
        if not stated:
            raise InvalidReplyError("it did not choose a move")
        before, last, after = sentences[: stated[-1]], sentences[stated[-1]], sentences[stated[-1] + 1 :]
        action = self._action(last.named)
        if action is None:
            if len(self._mentioned(last.text)) > 1:
                raise InvalidReplyError("it named more than one move")
            raise InvalidReplyError(f'"{(last.named or "")[:_LONGEST_QUOTATION]}" is not a legal move')
        if illegal := self._illegal_answer(before, last, after):
            raise InvalidReplyError(f'"{illegal[:_LONGEST_QUOTATION]}" is not a legal move')
        if self._has_rival(before, last, action):
            raise InvalidReplyError("it named more than one move")
        if self._is_in_doubt(before, last, after, action):
            raise InvalidReplyError("it did not end with a clear choice")
        return action

    def _action(self, name: str | None) -> int | None:
        actions = self._actions.get(normalized(name or ""), set())
        return min(actions) if len(actions) == 1 else None

    def _mentioned(self, text: str) -> set[int]:
        words = _words(text)
        return {action for name, action in self._legal if _words(name) in words}

    def _sentences(self, answer: str) -> Iterator[_Sentence]:
        previous = ""
        for line in _TAGGED.sub("\nmove: ", answer).splitlines():
            mark = _LIST_MARK.match(line)
            line = line[mark.end() if mark else 0 :]
            if line.lstrip().startswith("```") and self._action(_plain(line)) is None:
                continue
            parts = [line] if self._action(_plain(line)) is not None else _SENTENCE_END.split(line.translate(_PLAIN))
            for part in filter(_plain, parts):
                text = _plain(part)
                if _LABEL.fullmatch(previous) or _CHOOSING.fullmatch(previous):
                    text = f"{previous} {text}" if not mark and not _LABEL.match(text) else text
                sentence = self._sentence(text, _Force.LINE if len(parts) == 1 and not mark else _Force.PROSE)
                if sentence.named and line.translate(_PLAIN).count('"') % 2:  # what was cut off may be a longer name
                    sentence = sentence._replace(named=f"{sentence.named}...")
                yield sentence._replace(listed=bool(mark))
                previous = text

    def _sentence(self, text: str, force: _Force) -> _Sentence:
        if self._action(text) is not None:
            return _Sentence(text, force, False, text)
        rest, force = text, _Force.PROSE
        clause = _CLAUSE_BEFORE_CHOICE.match(text)
        if clause and not _CONDITION.search(clause[1]) and not self._mentioned(clause[1]):
            rest = text[clause.end() :]
        for pattern in _LABEL, _LABEL, _CHOOSING:
            if label := pattern.match(rest):
                rest, force = rest[label.end() :], max(force, _Force.FINAL if "final" in label[0] else _Force.LABEL)
        if force > _Force.PROSE and self._action(rest) is None and self._action(f"choose {rest}") is not None:
            rest = f"choose {rest}"  # "I choose option 1", for the move "choose option 1"
        intended = _INTENDING.sub("", rest, count=1)
        if self._action(rest) is None and intended.partition(" ")[0] in self._verbs:
            rest = intended
        named, *reason = [rest] if self._action(rest) is not None else _REASON.split(rest, maxsplit=1)
        if reason and self._extends_the_move(reason[0]):
            named, reason = rest, []
        is_offered = bool(named) and (force > _Force.PROSE or named.split()[0] in self._verbs)
        return _Sentence(text, force, False, named if is_offered else None, "".join(reason))

    def _extends_the_move(self, aside: str) -> bool:
        """As in "remove left three (and top three)"."""
        first_word = aside.removeprefix("the ").partition(" ")[0].strip(")")
        return bool(_HEDGE.match(aside)) or first_word in self._vocabulary

    def _is_word_of_a_move(self, word: str) -> bool:
        return word in self._vocabulary or len(word) <= 2 or any(map(str.isdigit, word))

    def _looks_like_a_move(self, name: str) -> bool:
        verb, *rest = name.split() or [""]
        is_formed = verb in self._verbs and bool(rest) and all(map(self._is_word_of_a_move, rest))
        return is_formed or normalized(name) in self._names

    def _is_paraphrase(self, name: str, chosen: str) -> bool:
        """As "draw a card" is of "draw"."""
        said, meant = set(_words(name).split()), set(_words(chosen).split())
        if said < meant:
            return normalized(name) not in self._names
        return meant <= said and not any(map(self._is_word_of_a_move, said - meant - {"a", "an", "my", "to", "the"}))

    def _answers_in(self, sentence: _Sentence) -> Iterator[tuple[str, _Force]]:
        """All that it states as the answer, legal or not, and how firmly."""
        if sentence.named and sentence.force >= _Force.LABEL:
            if self._looks_like_a_move(sentence.named) or not _MUSING.match(sentence.text):
                yield sentence.named, sentence.force
        elif sentence.named and not sentence.listed and self._looks_like_a_move(sentence.named):
            yield sentence.named, _Force.LINE
        for stating in _STATING.finditer(sentence.text):
            lead, name = sentence.text[: stating.start()], _REASON.split(stating["named"])[0]
            is_unmeant = _CONDITION.search(lead) or _WARNING.search(lead.rpartition(",")[2]) or name.endswith("?")
            is_given_up = not stating["plainly"] and ", but " in sentence.text[stating.end() :]
            is_answer = self._looks_like_a_move(name) or (stating["plainly"] and " " not in name)
            if is_answer and not (is_unmeant or is_given_up) and name not in (sentence.named or ""):
                yield name, _Force.LABEL

    def _illegal_answer(self, before: list[_Sentence], last: _Sentence, after: list[_Sentence]) -> str | None:
        """An illegal answer that follows the last legal one, or that was stated as firmly and not taken back."""
        least, is_labelled = _Force.PROSE, last.force >= _Force.LABEL
        for sentence in reversed([*before, last, *after]):
            for name, force in self._answers_in(sentence):
                if force >= least and self._action(name) is None and not self._is_paraphrase(name, last.named or ""):
                    return name
            if sentence is last:
                least = last.force
            takes_back = _TAKING_BACK.search(sentence.text) or (is_labelled and _RETRACTION.search(sentence.text))
            if takes_back and sentence not in after and not _CONDITION.search(sentence.text):
                break
        return None

    def _has_rival(self, before: list[_Sentence], last: _Sentence, action: int) -> bool:
        """Whether another move was put forward as firmly, and not taken back since."""
        for sentence in reversed([*before, last]):
            if sentence.force >= last.force and self._action(sentence.named) not in (None, action):
                return True
            if last.force == _Force.PROSE < sentence.force and sentence.named and self._action(sentence.named) is None:
                return True
            if _RETRACTION.search(sentence.text):
                break
        return False

    def _is_in_doubt(self, before: list[_Sentence], last: _Sentence, after: list[_Sentence], action: int) -> bool:
        rest = " ".join([last.reason, *(sentence.text for sentence in after)])
        if self._mentioned(rest) - {action} or _RETRACTION.search(rest):
            return True
        if any(_HEDGE.match(sentence.text) or _LABEL.fullmatch(sentence.text) for sentence in after):
            return True
        lead = before[-1].text.rpartition(",")[2] if before else ""
        if re.search(r"\b(?:or|and|then):?$", lead) or (lead.endswith(":") and _WARNING.search(lead)):
            return True
        if last.force >= _Force.LABEL:
            return False
        # With no label, it may be one entry in a survey of the options.
        is_in_list = last.listed and any(sentence.listed for sentence in (*before, *after))
        is_heading = bool(before and rest.strip()) and last.text.startswith(last.named or "")
        return is_in_list or is_heading or bool(_WARNING.search(rest))
