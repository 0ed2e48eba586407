"""Which columns of a table of ballots are what, as far as their headings tell."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import polars as pl

from ja_solver.errors import InputError, excerpt, listing
from ja_solver.exact import Scaled
from ja_solver.formats.tables import Sheet, heading
from ja_solver.model import Agenda, PairAgenda
from ja_solver.model.judgments import are_answers
from ja_solver.model.names import Names

VOTER = ("voter", "voters", "voter id", "judge", "agent", "respondent", "participant", "reviewer", "expert", "ranker")
WEIGHT = ("weight", "weights", "count", "votes", "frequency")
ALTERNATIVE = ("alternative", "alternatives", "candidate", "item", "option", "proposal", "project")
ELEMENT = ("element", "elements")
RANK = ("rank", "place", "position")
WRITTEN = ("ballot", "ranking", "order", "preference", "preferences", "vote", "partition")
# Headings that could be those of voters or of alternatives. Saved results number their rows under `outcome`.
NAMELESS = ("", "id", "name", "#", "no.", "outcome", "unnamed:0")
# What the third column of a long table holds, by its heading.
_VALUES = {"ranks": (*RANK, "ranking"), "scores": ("score", "rating", "points"), "groups": ("group", "cluster")}
_REMARKS = {"remark", "remarks", "note", "notes", "comment", "comments", "timestamp", "email", "emailaddress"}
HEADINGS = (*VOTER, *WEIGHT, *ALTERNATIVE, *ELEMENT, *RANK, *WRITTEN, *_VALUES["groups"])


class Long(NamedTuple):
    """A table with a row for each voter and alternative: what its values are, and its columns."""

    columns: "Columns"
    alternative: int
    value: int
    cells: str


@dataclass(frozen=True, eq=False)
class Columns:
    """A sheet's columns of voters and of weights, if it has them, and the `others` that hold the ballots."""

    sheet: Sheet
    voter: int | None
    weight: int | None
    others: list[int]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, sheet: Sheet, agenda: Agenda | None) -> "Columns":
        """A column that the agenda names is one of the others, even if it is called `weight`."""
        own = (
            agenda.names if isinstance(agenda, PairAgenda) else Names("issue", () if agenda is None else agenda.issues)
        )
        voter, weight = (sheet.find(*(name for name in role if own.find(name) is None)) for role in (VOTER, WEIGHT))
        if voter is not None and weight is None and heading(sheet.header[voter]) == "voters":
            numbers = sheet.floats(voter)
            if len(sheet) and not numbers.has_nulls() and not (numbers.diff() == 1).all():
                raise InputError("the column 'voters' may name voters or count them. Head it voter or count.")
        others, remarks = [], []
        for column, title in enumerate(sheet.header):
            if heading(title) in _REMARKS and own.find(title) is None and _is_prose(sheet, column, agenda):
                remarks.append(excerpt(title))
            elif column not in (voter, weight):
                others.append(column)
        if not others:
            raise InputError("there are no ballots in it.")
        notes = [f"Skipped the column{'s' * (len(remarks) > 1)} {listing(remarks)}."] if remarks else []
        return cls(sheet, voter, weight, others, (*sheet.notes, *notes))

    @property
    def titles(self) -> list[str]:
        """The headings of the other columns."""
        return [self.sheet.header[column] for column in self.others]

    def headed(self, *names: str) -> int | None:
        """The other column that has one of these headings."""
        column = self.sheet.find(*names)
        return column if column in self.others else None

    def with_voter(self, column: int) -> "Columns":
        """These columns, once one of the others has turned out to name the voters."""
        return replace(self, voter=column, others=[other for other in self.others if other != column])

    def voters(self) -> pl.Series | None:
        """Each row's voter."""
        return None if self.voter is None else self.sheet.text(self.voter)

    def weights(self) -> Scaled | None:
        """Each row's exact weight."""
        if self.weight is None:
            return None
        weights = self.sheet.exact(self.weight)
        if (weights.counts < 0).any():
            where = self.sheet.where(int(weights.counts.argmin()), self.weight)
            raise InputError(f"{where}: a weight cannot be negative.")
        return weights

    def long(self) -> Long | None:
        """The table as a long one, if it has those three columns. A lone third column is the voters'."""
        if (alternative := self.headed(*ALTERNATIVE, *ELEMENT)) is None:
            return None
        for cells, names in _VALUES.items():
            if (value := self.headed(*names)) is not None:
                rest = [column for column in self.others if column not in (alternative, value)]
                if self.voter is not None:
                    return Long(self, alternative, value, cells)
                if len(rest) == 1:
                    return Long(self.with_voter(rest[0]), alternative, value, cells)
        return None


def _is_prose(sheet: Sheet, column: int, agenda: Agenda | None) -> bool:
    """Whether a column of remarks cannot be an issue or an alternative that happens to be called so."""
    cells = sheet.text(column).drop_nulls().head(200)
    numbers = not cells.cast(pl.Float64, strict=False).has_nulls()
    return agenda is not None or cells.is_empty() or not (numbers or are_answers(cells.to_list()))
