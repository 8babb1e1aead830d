"""The team of Concensus."""
