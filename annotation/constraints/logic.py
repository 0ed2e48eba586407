"""The constraints file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from ja_solver.errors import InputError, excerpt, located, unknown
from ja_solver.formats.files import read_toml
from ja_solver.logic import Formula, parse

RELATIONS = ("same", "order")


class Statement(NamedTuple):
    """A formula as the user wrote it. A count holds in each group of items that agree on the column `per`."""

    text: str
    formula: Formula
    per: str | None = None


@dataclass(frozen=True)
class Logic:
    """The keys of a constraints file."""

    constraints: Sequence[Statement] = ()
    across: Sequence[Statement] = ()
    counts: Sequence[Statement] = ()
    transitive: str | None = None
    # The two columns that name a pair's elements, or what separates them in the item's name.
    pairs: Sequence[str] | str = ("left", "right")
    # The atom that says that a pair is related.
    related: str | None = None

    @property
    def columns(self) -> list[str]:
        """The columns of the labels' table that the constraints need."""
        ends = self.pairs if self.transitive and not isinstance(self.pairs, str) else ()
        return list(dict.fromkeys([*ends, *(count.per for count in self.counts if count.per)]))


def read_logic(source: Any) -> Logic:
    """From a TOML file, a mapping of its keys, or a list of formulas for every item."""
    if isinstance(source, Logic):
        return source
    if isinstance(source, str | os.PathLike):
        with located(source):
            return _of_keys(read_toml(source))
    if not isinstance(source, Mapping | list | tuple):
        raise InputError("constraints must be a path, a list of formulas, or the keys of a constraints file.")
    return _of_keys(source if isinstance(source, Mapping) else {"constraints": source})


def _of_keys(keys: Mapping[str, Any]) -> Logic:
    names = [field.name for field in fields(Logic)]
    for key in keys:
        if key not in names:
            raise unknown("key", key, names)
    if not keys:
        raise InputError('it has no constraints. Write, say: constraints = ["cat -> animal"]')
    relation, pairs, related = keys.get("transitive"), keys.get("pairs", Logic.pairs), keys.get("related")
    if relation is not None and str(relation).lower() not in RELATIONS:
        raise unknown("kind of transitivity", relation, RELATIONS)
    if relation is None and keys.keys() & {"pairs", "related"}:
        raise InputError('pairs need a relation: transitive = "same" or transitive = "order".')
    two_names = isinstance(pairs, list | tuple) and [type(name) for name in pairs] == [str, str]
    if not (two_names or (isinstance(pairs, str) and pairs)):
        raise InputError('pairs must name two columns, as in ["left", "right"], or the separator in an item\'s name.')
    per_item, across, counts = (_statements(key, keys.get(key, [])) for key in names[:3])
    return Logic(per_item, across, counts, relation and relation.lower(), pairs, related and str(related))


def _statements(key: str, entries: Any) -> list[Statement]:
    statements = []
    for entry in entries if isinstance(entries, list | tuple) else [entries]:
        text, per = entry, None
        if key == "counts" and isinstance(entry, Mapping) and entry.keys() == {"formula", "per"}:
            text, per = entry["formula"], str(entry["per"])
        if not isinstance(text, str):
            tables = ', or tables like { formula = "best = 1", per = "query" }' if key == "counts" else ""
            raise InputError(f"{key} must be a list of formulas in quotes{tables}.")
        with located(key):
            formula = parse(text)
        if key == "counts" and (formula.connective != "linear" or "!=" in text or "≠" in text):
            raise InputError(f"the count {excerpt(text)} must be a comparison by <, <=, =, >= or >, like spam <= 100.")
        statements.append(Statement(f"{text} per {per}" if per else text, formula, per))
    return statements
