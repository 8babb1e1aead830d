"""The team of Card Combat."""
