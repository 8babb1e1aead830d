"""4x4 Rummy: clear a grid by laying sets and runs on it."""
