"""A game from outside: `cardcoop new`, and the mistakes that its author might then make."""

import inspect
import itertools
import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import gymnasium
import numpy as np
import pytest

import cardcoop_env as cc
from cardcoop_agents import make_agent
from cardcoop_env import authoring as a
from cardcoop_env.core.views import fields_in_words
from cardcoop_experiments import new_game
from cardcoop_experiments.plan import benchmark_plan
from tests import handwritten_game
from tests.commands import cardcoop, refused, rows_of

pytestmark = [pytest.mark.usefixtures("scratch"), pytest.mark.xdist_group("authoring")]
NUMBERS = itertools.count()


def edited(old="", new="", game=handwritten_game):
    """The name of a copy of the game in the working folder, with one edit."""
    name, source = f"mine{next(NUMBERS)}", Path(game.__file__).read_text()
    assert old in source
    Path(name).mkdir()
    Path(name, "__init__.py").write_text(source.replace(old, new).replace(game.SPEC.name, name))
    return name


def test_a_new_game_is_checked_benchmarked_played_replayed_and_trained_on(scratch, monkeypatch):
    cardcoop("new", "ladder", "--out", "games")
    checked = cardcoop("check", "games/ladder").out
    assert "keeps the contract in the 9 checks that could be made" in checked
    assert "skipped Under each declared symmetry" in checked
    with monkeypatch.context() as without_torch:
        without_torch.setattr("cardcoop_experiments.plan.training.find_spec", lambda name: None)
        ran = cardcoop("benchmark", "ladder:SPEC", "--games", 200, "--workers", 2, "--save-losses", 1, "--out", "run")
        assert "so search plays it; to train teams, in a clone of cardcoop, run: pip install '.[train]'" in ran.out
        assert "pip install '.[train]'" in cardcoop("dial", "ladder", "--games", 50).out
        assert "pip install '.[train]'" in refused("benchmark", "ladder", "--train", 1)
    (training,) = benchmark_plan(["ladder"]).trainings
    assert 5 < training.cpu_minutes < 10
    rows = [row for row in rows_of(scratch / "run/results.csv") if row["variant"] == "base" and not row["options"]]
    wins = {row["agent"]: int(row["wins"]) for row in rows}
    assert wins["search"] > wins["random"] + 20
    played = cardcoop("play", "ladder", "--seed", 0, "--save", "game.json", typed="hint\n" + "1\n" * 9)
    assert "would choose" in played.out
    cardcoop("replay", "game.json", "--gif", "game.gif")
    cardcoop("train", "ladder", "--steps", 2000, "--out", "policy")
    cardcoop("benchmark", "ladder", "--agent", "policy", "--games", 20)
    assert "no scripted team" in refused("benchmark", "ladder", "--agent", "scripted")
    assert gymnasium.make("cardcoop/ladder-v0").reset(seed=0)[1]["action_mask"].any()
    assert json.loads(Path("game.json").read_text())["game"] == "ladder"


@pytest.mark.parametrize("name", ["my-game", "class", "json", "shamus", "2nd", "../up", "café"])
def test_a_name_that_cannot_work_is_refused(name, scratch):
    assert name in refused("new", name)
    assert not list(scratch.iterdir())


def test_new_replaces_nothing():
    assert "exists" in refused("new", edited())


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ('sets={"hand_size": 1}', "sets={}", "the variant small_hands changes nothing"),
        ('sets={"hand_size": 1}', 'sets={"hand_size": 3}', "it sets only the defaults"),
        ('sets={"hand_size": 1}', 'sets={"handsize": 1}', "did you mean hand_size?"),
        ('sets={"hand_size": 1}', 'sets={"hand_size": 9}', "from 1 to 4, not 9"),
        ("default=3", "default=7", "a default is out of range"),
        ("ALL_CARDS, game.hand_size", "ALL_CARDS, 3", "no rule reads its field"),
        ('a.Variant("harder"', 'a.Variant("hard"', "must be 'easier', 'harder' or None"),
        ('a.Dial("discards"', 'a.Dial("discard"', "did you mean discards?"),
        ("@rule\ndef step", "def step", "must be marked with @rule"),
        ('"discard {}"', '"discard"', "two moves are called"),
        ('Row, "i1", 2]', 'Row, "i1", 1]', "out of range for `top` in reset"),
        ("game.gone |= 1", "game.gonne |= 1", "no field gonne; did you mean gone?"),
        ("seen.discards_left =", "seen.discard_left =", "no field discard_left; did you mean discards_left?"),
        ("game.discards -= 1", "game.discards -= len([1, 2])", "cannot compile step"),
        ('still make.", CARDS)', 'still make.", 4)', "`discards_left` is outside its bounds"),
        ("a.left_of(game, game.seat, 1)", "game.seat + 1", "`seat` to move is not a seat"),
        ("a.lose(game, TOO_MANY_DISCARDS)", "a.lose(game, 3)", "`outcome` is not among"),
    ],
)
def test_a_mistake_stops_a_benchmark_with_one_line_that_names_it(old, new, hint):
    line = refused("benchmark", edited(old, new), "--agent", "random", "--games", 50, "--out", "run")
    assert hint in line
    assert len(line) < 500


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        (
            "seen.gone, game.gone",
            "seen.gone, game.gone | game.deck",
            "`gone` of player_0's observation shows something",
        ),
        ("game.deck = a.redeal_other_hands(game, game.hands, game.deck, seat)", "pass", "hands back what player_"),
        (
            "    game.deck = a.redeal",
            "    game.stream ^= game.deck\n    game.deck = a.redeal",
            "depends on the true hidden",
        ),
        ("a.put(where, game.gone, 2)", "a.put(where, game.gone | game.hands[0], 2)", "is in two places"),
    ],
)
def test_check_finds_what_no_bound_can(old, new, hint):
    assert hint in cardcoop("check", edited(old, new), status=1).out


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("deck = a.FaceDown()", "deck: a.FaceDown", "a value, not a type"),
        ("deck = a.FaceDown()", "deck = a.FaceUp()", "nowhere to start"),
        ("discards_left = a.Public(0, 16)", "seat = a.Public(0, 16)", "a field seat already"),
        ("default=7,", "default=7, secret=True,", "declare `discards = Secret(low, high)`"),
        ("best=0", 'best="target"', "unknown option target"),
        ("[PLAY, DISCARD]", "[PLAY, DISCARD, PLAY]", "listed twice"),
        ("[PLAY, DISCARD]", '[a.Verb("{} {} {}", *[DECK.cards] * 3)]', "4,096 moves, and may have 1 to 1,024"),
        ("    deck=DECK,", "    deck=DECK, stuck=3,", "stuck must be one of the outcomes"),
        ("not rising or", "rising.top is None or", "nothing is `NONE`"),
        ("    game.discards_left = game.discards", "    import random; random.random()", "`below(game, n)`"),
    ],
)
def test_a_mistake_in_a_game_of_places_is_refused_with_the_spec(old, new, hint):
    assert hint in refused("check", edited(old, new, new_game))


def test_a_game_with_no_score_and_no_progress_is_told_so(caplog):
    for game, expected in (new_game.SPEC, 0), (handwritten_game.SPEC, 2):
        make_agent("search", cc.Setup(replace(game)))
        cc.make_batch(replace(game), 1, reward="shaped")
        assert caplog.text.count("neither a `score` nor a `progress`") == expected


def test_a_category_is_shown_by_its_name():
    seen = a.Field.category("The phase.", ["bidding", "playing"], none=-1)
    observation = type("Seen", (), {"__annotations__": {"phase": Annotated[int, seen]}})
    setup = cc.Setup(replace(handwritten_game.SPEC, observation=observation))
    names = [fields_in_words(setup, np.array([value]), 0)["phase"] for value in (-1, 0, 1)]
    assert names == [None, "bidding", "playing"]


def test_check_turns_the_checks_on():
    name = edited('Row, "i8", MAX_PLAYERS]', 'Row, "i8", 3]')
    source = Path(name, "__init__.py")
    source.write_text(source.read_text().replace("    deck=DECK,", "    deck=DECK,\n    checked=False,"))
    assert "out of range for `hands`" in cardcoop("check", name, status=1).out


@pytest.mark.parametrize("maker", [cc.make, cc.make_batch])
def test_an_option_cannot_take_the_name_of_a_makers_keyword(maker):
    for name in inspect.signature(maker).parameters.keys() - {"settings"}:
        with pytest.raises(ValueError, match=f"an option cannot be called '{name}'"):
            replace(handwritten_game.SPEC, options={name: a.Option("It is swallowed.", False, load=bool)})


def test_an_empty_pile_can_still_be_clicked():
    scene, target = a.Scene("", height=100), a.Target("discards", verbs=["discard"])
    scene.pile(50, 50, 0, target=target)
    assert [piece.target for piece in scene.pieces] == [target]


def test_a_name_belongs_to_one_game():
    assert cc.spec(cc.register(new_game.SPEC).name) is new_game.SPEC
    for name in "new_game", "shamus":
        with pytest.raises(ValueError, match=f"{name}.*choose another name"):
            cc.register(replace(new_game.SPEC, name=name))


def test_a_deck_may_be_larger_than_a_set():
    cards = 100
    deck = a.Deck(f"card {number}" for number in range(cards))

    class Turning(a.Game):
        pack: Annotated[a.Row, "i1", cards]
        top: a.Int

    class Seen:
        top: Annotated[int, a.Field.one_of("The card turned up.", deck.cards)]

    @a.rule
    def reset(game):
        for card in range(cards):
            game.pack[card] = card
        game.top = a.take_from(game, game.pack, cards)

    @a.rule
    def legal_moves(game):
        a.allow(game, game.top, True)

    @a.rule
    def step(game, action):
        a.win(game, 1)

    @a.rule
    def observe(game, seat, seen):
        seen.top = game.top

    @a.rule
    def resample(game, seat):
        pass

    rules, moves = a.Rules(reset, legal_moves, step, observe, resample), a.Move.each("name {}", deck.cards)
    spec = a.GameSpec(
        name="big",
        players=(1,),
        state=Turning,
        observation=Seen,
        rules=rules,
        moves=moves,
        outcomes={1: "named"},
        deck=deck,
    )
    batch = cc.make_batch(spec, 2000, seed=0)
    first = batch.reset()
    assert np.array_equal(batch.setup.encode(first.observation), first.action_mask)
    assert first.action_mask.any(axis=0).all()
    assert batch.position(0).view(0)["top"] == f"card {first.observation[0, 0]}"
