"""People playing: one game loop, with the terminal and the browser as its two fronts."""
