"""Replays: a game as a small JSON file of its settings, its seed and its moves by name."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cardcoop_env.adapters.aec import CardEnv
from cardcoop_env.adapters.registry import make_from
from cardcoop_env.core.catalogue import spec
from cardcoop_env.core.files import write_atomically
from cardcoop_env.core.setup import Setup

MAX_BYTES = 16 << 20


class Replay(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

    format: Literal[1]
    game: str
    version: int
    players: int
    variants: list[str]
    options: dict[str, Any]
    seed: int = Field(ge=0)
    slot: int = Field(default=0, ge=0)
    deal: int = Field(default=0, ge=0)
    moves: list[str]
    narration: dict[int, str] = {}  # by the index of the move that it goes with

    @classmethod
    def of(cls, env: CardEnv) -> Self:
        """The environment's game so far."""
        if env.deal_seed is None:
            raise ValueError("only a game dealt by reset() has a replay; a resampled one follows from no seed")
        retraced, names = make_from(env.setup), []
        retraced.reset_to(env.deal_seed, env.deal_slot, env.deal_number)
        for action in env.history:
            names.append(retraced.action_name(action))
            retraced.step(action)
        return cls(
            format=1,
            game=env.setup.name,
            version=env.setup.spec.version,
            players=env.setup.players,
            variants=list(env.setup.variants),
            options=env.setup.options,
            seed=env.deal_seed,
            slot=env.deal_slot,
            deal=env.deal_number,
            moves=names,
            narration=getattr(env, "narration", {}),
        )

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        if Path(path).exists() and not overwrite:
            raise FileExistsError(f"{path} exists; choose another name, or pass overwrite=True")
        write_atomically(Path(path), self.model_dump_json(indent=1) + "\n")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Reads a file and plays it through, so that any fault is reported at once."""
        try:
            if Path(path).stat().st_size > MAX_BYTES:
                raise ValueError(f"it is larger than {MAX_BYTES >> 20} MiB")
            replay = cls.model_validate_json(Path(path).read_text("utf-8-sig"))
            replay.final_position()
        except UnicodeDecodeError:
            raise ValueError(f"cannot replay {path}: it is not UTF-8 text; save it as UTF-8") from None
        except ValidationError as error:
            raise ValueError(f"cannot replay {path}: {_first_fault(error)}") from None
        except ValueError as error:
            raise ValueError(f"cannot replay {path}: {error}") from None
        return replay

    def positions(self) -> Iterator[CardEnv]:
        """One environment, yielded after the deal and again after each move."""
        if self.version != (current := spec(self.game).version):
            raise ValueError(f"it is of {self.game} version {self.version}, and this release plays version {current}")
        if clashing := {"game", "num_players", "variants"} & set(self.options):
            raise ValueError(f"{min(clashing)} is not an option")
        env = make_from(Setup(self.game, self.players, self.variants, **self.options))
        if self.narration and not hasattr(env, "narrate"):
            raise ValueError(f"{self.game} takes no narration")
        if stray := set(self.narration) - set(range(len(self.moves) + 1)):
            raise ValueError(f"there is narration for move {min(stray) + 1}, and only {len(self.moves)} moves")
        env.reset_to(self.seed, self.slot, self.deal)
        yield env
        for index in range(len(self.moves) + 1):
            try:
                if index in self.narration:
                    env.narrate(self.narration[index])
                if index == len(self.moves):
                    return
                env.step(env.parse_action(self.moves[index]))
            except (ValueError, RuntimeError) as error:
                raise ValueError(f"move {index + 1} ({''.join(self.moves[index : index + 1])!r}): {error}") from None
            yield env

    def final_position(self) -> CardEnv:
        """The game after its last move, ready to be played on."""
        *_, env = self.positions()
        return env


def _first_fault(error: ValidationError) -> str:
    faults = error.errors()
    if any(fault["loc"] == ("format",) and fault["type"] == "literal_error" for fault in faults):
        return "it is not in replay format 1, the only one that this release reads"
    where, message = faults[0]["loc"], faults[0]["msg"]
    if where[:1] == ("moves",) and len(where) > 1:
        return f"move {int(where[1]) + 1}: {message}"
    return f"{'.'.join(map(str, where))}: {message}" if where else message
