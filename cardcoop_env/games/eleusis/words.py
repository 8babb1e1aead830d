"""Eleusis in words."""

from collections.abc import Iterable

from cardcoop_env.authoring import CARD_NAMES, CARDS, Axis, Move, Options, View, remarks
from cardcoop_env.games.common import cards_drawn, hand_in_words, hands_in_view
from cardcoop_env.games.eleusis import family, rules
from cardcoop_env.games.eleusis.grammar import CONDITIONS, NO_FORM, ONE_TEST, TESTS, in_english
from cardcoop_env.games.eleusis.observation import PHASES
from cardcoop_env.games.eleusis.rules import CARD, FORM, NO_TEST, TEST, Eleusis

RULES = """\
A secret rule says which card may follow the last card of the mainline. On your turn, play a card. If the rule accepts
it, it extends the mainline and you may guess the rule. If not, it goes to the sideline and you draw a card. The team
wins on a right guess or when anybody's hand is empty, and loses when somebody must draw from an empty deck. A wrong
guess is public and costs nothing. The starter is a card that the rule accepts after some card.
A rule is one test of the new card (easy), both or either of two tests (medium), or one test if the last card is red,
odd or low and another test otherwise (hard). It accepts 15-70% of all pairs, and at least three cards after any card.
Ranks run from A = 1 to K = 13; where they wrap, the ace follows the king. Suits cycle clubs, diamonds, hearts, spades.
To guess, name the form and then its one or two tests. After "guess if last is ...", the first test is for when that
holds. A guess is right, however it is worded, if it agrees with the rule after every card that the rule ever accepts.
The tests, each with what the new card must be:
""" + "\n".join(f"{test.name}: {test.phrase}" for test in TESTS)

FORMS = Axis("form", ["one test", "both", "either", *(f"if last is {condition.name}" for condition in CONDITIONS)])
MOVES = (
    *Move.each("play {}", CARDS),
    Move("no guess"),
    *Move.each("guess {}", FORMS),
    *Move.each("test {}", Axis("test", [test.name for test in TESTS])),
)


def steps_of(form: int, first: int, second: int) -> list[str]:
    """The moves that spell a sentence, or as much of one as has been chosen."""
    tests = [first] if form == ONE_TEST else [first, second]
    actions = [] if form == NO_FORM else [FORM + form, *(TEST + test for test in tests if test != NO_TEST)]
    return [MOVES[action].name for action in actions]


def rules_of(tier: str, split: str = "all") -> list[list[str]]:
    """The rules that a game draws from, in the family's order, each as the moves that spell it."""
    if tier not in family.TIERS or split not in family.SPLITS:
        raise ValueError(f"expected a tier of {family.TIERS} and a split of {family.SPLITS}, not {tier!r}, {split!r}")
    return [steps_of(*wording) for wording in family.WORDING[family.pool_of(tier, split)].tolist()]


def _parts(game: Eleusis, guess: int) -> Iterable[int]:
    return (game.wrong_guesses[guess, part] for part in range(3))


def _last_move(game: Eleusis) -> str | None:
    action = game.last_action
    if game.last_seat < 0:
        return None
    if action < FORM:
        done = f"played {CARD_NAMES[action - CARD]}: {'rejected' if game.sidelines[action - CARD] else 'accepted'}"
    elif action == FORM + NO_FORM:
        done = "did not guess"
    elif _is_spelling(game):
        done = f"is spelling a guess: {MOVES[action].name}"
    else:
        done = "guessed the rule" if game.outcome == rules.RIGHT_GUESS else "guessed wrong"
    return f"player_{game.last_seat} {done}"


def _end_reason(game: Eleusis) -> str | None:
    return {
        rules.RIGHT_GUESS: f"player_{game.last_seat}'s guess was right",
        rules.EMPTY_HAND: f"the rule accepted player_{game.last_seat}'s last card",
        rules.DECK_OUT: f"player_{game.last_seat}'s card was rejected, and the deck had none left to draw",
    }.get(game.outcome)


def _is_spelling(game: Eleusis) -> bool:
    return game.last_action > FORM + NO_FORM and game.phase != rules.PLAYING


def view(game: Eleusis, seat: int | None, options: Options) -> View:
    wording = family.WORDING[game.secret].tolist()
    rule = in_english(*wording) if seat is None else None
    return {
        **hands_in_view(game, game.hands, seat, game.open_hands),
        "mainline": [CARD_NAMES[game.mainline[place]] for place in range(game.length)],
        "sidelines": [
            [CARD_NAMES[card] for card in range(52) if game.sidelines[card] == place + 1]
            for place in range(game.length)
        ],
        "wrong_guesses": [steps_of(*_parts(game, guess)) for guess in range(game.guesses)],
        "wrong_sentences": [in_english(*_parts(game, guess)) for guess in range(game.guesses)],
        "guess": steps_of(game.guess[0], game.guess[1], game.guess[2]),
        "rule": rule,
        "rule_steps": steps_of(*wording) if seat is None else None,
        "rules": options["rules"],
        "split": options["split"],
        "deck_size": int(game.draws_left),
        "phase": PHASES.labels[game.phase],
        "turns": int(game.turns),
        "last_move": _last_move(game),
        "last_played": CARD_NAMES[game.last_action - CARD] if game.turns and game.last_action < FORM else None,
        **remarks(
            mid_move="begun" if _is_spelling(game) else None,
            can_take_back=_is_spelling(game),
            end_reason=_end_reason(game),
            disclosure=f"The secret rule: {rule}" if rule else None,
        ),
    }


def consequences(before: View, after: View) -> list[str]:
    guesses = after["wrong_sentences"][len(before["wrong_sentences"]) :]
    return [*(f"The guess was: {sentence}" for sentence in guesses), *cards_drawn(before, after)]


def describe(view: View) -> str:
    lines = [f"Secret rule: {view['rule']}"] if view["rule"] else []
    lines.append(f"Mainline: {' '.join(view['mainline'])}")
    for card, rejected in zip(view["mainline"], view["sidelines"], strict=True):
        if rejected:
            lines.append(f"Rejected after {card}: {' '.join(rejected)}")
    lines += [f"Wrong guess: {sentence}" for sentence in view["wrong_sentences"]]
    lines += [f"player_{seat}: {hand_in_words(view, seat)}" for seat in range(view["players"])]
    lines.append(f"Deck: {view['deck_size']} cards. Rules in use: {view['rules']}. Phase: {view['phase']}.")
    if view["guess"]:
        lines.append(f"{'Right guess' if view['winners'] else 'Guess so far'}: {', '.join(view['guess'])}")
    return "\n".join(lines)
