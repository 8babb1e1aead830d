"""What runs a declared game: setups, compiled drivers, the batch, one match, seating, and learners' batches."""
