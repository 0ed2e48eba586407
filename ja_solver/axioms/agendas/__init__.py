"""What an agenda allows: its ballots, its minimal inconsistent sets, and the properties that follow."""
