"""Names to integers, and what must be said of repeated, changed and misspelt labels."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from annotation.labels import MISSING, Codes, Labels, paired, sorted_order
from annotation.spellings import as_word
from ja_solver.errors import InputError, excerpt, listing, plural

# A treatment of case that neither asks nor merges where single letters differ in case.
WORDS = "words"
# It is odd, so that multiplying by it keeps different hashes different.
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)


def coded(cells: pl.Series) -> tuple[Codes, list[Any]]:
    """A code for each cell, -1 for an empty one, and the distinct values in order of first appearance."""
    if cells.dtype.is_nested() or cells.dtype == pl.Object:
        raise InputError("a column of names holds lists or objects. Give each cell a single value.")
    if not (cells.dtype.is_integer() or cells.dtype.is_float() or cells.dtype in (pl.String, pl.Boolean)):
        cells = cells.cast(pl.String)
    first = _first_equal(cells)
    founders = np.flatnonzero(first == np.arange(len(cells), dtype=np.int32))
    values, code_at = cells[founders.astype(np.uint32)], np.full(founders.max(initial=0) + 1, MISSING, np.int32)
    if cells.has_nulls():
        founders, values = founders[values.is_not_null().to_numpy()], values.drop_nulls()
    code_at[founders] = np.arange(len(founders))
    return code_at.take(first), values.to_list()


def _first_equal(cells: pl.Series) -> Codes:
    """For each cell, the first row with the same value. This is several times as fast as a cast to categories."""
    for seed in count():
        first = _first_of_hash(cells.hash(seed).to_numpy())
        if cells[first.view(np.uint32)].equals(cells):
            break
    return first


def _first_of_hash(hashes: NDArray[np.uint64]) -> Codes:
    """A hash table, filled a whole column at a time. Rows whose bucket another hash took try again by themselves."""
    sample = np.sort(hashes[:: len(hashes) // 1024 + 1])
    few_values = 8 * np.count_nonzero(sample[1:] == sample[:-1]) > len(sample)
    bits = min(len(hashes).bit_length() + 1, 17 if few_values else 24)
    buckets, row_in = (hashes >> np.uint64(64 - bits)).view(np.int64), np.empty(1 << bits, np.int32)
    # The last write stays, so the rows go in backwards.
    row_in[buckets[::-1]] = np.arange(len(hashes) - 1, -1, -1, dtype=np.int32)
    first: Codes = row_in.take(buckets)
    if len(displaced := np.flatnonzero(hashes.take(first) != hashes)):
        first[displaced] = displaced[_first_of_hash(hashes[displaced] * _SCRAMBLER)]
    return first


def categorised(cells: pl.Series, case: str | None = None) -> tuple[Codes, list[Any], list[str]]:
    """A code for each label, the sorted categories, and notes on spellings that were taken as one."""
    codes, names = coded(cells)
    if cells.dtype.is_float() and all(name.is_integer() for name in names):
        # A blank turns a frame's whole numbers into floats.
        names = list(map(int, names)) if cells.has_nulls() else names
    standard: Codes = np.arange(len(names))
    notes: list[str] = []
    if cells.dtype == pl.String and case != "keep" and len(set(map(as_word, names))) < len(names):
        standard, notes = _one_spelling(names, np.bincount(codes + 1)[1:], case)
    kept = np.flatnonzero(standard == np.arange(len(names)))
    order = kept[sorted_order([names[code] for code in kept])]
    renamed = np.full(len(names) + 1, MISSING, np.int32)
    renamed[order] = np.arange(len(order))
    renamed[:-1] = renamed[standard]
    return renamed.take(codes), [names[code] for code in order], notes


def _one_spelling(names: list[str], uses: Codes, case: str | None) -> tuple[Codes, list[str]]:
    """For each name the code of its most used spelling."""
    keys = [name if case == WORDS and len(name) == 1 else as_word(name) for name in names]
    commonest: dict[str, int] = {}
    for code in sorted(range(len(names)), key=lambda code: (uses[code], names[code]), reverse=True):
        commonest.setdefault(keys[code], code)
    standard = np.array([commonest[key] for key in keys])
    merged = [(name, names[code]) for name, code in zip(names, standard, strict=True) if name != names[code]]
    if case is None and (letters := [pair for pair in merged if len(pair[0]) == 1 and pair[0].isalpha()]):
        raise InputError(
            "the labels {} and {} may be one label or two. Give --case ignore or --case keep.".format(
                *map(excerpt, letters[0])
            )
        )
    read_as = listing([f"{excerpt(name)} as {excerpt(other)}" for name, other in merged], 5)
    return standard, [f"Read {read_as}{'.' if case else '; --case keep tells them apart.'}"] if merged else []


def votes(item: Codes, annotator: Codes, label: Codes, names: Sequence[Sequence[Any]], everyone: bool) -> Labels:
    """The labels of these rows, without blanks and repeats.

    `names` are those of the items, annotators and categories. With `everyone`, each annotator has a row.
    """
    labels = Labels(item, annotator, label, names[0], names[1], names[2])
    given = (label != MISSING) & (annotator != MISSING)
    if not (everyone and given.all()):
        labels = labels.take(given)
    keys = paired(labels.item, labels.annotator, len(labels.annotators))
    keys = keys.astype(np.uint32) if len(labels.items) * len(labels.annotators) < 1 << 32 else keys
    keys.sort()
    twice = keys[1:][keys[1:] == keys[:-1]]
    del keys
    return _without_repeats(labels, np.unique(twice).astype(np.int64)) if len(twice) else labels


def _without_repeats(labels: Labels, twice: Codes) -> Labels:
    keys = paired(labels.item, labels.annotator, len(labels.annotators))
    rows = np.flatnonzero(np.isin(keys, twice, kind="sort" if len(twice) < 20 else None))
    pair = np.searchsorted(twice, keys[rows])
    firsts = np.unique(paired(pair, labels.label[rows], len(labels.categories)), return_index=True)[1]
    variety = np.bincount(pair[firsts])
    split, kept = np.ones(len(labels), np.int32), np.ones(len(labels), bool)
    split[rows], kept[rows] = variety[pair], False
    kept[rows[firsts]] = True
    notes = [f"Left out {plural(len(rows) - len(firsts), 'repeated row')}."] if len(firsts) < len(rows) else []
    if len(changed := twice[variety > 1]):
        items, annotators = np.divmod(changed[:3], len(labels.annotators))
        cases = [
            f"{excerpt(labels.annotators[annotator])} on {excerpt(labels.items[item])}"
            for item, annotator in zip(items, annotators, strict=True)
        ]
        notes.append(
            f"In {plural(len(changed), 'case')} an annotator gave one item different labels, and that vote is split "
            f"equally: {', '.join(cases)}{', …' if len(changed) > 3 else '.'}"
        )
    return replace(labels, split=split, notes=tuple(notes)).take(kept)
