"""Tables of votes, features and texts."""
