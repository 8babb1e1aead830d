"""People playing."""
