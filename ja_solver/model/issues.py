"""An agenda's issues and helpers as users give them, turned into names and definitions."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from ja_solver.errors import InputError, excerpt
from ja_solver.logic import Atom, Formula, as_formula, quote
from ja_solver.logic.formula import is_name
from ja_solver.model.names import Names


class Issues(NamedTuple):
    """The issues' names, the formula of each that is no atom, and how a scenario writes them if not by name."""

    names: Names
    definitions: dict[str, Formula]
    written: list[str] | dict[str, str] | None = None


def declare(issues: Iterable[Any] | Mapping[str, Any] | Names) -> Issues:
    """From formulas, from a mapping of names to formulas, or from the `Names` of plain atoms."""
    declared = Issues(issues, {}) if isinstance(issues, Names) else _of_formulas(issues)
    if not declared.names.names:
        raise InputError("there must be at least one.")
    uses = {name: list(map(label, formula.atoms())) for name, formula in declared.definitions.items()}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        raise InputError(f"{excerpt(error.args[1][0])} is defined by itself. Give the issue another name.") from None
    return declared


def _of_formulas(issues: Iterable[Any] | Mapping[str, Any]) -> Issues:
    given = list(map(str, issues)) if isinstance(issues, Mapping) else None
    names, written, definitions = [], [], {}
    for number, source in enumerate(issues.values() if isinstance(issues, Mapping) else several(issues)):
        formula = as_formula(source)
        itself = label(formula.detail) if isinstance(formula.detail, Atom) else None
        written.append(as_written(source, formula))
        names.append(name := given[number] if given else itself or written[-1])
        if not name.strip():
            raise InputError("each needs a name.")
        if name != itself:
            definitions[name] = formula
    return Issues(Names("issue", names), definitions, dict(zip(names, written, strict=True)) if given else written)


def as_written(source: object, formula: Formula) -> str:
    """The user's own text for a formula, where they gave text."""
    return source.strip() if isinstance(source, str) else str(formula)


def several(values: Any) -> Iterable[Any]:
    """The values of a list, or a lone formula as one."""
    if isinstance(values, Mapping):
        raise InputError("this must be a list, not a table.")
    if isinstance(values, set | frozenset):
        return sorted(values, key=str)
    values = values.item() if isinstance(values, np.ndarray) and not values.ndim else values
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        return [] if values is None else [values]
    return values


def label(name: Atom) -> str:
    """What tables and messages call an atom."""
    return str(name) if name.arguments else name.name


def label_of(source: object) -> str:
    """The label of the atom that the text spells, or else the text itself."""
    if isinstance(source, str) and is_name(source):
        return source
    if source is None or (isinstance(source, Iterable) and not isinstance(source, str)):
        raise InputError(f"{excerpt(source)} is no name.")
    try:
        detail = as_formula(source).detail
    except InputError:
        detail = None
    if not str(source).strip():
        raise InputError("a name cannot be empty.")
    return label(detail) if isinstance(detail, Atom) else str(source)


def is_atom(name: str) -> bool:
    """Whether a label can stand in a formula as it is, like `valid` and `p(a, b)`."""
    if not name.endswith(")"):
        return is_name(name)
    try:
        detail = as_formula(name).detail
    except InputError:
        return False
    return isinstance(detail, Atom) and str(detail) == name


def spelt(name: str) -> str:
    """A label as a formula must spell it."""
    return name if is_atom(name) else quote(name)
