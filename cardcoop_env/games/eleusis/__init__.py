"""Eleusis: work out the secret rule that says which card may follow."""
