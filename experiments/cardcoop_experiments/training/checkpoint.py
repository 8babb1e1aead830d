"""A run's whole state in one safetensors file, so that replacing it is atomic and loading it unpickles nothing."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, as_tensor

from cardcoop_env import files
from cardcoop_experiments.store.migrations import migrate_checkpoint
from cardcoop_experiments.store.records import Record
from cardcoop_experiments.training.learner import Learner

FORMAT = "2"
_DAMAGE = (SafetensorError, LookupError, TypeError, ValueError, RuntimeError)


@dataclass
class History:
    steps: int = 0
    cpu_seconds: float = 0.0
    curve: list[Record] = field(default_factory=list)


def save_checkpoint(path: Path, learner: Learner, best: dict[str, Tensor], history: History) -> None:
    network, optimizer = learner.trained
    groups = {"policy": network.state_dict(), "best": best}
    groups |= {f"adam{index}": state for index, state in optimizer.state_dict()["state"].items()}
    tensors = {
        f"{group}/{name}": tensor.cpu().clone() for group, named in groups.items() for name, tensor in named.items()
    }
    header = {"format": FORMAT, "history": json.dumps(asdict(history))}
    files.replace({path: safetensors.torch.save(tensors, header | {"sha256": _checksum(tensors, header["history"])})})


def _checksum(tensors: dict[str, Tensor], history: str) -> str:
    return files.digest_of(safetensors.torch.save(tensors) + history.encode())


def _read(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    with safe_open(path, "pt") as stored:
        header = stored.metadata() or {}
        tensors = {key: stored.get_tensor(key).clone() for key in stored.keys()}  # noqa: SIM118
    checksum = _checksum(tensors, header["history"])
    tensors, header = migrate_checkpoint(tensors, header, checksum)
    if header["sha256"] != checksum:
        raise ValueError("wrong checksum")
    return tensors, header


def is_whole(path: Path) -> bool:
    try:
        return bool(_read(path))
    except (*_DAMAGE, FileNotFoundError):
        return False


def load_checkpoint(path: Path, learner: Learner) -> tuple[dict[str, Tensor], History]:
    """Restores the learner, and returns the best actor so far with the run's history."""
    try:
        tensors, header = _read(path)
        if header["format"] == FORMAT:
            return _restore(learner, tensors, header)
    except _DAMAGE:
        raise ValueError(f"{path} is damaged, so the run cannot resume; pass --overwrite to train anew") from None
    raise ValueError(f"{path} is not in checkpoint format 1 or 2, which are those that this release reads")


def _restore(learner: Learner, tensors: dict[str, Tensor], header: dict[str, str]) -> tuple[dict[str, Tensor], History]:
    groups: dict[str, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = as_tensor(tensor)  # a migration may have added an array
    history = History(**json.loads(header["history"]))
    (network, optimizer), best = learner.trained, groups.pop("best", {})
    network.load_state_dict(groups.pop("policy"))
    moments = {int(group.removeprefix("adam")): state for group, state in groups.items()}
    optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
    learner.num_timesteps = history.steps
    return best, history
