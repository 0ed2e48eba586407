"""Work on whole columns of text, in a way that suits both a million rows and thousands of columns."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

# Columns are stacked up to this many cells, because a call for each would make a wide table crawl.
_STACK = 1 << 20
# Comparing a column with this many texts is faster than hashing it.
_FEW = 5
# The apostrophe that keeps a spreadsheet from running a cell as a formula.
_GUARDED = r"^'('*\s*[=+@-])"


def stacks(columns: Sequence[pl.Series]) -> Iterator[tuple[int, pl.Series]]:
    """Batches of text columns end to end, each with its number of columns."""
    step = max(1, _STACK // max(1, len(columns[0]))) if columns else 1
    for start in range(0, len(columns), step):
        batch = columns[start : start + step]
        yield len(batch), pl.concat(batch, rechunk=len(batch) > 1)


def _few_texts(cells: pl.Series) -> dict[str, pl.Series] | None:
    """Where each text stands, if the first rows have only a few and the other rows have no more."""
    texts = cells.head(1000).drop_nulls().unique(maintain_order=True)
    if len(texts) > _FEW:
        return None
    masks = {text: cells.eq_missing(text) for text in texts}
    return masks if sum(mask.sum() for mask in masks.values()) == cells.count() else None


def encoded(cells: pl.Series) -> tuple[list[str | None], NDArray[Any]]:
    """The distinct texts in the order of their first cells, then None; and each cell's index among those."""
    if (masks := _few_texts(cells)) is None:
        texts = cells.drop_nulls().unique(maintain_order=True)
        return [*texts.to_list(), None], cells.cast(pl.Enum(texts)).to_physical().fill_null(len(texts)).to_numpy()
    codes = np.full(len(cells), len(masks), np.uint8)
    for code, mask in enumerate(masks.values()):
        codes -= mask.cast(pl.UInt8).to_numpy() * np.uint8(len(masks) - code)
    return [*masks, None], codes


def own_codes(cells: pl.Series) -> tuple[list[str | None], NDArray[Any]]:
    """Like `encoded`, for booleans or a small enum, which need not be spelt out."""
    texts = cells.dtype.categories.to_list() if isinstance(cells.dtype, pl.Enum) else ["false", "true"]
    codes = cells.to_physical().cast(pl.UInt8).fill_null(len(texts)).to_numpy()
    used = [code for code in range(len(texts)) if code in codes] + [len(texts)]
    renumbered = np.zeros(len(texts) + 1, np.uint8)
    renumbered[used] = range(len(used))
    return [*(texts[code] for code in used[:-1]), None], renumbered.take(codes)


def cleaned(columns: Sequence[pl.Series], unguard: bool) -> list[pl.Series]:
    """The columns, those of strings without stray spaces and with null for an empty cell."""
    tidied = _tidied([column for column in columns if column.dtype == pl.String], unguard)
    return [next(tidied) if column.dtype == pl.String else column for column in columns]


def _tidied(columns: Sequence[pl.Series], unguard: bool) -> Iterator[pl.Series]:
    for count, cells in stacks(columns):
        texts = cells if (masks := _few_texts(cells)) is None else pl.Series(list(masks), dtype=pl.String)
        lengths = texts.str.strip_chars().str.len_bytes()
        is_tidy = lengths.min() != 0 and lengths.equals(texts.str.len_bytes())
        if not is_tidy or (unguard and texts.str.starts_with("'").any()):
            cells = cells.str.strip_chars()
            cells = cells.str.replace(_GUARDED, "${1}") if unguard else cells
            cells = cells.set((cells == "").fill_null(False), None)
        height = len(cells) // count
        yield from (cells.slice(at * height, height) for at in range(count))


def without_empty_rows(columns: Iterable[pl.Series]) -> tuple[list[pl.Series], NDArray[np.int64]]:
    """The columns, each named by its position, and the positions of the rows that are left."""
    frame = pl.DataFrame([column.alias(str(at)) for at, column in enumerate(columns)])
    if not frame.width or not all(column.has_nulls() for column in frame):
        return frame.get_columns(), np.arange(frame.height)
    kept = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    return frame.filter(kept).get_columns(), np.flatnonzero(kept.to_numpy())
