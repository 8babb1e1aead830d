"""The team of Portraits."""
