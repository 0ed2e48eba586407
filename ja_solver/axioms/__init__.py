"""Axioms: verifying them for a rule, finding a rule that meets them, and what an agenda allows."""

from ja_solver.axioms.agendas.domain import is_uniform, random_ballots
from ja_solver.axioms.agendas.inspection import Inspection, inspect
from ja_solver.axioms.agendas.properties import entailment_graph
from ja_solver.axioms.arguments import agenda_of, read_voters
from ja_solver.axioms.catalogue import standard_name
from ja_solver.axioms.elections import Election
from ja_solver.axioms.judging import Question
from ja_solver.axioms.registry import AXIOMS, Axiom, axiom, get_axiom
from ja_solver.axioms.synthesis.answers import Synthesis
from ja_solver.axioms.synthesis.engine import RuleSearch
from ja_solver.axioms.synthesis.synthesizer import synthesize
from ja_solver.axioms.verifying.verdicts import Verification
from ja_solver.axioms.verifying.verification import verify, violates
from ja_solver.axioms.wording import numbers_of_voters

__all__ = [
    "AXIOMS",
    "Axiom",
    "Election",
    "Inspection",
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
