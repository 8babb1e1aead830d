"""Agents' games as Minari datasets. `writing.write_dataset` needs the datasets extra."""
