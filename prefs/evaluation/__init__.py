"""Cross-validation, its measures and its baselines."""
