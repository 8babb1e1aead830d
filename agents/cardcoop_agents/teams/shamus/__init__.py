"""The team of Shamus."""
