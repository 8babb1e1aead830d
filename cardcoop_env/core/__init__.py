"""What every game shares: cards, random streams, layouts, specs, compiled drivers and the batch."""
