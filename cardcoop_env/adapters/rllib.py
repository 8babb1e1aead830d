"""What RLlib's PPO needs: an environment creator, and a module that obeys masks. This needs `ray[rllib]`."""

from typing import Any

import torch
from gymnasium import spaces
from ray.rllib.algorithms.ppo.ppo_catalog import PPOCatalog
from ray.rllib.algorithms.ppo.torch.default_ppo_torch_rl_module import DefaultPPOTorchRLModule
from ray.rllib.core.columns import Columns

from cardcoop_env.adapters.gym import make_env

__all__ = ["MaskedPPOModule", "make_env"]

# No chance after a softmax, yet finite in the differences that PPO's KL term takes.
ILLEGAL_LOGIT = -1e9

Tensors = dict[str, Any]


class _CatalogWithoutMask(PPOCatalog):
    def __init__(self, observation_space: spaces.Dict, action_space: spaces.Space[Any], model_config_dict: Any) -> None:
        super().__init__(observation_space["observation"], action_space, model_config_dict)


class MaskedPPOModule(DefaultPPOTorchRLModule):
    """PPO's default networks, for observations with `observation` and `action_mask`, as PettingZoo's have too."""

    def __init__(self, *, catalog_class: type | None = None, **keywords: Any) -> None:
        stock = catalog_class in (None, PPOCatalog)
        super().__init__(catalog_class=_CatalogWithoutMask if stock else catalog_class, **keywords)

    def _forward(self, batch: Tensors, **keywords: Any) -> Tensors:
        return _masked(super()._forward(_without_mask(batch), **keywords), batch)

    def _forward_train(self, batch: Tensors, **keywords: Any) -> Tensors:
        return _masked(super()._forward_train(_without_mask(batch), **keywords), batch)

    def compute_values(self, batch: Tensors, embeddings: Any = None) -> Any:
        return super().compute_values(_without_mask(batch), embeddings)


def _without_mask(batch: Tensors) -> Tensors:
    return {**batch, Columns.OBS: batch[Columns.OBS]["observation"].to(torch.float32)}


def _masked(outputs: Tensors, batch: Tensors) -> Tensors:
    logits = outputs[Columns.ACTION_DIST_INPUTS].masked_fill(batch[Columns.OBS]["action_mask"] == 0, ILLEGAL_LOGIT)
    return {**outputs, Columns.ACTION_DIST_INPUTS: logits}
