"""Portraits: trade number cards in a market until the team has bought every face card."""
