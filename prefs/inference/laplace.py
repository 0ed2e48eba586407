"""The spread of the posterior about its peak.

Given the causes, the scores have a sparse precision: the residuals' on the diagonal, plus a graph Laplacian of the
votes. It is factorised where the graph is small, and otherwise solved by conjugate gradients.
"""

import math
from typing import Any

import numpy as np
from scipy import sparse

from ja_solver.blas import one_thread
from ja_solver.solve import checkpoint, progress
from prefs.inference.algebra import conjugate_gradients, float_type, inverse_root
from prefs.inference.arcs import Floats, Indices
from prefs.inference.belief import Belief, squares
from prefs.inference.newton import Mode

EXACT_UP_TO = 500
_SAMPLES_AT_ONCE = 16
_MOST_SAMPLES = 256
_MOST_SAMPLED_CELLS = 64_000_000
# Sampling stops once a typical standard deviation is known to within this share of itself.
_SAMPLING_ERROR = 0.02
_COLUMNS_AT_ONCE = 64


class _Precision:
    def __init__(self, mode: Mode, exact: bool) -> None:
        self.mode, self.own = mode, mode.prior.own
        self.degrees = mode.degrees
        self.diagonal = 1 / self.own + self.degrees
        self.condition = float((self.own * self.diagonal).max())
        self.kind: Any = np.float64 if exact or self.condition > 1e3 else np.float32
        arcs = mode.arcs.matrix(mode.curvature.astype(self.kind))
        self.neighbours = arcs + arcs.T

    def column(self, values: Floats) -> Floats:
        return np.asarray(values.astype(self.kind)[:, None])

    def laplacian_times(self, matrix: Floats) -> Floats:
        return np.asarray(self.column(self.degrees) * matrix - self.neighbours @ matrix)

    def solve(self, target: Floats, tolerance: float) -> Floats:
        diagonal = self.column(self.diagonal)
        return conjugate_gradients(
            lambda matrix: diagonal * matrix - self.neighbours @ matrix, lambda pull: pull / diagonal, target, tolerance
        )


@one_thread()
def posterior(mode: Mode, root: Floats | None = None) -> tuple[Belief, Floats]:
    """The belief about the scores, and the `root` that writes the prior's causes in terms of its first ones.

    Whoever knows that root already can pass it.
    """
    prior = mode.prior
    exact = len(prior) <= max(EXACT_UP_TO, 4 * min(prior.causes, EXACT_UP_TO))
    precision = _Precision(mode, exact)
    lost, spread, own = _factorised(precision) if exact else (_iterated(precision), *_sampled(precision))
    # Where the causes move, the votes hold back the part `lost` of each score's share.
    kept = np.subtract(prior.loadings, lost, dtype=precision.kind)
    if root is None:
        # This form of the causes' precision has only the square of any error in `lost`.
        kind = float_type((precision.degrees / (prior.own * precision.diagonal)) @ squares(prior.loadings))
        lost = (lost / precision.column(np.sqrt(prior.own))).astype(kind, copy=False)
        pulled = precision.laplacian_times(kept).astype(kind, copy=False)
        root = inverse_root(np.eye(prior.causes) + lost.T @ lost + kept.astype(kind, copy=False).T @ pulled)
        del pulled
    del lost
    loadings = np.empty((len(prior), prior.causes + spread.shape[1]), np.float32)
    np.matmul(kept.astype(np.float32, copy=False), root.astype(np.float32), out=loadings[:, : prior.causes])
    loadings[:, prior.causes :] = spread
    return Belief(mode.scores, loadings, own), root


def _factorised(precision: _Precision) -> tuple[Floats, Floats, Floats]:
    size = len(precision.own)
    lost, spread = precision.laplacian_times(precision.mode.prior.loadings), np.zeros((size, size), np.float32)
    for items in _separate_parts(precision.mode.arcs.groups):
        checkpoint()
        root = inverse_root(np.diag(precision.diagonal[items]) - precision.neighbours[items][:, items].toarray())
        lost[items] = root @ (root.T @ lost[items])
        spread[np.ix_(items, items)] = root
    return lost, spread, np.zeros(size)


def _separate_parts(groups: Indices) -> list[Indices]:
    """Whole groups, with the small ones bundled."""
    bundle = (np.bincount(groups).cumsum() // 128)[groups]
    return [np.flatnonzero(bundle == number) for number in np.unique(bundle)]


def _iterated(precision: _Precision) -> Floats:
    """Start from each item's own shrinkage towards its group, which leaves little for the solver to correct."""
    loadings = precision.mode.prior.loadings
    lost = np.empty(loadings.shape, precision.kind)
    if not loadings.size:
        return lost
    groups, held = precision.mode.arcs.groups, precision.degrees / precision.diagonal
    weights = held / precision.own + 1e-12
    averaging = sparse.csr_array((weights / np.bincount(groups, weights)[groups], (groups, np.arange(len(groups)))))
    for start in range(0, loadings.shape[1], _COLUMNS_AT_ONCE):
        progress(f"Working out the uncertainty: {start / loadings.shape[1]:.0%}")
        columns = slice(start, start + _COLUMNS_AT_ONCE)
        centred = (loadings[:, columns] - (averaging @ loadings[:, columns])[groups]).astype(precision.kind)
        guess = precision.column(held) * centred
        wrong = precision.laplacian_times(centred - guess) - guess / precision.column(precision.own)
        lost[:, columns] = guess + precision.solve(wrong, 0.1 / precision.condition**0.25)
    return lost


def _sampled(precision: _Precision) -> tuple[Floats, Floats]:
    """An item's variance given its neighbours is exact. That of their pull on it comes from draws of the scores."""
    mode, size, random = precision.mode, len(precision.own), np.random.default_rng(0)
    ends = np.column_stack([mode.arcs.winner, mode.arcs.loser]).astype(np.int32).ravel()
    strengths = np.outer(np.sqrt(mode.curvature), [1, -1]).astype(precision.kind).ravel()
    pushes = sparse.csc_array((strengths, ends, np.arange(0, len(ends) + 1, 2, dtype=np.int32)), (size, len(mode.arcs)))

    def signs(rows: int) -> Floats:
        bits = np.unpackbits(np.frombuffer(random.bytes(rows * _SAMPLES_AT_ONCE // 8), np.uint8))
        return (2 * bits.view(np.int8) - 1).reshape(rows, _SAMPLES_AT_ONCE)

    # The slowest direction of the solver holds this little of a random target, and can hold most of the variance.
    tolerance = 0.3 / math.sqrt(precision.condition * size)
    draws, total, own = [], np.zeros(size), 1 / precision.diagonal
    while True:
        target = pushes @ signs(len(mode.arcs)) + signs(size) * precision.column(precision.own**-0.5)
        draws.append(precision.neighbours @ precision.solve(target, tolerance) * precision.column(own))
        # A shift of all scores alike is no part of any reported uncertainty.
        total += squares(draws[-1] - draws[-1].mean(axis=0))
        count = len(draws) * _SAMPLES_AT_ONCE
        progress(f"Working out the uncertainty: {count} draws")
        error = math.sqrt(np.mean((total / (total + count * own)) ** 2) / (2 * count))
        if error < _SAMPLING_ERROR or count >= min(_MOST_SAMPLES, _MOST_SAMPLED_CELLS / size):
            return np.hstack(draws) / math.sqrt(count), own
