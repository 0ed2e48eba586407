"""How a source is laid out, and the rows of answers that every kind of source becomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from ja_solver.errors import InputError, unknown

ITEM = ("item", "task", "item_id", "task_id")
ANNOTATOR = ("annotator", "worker", "annotator_id", "worker_id", "rater", "coder")
LABEL = ("label", "answer")
ORIENTATIONS = ("items-in-rows", "annotators-in-rows")
CASES = ("ignore", "keep")


class NoLabels(InputError):
    """A source has no rows of labels, which is no fault to a caller who is still collecting them."""


@dataclass(frozen=True)
class Layout:
    """The options of every reader of labels."""

    # The names of columns. Several columns together may name an item.
    item: str | Sequence[str] | None = None
    annotator: str | None = None
    label: str | None = None
    question: str | None = None
    # The orientation of a wide sheet.
    wide: str | None = None
    # Its columns that hold no labels.
    ignore: Sequence[str] = ()
    # What separates the ticked choices in a cell, and the steps of a path in a taxonomy.
    choices: str | None = None
    taxonomy: str | None = None
    # Whether labels that differ only in letter case are one label.
    case: str | None = None
    # Texts that mean no label, as an empty cell does.
    missing: Sequence[str] = ()
    # Further columns that say something of each item.
    keep: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("ignore", "missing", "keep"):
            if isinstance(one := getattr(self, name), str):
                object.__setattr__(self, name, [one])
        if self.wide not in (None, *ORIENTATIONS):
            raise unknown("orientation", self.wide, ORIENTATIONS)
        if self.case not in (None, *CASES):
            raise unknown("treatment of case", self.case, CASES)
        if "" in (self.choices, self.taxonomy):
            raise InputError("a separator cannot be empty.")

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Layout":
        """From a caller's keywords, any of which may be misspelt."""
        for name in options.keys() - cls.__annotations__.keys():
            raise unknown("option", name, cls.__annotations__)
        return cls(**options)

    @property
    def item_columns(self) -> Sequence[str]:
        """The columns named for the item."""
        return [self.item] if isinstance(self.item, str) else self.item or []


@dataclass
class Responses:
    """A row for each time that an annotator saw an item."""

    item: pl.Series
    annotator: pl.Series
    # Under each field's name, its cells: single labels, lists of choices, or lists of paths.
    fields: dict[str, pl.Series]
    # Where given, the question that each row answers in the only field.
    question: pl.Series | None = None
    kept: dict[str, pl.Series] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
