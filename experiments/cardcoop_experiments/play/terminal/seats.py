"""Who plays each seat of a game in the terminal."""

from collections.abc import Sequence
from contextlib import suppress

from cardcoop_agents.lookup import BuiltIn, default_agent, is_built_in
from cardcoop_env import Setup
from cardcoop_env.engine import Match
from cardcoop_env.replay import PERSON
from cardcoop_experiments.play.terminal.screen import QUIT


def seats_for(setup: Setup, humans: Sequence[int], agent: str | None, saved: Sequence[str]) -> list[str]:
    """Who plays each seat: as the user says now, or else as a saved game has it."""
    for seat in set(humans) - set(range(setup.players)):
        raise ValueError(f"--human must be a seat from 0 to {setup.players - 1}, not {seat}")
    if agent == PERSON:
        raise ValueError(f"give people's seats with --human, or write ./{PERSON} for a training folder")
    people = humans or [seat for seat, who in enumerate(saved) if who == PERSON] or [0]

    def partner(seat: int) -> str:
        earlier = next((who for who in [*saved[seat:], *saved] if who != PERSON), None)
        if earlier and not is_built_in(earlier):  # a file must never make us load what it names
            raise ValueError(f"this game was played with the agent {earlier!r}; name it again with --agent")
        return BuiltIn(earlier or default_agent(setup.name))

    return [PERSON if seat in people else agent or partner(seat) for seat in range(setup.players)]


def ask_who_plays(match: Match) -> list[int]:
    """For a file that does not record its seats. It gives none if the user quits."""
    names, mover = match.possible_agents, match.agent_selection
    if len(names) == 1 or match.over:
        return [0]
    question = f"The file does not say who played. Name the people, of {' '.join(names)}, or press Enter for {mover}> "
    with suppress(EOFError, KeyboardInterrupt):
        while (typed := input(question).strip().lower()) not in QUIT:
            if set(people := typed.replace(",", " ").split() or [mover]) <= set(names):
                return [names.index(name) for name in people]
    return []
