"""A run's whole state in one safetensors file, so that replacing it is atomic and loading it unpickles nothing."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from cardcoop_env.files import write_atomically
from cardcoop_experiments.difficulty.tables import Record
from cardcoop_experiments.training.learner import Learner

FORMAT = "1"


@dataclass
class History:
    steps: int = 0
    cpu_seconds: float = 0.0
    curve: list[Record] = field(default_factory=list)


def save_checkpoint(path: Path, learner: Learner, best: dict[str, Tensor], history: History) -> None:
    groups = {"policy": learner.policy.state_dict(), "best": best}
    groups |= {f"adam{index}": state for index, state in learner.policy.optimizer.state_dict()["state"].items()}
    tensors = {
        f"{group}/{name}": tensor.cpu().clone() for group, named in groups.items() for name, tensor in named.items()
    }
    write_atomically(path, safetensors.torch.save(tensors, {"format": FORMAT, "history": json.dumps(asdict(history))}))


def load_checkpoint(path: Path, learner: Learner) -> tuple[dict[str, Tensor], History]:
    """Restores the learner, and returns the best actor so far with the run's history."""
    groups: dict[str, dict[str, Tensor]] = {}
    try:
        with safe_open(path, "pt") as stored:
            notes = stored.metadata() or {}
            for key in stored.keys():  # noqa: SIM118
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
    except SafetensorError as error:
        raise ValueError(f"{path} is damaged ({error}); pass --overwrite to start again") from None
    if notes.get("format") != FORMAT:
        raise ValueError(f"{path} is not in checkpoint format {FORMAT}, the only one that this release reads")
    history = History(**json.loads(notes["history"]))
    learner.policy.load_state_dict(groups.pop("policy"))
    best, optimizer = groups.pop("best"), learner.policy.optimizer
    moments = {int(group.removeprefix("adam")): state for group, state in groups.items()}
    optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
    learner.num_timesteps = history.steps
    return best, history
