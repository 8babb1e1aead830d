"""What a game is and how it runs: specs, setups, layouts, compiled drivers, the batch and seating."""
