"""Rollouts for AgileRL's PPO, in which a game's last reward goes to that game's moves. This needs AgileRL."""

from typing import Any

import numpy as np
import torch
from agilerl import rollouts
from gymnasium.vector import AutoresetMode

from cardcoop_env.compiler.records import Array


class _TruncationValues:
    """Steps an environment, and keeps what AgileRL does not: the value of each truncated game's last observation."""

    def __init__(self, env: Any, agent: Any) -> None:
        self._env, self._agent = env, agent
        self.values: list[Array] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._env, name)

    def step(self, actions: Array) -> Any:
        step = observations, _, terminated, truncated, info = self._env.step(actions)
        cut = np.atleast_1d(np.logical_and(truncated, np.logical_not(terminated)))
        values = np.zeros(len(cut), np.float32)
        if cut.any():
            if "final_obs" in info:
                observations = observations.copy()
                observations[cut] = np.stack(info["final_obs"][cut])
            values[cut] = np.ravel(self._agent.get_action(observations, hidden_state=self._agent.hidden_state)[3])[cut]
        self.values.append(values)
        return step


def collect_rollouts(agent: Any, env: Any, **progress: Any) -> Any:
    """For `train_on_policy`'s `collect_rollouts_fn`: AgileRL's own, with the advantages worked out anew.

    AgileRL 2.58 cuts the returns one step before an episode's end, and joins its last step to the next episode.
    """
    collect = rollouts.collect_rollouts_recurrent if agent.recurrent else rollouts.collect_rollouts
    truncations = _TruncationValues(env, agent)
    collected, buffer = collect(agent, truncations, **progress), agent.rollout_buffer
    steps = buffer.buffer[: buffer.capacity if buffer.full else buffer.pos]
    values, advantages, ended = steps["values"], steps["advantages"], steps["dones"]
    rewards = steps["rewards"] + buffer.gamma * torch.tensor(np.array(truncations.values), device=values.device)
    gae_lambda = buffer.gae_lambda if buffer.use_gae else 1.0
    # Where a game goes on, the rollout's last step is right as it is, and has the value of what follows.
    advantages[-1] = torch.where(ended[-1], rewards[-1] - values[-1], advantages[-1])
    for step in reversed(range(len(rewards) - 1)):
        later = values[step + 1] + gae_lambda * advantages[step + 1]
        advantages[step] = rewards[step] + buffer.gamma * later * ~ended[step] - values[step]
    if env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP) == AutoresetMode.NEXT_STEP:
        # The step after an ending only restarts the game, so there is nothing to learn from it.
        advantages[1:][ended[:-1]] = 0
        if (ended_before := progress.get("last_done")) is not None:
            advantages[0][torch.tensor(ended_before, dtype=torch.bool)] = 0
    steps["returns"].copy_(advantages + values)
    return collected
