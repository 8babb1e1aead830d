"""What a game's author writes: the spec, its record, fields, moves, options and symmetries, and their checks."""
