"""A normal distribution over items' scores, in a form that stays small for many items."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from prefs.inference.arcs import Floats, Indices

_CELLS_AT_ONCE = 4_000_000
# Fitting divides by the residuals' variances.
_LEAST_OWN = 1e-6


@dataclass(frozen=True, eq=False)
class Belief:
    """Scores are `mean + loadings @ causes + residuals`.

    The causes are standard normal and shared by all items. The residuals are independent, with the variances `own`.
    """

    mean: Floats
    loadings: Floats
    own: Floats

    @classmethod
    def independent(cls, size: int, variance: float) -> "Belief":
        """Scores about zero that have nothing in common."""
        return cls(np.zeros(size), np.zeros((size, 0)), np.full(size, variance))

    def __len__(self) -> int:
        return len(self.mean)

    def __getitem__(self, items: Indices | slice) -> "Belief":
        return Belief(self.mean[items], self.loadings[items], self.own[items])

    @property
    def causes(self) -> int:
        return int(self.loadings.shape[1])

    def widened(self, causes: int) -> "Belief":
        """With at least so many causes, the new ones of no effect."""
        return Belief(self.mean, np.pad(self.loadings, [(0, 0), (0, max(0, causes - self.causes))]), self.own)

    def followed_by(self, other: "Belief") -> "Belief":
        """About these items and then the other's, which has no more causes."""
        loadings = np.vstack([self.loadings, other.widened(self.causes).loadings])
        return Belief(np.append(self.mean, other.mean), loadings, np.append(self.own, other.own))

    def as_prior(self, others: Floats | None = None) -> tuple["Belief", Floats]:
        """The same belief in no more causes than it needs, and other loadings on its first causes in the new ones."""
        others = np.zeros((0, 0)) if others is None else others
        loadings = np.vstack([self.loadings, np.pad(others, [(0, 0), (0, self.causes - others.shape[1])])])
        if self.causes > len(loadings):
            loadings = np.transpose(np.linalg.qr(loadings.T, mode="r"))
        return Belief(self.mean, loadings[: len(self)], np.maximum(self.own, _LEAST_OWN)), loadings[len(self) :]

    @cached_property
    def _centre(self) -> Floats:
        return np.asarray(self.loadings.mean(axis=0, dtype=float), self.loadings.dtype)

    def std_about(self, reference: "Belief", member: NDArray[np.bool_]) -> Floats:
        """The standard deviation of each score less the reference's average. `member` is 1 for its own items."""
        shared = [squares(self.loadings[rows] - reference._centre) for rows in chunks(len(self), self.causes)]
        size = len(reference)
        variance = np.concatenate(shared) + self.own * (1 - 2 * member / size) + reference.own.sum() / size**2
        return np.asarray(np.sqrt(np.maximum(variance, 0)))

    def gaps(self, left: Indices, right: Indices) -> tuple[Floats, Floats]:
        """The mean and the variance of each left score less the right one."""
        if len(self) ** 2 < 50 * len(left):
            covariance = self.covariance()
            variance = covariance[left, left] + covariance[right, right] - 2 * covariance[left, right]
        else:
            variance = self.own[left] + self.own[right]
            for rows in chunks(len(left), self.causes):
                variance[rows] += squares(self.loadings[left[rows]] - self.loadings[right[rows]])
        return self.mean[left] - self.mean[right], np.maximum(variance, 0)

    def covariance(self) -> Floats:
        """The dense matrix."""
        loadings = self.loadings.astype(float, copy=False)
        covariance: Floats = loadings @ loadings.T
        covariance.flat[:: len(self) + 1] += self.own
        return covariance


def squares(matrix: Floats) -> Floats:
    """The sum of squares in each row."""
    return np.asarray(np.einsum("ij,ij->i", matrix, matrix))


def chunks(rows: int, width: int) -> list[slice]:
    """Ranges of rows that are small enough to copy."""
    step = max(1, _CELLS_AT_ONCE // max(width, 1))
    return [slice(start, start + step) for start in range(0, max(rows, 1), step)]
