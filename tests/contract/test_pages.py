"""Each game's page holds tables generated from its spec. `pytest --rewrite` refreshes them."""

import re
from pathlib import Path

import cardcoop_env as cc
from cardcoop_env.declare.fields import OPEN_HANDS
from tests.support import dealt, moves
from tests.tables import table, with_generated

PAGES = Path(__file__).parents[2] / "docs" / "games"


def span(start, stop):
    return str(start) if stop - start == 1 else f"{start}-{stop - 1}"


def meaning_of(spec, name):
    option = spec.all_options[name]
    marks = {"The dial.": spec.dial and spec.dial.option == name, "Ours.": option.ours, "A reading.": option.reading}
    return " ".join([*(f"**{mark}**" for mark, holds in marks.items() if holds), option.meaning])


def starts_and_symmetries(spec):
    names = [one.name + ("" if one in cc.Setup(spec).symmetries else " (in some settings)") for one in spec.symmetries]
    parts = ["hands"] * spec.start.hands + [f"layout.{part}" for part in spec.start.layout]
    return table(
        ["A start can name", "Symmetries"], [[", ".join(f"`{part}`" for part in parts), "; ".join(names) or "none"]]
    )


def spec_tables(setup):
    spec = setup.spec
    players = ", ".join(map(str, spec.players))
    summary = [spec.kind, f"{players} (default {spec.default_players})", setup.layout.size, setup.num_actions]
    endings = ", ".join(f"{code}: {name}" for code, name in spec.outcomes.items())
    variants = [[f"`{name}`", variant.label or "none", variant.meaning] for name, variant in spec.variants.items()]
    options = [
        [f"`{name}`", option.default_text or f"`{option.default}`", option.allowed, meaning_of(spec, name)]
        for name, option in spec.all_options.items()
    ]
    tables = [
        table(
            ["Kind", "Players", "Observation", "Actions", "Outcomes", "Measure"],
            [[*summary, endings, spec.measure.name]],
        ),
        table(["Variant", "Label", "Meaning"], variants) if variants else "",
        table(["Option", "Default", "Range", "Meaning"], options),
        starts_and_symmetries(spec),
    ]
    return "\n\n".join(filter(None, tables))


def observation_table(setup):
    if OPEN_HANDS in setup.spec.options:
        setup = cc.Setup(setup.name, open_hands=True)
    rows = []
    for part in setup.layout.parts:
        only = (
            " Present only with `open_hands=True`, with a row for each other seat." if part.name == OPEN_HANDS else ""
        )
        shape, bounds = " x ".join(map(str, part.shape)) or 1, f"{part.field.low} to {part.field.high}"
        rows.append(
            [span(part.start, part.stop), f"`{part.name}`", part.field.holds, shape, bounds, part.field.meaning + only]
        )
    return table(["Index", "Field", "Kind", "Shape", "Values", "Meaning"], rows)


def action_table(setup):
    """Runs of names that differ only in their cards and numbers share a row."""
    names, rows, start = setup.spec.move_names, [], 0
    patterns = [re.sub(r"\b([A2-9TJQK][CDHS]|JK\d|[A-Za-z]?\d+|[AJQKT])\b", "#", name) for name in names]
    for stop in range(1, len(names) + 1):
        if stop == len(names) or patterns[stop] != patterns[start]:
            ends = dict.fromkeys([names[start], names[stop - 1]])
            rows.append([span(start, stop), " ... ".join(f"`{name}`" for name in ends)])
            start = stop
    return table(["Action", "Name"], rows)


def test_the_page_is_current(game, rewrite):
    page, setup = PAGES / f"{game}.md", cc.Setup(game)
    text = page.read_text("utf-8")
    parts = {"spec": spec_tables(setup), "observation": observation_table(setup), "actions": action_table(setup)}
    current = with_generated(text, parts)
    picture = PAGES / "pictures" / f"{game}.png"
    if rewrite:
        page.write_text(text := current, "utf-8")
        env = dealt(setup, seed=2)
        for action in moves(env, 2):
            env.step(action)
        actions, env = env.history, dealt(setup, seed=2)
        for action in actions[: min(len(actions) * 3 // 5, 119)]:
            env.step(action)
        picture.parent.mkdir(exist_ok=True)
        env.picture(env.agent_selection).quantize(128).save(picture, optimize=True)
    assert text == current
    assert picture.exists()
    assert f"(pictures/{game}.png)" in text
