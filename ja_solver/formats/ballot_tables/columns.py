"""Which columns of a table of ballots are what, as far as their headings tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import NamedTuple

import polars as pl

from ja_solver.errors import InputError, listing
from ja_solver.exact import Scaled
from ja_solver.formats.tables import SAMPLE_ROWS, Sheet, heading
from ja_solver.model import Agenda, PairAgenda
from ja_solver.model.judgments import are_answers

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
_REMARKS = re.compile(r"(remark|note|comment)s?|timestamp|email(address)?|(start|completion|lastmodified)time")
# Forms head each column of a grid with the question, and then its own name in brackets.
_IN_A_GRID = re.compile(r"(.*)\[(.+)\]", re.DOTALL)
HEADINGS = (*VOTER, *WEIGHT, *ALTERNATIVE, *ELEMENT, *RANK, *WRITTEN, *_VALUES["groups"], "1st", "rank 1", "choice 1")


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
    skipped: tuple[int, ...]

    @classmethod
    def of(cls, sheet: Sheet, agenda: Agenda | None) -> "Columns":
        """A column that the agenda names is one of the others, even if it is called `weight`."""
        sheet = _without_question(sheet, agenda)
        voter, weight = (sheet.find(*(name for name in role if not is_in(agenda, name))) for role in (VOTER, WEIGHT))
        others, remarks = [], []
        for column, title in enumerate(sheet.header):
            if _REMARKS.fullmatch(heading(title)) and not is_in(agenda, title) and _is_prose(sheet, column, agenda):
                remarks.append(column)
            elif column not in (voter, weight):
                others.append(column)
        if not others:
            raise InputError("there are no ballots in it.")
        columns = cls(sheet, voter, weight, others, tuple(remarks))
        if voter is not None and heading(sheet.header[voter]) == "voters":
            columns.refuse_counts_as_names(voter)
        return columns

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out of the table."""
        names = [self.sheet.column_name(column).removeprefix("column ") for column in sorted(self.skipped)]
        return (*self.sheet.notes, *[f"Skipped the column{'s' * (len(names) > 1)} {listing(names)}."] * bool(names))

    @property
    def titles(self) -> list[str]:
        """The headings of the other columns."""
        return [self.sheet.header[column] for column in self.others]

    def headed(self, *names: str) -> int | None:
        """The other column that has one of these headings."""
        column = self.sheet.find(*names)
        return column if column in self.others else None

    def sample(self, column: int) -> list[str]:
        """The filled cells among a column's first."""
        return list(filter(None, self.sheet.first_texts(column)))

    def skipping(self, columns: Sequence[int]) -> "Columns":
        """These columns, once some of the others have turned out to hold no ballots."""
        for column in columns:
            self.refuse_misspelt_weight(column)
        others = [other for other in self.others if other not in columns]
        return replace(self, others=others, skipped=(*self.skipped, *columns))

    def refuse_misspelt_weight(self, column: int) -> None:
        """Refuse a column of numbers that is headed nearly like the weights, since they must not get lost."""
        title = heading(self.sheet.header[column])
        near = ["weight"] if "weight" in title else get_close_matches(title[:20], WEIGHT, n=1, cutoff=0.8)
        if near and self.weight is None and not self.sheet.floats(column).is_null().all():
            name = self.sheet.column_name(column)
            raise InputError(f"the {name} fits no ballot. Did you mean {near[0]!r}? To have it skipped, head it notes.")

    def refuse_counts_as_names(self, column: int) -> None:
        """Refuse numbers as the voters' names, unless they count up or are headed like an id."""
        title = heading(self.sheet.header[column])
        if self.weight is None and not (title and title in NAMELESS) and not title.endswith("id"):
            numbers = self.sheet.floats(column)
            if not numbers.has_nulls() and not (numbers.diff() == 1).all():
                name = self.sheet.column_name(column)
                raise InputError(f"the {name} may name voters or count them. Head it voter or count.")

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
                if self.voter is not None and rest and self.sheet.columns[self.voter].n_unique() == len(self.sheet):
                    # With one row for each voter, `project` and `score` are two of the alternatives.
                    return None
                if self.voter is not None:
                    return Long(self.skipping(rest), alternative, value, cells)
                named = rest if len(rest) == 1 else [at for at in rest if heading(self.sheet.header[at]) == "name"]
                if len(named) == 1:
                    return self.with_voter(named[0]).long()
        return None


def is_in(agenda: Agenda | None, name: str) -> bool:
    """Whether the agenda has an issue, an alternative or an element of this name."""
    if agenda is None:
        return False
    return (agenda.names.find(name) if isinstance(agenda, PairAgenda) else agenda.find(name)) is not None


def _without_question(sheet: Sheet, agenda: Agenda | None) -> Sheet:
    """The sheet with `fig` for each heading like `Rank the fruit [fig]`, if those share their question."""
    found = [_IN_A_GRID.fullmatch(title) for title in sheet.header]
    questions = [parts[1] for parts in found if parts]
    if len(questions) < 2 or len(set(questions)) > 1 or not questions[0].endswith(" "):
        return sheet
    if any(is_in(agenda, parts[0]) for parts in found if parts):
        return sheet
    return replace(
        sheet, header=[parts[2] if parts else title for parts, title in zip(found, sheet.header, strict=True)]
    )


def _is_prose(sheet: Sheet, column: int, agenda: Agenda | None) -> bool:
    """Whether a column of remarks cannot be an issue or an alternative that happens to be called so."""
    cells = sheet.text(column).drop_nulls().head(SAMPLE_ROWS)
    numbers = not cells.cast(pl.Float64, strict=False).has_nulls()
    return agenda is not None or cells.is_empty() or not (numbers or are_answers(cells.to_list()))
