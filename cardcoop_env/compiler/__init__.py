"""Turning plain functions on records into cached machine code. Nothing here knows of cards."""
