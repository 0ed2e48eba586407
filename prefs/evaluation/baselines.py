"""What a preference model is measured against. Each is trained on votes, and then scores items and pairs."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ja_solver.errors import import_extra
from ja_solver.solve import checkpoint
from prefs.inference.arcs import Arcs, Floats, Indices
from prefs.inference.links import LOGIT

# An exact Gaussian-process classifier takes time cubic in the votes.
CLASSIFIER_VOTES = 1_000
_OPPONENTS = 40

# From some items, and pairs of positions among them, to the items' scores and the chance that each left one wins.
Predictor = Callable[[Indices, Indices, Indices], tuple[Floats, Floats]]


def calibrated(values: Floats, arcs: Arcs) -> Predictor:
    """One number for each item, made a probability by logistic regression on the training votes."""
    values = values / (values.std() or 1)
    gaps, slope = arcs.gaps(values), 0.0
    for _ in range(20):
        first, second = LOGIT.derivatives(slope * gaps)
        slope += float((arcs.weight * first) @ gaps - slope) / float((arcs.weight * second) @ gaps**2 + 1)
    scores = slope * values
    return lambda items, left, right: (scores[items], expit(scores[items[left]] - scores[items[right]]))


def svm(points: Floats, arcs: Arcs) -> Predictor:
    """A linear support vector machine on the differences of features, with the squared hinge loss and C = 1.

    A library would need every vote's difference written out, which takes far longer.
    """

    def loss(normal: Floats) -> tuple[float, Floats]:
        checkpoint()
        short = np.maximum(1 - arcs.gaps(points @ normal), 0)
        pull = arcs.weight * short
        net = np.bincount(arcs.winner, pull, arcs.size) - np.bincount(arcs.loser, pull, arcs.size)
        return normal @ normal / 2 + pull @ short, normal - 2 * net @ points

    best = minimize(loss, np.zeros(points.shape[1]), jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    return calibrated(points @ best.x, arcs)


def classifier(points: Floats, arcs: Arcs) -> Predictor:
    """A Gaussian-process classifier on the differences. An item's score is its mean chance against its rivals."""
    library, random = import_extra("sklearn.gaussian_process", "learn"), np.random.default_rng(0)
    rows = random.choice(len(arcs), min(CLASSIFIER_VOTES, len(arcs)), replace=False, p=arcs.weight / arcs.weight.sum())
    # Every other difference is turned round, so that there are two classes.
    rows = np.resize(rows, max(len(rows), 2))
    sides = np.resize([1, -1], len(rows))
    differences = (points[arcs.winner[rows]] - points[arcs.loser[rows]]) * sides[:, None]
    kernel = 10 * library.kernels.Matern(2 * np.median(np.linalg.norm(differences, axis=1)) or 1, nu=1.5)
    machine = library.GaussianProcessClassifier(kernel, optimizer=None).fit(differences, sides)

    def chances(left: Indices, right: Indices) -> Floats:
        return np.asarray(machine.predict_proba(points[left] - points[right])[:, 1])

    def predict(items: Indices, left: Indices, right: Indices) -> tuple[Floats, Floats]:
        against = [chances(items, np.full_like(items, rival)) for rival in random.permutation(items)[:_OPPONENTS]]
        return np.mean(against, axis=0), chances(items[left], items[right]) if len(left) else np.zeros(0)

    return predict
