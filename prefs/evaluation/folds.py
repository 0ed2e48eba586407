"""Dividing votes into folds."""

from collections.abc import Iterator

import numpy as np

from ja_solver.errors import InputError, excerpt
from prefs.pairs import Pairs


def split(train: Pairs, tested: Pairs, folds: int) -> Iterator[tuple[str, Pairs, Pairs]]:
    """Each fold's name, its training votes and its test votes, which are among the same items."""
    if tested.group is None:
        distinct = np.unique(tested.keys())
        if not 2 <= folds <= len(distinct):
            raise InputError(f"the number of folds must be from 2 to that of the distinct pairs, {len(distinct):,}.")
        for number, keys in enumerate(np.array_split(np.random.default_rng(0).permutation(distinct), folds), 1):
            rest, own = ~np.isin(train.keys(), keys), np.isin(tested.keys(), keys)
            yield _checked(str(number), train.take(np.flatnonzero(rest)), tested.take(np.flatnonzero(own)))
        return
    assert train.group is not None
    for name, rows in tested.grouped().items():
        yield _checked(name, train.take(np.flatnonzero((train.group != name).to_numpy())), tested.take(rows))


def _checked(name: str, train: Pairs, tested: Pairs) -> tuple[str, Pairs, Pairs]:
    if not len(train):
        raise InputError(f"without the fold {excerpt(name)} there is nothing to train on. Two folds are the least.")
    return name, train, tested
