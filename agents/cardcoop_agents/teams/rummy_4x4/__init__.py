"""The team of 4x4 Rummy."""
