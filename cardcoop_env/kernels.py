"""What an agent's own compiled loop needs, besides `authoring`. Agents import nothing else from `compiler`."""

from cardcoop_env.compiler.buffers import assume_no_aliasing, load_mask, load_record
from cardcoop_env.compiler.jit import driver
from cardcoop_env.compiler.records import annotations_of
from cardcoop_env.compiler.threads import run_interruptibly
from cardcoop_env.compiler.vectors import load_vector, store_vector, vector_sum, where_positive, zero_vector
from cardcoop_env.core.drivers import drivers_for

__all__ = [
    "annotations_of",
    "assume_no_aliasing",
    "driver",
    "drivers_for",
    "load_mask",
    "load_record",
    "load_vector",
    "run_interruptibly",
    "store_vector",
    "vector_sum",
    "where_positive",
    "zero_vector",
]
