"""Crowd labels to a gold standard that obeys the task's logic; agreement, features and simulated annotators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from annotation.aggregation import aggregate, compare
    from annotation.labels import Labels
    from annotation.reading import Gold, read_gold, read_labels, read_survey
    from annotation.result import Result
    from annotation.rules import RULES, greedy_consensus

__all__ = [
    "RULES",
    "Gold",
    "Labels",
    "Result",
    "aggregate",
    "compare",
    "greedy_consensus",
    "read_gold",
    "read_labels",
    "read_survey",
]

# Names load at first use, so that `ja --help` does not wait for polars.
_MODULES = ("labels", "rules", "reading", "result", "aggregation")


def __getattr__(name: str) -> Any:
    if name in __all__:
        for module in _MODULES:
            if hasattr(found := import_module(f"{__name__}.{module}"), name):
                return getattr(found, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
