"""Which move a reply chooses, if any."""

from types import SimpleNamespace

import pytest

from cardcoop_agents.text.reading import InvalidReplyError, Reader

MOVES = ["draw", "end turn", "play TH on stack 2", "give to player_1", "remove row", "remove row and column"]
READER = Reader({name: action for action, name in enumerate(MOVES)}, ["play 9S"])
CLEAR = [
    "{}",
    "  {}.\r\n",
    "Move: {}",
    "**Move:** `{}`",
    "### Final answer: **{}**",
    "Move:\n\n{}",
    "- {}",
    "> \u201c{}\u201d",
    "```text\n{}\n```",
    "```{}```",
    'I choose "{}".',
    "I choose: {}",
    "I'll {}!",
    "Hands are small. So the best move is {}.",
    "I choose to {} because it is safe.",
    "The deck is large, so I choose {}.",
    "I think the best move is to {}.",
    "The best move is to play low.\n{}",
    "I cannot win yet, so my move is:\n{}",
    "Move: {} (the safest)",
    "Move: {}\nReason: I cannot see anything better.",
    "{}\n\nThis keeps our options open.",
    "I could draw, or end turn, or give to player_1.\n{}",
    "Options:\n- draw\n- end turn\n\nMove: {}",
    "1. draw\n2. end turn\n\n{}",
    "Move: draw\nWait, that loses.\nMove: {}",
    "Move: draw\nMove: end turn\nFinal answer: {}",
    "<think>Move: draw\nMove: end turn</think>{}",
    "<answer>{}</answer>",
    "So: $\\boxed{{\\text{{{}}}}}$",
    '{{"reason": "Not end turn.", "move": "{}"}}',
    '```json\n{{\n  "move": "{}",\n  "why": "It is safe."\n}}\n```',
]


@pytest.mark.parametrize("form", CLEAR)
def test_a_clear_choice_is_read(form):
    assert [MOVES[READER.move_in(form.format(name))] for name in MOVES] == MOVES


def test_cards_may_be_written_as_people_do():
    assert READER.move_in("Play 10♥ on Stack 2") == 2


def test_a_move_may_itself_begin_with_choose():
    reader = Reader({"choose option 1": 0, "choose option 2": 1}, [])
    assert [reader.move_in(reply) for reply in ("I choose option 2.", 'I choose "choose option 1".')] == [1, 0]


def test_a_short_name_is_taken_only_as_the_start_of_a_listed_one():
    def position(names, short_names):
        spec = SimpleNamespace(move_names=short_names)
        return SimpleNamespace(
            setup=SimpleNamespace(spec=spec), legal_names=lambda: names, legal_actions=lambda: [0, 1]
        )

    reader = Reader.at(position(["play AS on stack 1", "discard 9S"], ["play AS", "play 9S"]))
    assert reader.move_in("I will play AS because it fits.") == 0
    with pytest.raises(InvalidReplyError):
        reader.move_in("play 9S")


UNCLEAR = [
    "",
    "1",
    "I resign",
    "withdraw",
    "draw?",
    "~~draw~~",
    "Do not draw.",
    "I will not draw",
    "Move: not draw",
    "I should not:\ndraw",
    "Moves to avoid:\n- draw",
    "If I draw, we lose.",
    "If the deck is large, I choose draw.",
    "For example, move: draw",
    "Move: end turn, move: draw",
    "Move: play 9S\nAlso possible:\n- draw",
    "draw or end turn",
    "draw\nor\nend turn",
    "draw\nend turn",
    "Move:\ndraw\nend turn",
    "- play 9S: too high\n- draw",
    "Move: draw, then end turn",
    "Move: draw\nMove: end turn",
    "Move: draw\nend turn",
    "Move: draw\nMove: play 9S",
    "Move: draw\nplay 9S",
    "Move: draw\nNo, end turn is better.",
    "Move: draw\nWait, let me think again",
    "Move: draw (or end turn)",
    "Move: remove row (and column)",
    "Move: play TH on stack 21",
    "Move: play TH on stack 2.5",
    "draw\nThat would be bad.",
    "Let me see.\n**draw**\nThis takes a card, and",
    "draw\nFinal answer:",
    "Legal moves: draw",
    "Last move: draw",
    "<think>Move: draw",
    'I choose "remove row',
    'Move: "Play TH on stack 2; draw; end turn',
    'I choose "I choose" and the move.',
    "The legal moves are:\n\n- draw\n- end turn",
]


@pytest.mark.parametrize("reply", UNCLEAR)
def test_a_doubtful_reply_is_invalid(reply):
    with pytest.raises(InvalidReplyError):
        READER.move_in(reply)


ILLEGAL = [
    "Move: {}",
    "Final answer: {}",
    'I choose "{}".',
    "I choose to {}.",
    "<answer>{}</answer>",
    "The answer is {}.",
]
BESIDE = [
    "{}\ndraw",
    "{}\nMove: draw",
    "draw\n{}",
    "Move: draw\n{}",
    "{}\nThe alternative was:\ndraw",
    "{}\nHowever, there is also:\ndraw",
    "{}\nIf that is illegal:\nMove: draw",
]


@pytest.mark.parametrize("beside", BESIDE)
@pytest.mark.parametrize("form", ILLEGAL)
def test_an_illegal_answer_is_invalid_whatever_else_is_mentioned(form, beside):
    for name in "play 9S", "play KD on stack 7", "fly":
        with pytest.raises(InvalidReplyError, match="not a legal move"):
            READER.move_in(beside.format(form.format(name)))


@pytest.mark.parametrize(
    "reply",
    [
        "play 9S\ndraw",
        "I will play 9S.\ndraw",
        "The best move is to play 9S.\ndraw",
        "Since draw is slow, I choose fly.\ndraw",
        "I choose play 9S, I choose draw",
        "Move: draw\nSo I'm choosing play 9S.",
        "draw\nI have decided to play 9S",
        "Move: draw\nAs that is slow, my final answer is play 9S",
        '{"move": "play 9S", "action": "draw"}',
    ],
)
def test_an_illegal_answer_may_be_stated_in_passing(reply):
    with pytest.raises(InvalidReplyError, match="not a legal move"):
        READER.move_in(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "Move: play 9S\nThat is not legal.\nMove: draw",
        "Move: play 9S\nWait, I do not hold it.\ndraw",
        "I choose play 9S\nFinal answer: draw",
        "I choose to draw a card.\nMove: draw",
        "I choose to keep my options open.\nMove: draw",
        "The choice is between draw and end turn.\nI choose draw",
        "I would like to play 9S, but it is too high.\nI choose draw.",
        "If I choose play 9S, we lose.\ndraw",
        "I choose draw because I cannot play 9S.",
        "Which move should I pick now?\nMove: draw",
        "Answer:\nLet me think about it.\nI choose draw.",
    ],
)
def test_reasoning_and_an_answer_that_is_taken_back_do_no_harm(reply):
    assert MOVES[READER.move_in(reply)] == "draw"
