"""Axioms: verifying them for a rule, finding a rule that meets them, and what an agenda allows."""

from ja_solver.axioms.answers import Synthesis
from ja_solver.axioms.catalogue import standard_name
from ja_solver.axioms.counterexamples import numbers_of_voters
from ja_solver.axioms.elections import Election
from ja_solver.axioms.engine import Instance, RuleSearch
from ja_solver.axioms.inspection import Inspection, inspect
from ja_solver.axioms.judging import Question
from ja_solver.axioms.properties import entailment_graph
from ja_solver.axioms.registry import AXIOMS, Axiom, axiom, get_axiom
from ja_solver.axioms.synthesis import synthesize
from ja_solver.axioms.verdicts import Verification
from ja_solver.axioms.verification import agenda_of, is_uniform, random_ballots, read_voters, verify, violates

__all__ = [
    "AXIOMS",
    "Axiom",
    "Election",
    "Inspection",
    "Instance",
    "Question",
    "RuleSearch",
    "Synthesis",
    "Verification",
    "agenda_of",
    "axiom",
    "entailment_graph",
    "get_axiom",
    "inspect",
    "is_uniform",
    "numbers_of_voters",
    "random_ballots",
    "read_voters",
    "standard_name",
    "synthesize",
    "verify",
    "violates",
]
