import json
import pickle
from pathlib import Path

import pytest

import cardcoop_env as cc
from cardcoop_env.games.quiet_year import oracle
from tests.chance import CARDS
from tests.games.quiet_year.oracles import oracle_of
from tests.support import dealt, play

FIRST = 'format = 1\n\n[[cards.AH]]\ntext = """Café\nau lait"""\neffect = "delay_project"\nweeks = 2\n'
SAMPLE = FIRST + "".join(f'\n[[cards.{name}]]\ntext = "Plain"\n' for name in CARDS[:52] if name != "AH")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.toml"


def refusal_of(source):
    with pytest.raises(ValueError, match="oracle") as raised:
        cc.make("quiet_year", oracle=source)
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_loads_as_editors_save_it(path, encoding, newline):
    path.write_text(SAMPLE, encoding, newline=newline)
    loaded = oracle.load(path)
    assert loaded["cards"]["AH"] == [{"text": "Café\nau lait", "effect": "delay_project", "weeks": 2}]
    assert loaded["cards"]["2H"] == [{"text": "Plain", "effect": "none"}]
    assert oracle.load(str(path)) == oracle.load(json.loads(json.dumps(loaded))) == loaded


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "field format: must be 1, not 2"),
        ("format = 1", "format = true", "field format"),
        ("format = 1", "", "field format: must be 1, and is missing"),
        ("format = 1", "format = 1\nname = 'x'", "field 'name'"),
        ("format = 1", "format = 1\ntitle = 3", "field title"),
        ("format = 1", "format = ", "line 1"),
        ("weeks = 2", "weeks =\xa02", r"line 7, column 8): 'weeks =\xa02'"),
        ("format = 1", "format = " + "[" * 2000, "nested"),
        ("cards.TH", "cards.10H", "'10H' is not a card"),
        ("cards.TH", "cards.9H", "none for TH"),
        ("[[cards.AH]]", "[cards.AH]", "card AH: must be a list"),
        ("weeks = 2", "[[cards.AH]]\ntext = 'b'\n[[cards.AH]]\ntext = 'c'", "not 3 options"),
        ("weeks = 2", "weeks = 6", "card AH, option 1, field weeks"),
        ("weeks = 2", "weeks = 2.0", "card AH, option 1, field weeks"),
        ("weeks = 2", "week = 2", "card AH, option 1, field 'week'"),
        ("weeks = 2", "[[cards.AH]]", "card AH, option 2, field text"),
        ("delay_project", "none", "card AH, option 1, field weeks"),
        ("delay_project", "delay", "card AH, option 1, field effect: must be one of none, start_project"),
        ('"delay_project"', "[]", "card AH, option 1, field effect"),
        ("Café\nau lait", " ", "card AH, option 1, field text"),
        ("Café", "x" * 1001, "card AH, option 1, field text"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_with_its_file(path, old, new, message):
    path.write_text(SAMPLE.replace(old, new), "utf-8")
    assert str(path) in refusal_of(path)
    assert message in refusal_of(path)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_refused(path, encoding):
    path.write_text(SAMPLE, encoding)
    assert "not UTF-8" in refusal_of(path)


def test_what_is_no_oracle_is_refused(path):
    assert "no such file" in refusal_of(path)
    assert "not a file" in refusal_of(path.parent)
    assert "path of a TOML file" in refusal_of(3)
    assert "field cards" in refusal_of({"format": 1})
    assert "card AC, option 1" in refusal_of({"format": 1, "cards": {name: ["bare text"] for name in CARDS[:52]}})
    path.write_text(SAMPLE + "#" * 1_000_000, "utf-8")
    assert "1,000,000 bytes" in refusal_of(path)


def test_a_pickle_needs_no_file(path):
    path.write_text(SAMPLE, "utf-8")
    stored = pickle.dumps(dealt(cc.Setup("quiet_year", 2, oracle=path)))
    path.unlink()
    view = play(pickle.loads(stored), "name entry 1", "name entry 2", "favour entry 1")
    assert view["options"][0]["text"] in ("Plain", "Café\nau lait")
    assert view["legal_moves"] == ["choose option 1"]


def test_changing_the_given_data_or_a_view_does_not_change_the_game():
    data = oracle_of(text="As written")
    env = dealt(cc.Setup("quiet_year", 2, oracle=data))
    data["cards"]["AH"][0]["text"] = "Changed"
    play(env, "name entry 1", "name entry 2", "favour entry 1")["options"][0]["text"] = "Changed"
    assert env.view(None)["options"][0]["text"] == "As written"


def test_each_setting_has_its_own_oracle_with_every_effect():
    texts = []
    for setting, variants in ("quiet_year", []), ("deep_forest", ["deep_forest"]):
        loaded = oracle.load(Path(oracle.__file__).parent / "oracles" / f"{setting}.toml")
        assert dealt(cc.Setup("quiet_year", variants=variants)).view(None)["oracle"] == loaded["title"]
        options = [option for options in loaded["cards"].values() for option in options]
        assert {oracle.EFFECTS[option["effect"]] for option in options} == set(range(11))
        texts += [option["text"] for option in options]
    assert len(set(texts)) == len(texts)
