"""Keeps torch's global settings, which are the user's, from changing how a policy plays or is trained."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch

DEVICE_TYPES = ("cpu", "cuda", "xpu", "mps")


def _has_autocast(device_type: str) -> bool:
    return torch.amp.is_autocast_available(device_type) and torch.is_autocast_enabled(device_type)


@contextmanager
def _thread_defaults(grad: bool) -> Iterator[None]:
    """The settings that torch keeps for each thread. A mode slows every operation, so only those needed are entered."""
    with ExitStack() as stack:
        if torch.is_inference_mode_enabled():
            stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.set_grad_enabled(grad))
        for device_type in filter(_has_autocast, DEVICE_TYPES):
            stack.enter_context(torch.autocast(device_type, enabled=False))
        if not torch.empty(0).is_cpu:
            stack.enter_context(torch.device("cpu"))
        yield


@contextmanager
def without_mkldnn() -> Iterator[None]:
    """MKL-DNN takes longer to set up than our small matrix products take, and may round them to bfloat16."""
    with ExitStack() as stack:
        if torch.backends.mkldnn.enabled:  # so that a second thread never puts back the first one's False
            stack.callback(setattr, torch.backends.mkldnn, "enabled", True)
            torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
        yield


@contextmanager
def playing() -> Iterator[None]:
    """For loading and playing a policy. All threads share the default dtype, so a policy names float32 itself."""
    with _thread_defaults(grad=False), without_mkldnn():
        yield


@contextmanager
def training() -> Iterator[None]:
    """For a whole run, from making the learner on. The user's settings and random streams are put back after it."""
    with ExitStack() as stack:
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        torch.set_default_dtype(torch.float32)
        torch.set_num_threads(1)  # the networks are too small to gain from more
        stack.enter_context(_thread_defaults(grad=True))
        stack.enter_context(torch.random.fork_rng([]))
        yield
