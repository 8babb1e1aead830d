"""Shamus: one partner plays Uno and the other Rummy, on one discard pile and against the clock."""
