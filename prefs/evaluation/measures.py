"""The six measures of Simpson and Gurevych (TACL 2018). One that is undefined is NaN."""

import math

import numpy as np
from scipy import stats

from prefs.inference.arcs import Floats

MEASURES = ("accuracy", "auc", "cross_entropy", "pearson", "spearman", "kendall")


def of_pairs(chance: Floats, weight: Floats) -> tuple[float, float, float]:
    """Accuracy, AUC and cross-entropy, from the chance that was given to each true winner.

    For the AUC each pair counts both ways round, so that it does not matter which side the table put first.
    """
    if not len(chance):
        return math.nan, math.nan, math.nan
    order = np.argsort(-chance, kind="stable")
    turned, before = 1 - chance[order], np.append(0, np.cumsum(weight[order]))
    beaten = (before[np.searchsorted(turned, chance, "left")] + before[np.searchsorted(turned, chance, "right")]) / 2
    surprise = -np.log(np.maximum(chance, 1e-15))
    return (
        accuracy(chance - 0.5, weight),
        float(weight @ beaten / before[-1] ** 2),
        float(weight @ surprise / before[-1]),
    )


def accuracy(gap: Floats, weight: Floats) -> float:
    """The share of true winners whose gap is positive. No gap at all is a coin toss."""
    return float(np.average((np.sign(np.round(gap, 12)) + 1) / 2, weights=weight))


def of_scores(scores: Floats, gold: Floats) -> tuple[float, float, float]:
    """The correlations of Pearson, Spearman and Kendall."""
    if len(gold) < 2 or np.ptp(scores) < 1e-12 or not np.ptp(gold):
        return math.nan, math.nan, math.nan
    return (
        float(np.corrcoef(scores, gold)[0, 1]),
        float(stats.spearmanr(scores, gold)[0]),
        float(stats.kendalltau(scores, gold)[0]),
    )
