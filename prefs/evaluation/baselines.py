"""What a preference model is measured against. Each is trained on votes, and then scores items and pairs."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from ja_solver.errors import import_extra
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
    gaps, slope = values[arcs.winner] - values[arcs.loser], 0.0
    for _ in range(20):
        first, second = LOGIT.derivatives(slope * gaps)
        slope += float((arcs.weight * first) @ gaps - slope) / float((arcs.weight * second) @ gaps**2 + 1)
    scores = slope * values
    return lambda items, left, right: (scores[items], expit(scores[items[left]] - scores[items[right]]))


def _examples(points: Floats, arcs: Arcs, rows: Indices) -> tuple[Floats, Indices, Floats]:
    """Differences of features, every other one turned round so that there are two classes."""
    rows = np.resize(rows, max(len(rows), 2))
    sides = np.resize([1, -1], len(rows))
    return (points[arcs.winner[rows]] - points[arcs.loser[rows]]) * sides[:, None], sides, arcs.weight[rows]


def svm(points: Floats, arcs: Arcs) -> Predictor:
    """A linear support vector machine on the differences of features."""
    machine = import_extra("sklearn.svm", "learn").LinearSVC(fit_intercept=False, dual=False, tol=1e-2)
    machine.fit(*_examples(points, arcs, np.arange(len(arcs))))
    return calibrated(points @ machine.coef_[0], arcs)


def classifier(points: Floats, arcs: Arcs) -> Predictor:
    """A Gaussian-process classifier on the differences. An item's score is its mean chance against its rivals."""
    library, random = import_extra("sklearn.gaussian_process", "learn"), np.random.default_rng(0)
    rows = random.choice(len(arcs), min(CLASSIFIER_VOTES, len(arcs)), replace=False, p=arcs.weight / arcs.weight.sum())
    differences, sides, _ = _examples(points, arcs, rows)
    kernel = 10 * library.kernels.Matern(2 * np.median(np.linalg.norm(differences, axis=1)) or 1, nu=1.5)
    machine = library.GaussianProcessClassifier(kernel, optimizer=None).fit(differences, sides)

    def chances(left: Indices, right: Indices) -> Floats:
        return np.asarray(machine.predict_proba(points[left] - points[right])[:, 1])

    def predict(items: Indices, left: Indices, right: Indices) -> tuple[Floats, Floats]:
        against = [chances(items, np.full_like(items, rival)) for rival in random.permutation(items)[:_OPPONENTS]]
        return np.mean(against, axis=0), chances(items[left], items[right]) if len(left) else np.zeros(0)

    return predict
