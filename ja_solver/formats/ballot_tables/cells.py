"""The cells of a table of rankings, coded so that each distinct text is looked at once."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ja_solver.errors import InputError, excerpt
from ja_solver.formats.ballot_tables.spellings import spelling
from ja_solver.formats.numerals import Ambiguous, plain_numerals
from ja_solver.formats.tables import Sheet, heading
from ja_solver.model.names import loose

_GAPS = frozenset({"-", "–", "—", "n/a", "#n/a"})
# These could be names, but not ranks.
_MISSING_NUMBERS = frozenset({"na", "nan", "null", "none", "nr", "unranked"})
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_CHOICE = "(?:rank|place|choice|position|pref|preference|#)"
PLACE = re.compile(rf"{_CHOICE}?(?P<number>[0-9]{{1,6}}|{'|'.join(_ORDINALS)})(?P<ending>st|nd|rd|th|\.)?{_CHOICE}?")


def is_gap(text: str | None) -> bool:
    """Whether a cell is empty, or says so."""
    return text is None or text.lower() in _GAPS


def place_of(title: object) -> int | None:
    """The number in a heading such as `2`, `2nd`, `second choice` or `Rank 2`."""
    if not (found := PLACE.fullmatch(heading(title))):
        return None
    return int(found["number"]) if found["number"].isdigit() else _ORDINALS.index(found["number"]) + 1


def number(text: str | None) -> float | None:
    """The number in a cell such as `2`, `2,5`, `=2`, `80%` or `2nd choice`; NaN for a gap; None for anything else."""
    if text is None or is_gap(text) or (plain := loose(text)) in _MISSING_NUMBERS:
        return math.nan
    try:
        value = float(plain.strip("=#%").replace(",", ".").replace("−", "-"))
    except ValueError:
        # An alternative may well be called `Choice 2` or `1-2`, but hardly `2nd choice`.
        return place_of(plain) if re.match(rf"\d+(st|nd|rd|th)\b|({'|'.join(_ORDINALS)}) ", plain) else None
    return value / (100 if plain.endswith("%") else 1) if math.isfinite(value) and "_" not in plain else None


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

    @cached_property
    def _numbers(self) -> NDArray[np.float64]:
        """Each text's number, with NaN for a gap and infinity for anything else."""
        texts = pl.Series(self.texts, dtype=pl.String)
        try:
            texts = plain_numerals(texts)
        except Ambiguous as doubt:
            raise InputError(f"{self._first_place(self.codes == doubt.row)}: {doubt}") from None
        numbers = texts.cast(pl.Float64, strict=False).to_numpy(writable=True)
        for at in np.flatnonzero(~np.isfinite(numbers)).tolist():
            numbers[at] = math.inf if (value := number(texts[at])) is None else value
        return numbers

    def _first_place(self, cells: NDArray[np.bool_]) -> str:
        return self.where(*np.argwhere(cells)[0].tolist())

    def share_of_numbers(self) -> float:
        """How many of the filled cells are numbers."""
        counts = np.bincount(self.codes.ravel("K"), minlength=len(self.texts))
        filled = counts[~np.isnan(self._numbers)].sum()
        return float(counts[np.isfinite(self._numbers)].sum() / filled) if filled else 1.0

    def values(self) -> NDArray[np.float64]:
        """The cells' numbers, with NaN for any other cell."""
        return np.where(np.isinf(self._numbers), np.nan, self._numbers)[self.codes]

    def order(self, cells: str) -> NDArray[np.float64]:
        """For `ranks` or `scores`, numbers of which the lowest is best; for `groups`, equal ones. NaN is a gap."""
        if cells == "groups":
            groups: dict[str | None, int] = {}
            # A single letter's case may be all that tells two labels apart.
            keys = (spelling(text) if text and len(text) > 1 else text for text in self.texts)
            labels = np.array([groups.setdefault(key, len(groups)) for key in keys])
            return np.where(self.gaps, np.nan, labels[self.codes])
        wrong = np.isinf(self._numbers) | (self._numbers < 0) & (cells == "ranks")
        if wrong.any() and (marked := wrong[self.codes]).any():
            mend = "Write 1 for the best" if cells == "ranks" else "Write a number"
            text = excerpt(self.texts[self.codes[marked][0]])
            raise InputError(f"{self._first_place(marked)}: {text} is no {cells[:-1]}. {mend}, and leave a gap blank.")
        return self.values() if cells == "ranks" else -self.values()
