"""Settings that the votes choose themselves, by the marginal likelihood."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ja_solver.solve import checkpoint, progress
from prefs.inference.algebra import inverse_root
from prefs.inference.arcs import Arcs, Floats
from prefs.inference.belief import Belief
from prefs.inference.kernel import Kernel, distances
from prefs.inference.links import PROBIT, Propagated
from prefs.inference.newton import Mode

_MOST_ROUNDS = 6
# Votes that never contradict each other would drive the variances up for ever.
_MOST = 25.0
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
    variances, stride, change = USUAL, np.ones(2), np.zeros(2)
    mode = Mode(variances.prior(process), arcs, PROBIT)
    for number in range(_MOST_ROUNDS):
        progress(f"Choosing the prior's variances: round {number + 1}")
        sketch = mode.sketch()
        census = sketch.census()
        mode.relink(Propagated(PROBIT, census.cavity))
        moved = mode.step(sketch, 0.1)
        del sketch  # It holds on to this round's prior, which is large.
        if not number:
            continue
        pull = ((mode.scores - mode.prior.loadings @ mode.causes) / mode.prior.own) ** 2
        signal, residual = variances
        energy = [signal * (mode.causes @ mode.causes + signal * pull @ process.own), residual**2 * pull.sum()]
        freedom = [census.causes + signal * census.residuals @ process.own, residual * census.residuals.sum()]
        change, before = np.log(np.add(energy, USUAL) / np.add(freedom, 1) / variances), change
        # The plain updates creep where votes are sparse, so one that keeps its direction takes longer strides.
        stride = np.where(change * before > 0, stride * 1.7, 1)
        variances = Variances(*np.minimum(variances * np.exp(np.clip(stride * change, -1, 1)), _MOST).tolist())
        mode.prior, mode.causes = variances.prior(process), mode.causes * np.sqrt(signal / variances.signal)
        if moved < 0.2 and np.abs(np.log(np.divide(variances, [signal, residual]))).max() < 0.03:
            break
    return variances, settled(mode)


def settled(mode: Mode) -> Mode:
    """The fit under the prior as it stands, with the cavities brought up to date."""
    sketch = mode.sketch()
    mode.relink(Propagated(PROBIT, sketch.census().cavity))
    return mode.converge(sketch)


def fit_length_scales(kernel: Kernel, points: Floats, mode: Mode, variances: Variances) -> Kernel:
    """A length-scale for each feature, by L-BFGS under a log-normal prior about the present ones.

    About the mode, the votes act as a noisy measurement of each item's score, up to a shift of its group.
    """
    from scipy.optimize import minimize

    groups, precision = mode.arcs.groups, mode.sketch().precision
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
