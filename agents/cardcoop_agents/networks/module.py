"""The symmetric network as a part for one's own learner. Importing this module needs torch."""

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from cardcoop_agents.inputs import checked_inputs
from cardcoop_agents.networks.layers import position_of_each_move
from cardcoop_agents.networks.symmetric import ILLEGAL, Team
from cardcoop_env import Array, Setup
from cardcoop_env.arguments import checked_count


def _as_array(rows: Tensor | ArrayLike) -> Array:
    return rows.detach().cpu().numpy() if isinstance(rows, Tensor) else np.asarray(rows)


class SymmetricNetwork(nn.Module):
    """Scores each legal action of a batch of decisions. The scores may serve as logits or as Q-values.

    In training mode it gives a row of weights to each new feature that it meets, and in evaluation mode it ignores
    such features. Its `state_dict` says which row each has, so a target network follows through `load_state_dict`.

    Args:
        setup: The game. One network fits all variants and options that have the same observation.
        width: The size of a move's embedding. Multiples of 32 are fastest on a CPU.

    Attributes:
        summary_size (int): The size of a decision's summary, for a value head of your own.
    """

    def __init__(self, setup: Setup, width: int = 32) -> None:
        super().__init__()
        self.setup, self.team = setup, Team(setup, checked_count("width", width, 1024))
        self.summary_size = self.team.summary_size

    def forward(self, observations: Tensor | ArrayLike, masks: Tensor | ArrayLike) -> Tensor:
        """A score for each decision and action, which is -1e9 for an illegal one.

        Args:
            observations: The game's own whole numbers, as a batch or a `Turn` has them, and not scaled ones.
            masks: 1 for each legal action. Each row needs one.
        """
        return self.scores_and_summaries(observations, masks)[0]

    def scores_and_summaries(
        self, observations: Tensor | ArrayLike, masks: Tensor | ArrayLike
    ) -> tuple[Tensor, Tensor]:
        """What `forward` gives, and a summary of each decision and its legal moves."""
        seen, legal = checked_inputs(self.setup, _as_array(observations), _as_array(masks))
        decisions = self.team.extract(seen, legal, np.zeros(len(seen), np.int64))
        scores, summaries, _ = self.team(decisions, self.team.blank_memory(len(seen)))
        places = position_of_each_move(decisions.starts), decisions.actions
        indices = tuple(torch.as_tensor(part, device=scores.device) for part in places)
        return scores.new_full(legal.shape, ILLEGAL).index_put(indices, scores), summaries
