"""The cheapest crowd strategy for an error budget, with a promise that holds on real answers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from filtering.comparison import Comparison, compare
from filtering.drawn import evaluate
from filtering.planning import plan
from filtering.results import Plan
from filtering.solving import KINDS
from filtering.strategy import Strategy, load_strategy

if TYPE_CHECKING:
    from filtering.running import Progress, Replay, next_steps, replay

__all__ = [
    "KINDS",
    "Comparison",
    "Plan",
    "Progress",
    "Replay",
    "Strategy",
    "compare",
    "evaluate",
    "load_strategy",
    "next_steps",
    "plan",
    "replay",
]


def __getattr__(name: str) -> Any:
    # These read labels, and planning from rates should not wait for the readers to load.
    if name in __all__:
        return getattr(import_module("filtering.running"), name)
    raise AttributeError(f"module 'filtering' has no attribute {name!r}")
