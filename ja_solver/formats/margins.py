"""What stands around a table's data in a spreadsheet: a title, the header, a row of units, totals and footnotes."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ja_solver.model.names import loose

Cells = Sequence[str | None]

HEADER_WITHIN = 30
_SUMMARIES = frozenset({"total", "totals", "grandtotal", "sum", "average", "avg", "mean", "averagerank", "meanrank"})
_UNIT = re.compile(r":?[-–—]+:?|\(\D{1,12}\)|\[\D{1,12}\]|[%$€£]|EUR|USD|GBP")
_FOOTNOTE = re.compile(r"(?i)(?:sources?|notes?|exported|generated|downloaded|created|printed)\b:? .|[#*©]\s?\w+ \w")
# Averages are typed or saved with as little as one decimal.
_ROUNDING = 0.0501


def heading(name: object) -> str:
    """A column's name without what people vary: case, spaces, hyphens and underscores."""
    return loose(name).replace(" ", "").replace("_", "").replace("-", "")


# The first rows of a wide table repeat the same few texts.
_heading_of_cell = lru_cache(4096)(heading)


def matches(cells: Iterable[str | None], expected: set[str]) -> int:
    """How many of the expected headings are among the cells."""
    return len(expected.intersection(map(_heading_of_cell, set(filter(None, cells))))) if expected else 0


def header_row(rows: Sequence[Cells], numbers: Sequence[int], expected: set[str]) -> int:
    """Which of a table's first rows is its header. `numbers` has their places among the empty rows too.

    It is the first of the rows that lead without a break to the widest, and are more than half as wide. Expected
    headings point to another row if all above it are narrower, or if it has several and that one has none.
    """
    widths = _widths(rows)
    first = widest = widths.index(max(widths))
    while first and 2 * widths[first - 1] > widths[widest] and numbers[first - 1] + 1 == numbers[first]:
        first -= 1
    scores = [matches(row, expected) for row in rows]
    named = scores.index(max(scores))
    if scores[named] == scores[first]:
        return named if scores[named] and 2 * widths[named] > widths[widest] and widths[named] > 2 else first
    below_titles = all(
        width == 1 or width < widths[named] or str(row[0]).startswith("# ")
        for row, width in zip(rows, widths[:named], strict=False)
    )
    if scores[named] > 1:
        return named if below_titles or not scores[first] else first
    return named if below_titles and named <= widest + 2 and widths[named] >= min(2, widths[widest]) else first


def _widths(rows: Sequence[Cells]) -> list[int]:
    """The number of filled cells in each row. A header's empty corner counts as one."""
    filled = np.array([[cell is not None for cell in row] for row in rows])
    filled = filled[:, filled.any(0)]
    filled[:, 0] |= filled[:, 1:].all(1)
    widths: list[int] = filled.sum(1).tolist()
    return widths


def is_units(row: Cells) -> bool:
    """Whether the row has only dashes and units in brackets, as one below a header may."""
    return all(_UNIT.fullmatch(cell) for cell in row if cell)


def is_footnote(row: Cells) -> bool:
    """Whether the row is one cell that opens as a note below a table does, like `Source: our survey`."""
    filled = list(filter(None, row))
    return len(filled) == 1 and bool(_FOOTNOTE.match(filled[0]))


def is_summary(title: object) -> bool:
    """Whether a row or column with this title would hold totals or averages."""
    return heading(title).rstrip(":") in _SUMMARIES


def sums_up(stated: NDArray[np.float64], values: NDArray[np.float64]) -> bool:
    """Whether most of the stated numbers are the sums, or the means, of the columns of `values`. NaN is a gap."""
    counts, sums = (~np.isnan(values)).sum(0), np.nansum(values, 0)
    compared = ~np.isnan(stated) & (counts > 0)
    return any(
        2 * np.isclose(stated, actual, atol=_ROUNDING)[compared].sum() > compared.sum()
        for actual in (sums, sums / np.maximum(counts, 1))
    )
