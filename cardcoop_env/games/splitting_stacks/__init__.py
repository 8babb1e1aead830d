"""Splitting Stacks: empty every hand onto stacks that split as they grow."""
