"""The team of Splitting Stacks."""
