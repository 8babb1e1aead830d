"""Compiles plain functions on NumPy records to cached machine code. Nothing here knows of cards.

Every use of Numba or LLVM is in this package. Its README.md has a map, and says what an upgrade of Numba takes.
"""
