"""Axioms: verifying them for a rule, finding a rule that meets them, and what an agenda allows."""

from ja_solver.axioms.engine import Instance, RuleSearch
from ja_solver.axioms.refutation import Refutation, refute

__all__ = ["Instance", "Refutation", "RuleSearch", "refute"]
