"""A cheap likeness of the posterior, which guides the fit."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve, cholesky, solve_triangular

from prefs.inference.algebra import float_type
from prefs.inference.arcs import Arcs, Floats
from prefs.inference.belief import Belief, squares

_PROBES = 48


class Census(NamedTuple):
    """The degrees of freedom of all causes, those of each residual per unit of variance, and each arc's cavity."""

    causes: float
    residuals: Floats
    cavity: Floats


class Sketch:
    """The posterior as it would be if each item had met all of its group evenly.

    It is close to the truth on most graphs. It steers conjugate gradients and counts degrees of freedom.
    The reported covariance is worked out from the true graph.
    """

    def __init__(self, prior: Belief, arcs: Arcs, curvature: Floats, degrees: Floats) -> None:
        self._prior, self._arcs, self._curvature, self._groups = prior, arcs, curvature, arcs.groups
        self._members = members = np.bincount(self._groups)[self._groups]
        # How precisely the votes place each item, and how much of that gets past its residual to the causes.
        self._degrees = degrees
        self.precision = self._degrees * members / np.maximum(members - 1, 1) + 1e-12
        self._passed = self.precision / (1 + self._prior.own * self.precision)
        self._totals = np.bincount(self._groups, self._passed)
        self._shares = self._passed / self._totals[self._groups]
        kind = float_type(self._passed @ squares(self._prior.loadings))
        averaging = sparse.csr_array((self._shares.astype(kind), (self._groups, np.arange(len(members)))))
        self._design: Floats = self._prior.loadings.astype(kind)
        self._design -= (averaging @ self._design)[self._groups]
        self._design *= np.sqrt(self._passed).astype(kind)[:, None]
        gram = self._design.T @ self._design
        gram.flat[:: len(gram) + 1] += 1
        self._factor = cholesky(gram.T, overwrite_a=True, check_finite=False).astype(float, copy=False)

    def _given_causes(self, pull: Floats) -> Floats:
        alone: Floats = pull * self._prior.own * self._passed / self.precision
        together = np.bincount(self._groups, alone * self.precision) / self._totals
        alone += self._passed * self._prior.own * together[self._groups]
        return alone

    def solve(self, pull: Floats) -> Floats:
        """The step, over causes and then scores, that answers a gradient."""
        loadings, own, count = self._prior.loadings, self._prior.own, self._prior.causes
        shifts = self._given_causes(pull[count:])
        causes = cho_solve((self._factor, False), pull[:count] + (shifts / own) @ loadings, check_finite=False)
        return np.concatenate([causes, shifts + self._given_causes(loadings @ causes / own)])

    def census(self) -> Census:
        """What the votes have determined, and what is left open."""
        count, own, arcs, members = self._prior.causes, self._prior.own, self._arcs, self._members
        # A few random probes estimate the leverages well enough: mostly their sums matter.
        signs = np.random.default_rng(0).choice([-1, 1], (count, _PROBES)) / np.sqrt(_PROBES)
        probes = solve_triangular(self._factor, signs if count > _PROBES else np.eye(count), check_finite=False)
        leverage = squares(self._design @ probes.astype(self._design.dtype))
        ends, (*told, received) = (arcs.winner, arcs.loser), self._told()
        precision = received * members / np.maximum(members - 1, 1)
        residuals = precision / (1 + own * precision) * np.maximum(1 - self._shares - leverage, 0)
        from_causes = leverage / self._passed / (1 + own * precision) ** 2
        cavity = np.zeros(len(arcs))
        for end, part in zip(ends, told, strict=True):
            # An arc of more weight is several votes, of which one is left out.
            part /= np.maximum(arcs.weight, 1)
            cavity += 1 / ((received + 1 / own)[end] - part) + from_causes[end]
        return Census(float(leverage.sum()), residuals, cavity)

    def _told(self) -> tuple[Floats, Floats, Floats]:
        """The precision that each arc gives its winner and its loser, and each item's total, by belief propagation.

        A vote tells less of an item the less is known of its opponent. Within a lone pair the sketch is exact.
        """
        arcs, curvature, members = self._arcs, self._curvature, self._members
        reach = curvature * (np.maximum(members - 2, 0) / np.maximum(members - 1, 1))[arcs.winner]
        to_winner, to_loser, received = curvature, curvature, self._degrees
        for _ in range(2):
            totals = received + 1 / self._prior.own
            to_winner, to_loser = (
                curvature / (1 + reach / (totals[opponent] - told))
                for opponent, told in ((arcs.loser, to_loser), (arcs.winner, to_winner))
            )
            received = np.bincount(arcs.winner, to_winner, arcs.size) + np.bincount(arcs.loser, to_loser, arcs.size)
        return to_winner, to_loser, received
