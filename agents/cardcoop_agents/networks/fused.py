"""Layers with two forms: a definition in torch, which runs on any device, and a faster one for a CPU.

The CPU's form takes the same arguments, with an array for each tensor and a `Linear` for each of torch's. It returns
its outputs and a function `backward`, which takes their gradients and returns those of the tensors. The gradient with
respect to `x` is called `d_x`.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cardcoop_agents.networks.products import product
from cardcoop_env import Array

Pass = tuple[Sequence[Array], Callable[..., Sequence[Array]]]  # the outputs, and `backward`


class Linear:
    """One use of a linear layer. The backward pass leaves it with the `gradients` of its `parameters`."""

    def __init__(self, layer: nn.Linear) -> None:
        weight, bias = layer.weight, layer.bias
        self.parameters = [weight] if bias is None else [weight, bias]
        self.weight, self.bias = weight.numpy(force=True), None if bias is None else bias.numpy(force=True)

    def __call__(self, inputs: Array) -> Array:
        self._inputs = inputs
        return product(inputs, self.weight.T, None if self.bias is None else self.bias[None])

    def backward(self, d_outputs: Array, plus: Array | None = None) -> Array:
        self.keep_gradients(product(d_outputs.T, self._inputs), d_outputs)
        return product(d_outputs, self.weight, plus)

    def keep_gradients(self, d_weight: Array, d_outputs: Array) -> None:
        self.gradients = [d_weight] if self.bias is None else [d_weight, d_outputs.sum(0)]


def _for_cpu(argument: Any) -> Any:
    if isinstance(argument, nn.Linear):
        return Linear(argument)
    return np.ascontiguousarray(argument.numpy(force=True)) if isinstance(argument, Tensor) else argument


class Fused(NamedTuple):
    """A layer whose first argument is a tensor. It gives a tuple of tensors."""

    by_torch: Callable[..., tuple[Tensor, ...]]
    on_cpu: Callable[..., Pass]

    def __call__(self, *arguments: Any) -> tuple[Tensor, ...]:
        if not arguments[0].is_cpu:
            return self.by_torch(*arguments)
        given = list(map(_for_cpu, arguments))
        outputs, backward = self.on_cpu(*given)
        if not torch.is_grad_enabled():
            return tuple(map(torch.from_numpy, outputs))
        layers = [one for one in given if isinstance(one, Linear)]
        tensors = [one for one in arguments if isinstance(one, Tensor)]
        tensors += [weight for layer in layers for weight in layer.parameters]
        recorded: tuple[Tensor, ...] = _Record.apply((outputs, backward, layers), *tensors)  # type: ignore[no-untyped-call]
        return recorded


class _Record(torch.autograd.Function):
    """Adds a finished forward pass to torch's graph, so that autograd calls its `backward`."""

    @staticmethod
    def forward(context: Any, made: Any, *tensors: Tensor) -> tuple[Tensor, ...]:
        arrays, context.find_gradients, context.layers = made
        outputs = tuple(map(torch.from_numpy, arrays))
        context.save_for_backward(*tensors, *outputs)
        return outputs

    @staticmethod
    def backward(context: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        _ = context.saved_tensors  # raises if one has been changed in place, since the pass shares their memory
        gradients = [*context.find_gradients(*(one.contiguous().numpy() for one in d_outputs))]
        gradients += [gradient for layer in context.layers for gradient in layer.gradients]
        return None, *map(torch.from_numpy, gradients)
