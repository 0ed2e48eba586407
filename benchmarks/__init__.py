"""Measurements beside the peers. `python -m benchmarks` runs them and rewrites `docs/benchmarks/`."""
