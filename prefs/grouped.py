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
        keys: dict[str, Any] = {"by": self.by, "groups": groups, "notes": list(self.notes)}
        # Where each item has one group, its id is enough to find its score.
        items = [item for group in groups.values() for item in group.get("scores", ())]
        for key in ("scores", "std") if 0 < len(items) == len(set(items)) else ():
            keys[key] = {item: value for group in groups.values() for item, value in group[key].items()}
        return keys

    def table(self) -> Table:
        tables = {name: result.table() for name, result in self.groups.items()}
        rows = [[name, *row] for name, table in tables.items() for row in table.rows]
        return Table([self.by, *next(iter(tables.values())).header], rows)

    def report(self) -> Report:
        parts = [part for name, one in self.groups.items() for part in (f"{self.by}: {name}", *one.report().parts)]
        return Report([*parts, "\n".join(self.notes)])
