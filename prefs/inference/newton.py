"""The most probable scores, by Newton's method on all the votes at once."""

import numpy as np
from scipy import sparse

from ja_solver.errors import InputError
from ja_solver.solve import progress
from prefs.inference.algebra import conjugate_gradients
from prefs.inference.arcs import Arcs, Floats
from prefs.inference.belief import Belief
from prefs.inference.links import Link
from prefs.inference.sketch import Sketch

_MOST_STEPS = 200
# Convergence is quadratic, so the error after a step this short is far smaller still.
_LAST_STEP = 1e-3


class Mode:
    """A point on the way to the posterior's peak, with the likelihood's derivatives there."""

    def __init__(self, prior: Belief, arcs: Arcs, link: Link, start: Floats | None = None) -> None:
        self.prior, self.arcs, self.link = prior, arcs, link
        # Values on the arcs, by winner and by loser. This format multiplies fastest, and needs no sorting.
        self._wins = sparse.coo_array((arcs.weight, (arcs.winner, arcs.loser)), (arcs.size, arcs.size))
        self._losses, self._ones = self._wins.T, np.ones(arcs.size)
        self._move_to(np.zeros(prior.causes), prior.mean if start is None else start)

    def relink(self, link: Link) -> None:
        """Go on from the same point under another link. The prior may simply be replaced."""
        self.link = link
        self._move_to(self.causes, self.scores)

    def sketch(self) -> Sketch:
        return Sketch(self.prior, self.arcs, self.curvature, self.degrees)

    def _move_to(self, causes: Floats, scores: Floats) -> None:
        self.causes, self.scores = causes, scores
        slope, self.curvature = self.link.derivatives(self.arcs.gaps(scores))
        slope *= self.arcs.weight
        self.curvature *= self.arcs.weight
        self._wins.data = self._losses.data = slope
        self.slope: Floats = self._wins @ self._ones - self._losses @ self._ones
        self._wins.data = self._losses.data = self.curvature
        self.degrees = self._from_opponents(self._ones)

    def _from_opponents(self, values: Floats) -> Floats:
        """For each item, its opponents' values weighted by the curvature."""
        return np.asarray(self._wins @ values + self._losses @ values)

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
        return self._prior_pull(causes, shifts, self.degrees * shifts - self._from_opponents(shifts))

    def step(self, sketch: Sketch | None, tolerance: float) -> float:
        """Take one step, and return the largest change in a score that it called for."""
        gradient, count = self._gradient(), len(self.causes)
        if sketch:
            step = conjugate_gradients(self._hessian_times, sketch.solve, gradient, tolerance)
        else:
            diagonal = 1 / self.prior.own + self.degrees
            step = conjugate_gradients(self._hessian_times, lambda pull: pull / diagonal, gradient, tolerance)
        causes, scores, ascent = self.causes, self.scores, gradient @ step
        size, share = float(np.abs(step[count:]).max()), 1.0
        if size < _LAST_STEP:
            # The derivatives hardly change over so short a step.
            self.causes, self.scores = causes + step[:count], scores + step[count:]
            return size
        while True:
            self._move_to(causes + share * step[:count], scores + share * step[count:])
            # The objective is concave, so a steep descent at the new point is the sign of an overshoot.
            if share * size < _LAST_STEP or not self._gradient() @ step < -ascent / 2:
                return size
            share /= 2

    def converge(self, sketch: Sketch | None = None) -> "Mode":
        """Step to the peak. A sketch from a point nearby saves making one."""
        size = 0.1 if sketch else 1.0
        for number in range(_MOST_STEPS):
            progress(f"Fitting: step {number + 1}")
            if self.prior.causes and size > 0.5:
                sketch = self.sketch()
            # Heavy votes hide the error along a weak link, unless the last steps are solved all the more closely.
            needed = 100 / (1 + (self.prior.own * self.degrees).max())
            tolerance = 0.1 if size > 0.2 else min(max(size / 2, 0.01), needed)
            if (size := self.step(sketch, tolerance)) < _LAST_STEP and tolerance <= needed:
                return self
        raise InputError("the scores do not converge. Make the largest weights, or the prior's spread, smaller.")
