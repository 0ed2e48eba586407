"""The aggregation rules, in one registry, and the two questions that are asked of them."""

from ja_solver.rules import levels, representative, revision, scoring, thresholds
from ja_solver.rules.acceptance import Acceptance, accepts
from ja_solver.rules.aggregation import TIE_BREAKS, Comparison, aggregate, check_tie_break, compare
from ja_solver.rules.checking import Check, check
from ja_solver.rules.registry import RULES, Rule, custom_rule, get_rule, register
from ja_solver.rules.scoring import ScoringRule, scoring_rule
from ja_solver.rules.thresholds import ThresholdRule
from ja_solver.rules.winners import Winners

for _module in (thresholds, scoring, levels, revision, representative):
    for _rule in _module.RULES:
        register(_rule)
BUILT_IN = dict(RULES)

__all__ = [
    "BUILT_IN",
    "RULES",
    "TIE_BREAKS",
    "Acceptance",
    "Check",
    "Comparison",
    "Rule",
    "ScoringRule",
    "ThresholdRule",
    "Winners",
    "accepts",
    "aggregate",
    "check",
    "check_tie_break",
    "compare",
    "custom_rule",
    "get_rule",
    "register",
    "scoring_rule",
]
