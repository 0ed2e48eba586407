"""Results that give each item a score."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ja_solver.report import Report, Reportable, Table
from prefs.inference.arcs import Floats, Indices

ROWS_SHOWN = 100


class ByItem(dict[str, Any]):
    """Ids are text, and a number finds the id that spells it."""

    def __missing__(self, item: object) -> Any:
        if isinstance(item, str):
            raise KeyError(item)
        return self[str(item)]


def shortened(table: Table) -> list[Table | str]:
    """A table as a report shows it."""
    if len(table.rows) <= ROWS_SHOWN:
        return [table]
    rest = f"{len(table.rows) - ROWS_SHOWN:,} more rows are in --json and in a table saved with -o."
    return [Table(table.header, table.rows[:ROWS_SHOWN], table.title), rest]


class Scored(Reportable):
    """Higher is better. Mappings list the best item first."""

    TITLES: ClassVar[dict[str, str]] = {
        "gppl": "Gaussian-process preference learning. Scores are in probit units, about the compared items' average.",
        "bradley-terry": "Bradley-Terry. Scores are log odds, about the compared items' average.",
        "pagerank": "PageRank. Scores add up to 1, and have no uncertainty.",
    }
    kind: str
    items: Sequence[str]

    @abstractmethod
    def values(self) -> Floats:
        """The scores, in the order of `items`."""

    @abstractmethod
    def errors(self) -> Floats | None:
        """Their standard deviations."""

    @abstractmethod
    def remarks(self) -> Sequence[str]:
        """How the input was read, and what it cannot tell."""

    @cached_property
    def _order(self) -> Indices:
        return np.argsort(-self.values(), kind="stable")

    @cached_property
    def ranking(self) -> list[str]:
        """The ids, best first."""
        return [self.items[item] for item in self._order.tolist()]

    @cached_property
    def scores(self) -> Mapping[str, float]:
        return ByItem(zip(self.ranking, self.values()[self._order].tolist(), strict=True))

    @cached_property
    def std(self) -> Mapping[str, float | None]:
        errors = self.errors()
        ordered = [None] * len(self.items) if errors is None else errors[self._order].tolist()
        return ByItem(zip(self.ranking, ordered, strict=True))

    def to_dict(self) -> dict[str, Any]:
        keys = {"model": self.kind, "scores": self.scores, "std": self.std, "ranking": self.ranking}
        return keys | {"notes": list(self.remarks())}

    def _score_table(self, digits: int) -> Table:
        """Equal scores share a rank."""
        values = self.values()[self._order]
        ranks = np.searchsorted(-values, -values - 1e-7 * max(values[0], 1e-2)) + 1
        rows = zip(ranks.tolist(), self.ranking, values.tolist(), self.std.values(), strict=True)
        if self.errors() is None:
            return Table(["rank", "id", "score"], [row[:3] for row in rows])
        shown = [(rank, item, round(score, digits) + 0.0, round(std or 0, digits)) for rank, item, score, std in rows]
        return Table(["rank", "id", "score", "std"], shown)

    def table(self) -> Table:
        return self._score_table(9)

    def report(self) -> Report:
        return Report([*shortened(self._score_table(2)), "\n".join([self.TITLES[self.kind], *self.remarks()])])


@dataclass(frozen=True, repr=False, eq=False)
class Scores(Scored):
    """Scores that were worked out once. `pairs` has rows of left, right, and the chance that left wins."""

    kind: str
    items: Sequence[str]
    mean: Floats
    deviation: Floats | None = None
    pairs: Sequence[tuple[str, str, float]] | None = None
    notes: tuple[str, ...] = ()

    def values(self) -> Floats:
        return self.mean

    def errors(self) -> Floats | None:
        return self.deviation

    def remarks(self) -> Sequence[str]:
        return self.notes

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | ({} if self.pairs is None else {"pairs": self.table().records()})

    def table(self) -> Table:
        return super().table() if self.pairs is None else Table(["left", "right", "probability"], self.pairs)

    def report(self) -> Report:
        if self.pairs is None:
            return super().report()
        return Report([*shortened(self.table()), "\n".join(["The probability is that of left winning.", *self.notes])])
