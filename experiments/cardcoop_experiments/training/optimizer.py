"""Adam for embedding tables and for vectors, and Muon for the layers' matrices, in one optimiser to checkpoint."""

import torch
from torch import Tensor, nn

from cardcoop_agents.networks.embedding_bag import EmbeddingBag
from cardcoop_experiments.training import adam, muon

RATE_FACTORS = {"vector": 1, "table": 6, "matrix": 4}  # few samples reach any one row of a table


def _kind_of(name: str, weight: Tensor) -> str:
    return "table" if name.endswith("table") else "matrix" if weight.squeeze().ndim == 2 else "vector"


class AdamAndMuon(torch.optim.Optimizer):
    def __init__(self, network: nn.Module) -> None:
        named = list(network.named_parameters())
        groups = [
            {"kind": kind, "params": [weight for name, weight in named if _kind_of(name, weight) == kind]}
            for kind in RATE_FACTORS
        ]
        super().__init__(groups, {})
        bags = [part for part in network.modules() if isinstance(part, EmbeddingBag)]
        self._bags: dict[Tensor, EmbeddingBag] = {bag.table: bag for bag in bags}

    def set_rate(self, rate: float) -> None:
        for group in self.param_groups:
            group["lr"] = rate * RATE_FACTORS[group["kind"]]

    @torch.no_grad()
    def use_up_gradients(self) -> None:
        """Takes a step and clears the gradients, without the slow hooks that torch puts around `step`."""
        for group in self.param_groups:
            update = self._by_muon if group["kind"] == "matrix" else self._by_adam
            for weight in group["params"]:
                if weight.grad is not None:
                    update(weight, weight.grad, group["lr"])
                    weight.grad = None

    def _by_muon(self, weight: Tensor, gradient: Tensor, rate: float) -> None:
        if not (state := self.state[weight]):
            state.update(momentum=torch.zeros_like(weight))
        if weight.is_cpu:
            muon.on_cpu(weight.numpy(), gradient.numpy(), state["momentum"].numpy(), rate)
        else:
            muon.by_torch(weight, gradient, state["momentum"], rate)

    def _by_adam(self, weight: Tensor, gradient: Tensor, rate: float) -> None:
        if not (state := self.state[weight]):
            state.update(step=torch.zeros(()), exp_avg=torch.zeros_like(weight), exp_avg_sq=torch.zeros_like(weight))
        parts = weight, gradient, state["exp_avg"], state["exp_avg_sq"]
        if weight.is_cpu:
            # A table's rows that no feature has yet are left out, since their gradients have always been zero.
            rows = self._bags[weight].rows_in_use if weight in self._bags else None
            weights, gradients, means, squares = (part.numpy()[:rows] for part in parts)
            adam.on_cpu(weights, gradients, means, squares, state["step"].numpy(), rate)
        else:
            adam.by_torch(*parts, state["step"], rate)
