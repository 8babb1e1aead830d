"""The one way to lock, identify, resume and replace an output folder, for runs, training and datasets."""
