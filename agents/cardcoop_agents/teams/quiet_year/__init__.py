"""The team of The Quiet Year."""
