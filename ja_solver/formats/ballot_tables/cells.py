"""The cells of a table of rankings, coded so that each distinct text is looked at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ja_solver.errors import InputError, excerpt
from ja_solver.formats.tables import Sheet
from ja_solver.model.names import loose

_GAPS = frozenset({"-", "–", "—", "n/a", "#n/a"})
# These could be names, but not ranks.
_MISSING_NUMBERS = frozenset({"na", "nan", "null", "none", "nr", "unranked"})


def is_gap(text: str | None) -> bool:
    """Whether a cell is empty, or says so."""
    return text is None or text.lower() in _GAPS


def number(text: str | None) -> float | None:
    """The number in a cell such as `2`, `2,5`, `=2` or `2nd`; NaN for a gap; None for anything else."""
    if text is None or is_gap(text) or (plain := loose(text)) in _MISSING_NUMBERS:
        return math.nan
    plain = plain[:-2] if plain.endswith(("st", "nd", "rd", "th")) else plain.strip("=#")
    try:
        value = float(plain.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in plain else None


@dataclass(frozen=True, eq=False)
class Block:
    """Some columns of a sheet. Each cell is the index of its text."""

    sheet: Sheet
    columns: Sequence[int]
    texts: list[str | None]
    codes: NDArray[np.int32]
    is_turned: bool = False

    @classmethod
    def of(cls, sheet: Sheet, columns: Sequence[int]) -> "Block":
        """These columns, as they stand in the sheet."""
        indices: dict[str | None, int] = {}
        batches = [
            np.array([indices.setdefault(text, len(indices)) for text in texts], np.int32)[codes]
            for texts, codes in sheet.coded(columns)
        ]
        return cls(sheet, columns, list(indices), np.concatenate(batches).T)

    @property
    def titles(self) -> list[str]:
        """The columns' headings."""
        return [self.sheet.header[column] for column in self.columns]

    @cached_property
    def gaps(self) -> NDArray[np.bool_]:
        """Which cells are gaps."""
        return np.array(list(map(is_gap, self.texts)))[self.codes]

    def column(self, at: int) -> list[str | None]:
        """The texts in one column."""
        return [self.texts[code] for code in self.codes[:, at].tolist()]

    def without(self, at: int) -> "Block":
        """The block without one column, and without the texts that only it has."""
        codes = np.delete(self.codes, at, 1)
        used = np.zeros(len(self.texts), bool)
        used[codes] = True
        texts = [text for text, is_used in zip(self.texts, used.tolist(), strict=True) if is_used]
        columns = [*self.columns[:at], *self.columns[at + 1 :]]
        return Block(self.sheet, columns, texts, (used.cumsum(dtype=np.int32) - 1)[codes])

    def turned(self) -> "Block":
        """The block with its rows as columns."""
        return replace(self, codes=self.codes.T, is_turned=not self.is_turned)

    def where(self, row: int, at: int) -> str:
        """A cell's place in the file."""
        row, at = (at, row) if self.is_turned else (row, at)
        return self.sheet.where(row, self.columns[at])

    def share_of_numbers(self) -> float:
        """How many of the filled cells are numbers."""
        numeric = np.array([number(text) is not None for text in self.texts])[self.codes[~self.gaps]]
        return float(numeric.mean()) if numeric.size else 1.0

    def values(self) -> NDArray[np.float64]:
        """The cells' numbers, with NaN for any other cell."""
        return np.array(list(map(number, self.texts)), np.float64)[self.codes]

    def order(self, cells: str) -> NDArray[np.float64]:
        """For `ranks` or `scores`, numbers of which the lowest is best; for `groups`, equal ones. NaN is a gap."""
        if cells == "groups":
            groups: dict[str | None, int] = {}
            # A single letter's case may be all that tells two labels apart.
            keys = (loose(text) if text and len(text) > 1 else text for text in self.texts)
            labels = np.array([groups.setdefault(key, len(groups)) for key in keys])
            return np.where(self.gaps, np.nan, labels[self.codes])
        numbers = list(map(number, self.texts))
        wrong = np.array([value is None or (cells == "ranks" and value < 0) for value in numbers])
        if wrong.any():
            row, at = np.argwhere(wrong[self.codes])[0].tolist()
            mend = "Write 1 for the best" if cells == "ranks" else "Write a number"
            text = excerpt(self.texts[self.codes[row, at]])
            raise InputError(f"{self.where(row, at)}: {text} is no {cells[:-1]}. {mend}, and leave a gap blank.")
        return self.values() if cells == "ranks" else -self.values()
