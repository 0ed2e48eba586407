"""The learnt function from features to scores."""

from dataclasses import dataclass, replace

import numpy as np

from ja_solver.blas import one_thread
from prefs.inference.arcs import Floats
from prefs.inference.belief import Belief
from prefs.inference.evidence import Variances
from prefs.inference.kernel import Basis


@dataclass(frozen=True, eq=False)
class Process:
    """The basis's causes are `mean + loadings @ causes`, in the first causes of the model's belief."""

    names: tuple[str, ...]
    basis: Basis
    variances: Variances
    mean: Floats
    loadings: Floats

    @one_thread()
    def belief(self, points: Floats) -> Belief:
        """About items that no vote has mentioned."""
        unit = self.basis.belief(points)
        own = unit.own * self.variances.signal + self.variances.residual
        return Belief(unit.loadings @ self.mean, unit.loadings.astype(np.float32) @ self.loadings, own)

    def updated(self, causes: Floats, root: Floats) -> "Process":
        """The process once its causes are known to have this mean, and this root of a covariance."""
        count = self.loadings.shape[1]
        loadings = np.matmul(self.loadings, root[:count], dtype=np.float32)
        return replace(self, mean=self.mean + self.loadings @ causes[:count], loadings=loadings)

    def extended(self, points: Floats, after: int) -> "Process":
        """With more inducing points, whose causes follow the model's first `after`."""
        size, count = self.loadings.shape
        loadings = np.zeros((size + len(points), after + len(points)))
        loadings[:size, :count] = self.loadings
        loadings[size:, after:] = np.sqrt(self.variances.signal) * np.eye(len(points))
        basis = Basis(self.basis.kernel, np.vstack([self.basis.points, points]))
        return replace(self, basis=basis, mean=np.pad(self.mean, (0, len(points))), loadings=loadings)
