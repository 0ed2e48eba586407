"""A crowd's votes to one label for each pair, by a rule of the `annotation` package."""

from dataclasses import replace

import numpy as np
import polars as pl

import annotation
from ja_solver.errors import InputError, plural
from prefs.pairs import Pairs


def cleaned(pairs: Pairs, rule: str) -> Pairs:
    """One vote of weight 1 for each pair of each group. Where the rule cannot decide, it is a tie."""
    if pairs.annotator is None or pairs.annotator.has_nulls():
        raise InputError("cleaning needs to know who cast each vote. Fill a column annotator, or name it: --annotator.")
    if (pairs.weight != 1).any():
        raise InputError("cleaning counts each row as one vote, and these have weights. Remove the weights.")
    group = 0 if pairs.group is None else pairs.group.rank("dense").to_numpy().astype(np.int64)
    _, first, item = np.unique(pairs.keys() + group * len(pairs.items) ** 2, return_index=True, return_inverse=True)
    # Sides are those of a pair's first vote: a spammer's habit is a side of the screen, not an id.
    share = np.where(pairs.left == pairs.left[first][item], pairs.share, 1 - pairs.share)
    votes = pl.DataFrame({"item": item, "annotator": pairs.annotator, "label": (2 * share).astype(int)})
    winners = annotation.aggregate(votes, rule).labels
    share = np.array([winners[pair][0] / 2 if len(winners[pair]) == 1 else 0.5 for pair in range(len(first))])
    note = f"Merged {plural(len(pairs), 'vote')} into one for each of {plural(len(first), 'pair')}, by {rule}."
    return replace(pairs.take(first), share=share, annotator=None, notes=(*pairs.notes, note))
