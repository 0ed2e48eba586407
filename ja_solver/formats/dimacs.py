"""DIMACS: CNF in and out, and WCNF out for MaxSAT solvers."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from ja_solver.errors import InputError, excerpt, within_limit
from ja_solver.formats.draft import Draft
from ja_solver.model import Agenda
from ja_solver.model.agenda import MAX_VARIABLES
from ja_solver.report import Table
from ja_solver.rules.scoring import Objective

_NAMED = re.compile(r"c issue ([0-9]{1,9}) (.+)")
_HEADER = re.compile(r"(?i)p\s+cnf\s+([0-9]{1,18})\s+([0-9]{1,18})")
_LITERALS = re.compile(r"(?:-?[0-9]{1,18}+(?:\s++|$))++")


def read(text: str) -> Draft:
    """An agenda with no ballots. Every variable is an issue, unless lines `c issue N NAME` name the first ones."""
    names: dict[int, str] = {}
    stated: tuple[int, int] | None = None
    literals: list[int] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        # SATLIB's files end with a per cent sign and a stray 0.
        if line.startswith("%"):
            break
        if line[:1] in "cC":
            if named := _NAMED.fullmatch(line):
                names[int(named[1])] = named[2]
        elif stated is None and (header := _HEADER.fullmatch(line)):
            stated = int(header[1]), int(header[2])
            within_limit(stated[0], MAX_VARIABLES, "variables")
        elif stated is None or not _LITERALS.fullmatch(line):
            expected = "a clause such as 1 -2 0" if stated else "p cnf VARIABLES CLAUSES"
            raise InputError(f"line {number}: expected {expected}, not {excerpt(line)}.")
        else:
            literals += (read := list(map(int, line.split())))
            if (highest := max(map(abs, read))) > stated[0]:
                raise InputError(f"line {number}: the header has {stated[0]:,} variables, so no {highest}.")
    if stated is None:
        raise InputError("there is no line p cnf VARIABLES CLAUSES.")
    ends = [at for at, literal in enumerate(literals) if not literal] + [len(literals)] * any(literals[-1:])
    clauses = [literals[previous + 1 : end] for previous, end in pairwise([-1, *ends])]
    if len(clauses) != stated[1]:
        raise InputError(f"the header has {stated[1]:,} clauses, but the file has {len(clauses):,}.")
    if sorted(names) != list(range(1, len(names) + 1)):
        raise InputError("the lines 'c issue N NAME' must number the issues from 1, without gaps.")
    return Draft(Agenda.from_cnf(clauses, [names[number] for number in sorted(names)] or stated[0]))


def _lines(clauses: Iterable[list[int]]) -> Iterator[str]:
    return (" ".join([*map(str, clause), "0\n"]) for clause in clauses)


def _names(agenda: Agenda) -> Iterator[str]:
    return (f"c issue {number} {Table.cell(name)}\n" for number, name in enumerate(agenda.issues, 1))


def write_cnf(agenda: Agenda) -> str:
    """The constraints on the outcome."""
    circuit = agenda.feasible.cnf()
    header = f"p cnf {circuit.variables} {len(circuit.clauses)}\n"
    return "".join([*_names(agenda), header, *_lines(circuit.clauses)])


def write_wcnf(agenda: Agenda, objective: Objective) -> str:
    """A MaxSAT problem whose optima are a scoring rule's outcomes, with a header that old solvers need too."""
    circuit, (costs, offset, factor) = agenda.feasible.cnf(), objective
    priced = np.flatnonzero(costs)
    pairs = list(zip((priced + 1).tolist(), costs[priced].tolist(), strict=True))
    top = 1 + sum(abs(cost) for _, cost in pairs)
    score = f"c score = {offset + factor * sum(min(cost, 0) for _, cost in pairs)} + {factor} * cost\n"
    header = f"p wcnf {circuit.variables} {len(circuit.clauses) + len(pairs)} {top}\n"
    hard = (f"{top} {line}" for line in _lines(circuit.clauses))
    soft = (f"{abs(cost)} {-variable if cost > 0 else variable} 0\n" for variable, cost in pairs)
    return "".join([*_names(agenda), score, header, *hard, *soft])
