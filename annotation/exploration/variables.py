"""A column as a few values, and the statistics of two such columns."""

import hashlib
from typing import NamedTuple

import numpy as np

from annotation.information import entropy
from annotation.instances import as_numbers
from annotation.labels import Codes, Floats, counted, paired
from annotation.reading.coding import WORDS, categorised
from annotation.spellings import truth_value
from ja_solver.formats.tables import Sheet

# Whole numbers with no more values than this are taken as codes.
MOST_CODES = 30


class Variable(NamedTuple):
    """A code for each row. An empty cell is a value of its own, with the last code."""

    codes: Codes
    values: int
    # The rows with a number above zero, with a yes, or else with any text.
    frequency: int
    constant: bool
    # Equal for two columns with the same cells.
    digest: bytes
    # If the column was binned, the least value of each bin and then the largest value.
    edges: list[float] | None = None


def variable(sheet: Sheet, column: int, bins: int, categorical: bool) -> Variable:
    """Numbers with many values go into bins with about equally many rows."""
    if (cells := as_numbers(sheet, column, strict=not categorical)) is None:
        codes, names, _ = categorised(sheet.cells(column), WORDS)
        codes, truths = np.where(codes < 0, len(names), codes), [truth_value(name) for name in names[:3]]
        counts = np.bincount(codes, minlength=len(names) + 1)
        present = counts[:-1] if None in truths or len(names) > 2 else counts[:-1][np.array(truths, bool)]
        digest = _digest(codes.tobytes(), repr([str(name).casefold() for name in names]).encode())
        return Variable(codes, len(counts), int(present.sum()), int(np.count_nonzero(counts)) < 2, digest)
    numbers = cells.to_numpy() + 0.0
    ordered = np.sort(numbers)[: len(cells) - cells.null_count()]
    seen = ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]
    coded_already = categorical or len(seen) <= bins or (len(seen) <= MOST_CODES and (seen == seen.round()).all())
    lowest = seen if coded_already else _cuts(ordered, seen, bins)
    if len(lowest) <= MOST_CODES:
        # A few comparisons with all rows are much faster than a binary search for each.
        codes = np.zeros(len(numbers), np.int8)
        for cut in lowest[1:]:
            codes += (numbers >= cut).view(np.int8)
    else:
        codes = np.searchsorted(lowest, numbers, side="right") - 1
    if cells.has_nulls():
        codes[np.isnan(numbers)] = len(lowest)
    edges = None if coded_already else [*lowest.tolist(), float(seen[-1])]
    frequency = len(ordered) - int(np.searchsorted(ordered, 0, side="right"))
    digest = _digest(numbers.tobytes()) if edges else _digest(codes.tobytes(), seen.tobytes())
    return Variable(codes, len(lowest) + 1, frequency, len(seen) + cells.has_nulls() < 2, digest, edges)


def _cuts(ordered: Floats, seen: Floats, bins: int) -> Floats:
    """The least value of each bin. A value that fills a bin by itself, as zero often does, shares it with none."""
    quantiles = ordered[np.arange(bins + 1) * (len(ordered) - 1) // bins]
    after_heavy = np.searchsorted(seen, quantiles[1:][quantiles[1:] == quantiles[:-1]], side="right")
    starts = ordered[np.arange(bins) * len(ordered) // bins]
    return np.union1d(starts, seen[after_heavy[after_heavy < len(seen)]])


def _digest(*parts: bytes) -> bytes:
    return b"".join(hashlib.sha256(part).digest() for part in parts)


def association(feature: Variable, target: Variable, classes: Codes) -> tuple[float, float, float]:
    """H(feature), H(target | feature) and Pearson's contingency coefficient. `classes` counts the target's values."""
    keys = paired(feature.codes, target.codes, target.values)
    cells, joint = counted(keys, feature.values * target.values)
    value, kind = np.divmod(cells, target.values)
    own = np.bincount(value, joint)
    shares = joint / own[value]
    # This is chi-squared divided by the number of rows.
    dependence = max(float(shares @ (joint / classes[kind])) - 1, 0.0)
    dependence = 0.0 if dependence < 1e-14 else dependence
    return entropy(own), float(-(joint @ np.log2(shares)) / len(keys)) + 0.0, (dependence / (1 + dependence)) ** 0.5
