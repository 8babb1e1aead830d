"""One game in play. A front gets each move from a person or from `agent_action`, and passes it to `step`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cardcoop_agents import Agent, make_agent, turn_in
from cardcoop_agents.lookup import BuiltIn, default_agent
from cardcoop_agents.text.ledger import Ledger
from cardcoop_env.engine import Position, move_of
from cardcoop_env.present.match import DescribedMatch
from cardcoop_env.present.story import Story
from cardcoop_env.replay import PERSON, Replay, ending_of
from cardcoop_experiments.play.history import History

Save = Callable[[Replay, DescribedMatch], None]


def after_step(match: DescribedMatch, action: int) -> DescribedMatch:
    """A copy of the match in which the mover has taken that step."""
    if action not in match.position().legal_actions():
        raise ValueError("that move is not open to you now")
    (match := match.clone()).step(action)
    return match


class Game:
    """A change is made to a copy of the match, and enters the history only once `save` has returned.

    So nobody sees a move that is not on the disk, and another thread may go on reading the match that it was given.
    `path` is the saved game's, beside which text agents' replies are kept. `agent_for` makes the agent of a seat.
    """

    def __init__(self, history: History, path: Path, save: Save, agent_for: Callable[[int], Agent]) -> None:
        self.history, self._save, setup = history, save, history.setup
        self.people = [seat for seat, who in enumerate(history.replay.seats) if who == PERSON]
        self.ledger = Ledger(path.with_suffix(".transcript.jsonl"))
        ended = history.replay.playtest and history.replay.playtest.status != "playing"
        with self.ledger:
            self.agents = {seat: agent_for(seat) for seat in range(setup.players) if not (ended or seat in self.people)}
        self._agents_asked: set[int] = set()  # by id, since one agent may hold several seats
        team = default_agent(setup.name)
        self.adviser = team if team == "scripted" or setup.spec.kind == "story" else BuiltIn("search")  # gives hints

    @property
    def mover(self) -> int:
        return self.history.mover_at(self.history.length)

    def agent_action(self) -> int:
        """What the agent in the mover's seat chooses."""
        agent = self.agents[self.mover]
        action = self._ask(agent, self.history.match, first=id(agent) not in self._agents_asked)
        self._agents_asked.add(id(agent))
        return action

    def hint(self, match: DescribedMatch) -> int:
        """It takes the match, since the game may move on while the adviser thinks."""
        return self._ask(make_agent(self.adviser, match.setup), match, first=True)

    def _ask(self, agent: Agent, match: DescribedMatch, first: bool) -> int:
        with self.ledger:
            return move_of(agent, match, self.ledger.marked(turn_in(match, agent, first)))

    def reply_summary(self) -> str | None:
        """For whoever runs the game, if a text agent has replied since it was opened."""
        ledger = self.ledger
        where = f" The transcript is {ledger.transcript}" if ledger.transcript and ledger.transcript.exists() else ""
        return f"Invalid replies: {ledger.invalid_replies:,} of {ledger.replies:,}.{where}" if ledger.replies else None

    def step(self, *actions: int, words: str = "", seconds: float = 0) -> None:
        """Makes the steps of the mover's move, all or none. Any narration goes with the first.

        A playtest records the `seconds` since play began.
        """
        replay, match = self.history.replay, self.history.match
        changes: dict[str, Any] = {"moves": [*replay.moves]}
        if words.strip():
            if not isinstance(match, Story):
                raise ValueError("this game takes no narration")
            (match := match.clone()).narrate(words)
            changes["narration"] = match.narration
        positions = []
        for action in actions:
            before, match = match, after_step(match, action)
            changes["moves"].append(before.action_name(action))
            positions.append(match.position())
        if replay.playtest:
            ending = ending_of(match.position())
            result = {"status": "finished", **ending._asdict()} if ending else {}
            times = [*replay.playtest.seconds, *[round(seconds, 3)] * len(actions)]
            changes["playtest"] = replay.playtest.model_copy(update={"seconds": times, **result})
        self._commit(match, positions, **changes)

    def narrate(self, words: str) -> None:
        """Attaches words to a story's coming move, in place of any attached before."""
        match = self.history.match.clone()
        assert isinstance(match, Story)
        match.narrate(words)
        self._commit(match, narration=match.narration)

    def update_playtest(self, **changes: Any) -> None:
        assert self.history.replay.playtest
        self._commit(self.history.match, playtest=self.history.replay.playtest.model_copy(update=changes))

    def _commit(self, match: DescribedMatch, positions: Sequence[Position] = (), **changes: Any) -> None:
        replay = self.history.replay.model_copy(update=changes)
        self._save(replay, match)
        self.history.advance(replay, match, positions)
