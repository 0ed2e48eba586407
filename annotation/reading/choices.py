"""Multiple choices and paths in a taxonomy, as yes/no questions."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from annotation.labels import Codes
from annotation.reading.layout import Layout

_QUOTED_LIST = r"""^\[\s*(["'].*["'])?\s*\]$"""
_QUOTED = r""""[^"]*"|'[^']*'"""


class Tag(NamedTuple):
    """A choice or a node of a taxonomy, the rows that tick it, and the name of the node above it."""

    name: str
    rows: Codes
    parent: str | None


def as_paths(cells: pl.Series, layout: Layout) -> pl.Series | None:
    """For each cell a list of paths, each a list of steps. None if the cells are single labels."""
    if _are_written_lists(cells):
        cells = cells.str.extract_all(_QUOTED).list.eval(pl.element().str.slice(1).str.head(-1))
    if cells.dtype == pl.List(pl.List(pl.String)):
        return cells
    if not isinstance(cells.dtype, pl.List):
        if not (layout.choices or layout.taxonomy):
            return None
        cells = cells.cast(pl.String).str.split(layout.choices or "\0")
    return cells.cast(pl.List(pl.String)).list.eval(pl.element().str.split(layout.taxonomy or "\0"))


def _are_written_lists(cells: pl.Series) -> bool:
    """Whether the cells are lists as JSON or Python writes them. The first cell nearly always settles it."""
    if cells.dtype != pl.String or cells.null_count() == len(cells):
        return False
    return (cells[0] or cells.drop_nulls()[0]).startswith("[") and bool(cells.str.contains(_QUOTED_LIST).all())


def tags(paths: pl.Series, ignore_case: bool) -> list[Tag]:
    """Every node that some path passes. It is known by its last step, or where two share that, by its path."""
    rows_of: dict[tuple[str, ...], list[Codes]] = {}
    spelling: dict[str, str] = {}
    ticks = paths.to_frame("path").with_row_index("row").explode("path", empty_as_null=True).drop_nulls()
    for path, rows in ticks.group_by("path", maintain_order=True).agg("row").iter_rows():
        steps = [step.strip() for step in path if step and step.strip()]
        steps = [spelling.setdefault(step.casefold() if ignore_case else step, step) for step in steps]
        for depth in range(len(steps)):
            rows_of.setdefault(tuple(steps[: depth + 1]), []).append(np.array(rows))
    uses = Counter(node[-1] for node in rows_of)
    names = {node: node[-1] if uses[node[-1]] == 1 else " > ".join(node) for node in rows_of}
    return [Tag(names[node], np.concatenate(rows_of[node]), names.get(node[:-1])) for node in sorted(rows_of)]
