"""The example package against OpenSpiel's Hanabi and the rules."""

import ast
import json
from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chisquare

import cardcoop_env as cc
from cardcoop_agents import Turn, make_agent, register_team, turn_in
from cardcoop_env.core.relabel import group_of
from cardcoop_env.declare.symmetries import generated_by
from tests.commands import cardcoop

PACKAGE = Path(__file__).parents[1] / "examples" / "hanabi"
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(PACKAGE)
    from cardcoop_hanabi import SPEC, rules

pytestmark = pytest.mark.xdist_group("hanabi")

FACES = [letter + number for letter in "RYGWB" for number in "12345"]  # in the order of OpenSpiel's deals
FACE_OF = np.array([FACES.index(name) for name in SPEC.deck.names])
COPIES = np.array([3, 2, 2, 2, 1])


@pytest.fixture(autouse=True)
def with_its_team():
    """The game itself is not registered, so that the tests show it played by its spec alone."""
    register_team("hanabi", "cardcoop_hanabi.team")


@pytest.mark.usefixtures("hanabi")
def test_it_keeps_the_contract():
    assert "hanabi keeps the contract" in cardcoop("check", "hanabi").out


@pytest.mark.usefixtures("hanabi")
def test_it_is_timed_beside_open_spiels():
    assert "OpenSpiel hanabi(players=2)" in cardcoop("speed", "hanabi", "--seconds", 0.01).out


def started(*hands, **options):
    env = cc.make(SPEC, num_players=len(hands), **options)
    env.reset(seed=0, options={"hands": [hand and hand.split() for hand in hands]})
    return env


def make_moves(env, *moves):
    for move in moves:
        env.step(env.parse_action(move))
    return env.view(None)


class Peers:
    """OpenSpiel's games, dealt the same cards as ours."""

    def __init__(self, setup, games):
        pyspiel, observation = pytest.importorskip("pyspiel"), pytest.importorskip("open_spiel.python.observation")
        self.players, self.hand, self.colours = setup.players, setup.options["hand_size"], setup.options["colours"]
        self.tokens, self.lives = setup.options["hint_tokens"], setup.options["lives"]
        tokens = {"max_information_tokens": self.tokens, "max_life_tokens": self.lives}
        sizes = {"players": self.players, "hand_size": self.hand, "colors": self.colours}
        game = pyspiel.load_game("hanabi", tokens | sizes)
        self.observation, self.states = observation.make_observation(game), [game.new_initial_state() for _ in games]
        kinds = (
            (rules.DISCARD, self.hand),
            (rules.PLAY, self.hand),
            *((rules.HINT_COLOUR + 5 * seat, self.colours) for seat in range(self.players - 1)),
            (rules.HINT_NUMBER, 5 * (self.players - 1)),
        )
        self.ours = [first + index for first, number in kinds for index in range(number)]  # by their action
        for state, hands in zip(self.states, games["hands"], strict=True):
            for card in hands[: self.players, : self.hand].ravel():
                state.apply_action_with_legality_check(FACE_OF[card])

    def step(self, rows, actions, games):
        newest = FACE_OF[games["hands"][np.arange(len(rows)), games["last_seat"], self.hand - 1]]
        for row, action, card in zip(rows.tolist(), actions.tolist(), newest.tolist(), strict=True):
            self.states[row].apply_action(self.ours.index(action))
            if self.states[row].is_chance_node():
                self.states[row].apply_action_with_legality_check(card)

    def masks(self, rows):
        masks = np.zeros((len(rows), rules.ACTIONS), np.int8)
        masks[:, self.ours] = [self.states[row].legal_actions_mask() for row in rows]
        return masks

    def fields(self, rows, seats):
        """Their observations, cut into our fields."""
        tensors = np.empty((len(rows), len(self.observation.tensor)), np.int8)
        for index, (row, seat) in enumerate(zip(rows.tolist(), seats.tolist(), strict=True)):
            self.observation.set_from(self.states[row], seat)
            tensors[index] = self.observation.tensor
        players, hand, colours = self.players, self.hand, self.colours
        faces, size = 5 * colours, 10 * colours
        widths = (players - 1) * hand * faces, players, size - players * hand, faces, self.tokens, self.lives, size
        cards, _, deck, fireworks, tokens, lives, discards, rest = np.split(tensors, np.cumsum(widths), axis=1)
        cards, numbers = cards.reshape(-1, players - 1, hand, colours, 5), np.arange(1, 6)
        hints = rest[:, -players * hand * (faces + colours + 5) :].reshape(len(rows), players, hand, -1)
        possible = hints[..., :faces].reshape(-1, players, hand, colours, 5)
        return {
            "colours": cards.sum(4) @ numbers[:colours],
            "numbers": cards.sum(3) @ numbers,
            "possible_colours": np.pad(possible.any(4), [(0, 0)] * 3 + [(0, 5 - colours)]).reshape(
                -1, players, hand * 5
            ),
            "possible_numbers": possible.any(3).reshape(-1, players, hand * 5),
            "told_colour": hints[..., faces:-5].any(3),
            "told_number": hints[..., -5:].any(3),
            "fireworks": fireworks.reshape(-1, colours, 5) @ numbers,
            "discards": np.add.reduceat(discards.reshape(-1, colours, 10), COPIES.cumsum() - COPIES, axis=2),
            "deck_size": deck.sum(1).clip(max=40),
            "hints_left": tokens.sum(1),
            "lives_left": lives.sum(1),
        }


@pytest.mark.parametrize(
    ("players", "deals", "options"),
    [
        (2, 900, {}),
        (3, 600, {}),
        (4, 600, {}),
        (5, 600, {}),
        (3, 300, {"hint_tokens": 3, "lives": 1}),
        (2, 600, SPEC.tasks["small"]),
        (3, 200, {"colours": 4, "hand_size": 3}),
        (3, 100, {"hand_size": 2}),
    ],
)
def test_every_step_agrees_with_open_spiel(players, deals, options):
    batch = cc.make_batch(SPEC, deals, seed=players, num_players=players, **options)
    step, rows, team = batch.reset(), np.arange(deals), make_agent("scripted", batch.setup)
    peers, chance, endings = Peers(batch.setup, batch.records(rows)), np.random.default_rng(0), Counter()
    slips = np.resize([0, 0, 0.05, 0.3], deals)  # each game's share of random moves
    while len(rows):
        assert [peers.states[row].current_player() for row in rows] == step.seat[rows].tolist()
        np.testing.assert_array_equal(step.action_mask[rows], peers.masks(rows))
        seen = batch.setup.layout.decode(step.observation[rows])
        for name, theirs in peers.fields(rows, step.seat[rows]).items():
            padding = [(0, wide - narrow) for wide, narrow in zip(seen[name].shape, theirs.shape, strict=True)]
            np.testing.assert_array_equal(seen[name], np.pad(theirs, padding), name)

        turn = Turn(step.observation[rows], step.action_mask[rows], rows, step.seat[rows], step.terminated[rows])
        actions = np.where(chance.random(len(rows)) < slips[rows], batch.random_actions()[rows], team.act(turn))
        step = batch.step_some(rows, actions)
        over, games = step.terminated[rows], batch.records(rows)
        games[over] = batch.records(rows[over], final=True)
        peers.step(rows, actions, games)
        assert [peers.states[row].is_terminal() for row in rows] == over.tolist()
        scores = np.array([peers.states[row].player_return(0) for row in rows])
        assert scores.tolist() == [rules.score(game) for game in games]
        np.testing.assert_array_equal(step.won[rows].all(1), scores == 5 * peers.colours)
        endings.update(step.outcome[rows[over]].tolist())
        rows = rows[~over]
    assert {rules.OUT_OF_LIVES, rules.OUT_OF_TURNS} <= set(endings)
    assert endings[rules.TARGET_REACHED] > 20 or players > 2 or options


def test_a_hint_tells_about_every_card_and_moves_with_it():
    env = started("R1 R1 G2 B5 W3", "Y1 B1 Y4 G3 Y2")
    view = make_moves(env, "tell player_1 about yellow", "discard card 2")
    assert [hints["colours"] for hints in view["hints"][1]] == ["Y", "Y", "RGWB", "Y", "RYGWB"]
    assert [hints["told_colour"] for hints in view["hints"][1]] == [True, True, False, True, False]
    assert view["hands"][1][:4] == ["Y1", "Y4", "G3", "Y2"]
    assert (view["discards"], view["hints_left"]) == (["B1"], 8)


def test_no_empty_hint_no_hint_without_a_token_and_no_discard_with_all():
    env, plays = started("R1 R1 G2 B5 W3", "Y1 Y1 Y1 Y2 Y2", hint_tokens=1), [f"play card {n}" for n in range(1, 6)]
    assert env.view(None)["legal_moves"] == [*plays, *(f"tell player_1 about {it}" for it in ("yellow", "1s", "2s"))]
    discards = [f"discard card {n}" for n in range(1, 6)]
    assert make_moves(env, "tell player_1 about 1s")["legal_moves"] == [*discards, *plays]


@pytest.mark.parametrize(("answer", "tokens"), [("tell player_0 about red", 5), ("play card 1", 8)])
def test_a_five_regains_a_token_if_one_is_spent(answer, tokens):
    env = started("R1 R2 R3 R4 R5", "G1 G2 G3 G4 G5")
    view = make_moves(env, *["play card 1", answer] * 4, "play card 1")
    assert (view["fireworks"]["R"], view["hints_left"]) == (5, tokens)


def test_the_last_life_loses_the_score():
    view = make_moves(started("R1 R1 G2 B5 W3", "R1 B4 Y4 G3 Y2"), *["play card 1"] * 4)
    assert (view["outcome"], view["score"], view["discards"]) == ("out of lives", 0, ["R1", "R1", "B4"])


def test_the_target_wins_at_once():
    view = make_moves(started("R1 R1 G2 B5 W3", "R2 B4 Y4 G3 Y2", target=2), "play card 1", "play card 1")
    assert (view["outcome"], view["score"], view["winners"]) == ("target reached", 2, [0, 1])


def test_everyone_has_one_turn_after_the_last_card():
    env, turns = started(None, None, None), 0
    while (view := env.view(None))["outcome"] is None:
        turns += view["deck_size"] == 0
        make_moves(env, next(move for move in view["legal_moves"] if not move.startswith("play")))
    assert (turns, view["outcome"]) == (3, "out of turns")


def test_an_impossible_deal_is_refused():
    with pytest.raises(ValueError, match="R5 is named more often"):
        started("R5 R1 G2 B5 W3", "R5 B4 Y4 G3 Y2")
    with pytest.raises(ValueError, match="list of 4 cards"):
        started("R5 R1 G2 B5 W3", None, None, None)


@pytest.mark.parametrize("players", [2, 5])
def test_resampling_keeps_the_cards_and_uses_only_what_the_seat_knows(players):
    batch, rows = cc.make_batch(SPEC, 64, seed=0, num_players=players), np.arange(64)
    step, team = batch.reset(), make_agent("scripted", batch.setup)
    for _ in range(80):
        other = batch.resample(1)
        np.testing.assert_array_equal(other.observe().observation, step.observation)
        assert (batch.resample(2).records(rows) == other.resample(2).records(rows)).all()
        for seat, hidden in enumerate(np.moveaxis(other.observations(), 1, 0)):
            seen = batch.setup.layout.decode(hidden)
            for name in "colours", "numbers":
                held, possible = seen[name], seen[f"possible_{name}"].reshape(-1, 5, 5, 5)[:, 1:]
                assert (np.take_along_axis(possible, held[..., None] - 1, 3)[..., 0] == (held > 0)).all(), seat
        where, games = other.state()[:, :50], other.records(rows)
        for place, name in (1, "deck_size"), (3, "played"):
            np.testing.assert_array_equal((where == place).sum(1), games[name])
        discarded = (where == 2) @ np.eye(25, dtype=int)[FACE_OF]
        np.testing.assert_array_equal(discarded, games["discards"].reshape(-1, 25))
        step = batch.step(team.act(Turn(step.observation, step.action_mask, rows, step.seat, step.terminated)))


def test_resampling_is_uniform():
    """The hand is known to be four red cards under 5, and the red 5."""
    env = started("R1 R2 R3 R4 R5", "R1 R4 G1 G1 G1")
    make_moves(env, "tell player_1 about red", "tell player_0 about red", "tell player_1 about 1s")
    make_moves(env, "tell player_0 about 5s")
    hands = Counter(tuple(env.resample("player_0", seed).view(None)["hands"][0]) for seed in range(3000))
    ways = Counter((*four, "R5") for four in permutations(["R1", "R1", "R2", "R2", "R3", "R3", "R4"], 4))
    assert set(hands) <= set(ways)
    assert chisquare([hands[hand] for hand in ways], [3000 * n / ways.total() for n in ways.values()]).pvalue > 0.001


def test_a_game_with_its_colours_changed_is_the_relabelled_game():
    hands, moves = ("R1 Y1 G2 B5 W3", "R2 B4 Y4 G3 Y2"), ["tell player_1 about {}", "tell player_0 about 1s"]
    env, twin = started(*hands), started(*(hand.translate(str.maketrans("RYGWB", "YGWBR")) for hand in hands))
    make_moves(env, *(move.format("blue") for move in moves))
    make_moves(twin, *(move.format("red") for move in moves))
    seen, group = env.observe("player_0")["observation"][None].copy(), group_of(env.setup)
    group.relabel(seen, np.array([group.index_of(SPEC.symmetries[1].by_name)]))
    np.testing.assert_array_equal(seen[0], twin.observe("player_0")["observation"])


@pytest.mark.parametrize("players", [2, 5])
def test_a_seat_is_never_shown_its_hand(players):
    env = started(*[None] * players)
    team = make_agent("scripted", env.setup)
    while not env.over:
        agent = env.agent_selection
        assert env.describe(agent) == env.resample(agent, 0).describe(agent)
        assert json.dumps(env.view(agent)) == json.dumps(env.resample(agent, 1).view(agent))
        env.step(team.act(turn_in(env, agent))[0])
    assert env.picture("player_0").size == env.picture().size


def test_the_game_imports_only_the_authoring_names():
    paths = [
        path for path in PACKAGE.glob("cardcoop_hanabi/*.py") if path.stem != "hanab_live"
    ]  # a tool beside the game
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text()))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    ours = {name for name in modules if name.startswith("cardcoop") and not name.startswith("cardcoop_hanabi")}
    assert ours == {"cardcoop_env.authoring"}
    assert "hanabi" not in cc.games()


@pytest.mark.parametrize("with_hands", [True, False])
def test_the_order_of_the_draws_can_be_named_and_is_not_in_samples(with_hands):
    deck = np.random.default_rng(5).permutation(SPEC.deck.names).tolist()
    env = cc.make(SPEC, num_players=2)
    env.reset(seed=0, options={"hands": [deck[:5], deck[5:10]], "deck": deck[10:20]} if with_hands else {"deck": deck})
    sample = env.resample("player_0", seed=0)
    assert env.view(None)["hands"] == [deck[:5], deck[5:10]] and sample.position().game.stacked == 0
    for seat in 0, 1:
        make_moves(env, "play card 1")
        assert env.view(None)["hands"][seat][-1] == deck[10 + seat]


def test_the_small_game_has_only_its_own_colours():
    small = cc.Setup(SPEC, **SPEC.tasks["small"])
    assert len(generated_by([one.by_name for one in small.symmetries])) == 2
    env = cc.make(SPEC, **small.keywords)
    env.reset(seed=0)
    assert (env.view(None)["deck_size"], list(env.view(None)["fireworks"])) == (16, ["R", "Y"])
    assert {card[0] for seed in range(30) for card in env.resample("player_0", seed).view(None)["hands"][0]} == {
        "R",
        "Y",
    }
    assert env.picture().size
    with pytest.raises(ValueError, match="only the colours R, Y"):
        env.reset(options={"hands": [["G1", "R1"], None]})
    with pytest.raises(cc.UnplayableError, match="allows a score of 10"):
        cc.Setup(SPEC, colours=2, target=11)
