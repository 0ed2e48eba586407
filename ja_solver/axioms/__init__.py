"""Axioms: verifying them for a rule, finding a rule that meets them, and what an agenda allows."""

from ja_solver.axioms.elections import Election
from ja_solver.axioms.engine import Instance, RuleSearch
from ja_solver.axioms.inspection import Inspection, inspect
from ja_solver.axioms.refutation import Refutation, refute
from ja_solver.axioms.registry import AXIOMS, Axiom, axiom, get_axiom
from ja_solver.axioms.synthesis import Synthesis, synthesize
from ja_solver.axioms.verdicts import Verification
from ja_solver.axioms.verification import is_uniform, random_ballots, read_voters, verify, violates

__all__ = [
    "AXIOMS",
    "Axiom",
    "Election",
    "Inspection",
    "Instance",
    "Refutation",
    "RuleSearch",
    "Synthesis",
    "Verification",
    "axiom",
    "get_axiom",
    "inspect",
    "is_uniform",
    "random_ballots",
    "read_voters",
    "refute",
    "synthesize",
    "verify",
    "violates",
]
