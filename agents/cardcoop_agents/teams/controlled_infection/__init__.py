"""The team of Controlled Infection."""
