"""From raw features to a Gaussian process: scaling, the Matérn 3/2 kernel, and inducing points."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from ja_solver.solve import checkpoint
from prefs.inference.algebra import inverse_root
from prefs.inference.arcs import Floats, Indices
from prefs.inference.belief import Belief, chunks, squares

# So many numbered columns of one name, such as emb_0 to emb_383, are taken for an embedding.
_EMBEDDING_FROM = 16
_JITTER = 1e-6


@dataclass(frozen=True, eq=False)
class Kernel:
    """The average of one Matérn kernel for each block of columns: each embedding, and all the other features.

    A feature is first squashed, so that a far tail does not set the scale.
    """

    centre: Floats
    width: Floats
    length_scale: Floats
    block: Indices

    @classmethod
    def of(cls, values: Floats, names: Sequence[str]) -> "Kernel":
        """The kernel in which a block's columns count equally, and the median distance in each block is 1."""
        sample = values[np.random.default_rng(0).permutation(len(values))[:2000]]
        columns = np.ascontiguousarray(sample.T)
        centre = _medians(columns)
        spread = np.abs(columns - centre[:, None])
        width = 4 * _medians(np.where(spread > 0, spread, np.nan))
        families = [re.sub(r"\d+$", "", name) for name in names]
        counts = Counter(families)
        block = np.unique([name if counts[name] >= _EMBEDDING_FROM else "=" for name in families], return_inverse=True)
        kernel = cls(centre, np.where(width > 0, width, 1), np.ones(len(names)), block[1])
        points = kernel.squash(sample)
        scale = _spreads(points, names)
        scale[scale == 0] = np.inf
        for columns in kernel.blocks:
            few = points[:300, columns] / scale[columns]
            apart = distances(few, few)
            scale[columns] *= np.median(apart[apart > 1e-4]) if apart.max() > 1e-4 else 1
        return replace(kernel, length_scale=scale)

    @cached_property
    def blocks(self) -> list[Indices]:
        return [np.flatnonzero(self.block == number) for number in range(self.block.max() + 1)]

    def squash(self, values: Floats) -> Floats:
        """An empty cell counts as its column's median."""
        with np.errstate(over="ignore"):
            ratios = np.clip(((values - self.centre) / self.width).astype(np.float32, order="C"), -1e30, 1e30)
        ratios[np.isnan(ratios)] = 0
        return np.asarray(np.arcsinh(ratios), float)

    def points(self, values: Floats) -> Floats:
        """Features in units of their length-scales."""
        points = self.squash(values)
        points /= self.length_scale
        return points

    def __call__(self, points: Floats, others: Floats) -> Floats:
        """The correlation of each point's score with each other one's."""
        total, *rest = (matern(distances(points.take(at, 1), others.take(at, 1))) for at in self.blocks)
        for part in rest:
            total += part
        total /= len(self.blocks)
        return total


def _spreads(points: Floats, names: Sequence[str]) -> Floats:
    """Each column's standard deviation. The `column=value` columns of a category share theirs, to count as one."""
    titles = [name.partition("=")[0] + "=" if "=" in name else name for name in names]
    source = np.unique(titles, return_inverse=True)[1]
    # A category that no two items share, such as a name, says nothing of any other item.
    shared = np.bincount(source, np.count_nonzero(points, axis=0) > 1) > 0
    telling = shared | (np.bincount(source) == 1)
    return np.asarray(np.sqrt(np.bincount(source, points.var(axis=0)) * telling)[source])


def _medians(rows: Floats) -> Floats:
    """Each row's lower median without its NaNs, or 0. `nanmedian` takes ten times as long."""
    ordered = np.sort(rows, axis=1)
    middle = np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0) // 2
    return np.asarray(np.nan_to_num(ordered[np.arange(len(rows)), middle]))


def distances(points: Floats, others: Floats) -> Floats:
    """From each point to each other one."""
    table: Floats = points @ (-2 * others.T)
    table += squares(points)[:, None]
    table += squares(others)
    np.sqrt(np.maximum(table, 0, out=table), out=table)
    return table


def matern(apart: Floats) -> Floats:
    """The correlation at these distances, which are overwritten."""
    apart *= -np.sqrt(3)
    correlation: Floats = np.exp(apart)
    correlation *= np.subtract(1, apart, out=apart)
    return correlation


def inducing_points(points: Floats, count: int) -> Floats:
    """The points themselves if they are few enough, and else the centres of a short run of k-means."""
    if len(points) <= count:
        return points
    sample = points[np.random.default_rng(0).permutation(len(points))[: 20 * count]].astype(np.float32)
    _, distinct = np.unique(sample @ np.random.default_rng(0).normal(size=points.shape[1]), return_index=True)
    centres = sample[np.sort(distinct)[:count]]
    for _ in range(1 if len(sample) < 4 * count else 4):
        checkpoint()
        nearness = sample @ centres.T
        nearness -= squares(centres) / 2
        _, cluster, members = np.unique(nearness.argmax(axis=1), return_inverse=True, return_counts=True)
        shares = (1 / members[cluster]).astype(np.float32)
        centres = sparse.csr_array((shares, (cluster, np.arange(len(sample))))) @ sample
    return centres.astype(float)


@dataclass(frozen=True, eq=False)
class Basis:
    """Inducing points, whose scores are made of independent causes. Points added at the end change no earlier cause."""

    kernel: Kernel
    points: Floats

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def _whitening(self) -> Floats:
        return inverse_root(self.kernel(self.points, self.points) + _JITTER * np.eye(len(self)))

    def belief(self, points: Floats) -> Belief:
        """The process at these points, with variance 1. What the inducing points miss of it is each item's own."""
        loadings = np.empty((len(points), len(self)))
        for rows in chunks(len(points), 8 * len(self)):
            checkpoint()
            loadings[rows] = blas.dtrmm(1, self._whitening, self.kernel(points[rows], self.points).T, trans_a=1).T
        return Belief(np.zeros(len(points)), loadings, np.maximum(1 - squares(loadings), 0))
