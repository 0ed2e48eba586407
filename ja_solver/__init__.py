"""Exact judgment aggregation: agendas, profiles, rules and axioms on one constraint layer."""

from ja_solver.errors import InputError
from ja_solver.formats import convert, load, save
from ja_solver.model import Agenda, Profile, Result, Tally
from ja_solver.rules import RULES, accepts, aggregate, check, compare, custom_rule, scoring_rule

__all__ = [
    "RULES",
    "Agenda",
    "InputError",
    "Profile",
    "Result",
    "Tally",
    "accepts",
    "aggregate",
    "check",
    "compare",
    "convert",
    "custom_rule",
    "load",
    "save",
    "scoring_rule",
]
