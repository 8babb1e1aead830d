"""What to write in place of the Python that rules cannot use."""

import re

LISTS = (
    "rules cannot make lists. Loop over the cards, or use a generator, as in `sum(1 for card in hand if ...)`; "
    "`any`, `all`, `min` and `max` take one too. Keep cards in a place, and numbers in `local_ints(8)`"
)
RANDOM = (
    "no seed, copy or replay repeats what `random` draws. Write `below(game, n)` for a number, `place.draw(to)` for a "
    "card, or `deck.shuffle()`"
)
_TABLES = "Outside the rule, make it a tuple or an array that is indexed by number, as in `POINTS = (1, 1, 2, 5)`"
_MOVING = "a place changes only by moving cards: write `place.move(card, to)` or `place.draw(to)`"

# A pattern for the source line, one for Numba's report, and the advice. The first that fits both is given.
_ADVICE = (
    (r"\brandom\.", "", RANDOM),
    ("", r"Untyped global name '\w+'.*'dict'|reflected dict", f"rules cannot read a dictionary. {_TABLES}"),
    ("", r"reflected (list|set).* in globals", f"rules cannot read a list or a set. {_TABLES}"),
    (r"\bsorted\(|\.sort\(", "", "rules cannot sort. A hand already runs from its lowest card; or use `min` or `max`"),
    (r"\breversed\(", "", "rules cannot use `reversed`; write `for index in range(len(place) - 1, -1, -1)`"),
    (r"\bnext\(", "", "rules cannot use `next` on a generator; write `min((... for ...), default=NONE)`, or a loop"),
    (
        r"\{[^\"']*(:|\{\})|\{\}|\b(dict|Counter|defaultdict)\(",
        "",
        "rules cannot make dictionaries. Index scratch space by number, as in `counts = local_ints(13)`, "
        "or keep a counter in the state, as in `Public(0, 4, by=DECK.ranks)`",
    ),
    (r"\bset\(|[ (=]\{", "", "rules cannot make sets. Test `card in place`, or count with `sum(any(...) for ...)`"),
    (r"\btuple\(", "", f"a tuple must be written out, as in `(low, high)`, and {LISTS}"),
    ("", r"getitem\(Tuple\(", "only a tuple whose entries are all of one type and length can be indexed by a variable"),
    (
        r"\b(np|numpy)\.(zeros|ones|empty|full|array)\(",
        "",
        "rules cannot make arrays; `local_ints(8)` gives scratch space",
    ),
    (
        r"\bf[\"']|\bstr\(",
        "NRT required",
        "rules cannot make strings; keep numbers, and give them names with an `Axis`",
    ),
    ("", "NRT required", LISTS),
    ("", r"'(append|remove|pop|extend|insert|clear)' of type Place\b|setitem\(Place|to Place(Row)?\b", _MOVING),
    ("", r"attribute '\w+' of type PlaceRow", "this stands for several places; pick one, as in `game.hands[seat]`"),
    ("", r"getitem\(Place, slice", "a place cannot be sliced; write `for index in range(...)` and `place[index]`"),
    ("", r"attribute '\w+' of type (Deck|Axis)", "rules know cards and things by number; loop over `range(len(...))`"),
    ("", r"int\(_VerbOf|allow\(.*_VerbOf", "this verb names things; give them, as in `PLAY(card, pile)`"),
    ("", r"[Cc]annot (cast|unify) .*none", "rules cannot store None; write `NONE`, which is -1"),
)


def advice_for(line: str, report: str) -> str | None:
    """What to write in place of a source line on which Numba made this report."""
    code = line.partition("#")[0]
    return next((text for source, cause, text in _ADVICE if re.search(source, code) and re.search(cause, report)), None)
