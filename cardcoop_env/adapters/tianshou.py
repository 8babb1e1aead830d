"""A Tianshou vector environment over one batch, and the networks that read its masks. This needs Tianshou 2."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from tianshou.data import Batch
from tianshou.env import BaseVectorEnv

from cardcoop_env.adapters.spaces import LegalDiscrete, never_empty
from cardcoop_env.adapters.sub_envs import SubEnvs
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.learner_batch import LearnerBatch, ResetOptions
from cardcoop_env.core.position import IllegalActionError
from cardcoop_env.core.schedule import Seeds
from cardcoop_env.declare.spec import GameSpec

Ids = ArrayLike | None


class CardVectorEnv(BaseVectorEnv):
    """A Tianshou vector environment over one batch. An observation has `obs` and `mask`, as its Q-learners expect.

    Args:
        game: A game's or a task's name, a spec, or `module:SPEC`.
        num_envs: The number of games.
        **settings: The other keywords of `LearnerBatch`.
    """

    def __init__(self, game: str | GameSpec, num_envs: int = 64, **settings: Any) -> None:
        # The base class would start a worker for each game.
        self.learner = LearnerBatch(game, num_envs, **settings)
        self.env_num, self.is_async, self.is_closed = num_envs, False, False
        self._sub_envs = SubEnvs(self.learner)
        self._actions = [LegalDiscrete(self.learner.setup.num_actions) for _ in range(num_envs)]

    def _rows(self, ids: Ids) -> Array:
        rows = np.arange(self.env_num) if ids is None else np.atleast_1d(ids)
        if rows.dtype.kind not in "iu" or len(np.intersect1d(rows, np.arange(self.env_num))) != len(rows):
            raise ValueError(f"ids must be distinct games from 0 to {self.env_num - 1}, not {ids!r}")
        return rows

    def seed(self, seed: Seeds = None) -> list[None]:
        """A number seeds all later deals, in the batch's own scheme. A list restarts each game with its own seed."""
        if isinstance(seed, Sequence):
            self.reset(seed=seed)
        elif seed is not None:
            self.learner.reseed(seed)
            entropies = np.random.SeedSequence(seed).generate_state(self.env_num)
            for space, entropy in zip(self._actions, entropies, strict=True):
                space.seed(int(entropy))
        return [None] * self.env_num

    def reset(self, env_id: Ids = None, seed: Seeds = None, options: ResetOptions = None) -> tuple[Batch, Array]:
        rows = self._rows(env_id)
        self.learner.reset(seed, options, np.sort(rows))
        return self._observe(rows), self._infos(rows, np.zeros(self.env_num, bool), np.zeros(self.env_num, int))

    def step(self, action: ArrayLike, id: Ids = None) -> tuple[Batch, Array, Array, Array, Array]:
        rows, given = self._rows(id), np.asarray(action)
        if given.shape != rows.shape:
            raise IllegalActionError(f"expected {len(rows)} actions, one for each game, not the shape {given.shape}")
        actions, idle = np.zeros(self.env_num, given.dtype), np.ones(self.env_num, bool)
        actions[rows], idle[rows] = given, False
        step = self.learner.step(actions, restart=False, idle=idle)
        infos = self._infos(rows, step.won, step.outcome)
        return self._observe(rows), step.reward[rows], step.terminated[rows], step.truncated[rows], infos

    def _observe(self, rows: Array) -> Batch:
        current = self.learner.current
        masks = current.action_mask[rows]
        for row, mask in zip(rows.tolist(), masks, strict=True):
            self._actions[row].mask = mask
        return Batch(obs=self.learner.inputs(current.observation[rows]), mask=never_empty(masks))

    def _infos(self, rows: Array, won: Array, outcome: Array) -> Array:
        columns = (values.tolist() for values in (rows, self.learner.seats[rows], won[rows], outcome[rows]))
        keys = "env_id", "seat", "won", "outcome"
        return np.array([dict(zip(keys, values, strict=True)) for values in zip(*columns, strict=True)], object)

    def get_env_attr(self, key: str, id: Ids = None) -> list[Any]:
        rows = self._rows(id).tolist()
        return [self._actions[row] for row in rows] if key == "action_space" else self._sub_envs.get(key, rows)

    def set_env_attr(self, key: str, value: Any, id: Ids = None) -> None:
        """Changes `variants` or one of the game's options, from each of these games' next deal on."""
        rows = self._rows(id).tolist()
        self._sub_envs.set(key, rows, [value] * len(rows))

    def render(self) -> list[Any]:
        return self._sub_envs.call("render", range(self.env_num))

    def close(self) -> None:
        self.is_closed = True


class MaskedActor(torch.nn.Module):
    """Masks an actor's logits, for Tianshou's policy-gradient learners, which know nothing of masks.

    Args:
        actor: A network that gives logits, as Tianshou's `Net` does.
    """

    def __init__(self, actor: torch.nn.Module) -> None:
        super().__init__()
        if getattr(actor, "softmax_output", False) or getattr(actor, "softmax", False) is True:
            raise ValueError("the actor must give logits; make it with softmax_output=False, or softmax=False")
        self.actor = actor

    def forward(self, obs: Batch, state: Any = None, info: Any = None) -> tuple[torch.Tensor, Any]:
        logits, state = self.actor(obs.obs, state=state, info=info)
        illegal = ~torch.as_tensor(obs.mask, device=logits.device)
        return logits.masked_fill(illegal, torch.finfo(logits.dtype).min), state


class PlainCritic(torch.nn.Module):
    """Wraps a critic, and gives it the observation without its mask."""

    def __init__(self, critic: torch.nn.Module) -> None:
        super().__init__()
        self.critic = critic

    def forward(self, obs: Batch, *arguments: Any, **keywords: Any) -> Any:
        return self.critic(obs.obs, *arguments, **keywords)
