"""Chooses the form of each jump, and where lines break."""
