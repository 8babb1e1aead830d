"""How hard a variant is: comparisons, verdicts, dials and the published study."""
