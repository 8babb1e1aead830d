"""`cardcoop train`: MaskablePPO on the batch. Only `recipe` can be imported without the `train` extra."""
