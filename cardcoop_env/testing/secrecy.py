"""No seat sees what is hidden, and a resampled game holds nothing of it."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from cardcoop_env.adapters.pettingzoo import CardEnv
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.game_arrays import concatenated, resample_games
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.testing.chance import draws_raw_bits
from cardcoop_env.testing.errors import ContractError, Skipped, error_context, expect
from cardcoop_env.testing.information_sets import InformationSets, differs_from_first
from cardcoop_env.testing.positions import moves, samples, setups_of

GAMES_IN_EACH_SETUP, GAMES_BY_DEFAULT, SAMPLES = 2, 8, 8


def leaks(spec: GameSpec, seed: int) -> str | None:
    """No seat's observation, legal moves, view or text changes when what it cannot know is drawn anew."""
    for context, env in samples(spec, seed, most=6):
        with error_context(context):
            for agent in env.possible_agents:
                looks_the_same(env, agent)
    if _redraws(spec, seed) or (_has_perfect_information(spec, seed) and not any(_uncertain(spec, seed))):
        return None
    return Skipped("Its `resample` draws nothing anew, so this was not checked.")


def looks_the_same(env: CardEnv, agent: str) -> None:
    """Resampling for a seat changes nothing that the seat is shown."""
    other, layout = env.resample(agent, seed=1), env.setup.layout
    seen, again = env.observe(agent), other.observe(agent)
    either = "shows something hidden, or `resample` changes something known"
    for element in np.flatnonzero(seen["observation"] != again["observation"]).tolist():
        expect(False, f"the field `{layout.field_at(element)}` of {agent}'s observation {either}")
    expect(np.array_equal(seen["action_mask"], again["action_mask"]), f"the mask of {agent}'s legal moves {either}")
    view, other_view = env.view(agent), other.view(agent)
    for key in {**view, **other_view}:
        expect(view.get(key) == other_view.get(key), f"the key `{key}` of {agent}'s view {either}")
    expect(env.describe(agent) == other.describe(agent), f"the text for {agent} {either}")


def resampling(spec: GameSpec, seed: int) -> str | None:
    """A resampled game follows from what the seat knows alone, and can be played on."""
    for index, (context, env) in enumerate(samples(spec, seed, most=4)):
        with error_context(context):
            for agent in env.possible_agents:
                does_not_peek(env, agent)
            other = env.resample(env.possible_agents[index % env.setup.players], index)
            for action in islice(moves(other, index), 10):
                other.step(action)
    found = False
    for context, sets in _information_sets(spec, seed):
        with error_context(context):
            for made in sets:
                for seat in range(sets.setup.players):
                    _resamples_alike_within_set(sets, seat, seed + made)
                    found = found or sets.is_uncertain(seat)
    if found:
        varies = any(_varies(spec, game, seat) for game, seat in _uncertain(spec, seed))
        expect(varies, "`resample` gives the same game from every seed, though a seat cannot know it")
        return None
    if _has_perfect_information(spec, seed):
        return None
    expect(
        not draws_raw_bits(spec) or _redraws(spec, seed) or _all_see_the_same(spec, seed),
        "`resample` draws nothing anew, though the seats do not see all",
    )
    return Skipped("No two games were found that look alike to a seat, so what `resample` leaves was not checked.")


def _differing_fields(first: Array, second: Array) -> str:
    return ", ".join(f"`{name}`" for name in first.dtype.names or () if not np.array_equal(first[name], second[name]))


def does_not_peek(env: CardEnv, agent: str) -> None:
    """A game and a sample of it look alike to the seat, so one seed must resample both into the same game."""
    sample = env.resample(agent, seed=2)
    fields = _differing_fields(*(game.resample(agent, seed=3).records() for game in (env, sample)))
    expect(not fields, f"resampling for {agent} depends on the true hidden cards, in {fields}")


def _information_sets(spec: GameSpec, seed: int) -> Iterator[tuple[str, InformationSets]]:
    setups = [*setups_of(spec).items()] * GAMES_IN_EACH_SETUP + [("default settings", Setup(spec))] * GAMES_BY_DEFAULT
    for number, (name, setup) in enumerate(setups, seed):
        yield f"{name}, seed {number}", InformationSets(setup, number)


def _resamples_alike_within_set(sets: InformationSets, seat: int, key: int) -> None:
    """`does_not_peek`, with alternative games that were not made by `resample`."""
    others = sets.of(seat)
    games = concatenated([sets.game, *(other.games[-1] for other in others)])
    resample_games(sets.setup, games, seat, key, 0)
    for row in np.flatnonzero(differs_from_first(games)):
        if sets.has_same_views(others[row], seat):
            fields = _differing_fields(games[:1], games[row + 1 : row + 2])
            raise ContractError(f"resampling hands back what player_{seat} has not seen, in {fields}")


def _uncertain(spec: GameSpec, seed: int) -> Iterator[tuple[Array, int]]:
    """Records, each with a seat that cannot tell it from some other."""
    for _, sets in _information_sets(spec, seed):
        for _ in sets:
            for seat in range(sets.setup.players):
                if sets.is_uncertain(seat):
                    yield sets.game, seat


def _varies(spec: GameSpec, game: Array, seat: int) -> bool:
    """Whether samples differ in more than their streams."""
    games = concatenated([game] * SAMPLES)
    drivers_for(spec).resample(games, np.full(SAMPLES, seat), int(game["stream"][0]), np.arange(SAMPLES))
    games["stream"] = 0
    return bool(differs_from_first(games).any())


def _redraws(spec: GameSpec, seed: int) -> bool:
    """Whether `resample` ever draws anything anew."""
    positions = (env for _, env in samples(spec, seed, most=6))
    return any(_varies(spec, env.records(), seat) for env in positions for seat in range(env.setup.players))


def _all_see_the_same(spec: GameSpec, seed: int) -> bool:
    """Whether all seats have the same view, and a spectator too if the view is the game's own."""
    for _, env in samples(spec, seed, most=4):
        viewers = [*env.possible_agents, *([None] if spec.words.view else [])]
        first, *rest = (env.view(agent) | {"seat": None, "legal_moves": None} for agent in viewers)
        if any(view != first for view in rest):
            return False
    return True


def _has_perfect_information(spec: GameSpec, seed: int) -> bool:
    """Only a game's own view shows a spectator all that there is."""
    return bool(spec.words.view) and _all_see_the_same(spec, seed)
