"""The Quiet Year, and The Deep Forest: tell a community's year, a card a week, and draw its map."""
