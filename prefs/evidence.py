"""Settings that the votes choose themselves, by the marginal likelihood of the Laplace approximation."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ja_solver.solve import checkpoint, progress
from prefs.algebra import inverse_root
from prefs.arcs import Arcs, Floats
from prefs.belief import Belief
from prefs.kernel import Kernel, distances
from prefs.links import PROBIT
from prefs.newton import Mode, Sketch

_MOST_ROUNDS = 6
_LOG_PRIOR_VARIANCE = 1.0
_ITEMS_FOR_LENGTH_SCALES = 1_000


class Variances(NamedTuple):
    """The prior variance of the part of a score that features explain, and of the part that they do not."""

    signal: float
    residual: float

    def prior(self, process: Belief) -> Belief:
        """The belief about scores, from that about a process of variance 1."""
        return Belief(process.mean, process.loadings * np.sqrt(self.signal), process.own * self.signal + self.residual)


# Where the search starts. Each also counts as one observation, which is what holds it while votes are few.
USUAL = Variances(1.0, 0.1)


def fit_variances(process: Belief, arcs: Arcs) -> tuple[Variances, Mode]:
    """MacKay's updates, one after each Newton step: a variance is its part's energy over its degrees of freedom."""
    variances = USUAL
    mode = Mode(variances.prior(process), arcs, PROBIT)
    for number in range(_MOST_ROUNDS):
        progress(f"Choosing the prior's variances: round {number + 1}")
        moved = mode.step(sketch := Sketch(mode), 0.1)
        if not number:
            continue
        causes, residuals = sketch.freedom()
        pull = ((mode.scores - mode.prior.loadings @ mode.causes) / mode.prior.own) ** 2
        signal, residual = before = variances
        energy = np.array(
            [signal * (mode.causes @ mode.causes + signal * pull @ process.own), residual**2 * pull.sum()]
        )
        freedom = np.array([causes + signal * residuals @ process.own, residual * residuals.sum()])
        variances = Variances(*((energy + USUAL) / (freedom + 1)).tolist())
        mode.prior = variances.prior(process)
        mode.causes = mode.causes * np.sqrt(signal / variances.signal)
        if moved < 0.2 and np.abs(np.log(np.divide(variances, before))).max() < 0.05:
            break
    return variances, mode.converge(sketch)


def fit_length_scales(kernel: Kernel, points: Floats, mode: Mode, variances: Variances) -> Kernel:
    """A length-scale for each feature, by L-BFGS under a log-normal prior about the present ones.

    About the mode, the votes act as a noisy measurement of each item's score, up to a shift of its group.
    """
    from scipy.optimize import minimize

    groups, precision = mode.arcs.groups, Sketch(mode).precision
    random = np.random.default_rng(0)
    items = np.lexsort([random.random(len(groups)), random.random(len(groups))[groups]])[:_ITEMS_FOR_LENGTH_SCALES]
    measured = (mode.scores + mode.slope / precision)[items]
    noise = np.diag(1 / precision[items]) + 100 * sum(variances) * (groups[items, None] == groups[items])

    def loss(logs: Floats) -> tuple[float, Floats]:
        checkpoint()
        progress("Optimising the length-scales")
        signal, residual = np.exp(logs[:2]) * variances
        scaled = points[items] * np.exp(-logs[2:])
        correlation = kernel(scaled, scaled)
        root = inverse_root(signal * correlation + residual * np.eye(len(items)) + noise)
        solved = root @ (measured @ root)
        tension = root @ root.T - np.outer(solved, solved)
        slope = logs / _LOG_PRIOR_VARIANCE
        slope[:2] += signal * (tension * correlation).sum() / 2, residual * tension.trace() / 2
        for columns in kernel.blocks:
            part = scaled[:, columns]
            pull = tension * np.exp(-np.sqrt(3) * distances(part, part)) * (3 * signal / len(kernel.blocks))
            slope[2 + columns] += pull.sum(axis=1) @ part**2 - (part * (pull @ part)).sum(axis=0)
        misfit = measured @ solved + logs @ logs / _LOG_PRIOR_VARIANCE
        return misfit / 2 - np.log(root.diagonal()).sum(), slope

    start = np.zeros(2 + points.shape[1])
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(-6, 6)] * len(start), options={"maxfun": 30})
    return replace(kernel, length_scale=kernel.length_scale * np.exp(best.x[2:]))
