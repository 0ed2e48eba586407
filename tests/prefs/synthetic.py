"""Votes drawn from known scores. Item 7 is called i7."""

import numpy as np
import polars as pl
from scipy.special import expit, ndtr


def names(count):
    return pl.Series([f"i{number}" for number in range(count)])


def votes(scores, count, seed=0, chance=expit):
    random = np.random.default_rng(seed)
    left = random.integers(len(scores), size=count)
    right = (left + random.integers(1, len(scores), size=count)) % len(scores)
    won, ids = random.random(count) < chance(scores[left] - scores[right]), names(len(scores))
    return pl.DataFrame({"winner": ids[np.where(won, left, right)], "loser": ids[np.where(won, right, left)]})


def world(items, count, compared=None, seed=0, residual=0.3, noise_columns=0):
    """Scores, features of very different scales, and probit votes among the first `compared` items."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(3 + noise_columns, items))
    scores = np.sin(1.5 * x[0]) + 0.7 * x[1] + 0.4 * x[0] * x[2] + residual * random.normal(size=items)
    columns = {"id": names(items), "tiny": x[0] * 1e-4, "price": np.exp(x[1]) * 1e5, "year": 2000 + 5 * x[2]}
    columns |= {f"noise {'x' * number}": column for number, column in enumerate(x[3:])}
    return scores, pl.DataFrame(columns), votes(scores[:compared], count, seed + 1, ndtr)


def column(mapping):
    return np.array([mapping[name] for name in names(len(mapping))])


def covered(model, truth, compared=None, level=1.96):
    """For each item, whether its interval holds the true score, taken about the compared items' average."""
    return np.abs(column(model.scores) - truth + truth[:compared].mean()) < level * column(model.std)
