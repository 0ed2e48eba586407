"""The exact consensus order."""
