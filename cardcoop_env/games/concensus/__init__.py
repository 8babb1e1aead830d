"""Concensus: a cooperative Oh Hell, in which every bid must be exact."""
