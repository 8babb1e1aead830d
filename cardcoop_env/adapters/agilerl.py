"""Rollouts for AgileRL's PPO, in which a game's last reward goes to that game's moves. This needs AgileRL."""

from typing import Any

from agilerl import rollouts


def collect_rollouts(agent: Any, env: Any, **progress: Any) -> Any:
    """For `train_on_policy`'s `collect_rollouts_fn`: AgileRL's own, with the advantages worked out anew.

    AgileRL 2.58 cuts the returns one step before an episode's end, and joins its last step to the next episode.
    """
    collect = rollouts.collect_rollouts_recurrent if agent.recurrent else rollouts.collect_rollouts
    collected, held = collect(agent, env, **progress), agent.rollout_buffer
    steps = held.buffer[: held.capacity if held.full else held.pos]
    rewards, values, advantages, goes_on = steps["rewards"], steps["values"], steps["advantages"], ~steps["dones"]
    trace = held.gae_lambda if held.use_gae else 1.0
    # The rollout's last step is right as it is, and has the value of what follows the rollout.
    for step in reversed(range(len(rewards) - 1)):
        later = values[step + 1] + trace * advantages[step + 1]
        advantages[step] = rewards[step] + held.gamma * later * goes_on[step] - values[step]
    steps["returns"].copy_(advantages + values)
    return collected
