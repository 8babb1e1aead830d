"""The shared pieces of the pictures, the renderer and the window."""

import copy
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import get_args
from unittest.mock import Mock

import pytest
from PIL import Image

import cardcoop_env as cc
from cardcoop_env.present.drawing import fonts, lettering
from cardcoop_env.present.drawing.draw import draw
from cardcoop_env.present.drawing.lettering import printable, text_width, wrap
from cardcoop_env.present.picture import scene_of
from cardcoop_env.present.scene import CARD_WIDTH, WIDTH, Align, Scene, Seat, TokenKind
from cardcoop_env.present.window import Window
from tests.picture_checks import overflows

DECK = [rank + suit for suit in "CDHS" for rank in "A23456789TJQK"] + ["JK1", "JK2"]
FRAME = Image.new("RGB", (32, 32), "red")


def table() -> Scene:
    return Scene("Test", height=160)


def pixels(fill: Callable[[Scene], object]) -> bytes:
    scene = table()
    fill(scene)
    assert overflows(scene) == []
    return draw(scene).crop((0, 68, 200, 228)).tobytes()


def run_python(code: str, environment: dict[str, str]) -> None:
    command = [sys.executable, "-W", "error", "-c", code]
    done = subprocess.run(command, env=environment, cwd=Path(__file__).parents[1], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("scale", [0.5, 1])
def test_every_card_looks_different(scale: float) -> None:
    def look(name: str | None) -> bytes:
        return pixels(lambda scene: scene.card(80, 70, name, scale=scale))

    assert len({look(name) for name in [*DECK, None]}) == 55


def test_every_mark_shows_and_leaves_the_cached_card_alone() -> None:
    fills: list[Callable[[Scene], object]] = [
        lambda scene: scene.card(80, 70, "7H"),
        lambda scene: scene.card(80, 70, "7H", highlight=True),
        lambda scene: scene.card(80, 70, "7H", dimmed=True),
        lambda scene: scene.card(80, 70, "7H", crosswise=True),
        lambda scene: scene.card(80, 70, "7H", caption="Top"),
        lambda scene: scene.card(80, 70, "7H", badge=0),
        lambda scene: scene.pile(80, 70, 0),
        lambda scene: scene.pile(80, 70, 8),
        lambda scene: scene.pile(80, 70, 9),
        lambda scene: scene.panel(80, 70, 100, 100, title="Vault"),
        lambda scene: scene.line(20, 20, 90, 90),
        lambda scene: scene.line(20, 20, 90, 90, arrow=True),
        lambda scene: None,
    ]
    looks = [pixels(fill) for fill in fills]
    assert len(set(looks)) == len(fills)
    assert pixels(fills[0]) == looks[0]


def test_every_token_looks_different() -> None:
    def look(kind: TokenKind, label: int) -> bytes:
        return pixels(lambda scene: scene.token(80, 70, kind, label=label))

    looks = [look(kind, 1) for kind in get_args(TokenKind)] + [look("die", pips) for pips in range(2, 7)]
    assert len(set(looks)) == len(looks)


def test_unknown_cards_and_dice_are_refused() -> None:
    misnamed = table()
    misnamed.card(0, 0, "10H")
    with pytest.raises(ValueError, match="'10H' is not a card"):
        scene_of(replace(cc.spec("rummy_4x4"), picture=lambda view: misnamed), {})
    with pytest.raises(ValueError, match="1 to 6"):
        table().token(0, 0, "die", label=7)


@pytest.mark.parametrize("players", range(1, 8))
def test_seats_fit_and_never_change_the_size(players: int) -> None:
    sizes = set()
    for hand in (0, 40, DECK[:1], DECK[:10], DECK[:25], DECK[:45]):
        seats = [Seat(f"Player {seat}", "Monochrome, bid 10, took 10", hand) for seat in range(players)]
        scene = Scene("Controlled Infection", height=101, seats=seats, to_move=0, viewer=0 if hand else None)
        assert overflows(scene) == []
        sizes.add(draw(scene).size)
    [(width, height)] = sizes
    assert width % 16 == height % 16 == 0


def test_the_mover_and_the_viewer_are_marked() -> None:
    seats = [Seat("Ann"), Seat("Bob")]
    marks = [(to_move, viewer) for to_move in (None, 0, 1) for viewer in (None, 0, 1)]
    scenes = [Scene("Test", height=1, seats=seats, hands=False, to_move=a, viewer=b) for a, b in marks]
    assert len({draw(scene).tobytes() for scene in scenes}) == len(marks)


@pytest.mark.parametrize(("align", "x"), [("left", 100), ("centre", 300), ("right", 500)])
def test_a_long_fan_is_squeezed_into_its_length(align: Align, x: int) -> None:
    places = table().fan(x, 70, DECK[:40], 400, align=align)
    assert (places[0], places[-1]) == pytest.approx((100 + CARD_WIDTH / 2, 500 - CARD_WIDTH / 2))
    assert table().fan(x, 70, [], 400, align=align) == []


@pytest.mark.parametrize("text", ["the river floods " * 500, "x" * 10_000])
def test_long_text_is_wrapped_and_cut(text: str) -> None:
    lines, cut = wrap(text, 16, 200, 3)
    assert cut
    assert len(lines) == 3
    assert lines[-1].endswith("...")
    assert all(text_width(line, 16) <= 200 for line in lines)


def test_text_that_fits_keeps_every_word() -> None:
    lines, cut = wrap("the river floods the lower fields", 16, 120, 5)
    assert (" ".join(lines), cut) == ("the river floods the lower fields", False)


def test_any_text_can_be_drawn() -> None:
    text = "Caf\u00e9\n\u201c$x$\u201d <b> \u65e5\x00\ud800"
    assert printable(text) == "Caf\u00e9 \u201c$x$\u201d <b> \u65e5\ufffd\ufffd"
    assert draw(Scene(text, height=10, last_move=text, seats=[Seat(text, text)])).mode == "RGB"


@pytest.fixture
def install_fonts(monkeypatch: pytest.MonkeyPatch) -> Iterator[Callable[..., None]]:
    def forget() -> None:
        for cached in fonts.font_for, lettering._runs, lettering.wrap, lettering.text_image:
            cached.cache_clear()

    def install(*paths: Path) -> None:
        monkeypatch.setattr(fonts, "installed_fonts", lambda: paths)
        forget()

    yield install
    forget()


def look_of(text: str) -> bytes:
    return pixels(lambda scene: scene.text(100, 40, text))


def test_words_that_differ_look_different_even_with_no_font_for_them(install_fonts: Callable[..., None]) -> None:
    install_fonts()
    words = [
        "Muller",
        "Müller",
        "M?ller",
        "река",
        "лёд",
        "????",
        "λόγος",
        "שלום",
        "سلام",
        "森",
        "林",
        "नदी",
        "🦔",
        "🦊",
    ]
    assert len({look_of(word) for word in words}) == len(words)
    assert look_of("Mu\u0308ller") == look_of("Müller")
    assert fonts.lacking("".join(words[:9]) + "\u200c\n森") == ["森"]


def test_tokens_badges_and_named_cards_keep_their_letters() -> None:
    def looks(name: str) -> set[bytes]:
        return {
            pixels(lambda scene: scene.token(80, 70, label=name)),
            pixels(lambda scene: scene.badge(80, 70, name)),
            pixels(lambda scene: scene.card(80, 70, name)),
        }

    assert len(looks("u") | looks("ü") | looks("ж") | looks("я")) == 12


def test_an_installed_font_supplies_what_the_main_one_lacks(install_fonts: Callable[..., None], tmp_path: Path) -> None:
    script_a, stix = "\U0001d49c", fonts.main_font().with_name("STIXGeneral.ttf")
    (damaged := tmp_path / "damaged.ttf").write_bytes(b"no font")
    install_fonts()
    boxed, plain = look_of(f"a {script_a}"), look_of("a é")
    install_fonts(damaged, stix)
    assert fonts.font_for(script_a) == stix
    assert (look_of(f"a {script_a}") != boxed, look_of("a é") == plain) == (True, True)


@pytest.mark.parametrize("letter", ["q\u0323\u0307", "\u2764\ufe0f\u200d\u2600"])
def test_a_line_never_breaks_inside_a_letter(letter: str) -> None:
    lines, cut = wrap(letter * 20, 16, 70, 20)
    assert (len(lines) > 1, cut, "".join(lines)) == (True, False, letter * 20)
    assert {line.replace(letter, "") for line in lines} == {""}


def test_layout_faults_are_found() -> None:
    scene = table()
    scene.card(WIDTH - 10, 70, "AS")
    scene.card(100, 110, "2S", caption="Too low")
    scene.text(300, 20, "Far too long for its place", width=50)
    scene.text(300, 60, "Far too long for its place", width=50, may_cut=True)
    scene.text(500, 70, "Hidden")
    scene.card(500, 70, "3S")
    expected = ["'AS'", "Too low", "cut short", "is covered"]
    assert all(part in fault for part, fault in zip(expected, overflows(scene), strict=True))


@pytest.mark.parametrize("backend", ["", "TkAgg"])
@pytest.mark.skipif(sys.platform != "linux", reason="only on Linux does the environment decide if there is a screen")
def test_a_window_with_no_screen_is_silent(backend: str) -> None:
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    code = """
import sys
from cardcoop_env.present.scene import Scene
assert "PIL" not in sys.modules
from cardcoop_env.present.drawing.draw import draw
from cardcoop_env.present.window import Window
assert "matplotlib" not in sys.modules
window = Window()
for _ in range(2):
    window.show(draw(Scene("Test", height=10)))
assert not sys.modules["matplotlib.pyplot"].get_fignums()
window.close()
"""
    run_python(code, environment | {"MPLBACKEND": backend})


def test_a_window_reuses_one_figure(monkeypatch: pytest.MonkeyPatch) -> None:
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    figure = pyplot.figure()
    monkeypatch.setattr(figure.canvas, "required_interactive_framework", "tk")
    monkeypatch.setattr(figure.canvas.manager, "show", Mock())
    monkeypatch.setattr(pyplot, "figure", Mock(side_effect=[figure]))
    window = Window()
    window.show(FRAME)
    window.show(Image.new("RGB", FRAME.size, "blue"))
    shown = figure.axes[0].images[0].get_array()
    assert shown is not None
    assert shown[0, 0].tolist() == [0, 0, 255]
    for twin in (copy.deepcopy(window), pickle.loads(pickle.dumps(window))):
        twin.close()
    assert pyplot.fignum_exists(figure.number)
    window.close()
    assert not pyplot.fignum_exists(figure.number)


def test_a_notebook_gets_one_display_per_cell(monkeypatch: pytest.MonkeyPatch) -> None:
    shell = SimpleNamespace(kernel=object(), execution_count=1)
    ipython = Mock(get_ipython=lambda: shell)
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    display = ipython.display.display
    window = Window()
    for _ in range(3):
        window.show(FRAME)
    assert (display.call_count, display.return_value.update.call_count) == (1, 2)
    shell.execution_count = 2
    window.show(FRAME)
    assert display.call_count == 2
