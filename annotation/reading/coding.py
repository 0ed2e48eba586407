"""Names to integers, and what must be said of repeated, changed and misspelt labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from annotation.labels import MISSING, Codes, Labels, inverse, paired, sorted_order
from ja_solver.errors import InputError, excerpt, listing, plural


def coded(cells: pl.Series) -> tuple[Codes, list[Any]]:
    """A code for each cell, -1 for an empty one, and the distinct values in order of first appearance."""
    if cells.dtype.is_nested() or cells.dtype == pl.Object:
        raise InputError("a column of names holds lists or objects. Give each cell a single value.")
    if cells.dtype == pl.String:
        physical = cells.cast(pl.Categorical(pl.Categories.random())).to_physical()
    else:
        physical = cells.rank("dense") if cells.dtype != pl.Null else cells.cast(pl.UInt32)
    keys = physical.cast(pl.Int32).fill_null(MISSING).to_numpy()
    first = np.full(int(keys.max(initial=0)) + 2, len(keys), np.int32)
    np.minimum.at(first, keys, np.arange(len(keys), dtype=np.int32))
    first[MISSING] = len(keys)
    order = np.argsort(first, kind="stable")
    count = int(np.count_nonzero(first < len(keys)))
    names: list[Any] = cells.gather(first[order[:count]]).to_list()
    if (order[:count] == np.arange(count)).all():
        return keys, names
    renamed = inverse(order)
    renamed[MISSING] = MISSING
    return renamed[keys], names


def categorised(cells: pl.Series, case: str | None = None) -> tuple[Codes, list[Any], list[str]]:
    """A code for each label, the sorted categories, and notes on spellings that were taken as one."""
    codes, names = coded(cells)
    if cells.dtype.is_float() and all(name.is_integer() for name in names):
        # A blank turns a frame's whole numbers into floats.
        names = list(map(int, names)) if cells.has_nulls() else names
    standard, notes = np.arange(len(names)), []
    if cells.dtype == pl.String and case != "keep" and len({name.casefold() for name in names}) < len(names):
        standard, notes = _one_spelling(names, np.bincount(codes + 1)[1:], case)
    kept = np.unique(standard)
    order = kept[sorted_order([names[code] for code in kept])]
    renamed = np.full(len(names) + 1, MISSING, np.int32)
    renamed[order] = np.arange(len(order))
    renamed[:-1] = renamed[standard]
    return renamed[codes], [names[code] for code in order], notes


def _one_spelling(names: list[str], uses: Codes, case: str | None) -> tuple[Codes, list[str]]:
    """For each name the code of its most used spelling."""
    commonest: dict[str, int] = {}
    for code in sorted(range(len(names)), key=lambda code: (uses[code], names[code]), reverse=True):
        commonest.setdefault(names[code].casefold(), code)
    standard = np.array([commonest[name.casefold()] for name in names])
    merged = [(name, names[code]) for name, code in zip(names, standard, strict=True) if name != names[code]]
    if case is None and (letters := [pair for pair in merged if len(pair[0]) == 1]):
        raise InputError(
            "the labels {} and {} may be one label or two. Give --case ignore or --case keep.".format(
                *map(excerpt, letters[0])
            )
        )
    read_as = listing([f"{excerpt(name)} as {excerpt(other)}" for name, other in merged], 5)
    return standard, [f"Read {read_as}; --case keep tells them apart."]


def votes(item: Codes, annotator: Codes, label: Codes, *names: Sequence[Any]) -> Labels:
    """The labels of these rows, without blanks and repeats, given the names of items, annotators and categories."""
    labels, notes = Labels(item, annotator, label, names[0], names[1], names[2]), []
    given = (label != MISSING) & (annotator != MISSING)
    if not given.all() or not np.bincount(annotator, minlength=len(names[1])).all():
        labels = labels.take(given)
    keys = paired(labels.item, labels.annotator, len(labels.annotators))
    keys.sort()
    if len(twice := np.unique(keys[1:][keys[1:] == keys[:-1]])):
        del keys
        labels, notes = _without_repeats(labels, twice)
    return replace(labels, notes=tuple(notes))


def _without_repeats(labels: Labels, twice: Codes) -> tuple[Labels, list[str]]:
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
    return replace(labels, split=split).take(kept), notes
