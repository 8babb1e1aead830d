"""Text agents: what they are told, how they are called, and that no reply is lost or paid for twice."""

import asyncio
import json
import subprocess
import sys
import threading
from functools import partial
from itertools import count
from pathlib import Path

import pytest

import cardcoop_env as cc
from cardcoop_agents import TextAgent, turn_in
from cardcoop_agents.text.calls import Caller
from cardcoop_experiments.evaluation import evaluate
from tests.support import dealt
from tests.text_support import KEPT, PATIENCE, SHORT, Model, first_listed, lines_of, play


def test_every_game_is_played_from_what_each_seat_sees(game):
    model = Model(lambda prompt: f"Let me think.\n\n**{first_listed(prompt).upper()}**.")
    setup = cc.Setup(game, max_steps=60)
    outcomes = evaluate(setup, [partial(TextAgent, model)] * setup.players, 1)
    assert (len(model.prompts), outcomes.invalid_replies[0]) == (outcomes.steps[0], 0)
    env = dealt(setup)
    for prompt in model.prompts:
        seen, _, request = prompt.rpartition("\n\n")
        assert seen == f"{setup.spec.words.rules}\n\n{env.describe(env.agent_selection)}"
        assert request.split('"')[1:-3:2] == env.view(env.agent_selection)["legal_moves"]
        env.step(env.parse_action(first_listed(prompt)))


@pytest.mark.xdist_group("splitting_stacks")
class TestCalls:
    @pytest.mark.parametrize(
        ("reply", "complaint"),
        [("", "did not choose a move"), ("Move: fly", '"fly" is not a legal move'), ("draw\nend turn", "than one")],
    )
    def test_an_invalid_reply_is_counted_and_the_retry_says_why(self, reply, complaint):
        model = Model(lambda prompt: reply if len(model.prompts) == 1 else first_listed(prompt))
        assert play(model, 1).invalid_replies.tolist() == [1]
        assert [complaint in prompt for prompt in model.prompts] == [False, True, False, False]

    def test_after_its_attempts_the_move_is_random(self):
        assert play(lambda prompt: "um", attempts=3).invalid_replies.tolist() == [9] * 4

    @pytest.mark.parametrize("is_async", [False, True])
    def test_calls_overlap_up_to_the_limit(self, is_async):
        under_way, peaks = [], []
        meeting = (asyncio if is_async else threading).Barrier(3)

        def plain(prompt):
            under_way.append(prompt)
            peaks.append(len(under_way))
            meeting.wait(PATIENCE)
            return first_listed(under_way.pop(under_way.index(prompt)))

        async def awaited(prompt):
            under_way.append(prompt)
            peaks.append(len(under_way))
            await asyncio.wait_for(meeting.wait(), PATIENCE)
            return first_listed(under_way.pop(under_way.index(prompt)))

        outcomes = play(awaited if is_async else plain, 9, concurrency=3, retries=0)
        assert (max(peaks), len(peaks), outcomes.invalid_replies.sum()) == (3, 27, 0)

    def test_one_at_a_time_stays_in_the_callers_thread(self):
        threads = set()
        play(lambda prompt: threads.add(threading.current_thread()) or "um", concurrency=1)
        assert threads == {threading.current_thread()}

    def test_async_calls_keep_to_one_loop_even_from_inside_another(self):
        loops = []

        async def reply(prompt):
            loops.append(asyncio.get_running_loop())
            return first_listed(prompt)

        async def notebook():
            play(lambda prompt: reply(prompt))
            assert (len(loops), len(set(loops))) == (24, 1)
            own = asyncio.get_running_loop()
            with pytest.raises(ValueError, match="to_thread"):
                play(reply, loop=own)
            await asyncio.to_thread(play, reply, loop=own)
            assert loops[24:] == [own] * 12

        play(reply)
        asyncio.run(notebook())

    def test_an_interrupt_in_an_async_call_stops_play_and_not_the_loop(self):
        async def interrupted(prompt):
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            play(interrupted)
        assert play(lambda prompt: asyncio.sleep(0, first_listed(prompt))).invalid_replies.sum() == 0

    def test_a_failing_call_is_retried_ever_later_and_then_stops_play(self, monkeypatch, caplog):
        waits = []
        monkeypatch.setattr(Caller, "_pause", staticmethod(lambda seconds, stopping: waits.append(seconds)))
        with pytest.raises(ValueError, match=r"failed 7 times in a row, with ConnectionError\('down'\)"):
            play(Model(limit=0), 1, retries=6)
        assert all(0 <= wait - least <= 2 for wait, least in zip(waits, [2, 4, 8, 16, 32, 60], strict=True))
        assert len(caplog.records) == 1

    def test_a_passing_failure_changes_nothing(self):
        steady, calls = Model(), count()
        shaky = Model()
        play(steady, concurrency=1)
        outcomes = play(lambda prompt: shaky(prompt) if next(calls) % 2 else 1 / 0, concurrency=1, backoff=0)
        assert (shaky.prompts, outcomes.invalid_replies.sum()) == (steady.prompts, 0)

    @pytest.mark.parametrize("reply", [0, b"draw", {"move": "draw"}])
    def test_a_reply_that_is_not_text_is_an_error_at_once(self, reply):
        model = Model(lambda prompt: reply)
        with pytest.raises(ValueError, match="must return text"):
            play(model, 1)
        assert len(model.prompts) == 1

    @pytest.mark.parametrize(
        "setting",
        [{"attempts": 0}, {"concurrency": 1.5}, {"retries": -1}, {"backoff": "1"}, {"model": 7}, {"transcript": "t"}],
    )
    def test_bad_settings_are_refused(self, setting):
        with pytest.raises(ValueError, match=next(iter(setting))):
            TextAgent(first_listed, SHORT, **setting)


def paid(**settings):
    model = Model()
    play(model, **KEPT | settings)
    return len(model.prompts)


@pytest.mark.xdist_group("splitting_stacks")
@pytest.mark.usefixtures("scratch")
class TestTranscript:
    def test_a_batch_that_breaks_off_is_not_paid_for_twice(self):
        def fickle(prompt):
            return first_listed(prompt) if len(prompt) % 2 else "um \ud800\n"

        whole, broken, resumed = Model(fickle), Model(fickle, limit=7), Model(fickle)
        expected = play(whole)
        with pytest.raises(ValueError, match="down"):
            play(broken, retries=0, **KEPT)
        assert len(lines_of("calls.jsonl")) == 7
        assert play(resumed, **KEPT).invalid_replies.tolist() == expected.invalid_replies.tolist() != [0] * 4
        assert sorted(broken.prompts + resumed.prompts) == sorted(whole.prompts)

    def test_a_line_says_what_was_asked_and_what_came_of_it(self):
        model = Model(lambda prompt: "Move: draw" if "invalid" in prompt else "um")
        play(model, 1, **KEPT)
        first, second = lines_of("calls.jsonl")[:2]
        place = {"format": 1, "model": "small", "game": "splitting_stacks", "deal": 0, "step": 0, "seat": 0}
        assert first.items() >= {**place, "attempt": 1, "prompt": model.prompts[0], "reply": "um", "move": None}.items()
        assert second.items() >= {**place, "attempt": 2, "move": "draw", "problem": None}.items()

    @pytest.mark.parametrize(
        ("damage", "again"),
        [
            (lambda text: text[:-40], 1),
            (lambda text: text[:-1], 0),
            (lambda text: text[:5], 12),
            (lambda text: text.replace(b"\n", b"\r"), 0),
            (lambda text: text.replace(b"\n", b"\r")[:-1], 0),
            (lambda text: text.replace(b"\n", b"\r")[:-40], 1),
            (lambda text: text.replace(b"\n", b"\r\n")[:-1], 0),
            (lambda text: text.replace(b"\n", b"\r\n")[:-2], 0),
            (lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\r\n"), 0),
        ],
    )
    def test_a_torn_or_resaved_file_costs_only_what_it_lost(self, damage, again):
        path = Path("calls.jsonl")
        assert paid() == 12
        path.write_bytes(damage(path.read_bytes()))
        assert (paid(), paid(games=5), paid(games=5)) == (again, 3, 0)
        assert len([json.loads(line) for line in path.read_bytes().splitlines() if line]) == 15

    @pytest.mark.parametrize(
        "joined",
        [
            lambda lines: b"".join(lines),
            lambda lines: b"\n".join(b"\xef\xbb\xbf" + line for line in lines),
            lambda lines: b"\r\n".join([lines[0][:9], *lines]),
            lambda lines: b"\n".join(lines) + lines[0][:60],
            lambda lines: b"\n".join(lines) + b"\x1a",
            lambda lines: "\n".join(json.dumps(json.loads(line), sort_keys=True) for line in lines).encode(),
        ],
    )
    def test_no_whole_reply_is_passed_over_or_cut_off(self, joined):
        path = Path("calls.jsonl")
        paid()
        path.write_bytes(joined(path.read_bytes().splitlines()))
        assert (paid(), paid(games=5), paid(games=5)) == (0, 3, 0)

    def test_a_file_in_another_encoding_is_refused_and_left_whole(self):
        path = Path("calls.jsonl")
        paid()
        path.write_bytes(resaved := path.read_text().encode("utf-16"))
        with pytest.raises(ValueError, match="UTF-8"):
            paid()
        assert path.read_bytes() == resaved

    @pytest.mark.parametrize("refusal", [None, "", " \n"])
    def test_a_refusal_with_no_text_is_an_invalid_reply_and_is_paid_for_once(self, refusal):
        model = Model(lambda prompt: refusal)
        for _ in range(2):
            assert play(model, 1, **KEPT).invalid_replies.tolist() == [6]
            assert len(model.prompts) == len(lines_of("calls.jsonl")) == 6

    def test_a_stored_transcript_of_format_1_is_reused(self):
        Path("calls.jsonl").write_bytes((Path(__file__).parent / "stored/transcript-format-1.jsonl").read_bytes())
        assert paid(games=1) == 0

    def test_no_reply_goes_to_another_model_game_or_prompt(self, monkeypatch):
        assert (paid(), paid(model="large"), paid(seed=1)) == (12, 12, 12)
        assert paid(setup=cc.Setup("splitting_stacks", max_steps=2)) == 8
        monkeypatch.setattr("cardcoop_agents.text.agent.REQUEST", "Pick from {}.")
        assert paid() == 12

    def test_games_that_look_alike_are_each_asked(self, monkeypatch):
        monkeypatch.setattr("cardcoop_agents.text.agent.describe_view", lambda spec, view: "Legal moves: um")
        monkeypatch.setattr("cardcoop_agents.text.agent.REQUEST", "")
        monkeypatch.setattr("cardcoop_experiments.evaluation.BLOCK", 2)
        model = Model()
        evaluate(SHORT, lambda setup, seed: TextAgent(model, setup, attempts=1, **KEPT), 4)
        assert (len(model.prompts), len(set(model.prompts))) == (12, 1)

    def test_a_wrapper_that_asks_twice_gets_two_replies_each_time(self):
        class Voter:
            imagines = True

            def __init__(self, setup, seed):
                self.agent = TextAgent(model, setup, seed, **KEPT)

            def act(self, turn):
                return [self.agent.act(turn) for _ in range(2)][0]  # noqa: RUF015

        model = Model()
        for _ in range(2):
            evaluate(SHORT, Voter, 1)
            assert len(model.prompts) == len({(line["step"], line["repeat"]) for line in lines_of("calls.jsonl")}) == 6

    def test_outside_an_evaluation_replies_are_kept_and_never_reused(self):
        model = Model()
        for _ in range(2):
            agent = TextAgent(model, SHORT, **KEPT)
            agent.act(turn_in(dealt(SHORT), agent))
        assert len(model.prompts) == len(lines_of("calls.jsonl")) == 2

    @pytest.mark.parametrize(
        ("content", "cause"),
        [
            ("notes", "not a"),
            ('{\n"a": 1\n}', "not a"),
            ('{"a": 1}\n', "not a"),
            ('{"format": 2, "reply": 0}', "format 2"),
        ],
    )
    def test_another_file_is_refused_before_any_call(self, content, cause):
        Path("calls.jsonl").write_text(content)
        with pytest.raises(ValueError, match=cause):
            play(Model(limit=0), retries=0, **KEPT)
        assert Path("calls.jsonl").read_text() == content

    def test_several_processes_share_one_file(self):
        writer = (
            "import pathlib, runpy, sys\nours = runpy.run_path(sys.argv[1])\nfor _ in range(40):\n"
            "    ours['append'](pathlib.Path('calls.jsonl'), ours['as_line']({'reply': sys.argv[2] * 50_000}))"
        )
        source = sys.modules["cardcoop_agents.text.transcript"].__file__
        for process in [subprocess.Popen([sys.executable, "-c", writer, source, letter]) for letter in "ab"]:
            assert process.wait() == 0
        assert sorted(line["reply"] for line in lines_of("calls.jsonl")) == ["a" * 50_000] * 40 + ["b" * 50_000] * 40
