"""`cardcoop train`: one run loop, and a file for each learner. Only `recipe` needs no `train` extra."""
