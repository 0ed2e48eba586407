"""Active learning: choosing pairs, asking a person, and replaying recorded votes."""
