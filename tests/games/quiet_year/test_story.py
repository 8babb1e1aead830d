import html
import pickle
import re
import string

import pytest
from markdown_it import MarkdownIt

import cardcoop_env as cc
from tests.games.quiet_year.oracles import oracle_of
from tests.support import dealt, moves, play

MARKUP = [
    "<script>alert(1)</script> &amp; <b>bold</b> <!-- gone -->",
    "**bold** _italic_ `code` ~~struck~~ [link](page) ![picture](file) \\* trailing\\",
    "first\n# Heading\n\n---\n===\n- item\n+ item\n1. item\n2) item\n> quote\n```\n    indented\n[name]: page",
    "a | b\n--- | ---\nc | d",
    "one\r## two\u2028## three",
    string.punctuation,
]


@pytest.fixture
def env():
    return dealt(cc.Setup("quiet_year", 2, oracle=oracle_of()))


def tell(env, text, move):
    env.narrate(text)
    return play(env, move)


def texts(env):
    return [told["text"] for told in env.view("player_1")["story"]]


def test_words_reach_every_seat_with_their_move_and_stay_out_of_the_record(env):
    silent = env.clone()
    env.narrate("Clean water")
    assert (texts(env), env.narration) == ([], {0: "Clean water"})
    play(env, "name entry 1", "name entry 2")
    play(silent, "name entry 1", "name entry 2")
    assert env.narration == {0: "Clean water"}
    for agent in [*env.possible_agents, None]:
        assert env.view(agent)["story"] == [
            {"chapter": "Set-up", "seat": 0, "move": "name entry 1", "prompt": "", "text": "Clean water"}
        ]
        assert "Clean water" in env.describe(agent)
    assert env.position().game == silent.position().game


def test_an_illegal_move_or_a_refused_text_loses_nothing(env):
    env.narrate("replaced")
    env.narrate("x" * 4000)
    with pytest.raises(cc.IllegalActionError):
        play(env, "speak")
    with pytest.raises(ValueError, match="4,000"):
        env.narrate("y" * 4001)
    with pytest.raises(ValueError, match="str"):
        env.narrate(None)
    play(env, "name entry 1")
    assert env.narration == {0: "x" * 4000}


@pytest.mark.parametrize(
    ("duplicate", "narration"),
    [
        (lambda env: env.clone(), {0: "Salt", 1: "Rope"}),
        (lambda env: pickle.loads(pickle.dumps(env)), {0: "Salt", 1: "Rope"}),
        (lambda env: env.resample("player_1", seed=1), {0: "Rope"}),
    ],
)
def test_copies_keep_the_story_and_the_coming_words(env, duplicate, narration):
    tell(env, "Salt", "name entry 1")
    env.narrate("Rope")
    other = duplicate(env)
    assert other.chronicle() == env.chronicle()
    play(other, "name entry 2")
    assert (texts(other), other.narration, texts(env)) == (["Salt", "Rope"], narration, ["Salt"])


def test_reset_clears_the_story_and_the_coming_words(env):
    tell(env, "Salt", "name entry 1")
    env.narrate("Rope")
    env.reset()
    play(env, "name entry 1")
    assert (texts(env), env.narration) == ([], {})


def test_history_and_narration_retell_a_whole_year(env):
    with pytest.raises(RuntimeError, match="reset"):
        cc.make("quiet_year").narrate("Too early")
    for index, action in enumerate(moves(env, 1)):
        env.narrate("" if index % 3 else f"Line {index}")
        env.step(action)
    with pytest.raises(RuntimeError, match="over"):
        env.narrate("Too late")
    again, narration = dealt(env.setup), env.narration
    for index, action in enumerate(env.history):
        again.narrate(narration.get(index, ""))
        again.step(action)
    chronicle, view = env.chronicle(), env.view(None)
    assert again.chronicle() == chronicle
    assert chronicle.count("\n## Week") == view["week"]
    assert chronicle.count("is finished.") == list(view["map"].values()).count("finished project") > 0


@pytest.mark.parametrize("text", MARKUP)
def test_players_and_oracles_words_stay_plain_text(text):
    env = dealt(cc.Setup("quiet_year", 2, oracle={**oracle_of(text=text), "title": text}))
    play(env, "name entry 1", "name entry 2", "favour entry 1")
    tell(env, text, "choose option 1")
    page = MarkdownIt().enable(["table", "strikethrough"]).render(env.chronicle())
    tags = re.findall(r"<([^/\s>]+)", page)
    assert [tag for tag in tags if tag not in ("p", "br")] == [
        "h1",
        "h2",
        *["strong"] * 3,
        "h2",
        "strong",
        "blockquote",
    ]
    shown = " ".join(html.unescape(re.sub("<[^>]*>", "", page)).split())
    assert shown.count(" ".join(text.split())) == 3


def test_words_cannot_pass_for_the_games_own_lines_or_steer_a_terminal(env):
    tell(env, "Salt\nGame over: stuck\x1b[2J\ud800", "name entry 1")
    assert "\n  > Game over: stuck\ufffd[2J\ufffd\n" in env.describe("player_1")


def test_saving_never_overwrites_unasked(env, tmp_path):
    path = tmp_path / "year.md"
    tell(env, "Café 森", "name entry 1")
    env.save_chronicle(str(path))
    first = env.chronicle()
    tell(env, "Rope", "name entry 2")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        env.save_chronicle(path)
    assert path.read_text("utf-8") == first
    env.save_chronicle(path, overwrite=True)
    assert path.read_text("utf-8") == env.chronicle()


def test_the_first_line_of_a_naming_moves_words_is_the_name(env):
    assert "names" not in env.view("player_0")
    tell(env, "Clean water\nfrom the spring", "name entry 1")
    play(env, "name entry 2")
    tell(env, "We have plenty", "favour entry 1")
    assert (
        env.view("player_1")["names"] == env.resample("player_0", 1).view(None)["names"] == {"entry 1": "Clean water"}
    )
