"""The team of Eleusis."""
