"""Whether numbers look like ranks. Where they could as well be something else, the reader asks."""

import numpy as np
from numpy.typing import NDArray

from ja_solver.errors import InputError
from ja_solver.formats.ballot_tables.cells import Block
from ja_solver.formats.ballot_tables.columns import Columns
from ja_solver.formats.tables import SAMPLE_ROWS
from ja_solver.model import PairAgenda

# In a wider table, only the first and last columns are suspected of being no alternatives.
_MOST_SUSPECTS = 40


def look_like_rankings(values: NDArray[np.float64]) -> bool:
    """Whether most rows count up with few ties. Across many voters, one alternative's ranks count up with many."""
    ordered = np.sort(values[:SAMPLE_ROWS], axis=1)
    ties = (ordered[:, 1:] == ordered[:, :-1]).sum()
    return rankedness(values) >= 0.8 and bool(ties <= 0.3 * (~np.isnan(ordered)).sum())


def rankedness(values: NDArray[np.float64]) -> float:
    """The share of rows that count up from 1 (or 0), with ties marked in one of the usual ways."""
    ordered = np.sort(values[:SAMPLE_ROWS], axis=1)
    ordered += ordered[:, :1] == 0
    ranked = ~np.isnan(ordered)
    fresh = np.diff(ordered, axis=1, prepend=-1) != 0
    places = np.arange(1, ordered.shape[1] + 1)
    skipping = ((ordered == places) | ~fresh | ~ranked).all(1)
    dense = ((ordered == fresh.cumsum(1)) | ~ranked).all(1)
    averaged = (np.nansum(ordered, 1) == (places * ranked).sum(1)) & (ordered % 1 == 0.5).any(1)
    return float((skipping | dense | averaged).mean())


def refuse_scores(block: Block, agenda: PairAgenda | None) -> None:
    """Refuse a block with a row for each voter, if reading it as ranks could turn the ballots upside down."""
    block.order("ranks")
    values = block.values()
    values = values[~np.isnan(values).all(1)]
    if not values.size:
        return
    most = values.shape[1] if agenda is None else len(agenda.elements)
    has_no_best = np.nanmax(values) > most and 2 * (np.nanmin(values, 1) <= 1).sum() < len(values)
    if has_no_best or (values[:SAMPLE_ROWS] % 0.5 > 0).any():
        raise InputError(
            "its numbers do not look like ranks. Give --cells scores if the highest is best, "
            "or --cells ranks if the lowest is."
        )
    zeros = (values == 0).sum(1)
    if zeros.any() and (not zeros.all() or 2 * (zeros > 1).sum() > len(zeros)):
        raise InputError(
            "a 0 may be the best rank, the worst score or a gap. Leave gaps blank, or give --cells ranks or "
            "--cells scores."
        )


def refuse_doubtful_columns(block: Block, columns: Columns) -> None:
    """Weights under an unknown heading would pass for an alternative, and an alternative called weight for weights."""
    sheet, values = block.sheet, block.values()[:SAMPLE_ROWS]
    if columns.weight is not None:
        weights = sheet.floats(columns.weight).head(SAMPLE_ROWS).to_numpy()
        if rankedness(values) < rankedness(np.c_[values, weights]) == 1:
            raise InputError(
                f"the {sheet.column_name(columns.weight)} would be the voters' weights, but it fits among the ranks. "
                "If it is an alternative, rename it; if not, give --cells ranks."
            )
    height, width = values.shape
    if height < 2 or width < 3 or _are_strict(values):
        return
    for at in range(width) if width <= _MOST_SUSPECTS else (0, 1, width - 1):
        if rankedness(others := np.delete(values, at, 1)) < 1:
            continue
        if _are_strict(others):
            columns.refuse_misspelt_weight(block.columns[at])
        if np.nanmax(values[:, at], initial=0) > width and rankedness(values) <= 0.5:
            raise InputError(
                f"the {sheet.column_name(block.columns[at])} does not fit among the ranks. "
                "Head it voter, weight or notes; or give --cells ranks if it is an alternative."
            )


def _are_strict(values: NDArray[np.float64]) -> bool:
    """Whether every row counts up from 1 without a tie."""
    ordered = np.sort(values, axis=1)
    return bool(((ordered == np.arange(1, values.shape[1] + 1)) | np.isnan(ordered)).all())
