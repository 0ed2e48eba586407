"""Exact minimisation of a linear cost."""
