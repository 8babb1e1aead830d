"""The team of Magic Rabbit."""
