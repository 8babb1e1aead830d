"""The networks that learn from scratch, `plain` and `symmetric`. They need torch to play."""
