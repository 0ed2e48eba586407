"""Gaussian-process preference learning: a score is a smooth function of the features, plus the item's own residual."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee

from ja_solver.blas import one_thread
from ja_solver.errors import InputError, unknown, within_limit
from prefs.inference import svi
from prefs.inference.arcs import Arcs, Floats, Indices, places
from prefs.inference.belief import Belief
from prefs.inference.evidence import fit_length_scales, fit_variances, settled
from prefs.inference.kernel import Basis, Kernel, inducing_points
from prefs.inference.laplace import posterior
from prefs.inference.links import PROBIT
from prefs.inference.newton import Mode
from prefs.inference.process import Process
from prefs.model import Model, given
from prefs.pairs import Pairs
from prefs.reading.features import Features

INFERENCE = ("auto", "full", "svi")
USUAL_INDUCING = 500
MAX_INDUCING = 5_000
# Both count compared items times inducing points.
MAX_CELLS = 100_000_000
SVI_FROM_CELLS = 25_000_000
# With batches, a sample of this size chooses the variances and the length-scales.
_SAMPLE_ITEMS = 20_000
_SAMPLE_ARCS = 200_000
_LENGTH_SCALE_ROUNDS = 2
_NO_SIGNAL = "The features tell nothing of the items, so only their own votes do."


@dataclass(frozen=True)
class Settings:
    """How a Gaussian process is fitted.

    Attributes:
        inducing: The most inducing points. None is 500, or fewer beyond 200,000 compared items.
        inference: "full" is Newton's method on all votes, "svi" takes batches, and "auto" picks the faster.
        optimise: Whether to learn a length-scale for each feature.
        steps: The number of batches for "svi".
        batch_size: The votes in each.
    """

    inducing: int | None = None
    inference: str = "auto"
    optimise: bool = False
    steps: int = 200
    batch_size: int = 1_000

    def __post_init__(self) -> None:
        if self.inference not in INFERENCE:
            raise unknown("inference", self.inference, INFERENCE)
        for name, most in (("inducing", MAX_INDUCING), ("steps", 10**6), ("batch_size", 10**5)):
            value = getattr(self, name)
            if not (isinstance(value, int | np.integer) and 1 <= value <= most) and (name, value) != ("inducing", None):
                raise InputError(f"{name} must be a whole number from 1 to {most:,}, not {value!r}.")

    def inducing_for(self, compared: int) -> int:
        count = self.inducing or min(USUAL_INDUCING, MAX_CELLS // max(compared, 1))
        within_limit(compared * min(count, compared), MAX_CELLS, "compared items times inducing points")
        return count

    def batched(self, cells: int) -> bool:
        return self.inference == "svi" or (self.inference == "auto" and cells > SVI_FROM_CELLS)


def basis_for(kernel: Kernel, points: Floats, compared: Indices, count: int) -> Basis:
    """Inducing points go to the compared items first, and what is left to the others."""
    chosen = inducing_points(points[compared], count)
    if len(compared) < count:
        chosen = np.vstack([chosen, inducing_points(np.delete(points, compared, axis=0), count - len(compared))])
    return Basis(kernel, chosen)


@one_thread()
def fit_gppl(pairs: Pairs, features: Features, settings: Settings, basis: Basis | None = None) -> Model:
    """The model of every item in `features`. Whoever refits often can keep a `basis`."""
    compared, arcs = features.rows(pairs.items), pairs.arcs()
    kernel = basis.kernel if basis else Kernel.of(features.values, features.names)
    count = settings.inducing_for(arcs.size)
    batched = settings.batched(arcs.size * count)
    sample, sampled = _linked_sample(arcs) if batched else (np.arange(arcs.size), arcs)
    for _ in range(_LENGTH_SCALE_ROUNDS if settings.optimise else 0):
        points = kernel.points(features.values[compared[sample]])
        variances, mode = fit_variances(Basis(kernel, inducing_points(points, count)).belief(points), sampled)
        kernel = fit_length_scales(kernel, points, mode, variances)
    points = kernel.points(features.values)
    basis = basis or basis_for(kernel, points, compared, count)
    variances, mode = fit_variances(basis.belief(points[compared[sample]]), sampled)
    if batched:
        del mode
        belief, causes, root = _in_batches(variances.prior(basis.belief(points[compared])), arcs, settings)
    else:
        belief, causes, root = _at_once(mode)
    scale = variances.signal**0.5
    process = Process(features.names, basis, variances, scale * causes, (scale * root).astype(np.float32))
    notes = (*pairs.notes, *features.notes, *([] if np.isfinite(kernel.length_scale).any() else [_NO_SIGNAL]))
    row = places(compared, len(points))
    return Model(features.items, row, belief.mean, given(belief), arcs, process, points, features.embedding, notes)


@one_thread()
def continue_gppl(pairs: Pairs, features: Features | None, settings: Settings, earlier: Model) -> Model:
    """The earlier model's belief is the prior. Its kernel and variances stay, and new items add inducing points."""
    if settings.optimise:
        raise InputError("a model fitted from a prior keeps that prior's length-scales. Leave out --optimise.")
    model = earlier.about(features).with_items_of(earlier)
    assert model.process is not None
    assert model.points is not None
    voted = model.positions(pairs.items)
    compared = np.union1d(voted, np.flatnonzero(model.row >= 0))
    row, count = places(compared, len(model.items)), settings.inducing_for(len(compared))
    room = min(count, 2 * count - len(model.process.basis))
    process = model.process
    if room > 0 and len(new := voted[model.row[voted] < 0]):
        process = process.extended(inducing_points(model.points[new], room), earlier.belief.causes)
    known = earlier.belief.widened(process.loadings.shape[1])
    prior, turn = replace(model, process=process, posterior=given(known)).belief_at(compared).as_prior(process.loadings)
    arcs = pairs.arcs().renumbered(row[voted], len(compared))
    batched = settings.batched(prior.loadings.size)
    belief, causes, root = (
        _in_batches(prior, arcs, settings) if batched else _at_once(settled(Mode(prior, arcs, PROBIT).converge()))
    )
    moved = np.full(len(earlier.mean), -1)
    moved[model.row[model.row >= 0]] = row[model.row >= 0]
    process = replace(process, loadings=turn).updated(causes, root)
    notes = (*pairs.notes, *(model.notes if features else ()))
    asked = arcs.joined(earlier.arcs, moved)
    return Model(model.items, row, belief.mean, given(belief), asked, process, model.points, model.embedding, notes)


def _linked_sample(arcs: Arcs) -> tuple[Indices, Arcs]:
    """Items in breadth-first order, so that many votes lie among them, and some of those votes."""
    items = reverse_cuthill_mckee(arcs.matrix())[::-1][:_SAMPLE_ITEMS]
    among = arcs.among(items)
    return items, among.take(np.random.default_rng(0).permutation(len(among))[:_SAMPLE_ARCS])


def _at_once(mode: Mode) -> tuple[Belief, Floats, Floats]:
    belief, root = posterior(mode)
    return belief, mode.causes, root


def _in_batches(prior: Belief, arcs: Arcs, settings: Settings) -> tuple[Belief, Floats, Floats]:
    """Batches find the causes. The residuals then follow from a sparse fit, like one without features."""
    causes, root = svi.infer(prior, arcs, settings.steps, settings.batch_size)
    explained = Belief(prior.mean + prior.loadings @ causes, prior.loadings[:, :0], prior.own)
    mode = Mode(explained, arcs, PROBIT).converge()
    mode.prior = prior
    return posterior(mode, root)[0], causes, root
