"""Stochastic variational inference: natural-gradient steps on a normal belief about the causes."""

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from ja_solver.solve import checkpoint, progress
from prefs.inference.algebra import float_type, inverse_root
from prefs.inference.arcs import Arcs, Floats
from prefs.inference.belief import Belief, squares
from prefs.inference.links import PROBIT

# The precision with which a typical vote measures its gap. A vote on an even pair has 2 / pi.
_USUAL_CURVATURE = 0.4


def infer(prior: Belief, arcs: Arcs, steps: int, batch_size: int) -> tuple[Floats, Floats]:
    """The causes' mean, and a root of their covariance. A step touches only its own batch of votes."""
    random, identity = np.random.default_rng(0), np.eye(prior.causes)
    nodes, masses = hermegauss(12)
    masses /= masses.sum()
    # An item's residual is the same in all its votes, so each further one tells less of the causes.
    votes = np.bincount(arcs.winner, arcs.weight, arcs.size) + np.bincount(arcs.loser, arcs.weight, arcs.size)
    redundancy = 1 + _USUAL_CURVATURE * prior.own / (1 + 2 * prior.own) * np.maximum(votes - 1, 0)
    root: Floats = identity
    mean, precision, pull = np.zeros(prior.causes), identity, np.zeros(prior.causes)
    for step in range(steps):
        checkpoint()
        progress(f"Fitting: batch {step + 1:,} of {steps:,}")
        batch = random.integers(len(arcs), size=batch_size) if batch_size < len(arcs) else np.arange(len(arcs))
        winner, loser = arcs.winner[batch], arcs.loser[batch]
        weight = arcs.weight[batch] * (len(arcs) / len(batch)) * 2 / (redundancy[winner] + redundancy[loser])
        # The two residuals act as more noise in the judge.
        damping = (1 + prior.own[winner] + prior.own[loser]) ** -0.5
        design = prior.loadings[winner] - prior.loadings[loser]
        design *= damping[:, None]
        explained = design @ mean
        gap = explained + damping * (prior.mean[winner] - prior.mean[loser])
        spread = np.sqrt(squares(design.astype(np.float32) @ root.astype(np.float32)))
        slope, curvature = (weight * (at @ masses) for at in PROBIT.derivatives(gap[:, None] + np.outer(spread, nodes)))
        # Early batches, which saw a poor mean, fade faster than in a plain average.
        rate = 3 / (step + 3)
        pull = (1 - rate) * pull + rate * ((slope + curvature * explained) @ design)
        design *= np.sqrt(curvature)[:, None]
        design = design.astype(float_type(squares(design).sum()), copy=False)
        precision = (1 - rate) * precision + rate * (identity + design.T @ design)
        root = inverse_root(precision)
        mean = root @ (pull @ root)
    return mean, root
