"""Long runs: their jobs, their workers and their folder."""
