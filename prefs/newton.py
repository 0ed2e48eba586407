"""The most probable scores, by Newton's method on all the votes at once."""

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve, cholesky, solve_triangular

from ja_solver.errors import InputError
from ja_solver.solve import progress
from prefs.algebra import conjugate_gradients, float_type
from prefs.arcs import Arcs, Floats
from prefs.belief import Belief, squares
from prefs.links import Link

_MOST_STEPS = 200
# Convergence is quadratic, so the error after a step this short is far smaller still.
_LAST_STEP = 1e-3
_PROBES = 48


class Mode:
    """A point on the way to the posterior's peak, with the likelihood's derivatives there.

    The prior may be replaced between steps.
    """

    def __init__(self, prior: Belief, arcs: Arcs, link: Link) -> None:
        self.prior, self.arcs, self.link = prior, arcs, link
        self._to_items = arcs.incidence.T
        self._move_to(np.zeros(prior.causes), prior.mean)

    def _move_to(self, causes: Floats, scores: Floats) -> None:
        self.causes, self.scores = causes, scores
        slope, self.curvature = self.link.derivatives(self.arcs.incidence @ scores)
        slope *= self.arcs.weight
        self.curvature *= self.arcs.weight
        self.slope: Floats = self._to_items @ slope

    def _prior_pull(self, causes: Floats, shifts: Floats, votes: Floats) -> Floats:
        """Minus the log prior's gradient, over causes and then scores, with `votes` added to the latter."""
        if not len(causes):
            return shifts / self.prior.own + votes
        pull = (shifts - self.prior.loadings @ causes) / self.prior.own
        return np.concatenate([causes - pull @ self.prior.loadings, pull + votes])

    def _gradient(self) -> Floats:
        return -self._prior_pull(self.causes, self.scores - self.prior.mean, -self.slope)

    def _hessian_times(self, vector: Floats) -> Floats:
        causes, shifts = vector[: len(self.causes)], vector[len(self.causes) :]
        gaps = self.arcs.incidence @ shifts
        gaps *= self.curvature
        return self._prior_pull(causes, shifts, self._to_items @ gaps)

    def step(self, sketch: "Sketch | None", tolerance: float) -> float:
        """Take one step, and return the largest change in a score that it called for."""
        gradient, count = self._gradient(), len(self.causes)
        if sketch:
            step = conjugate_gradients(self._hessian_times, sketch.solve, gradient, tolerance)
        else:
            diagonal = 1 / self.prior.own + self.arcs.degrees(self.curvature)
            step = conjugate_gradients(self._hessian_times, lambda pull: pull / diagonal, gradient, tolerance)
        causes, scores, ascent = self.causes, self.scores, gradient @ step
        size, share = float(np.abs(step[count:]).max()), 1.0
        while True:
            self._move_to(causes + share * step[:count], scores + share * step[count:])
            # The objective is concave, so a steep descent at the new point is the sign of an overshoot.
            if share * size < _LAST_STEP or not self._gradient() @ step < -ascent / 2:
                return size
            share /= 2

    def converge(self, sketch: "Sketch | None" = None) -> "Mode":
        """Step to the peak. A sketch from a point nearby saves making one."""
        size = 0.1 if sketch else 1.0
        for number in range(_MOST_STEPS):
            progress(f"Fitting: step {number + 1}")
            if self.prior.causes and size > 0.5:
                sketch = Sketch(self)
            if (size := self.step(sketch, min(0.1, max(size / 2, 0.01)))) < _LAST_STEP:
                return self
        raise InputError("the scores do not converge. Make the largest weights, or the prior's spread, smaller.")


class Sketch:
    """The posterior as it would be if each item had met all of its group evenly.

    It costs nothing for each vote, and is close to the truth on most graphs. It steers conjugate gradients and
    counts degrees of freedom; no reported uncertainty comes from it.
    """

    def __init__(self, mode: Mode) -> None:
        self._prior, self._groups = mode.prior, mode.arcs.groups
        members = np.bincount(self._groups)[self._groups]
        # How precisely the votes place each item, and how much of that gets past its residual to the causes.
        self.precision = mode.arcs.degrees(mode.curvature) * members / np.maximum(members - 1, 1) + 1e-12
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

    def freedom(self) -> tuple[float, Floats]:
        """How many causes the votes determine, and how much of each residual, per unit of its variance."""
        count = self._prior.causes
        # Only sums of the leverages are used, and a few random probes estimate those to within some per cent.
        signs = np.random.default_rng(0).choice([-1, 1], (count, _PROBES)) / np.sqrt(_PROBES)
        probes = solve_triangular(self._factor, signs if count > _PROBES else np.eye(count), check_finite=False)
        leverage = squares(self._design @ probes.astype(self._design.dtype))
        return float(leverage.sum()), self._passed * np.maximum(1 - self._shares - leverage, 0)
