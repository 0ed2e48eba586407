"""The best labelling that obeys a task's logic."""

from annotation.constraints.enforcing import enforce
from annotation.constraints.logic import Logic, read_logic

__all__ = ["Logic", "enforce", "read_logic"]
