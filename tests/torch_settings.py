"""The ways in which a user's program may have set torch up before it calls ours."""

from contextlib import contextmanager
from functools import partial

import torch


@contextmanager
def changed(read, write, value):
    before = read()
    write(value)
    try:
        yield
    finally:
        write(before)


default_dtype = partial(changed, torch.get_default_dtype, torch.set_default_dtype)
USERS_SETTINGS = {
    "float64": partial(default_dtype, torch.float64),
    "float16": partial(default_dtype, torch.float16),
    "bfloat16": partial(default_dtype, torch.bfloat16),
    "autocast": partial(torch.autocast, "cpu"),
    "default_device": partial(changed, lambda: None, torch.set_default_device, "meta"),
    "device_block": partial(torch.device, "meta"),
    "inference_mode": torch.inference_mode,
    "no_grad": torch.no_grad,
    "threads": partial(changed, torch.get_num_threads, torch.set_num_threads, 2),
}


def torch_state():
    made = torch.empty(0)
    modes = torch.is_autocast_enabled("cpu"), torch.is_inference_mode_enabled(), torch.is_grad_enabled()
    rest = torch.get_num_threads(), torch.backends.mkldnn.enabled, torch.get_rng_state().numpy().tobytes()
    return made.dtype, made.device, *modes, *rest
