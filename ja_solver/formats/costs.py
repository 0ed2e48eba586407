"""A table of what each issue costs."""

from fractions import Fraction
from typing import Any

from ja_solver.formats.tables import read_table
from ja_solver.model.names import Names

_ISSUE = ("issue", "project", "name", "id")
_COST = ("cost", "price", "amount")


def read_costs(source: Any) -> dict[str, Fraction]:
    """Each issue's cost, from the columns `issue` (or `project`) and `cost`. Other columns are free."""
    sheet = read_table(source, [*_ISSUE, *_COST])
    names = Names("issue", sheet.filled(sheet.require(*_ISSUE))).names
    counts, unit = sheet.exact(sheet.require(*_COST))
    return {name: count * unit for name, count in zip(names, counts.tolist(), strict=True)}
