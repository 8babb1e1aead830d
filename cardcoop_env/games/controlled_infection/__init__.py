"""Controlled Infection: draw four decks dry without holding two cards of a suit too often."""
