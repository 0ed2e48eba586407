"""Exact judgment aggregation: agendas, profiles, rules and axioms on one constraint layer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ja_solver.errors import InputError
from ja_solver.formats import convert, load, save
from ja_solver.model import Agenda, Profile, Result, Tally
from ja_solver.rules import RULES, accepts, aggregate, check, compare, custom_rule, scoring_rule

if TYPE_CHECKING:
    from ja_solver.axioms import AXIOMS, axiom, inspect, synthesize, verify
    from ja_solver.batch import aggregate_files, sweep
    from ja_solver.certificates import certify, check_certificate

# These load at their first use, so that aggregating does not wait for them.
_LAZY = {
    **dict.fromkeys(["AXIOMS", "axiom", "inspect", "synthesize", "verify"], "axioms"),
    **dict.fromkeys(["aggregate_files", "sweep"], "batch"),
    **dict.fromkeys(["certify", "check_certificate"], "certificates"),
}

__all__ = [
    "AXIOMS",
    "RULES",
    "Agenda",
    "InputError",
    "Profile",
    "Result",
    "Tally",
    "accepts",
    "aggregate",
    "aggregate_files",
    "axiom",
    "certify",
    "check",
    "check_certificate",
    "compare",
    "convert",
    "custom_rule",
    "inspect",
    "load",
    "save",
    "scoring_rule",
    "sweep",
    "synthesize",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
