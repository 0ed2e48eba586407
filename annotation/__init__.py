"""Crowd labels to a gold standard that obeys the task's logic; agreement, features and simulated annotators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from annotation.aggregation import aggregate as aggregate
    from annotation.aggregation import compare as compare
    from annotation.axioms import AXIOMS as AXIOMS
    from annotation.axioms import characterise as characterise
    from annotation.axioms import check_axioms as check_axioms
    from annotation.exploration import features as features
    from annotation.labels import MISSING as MISSING
    from annotation.labels import Labels as Labels
    from annotation.labels import grouped as grouped
    from annotation.reading import ITEM as ITEM
    from annotation.reading import Gold as Gold
    from annotation.reading import NoLabels as NoLabels
    from annotation.reading import Survey as Survey
    from annotation.reading import matched as matched
    from annotation.reading import read_gold as read_gold
    from annotation.reading import read_labels as read_labels
    from annotation.reading import read_survey as read_survey
    from annotation.reliability import agreement as agreement
    from annotation.result import Result as Result
    from annotation.rules import RULES as RULES
    from annotation.rules import greedy_consensus as greedy_consensus
    from annotation.simulation import Annotators as Annotators
    from annotation.simulation import simulate as simulate
    from annotation.spellings import NONE_MARKS as NONE_MARKS
    from annotation.spellings import case_twins as case_twins
    from annotation.spellings import truth_value as truth_value

# Names load at first use, so that `ja --help` does not wait for polars.
_NAMES = {
    "aggregation": ("aggregate", "compare"),
    "axioms": ("AXIOMS", "characterise", "check_axioms"),
    "exploration": ("features",),
    "labels": ("MISSING", "Labels", "grouped"),
    "reading": ("ITEM", "Gold", "NoLabels", "Survey", "matched", "read_gold", "read_labels", "read_survey"),
    "reliability": ("agreement",),
    "result": ("Result",),
    "rules": ("RULES", "greedy_consensus"),
    "simulation": ("Annotators", "simulate"),
    "spellings": ("NONE_MARKS", "case_twins", "truth_value"),
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
