"""One result for each group of votes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ja_solver.report import Report, Reportable, Table


@dataclass(frozen=True, repr=False, eq=False)
class Grouped(Reportable):
    """`groups` maps each value of the column `by` to its own result."""

    by: str
    groups: Mapping[str, Reportable]
    notes: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        return max(result.exit_status for result in self.groups.values())

    def to_dict(self) -> dict[str, Any]:
        groups = {name: result.to_dict() for name, result in self.groups.items()}
        return {"by": self.by, "groups": groups, "notes": list(self.notes)}

    def table(self) -> Table:
        tables = {name: result.table() for name, result in self.groups.items()}
        rows = [[name, *row] for name, table in tables.items() for row in table.rows]
        return Table([self.by, *next(iter(tables.values())).header], rows)

    def report(self) -> Report:
        parts = [part for name, one in self.groups.items() for part in (f"{self.by}: {name}", *one.report().parts)]
        return Report([*parts, "\n".join(self.notes)])
