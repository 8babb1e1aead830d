"""A TorchRL action spec whose `rand()` is legal, which `rand_action` and collectors without a policy rely on."""

import weakref
from functools import wraps
from typing import Any, Self

import numpy as np
import torch
from torchrl.data import Categorical, Composite, Stacked, StackedComposite
from torchrl.envs.batched_envs import BatchedEnvBase

from cardcoop_env.compiler.records import Array


class Masks:
    """A group's action masks of the moment. An environment shares one with every copy of its spec."""

    def __init__(self, group: str | None) -> None:
        self.group = group
        self.current: Array | None = None

    def __call__(self) -> Array | None:
        return self.current


class _WorkersMasks(Masks):
    """The masks in the workers of a `SerialEnv` or `ParallelEnv`: all of them, or the one that `index` names."""

    def __init__(self, group: str | None, env: BatchedEnvBase, index: tuple[int, ...]) -> None:
        super().__init__(group)
        self._env, self._index = weakref.ref(env), index  # weak, so that a dropped environment stops its workers

    def __call__(self) -> Array | None:
        if (env := self._env()) is None or env.is_closed:
            return None
        masks = env.action_masks(self.group)
        for place in self._index:
            masks = masks[place]
        return _stacked(masks)

    def __reduce__(self) -> tuple[Any, ...]:
        return Masks, (self.group,)


def _stacked(masks: Any) -> Array | None:
    """Each level of batched environments gives a list."""
    if not isinstance(masks, list):
        return None if masks is None else np.asarray(masks)
    parts = [part for part in map(_stacked, masks) if part is not None]
    return np.stack(parts) if len(parts) == len(masks) else None


class LegalMoves(Categorical):
    """TorchRL builds a new spec for each copy, move and change of shape, so each of those passes the masks on."""

    masks: Masks | None = None

    def _sharing(self, other: Self) -> Self:
        other.masks = self.masks
        return other

    def clone(self) -> Self:
        return self._sharing(super().clone())

    def to(self, dest: Any) -> Self:
        return self._sharing(super().to(dest))

    def expand(self, *shape: Any) -> Self:
        return self._sharing(super().expand(*shape))

    def squeeze(self, dim: int | None = None) -> Self:
        return self._sharing(super().squeeze(dim))

    def unsqueeze(self, dim: int) -> Self:
        return self._sharing(super().unsqueeze(dim))

    def _reshape(self, shape: torch.Size) -> Self:
        return self._sharing(super()._reshape(shape))

    def rand(self, shape: torch.Size | None = None) -> torch.Tensor:
        spec: Any = super()
        if self.mask is None and self.masks and (masks := self.masks()) is not None:
            if masks.size == self.shape.numel() * self.n:
                masks = masks.reshape(*self.shape, self.n)
            spec = Categorical(self.n, self.shape, self.device, self.dtype, masks)
        drawn: torch.Tensor = spec.rand(shape)
        return drawn


def _follow_workers(spec: Any, env: BatchedEnvBase, index: tuple[int, ...] = ()) -> None:
    if isinstance(spec, Stacked | StackedComposite):  # the workers' specs differ
        for place, part in enumerate(spec._specs):
            _follow_workers(part, env, (*index, place))
    elif isinstance(spec, Composite):
        for part in spec.values():
            _follow_workers(part, env, index)
    elif isinstance(spec, LegalMoves) and spec.masks:
        spec.masks = _WorkersMasks(spec.masks.group, env, index)


def _follow_workers_after(name: str) -> None:
    if (method := getattr(BatchedEnvBase, name, None)) is None:  # a later TorchRL must still import
        return

    @wraps(method)
    def following(env: BatchedEnvBase, *arguments: Any, **keywords: Any) -> None:
        method(env, *arguments, **keywords)
        _follow_workers(env.__dict__.get("_input_spec"), env)

    setattr(BatchedEnvBase, name, following)


# A batched environment takes its specs from an environment that it then discards, and offers no hook. So it is given
# one where it sets its specs, and where it is copied. Other environments' specs are left as they are.
_follow_workers_after("_set_properties")
_follow_workers_after("__setstate__")
