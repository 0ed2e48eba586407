"""Formulas: their tree, their grammar and their translation to clauses."""

from ja_solver.logic.circuit import FALSE, TRUE, Circuit
from ja_solver.logic.encode import demands, encode
from ja_solver.logic.formula import Atom, Formula, evaluate, quote
from ja_solver.logic.grammar import as_formula, parse
from ja_solver.logic.linear import Row, at_least, linear_row

__all__ = [
    "FALSE",
    "TRUE",
    "Atom",
    "Circuit",
    "Formula",
    "Row",
    "as_formula",
    "at_least",
    "demands",
    "encode",
    "evaluate",
    "linear_row",
    "parse",
    "quote",
]
