"""Adam for embedding tables and for vectors, and Muon for the layers' matrices.

torch's own Muon would be a second optimiser to checkpoint, and works in bfloat16, which many CPUs are slow at.
"""

from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
RATE_FACTORS = {"vector": 1, "table": 6, "matrix": 4}  # few samples reach any one row of a table
# Newton-Schulz iteration: repeating this quintic takes every singular value near to 1.
# The coefficients are Keller Jordan's.
QUINTIC, ROUNDS = (3.4445, -4.7750, 2.0315), 4


def orthogonalised(matrix: Tensor) -> Tensor:
    is_tall, (linear, cubic, fifth) = matrix.shape[0] > matrix.shape[1], QUINTIC
    wide = (matrix.T if is_tall else matrix) / (matrix.square().sum().sqrt() + 1e-12)
    for _ in range(ROUNDS):
        square = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(square, square, square, beta=cubic, alpha=fifth), wide, beta=linear)
    return wide.T if is_tall else wide


def _kind_of(name: str, weight: Tensor) -> str:
    return "table" if name.endswith("table") else "matrix" if weight.squeeze().ndim == 2 else "vector"


class AdamAndMuon(torch.optim.Adam):
    def __init__(self, network: nn.Module) -> None:
        named = list(network.named_parameters())
        groups = [
            {"kind": kind, "params": [weight for name, weight in named if _kind_of(name, weight) == kind]}
            for kind in RATE_FACTORS
        ]
        super().__init__(groups, betas=(0.9, 0.99), eps=1e-6, fused=True)

    def set_rate(self, rate: float) -> None:
        for group in self.param_groups:
            group["lr"] = rate * RATE_FACTORS[group["kind"]]

    def step(self, closure: Any = None) -> Any:
        matrices = self.param_groups[-1]
        for weight in matrices["params"]:
            if weight.grad is not None:
                if not (state := self.state[weight]):  # Adam loads no state without a `step`
                    state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight.grad))
                nesterov = weight.grad.lerp_(state["momentum"].lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
                weight.data.sub_(orthogonalised(nesterov), alpha=matrices["lr"])
                weight.grad = None  # so that Adam passes over it
        return super().step(closure)
