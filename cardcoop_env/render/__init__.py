"""Pictures of games: a game fills a `scene.Scene`, `draw.draw` makes an image of it and `window.Window` shows it."""
