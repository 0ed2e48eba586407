"""Tables of items, with or without a-priori scores."""

from typing import Any

import numpy as np

from annotation import ITEM
from filtering.model import Buckets, Codes, Floats
from ja_solver.errors import InputError, excerpt, located
from ja_solver.formats.files import place
from ja_solver.formats.tables import Sheet, read_table
from ja_solver.model.names import Names

# Probabilities whose log-odds run from -6 to 6 in steps of a half.
_EDGES = 1 / (1 + np.exp(-np.linspace(-6, 6, 25)))


def _read(source: Any) -> Sheet:
    sheet = read_table(source, ["item", "score", *ITEM])
    if not len(sheet):
        raise InputError("it has no items.")
    return sheet


def _numbers(sheet: Sheet, is_probability: bool) -> Floats:
    sheet.filled(column := sheet.require("score"))
    scores = sheet.numbers(column)
    if is_probability and len(wrong := np.flatnonzero((scores < 0) | (scores > 1))):
        raise InputError(f"{sheet.where(wrong[0], column)}: a score is a probability, from 0 to 1.")
    return scores


def calibrated(source: Any) -> tuple[Floats, Buckets]:
    """The starts and buckets for a column `score` of probabilities of passing."""
    with located(place(source)):
        scores = _numbers(_read(source), True)
    filled, bucket = np.unique(np.searchsorted(_EDGES, scores), return_inverse=True)
    starts = np.c_[np.bincount(bucket, 1 - scores), np.bincount(bucket, scores)] / len(scores)
    edges = _EDGES[filled[:-1]].tolist()
    return starts, Buckets(tuple(f"up to {edge:.4g}" for edge in (*edges, 1)), tuple(edges), True)


def read_items(source: Any, buckets: Buckets) -> tuple[list[Any], Codes]:
    """The items of a table and the bucket of each. Its score is a number or the name of a bucket."""
    with located(place(source)):
        sheet = _read(source)
        items = sheet.filled(sheet.require(*ITEM))
        if items.is_duplicated().any():
            raise InputError(f"the item {excerpt(items.filter(items.is_duplicated())[0])} is listed twice. Keep one.")
        if len(buckets.names) == 1:
            return items.to_list(), np.zeros(len(items), int)
        sheet.filled(column := sheet.require("score"))
        names, cells = Names("bucket", buckets.names), sheet.text(column)
        spellings = cells.unique(maintain_order=True)
        if buckets.edges is not None and (len(spellings) > 4 * len(names.names) or None in map(names.find, spellings)):
            return items.to_list(), np.searchsorted(buckets.edges, _numbers(sheet, buckets.calibrated))
        return items.to_list(), cells.replace_strict({cell: names.index(cell) for cell in spellings}).to_numpy()
