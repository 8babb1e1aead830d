"""Turns a `Scene` into an image, with Pillow."""
