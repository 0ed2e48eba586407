"""Simulated labels, with the truth behind them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from annotation.labels import MISSING, Codes, Floats, Labels, Mask, paired
from annotation.reading import Gold
from ja_solver.errors import plural
from ja_solver.formats.files import FilePath
from ja_solver.formats.saving import save_frame
from ja_solver.report import Report, Reportable, Table

_SHOWN_ANNOTATORS = 20
_SHOWN_CLUSTERS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Reportable):
    """`labels` and `gold` are what `aggregate` and `agreement` take."""

    # Unlike `labels`, this keeps a place for annotators who were never drawn.
    votes: Labels
    gold: Gold
    # For each label, the chance that it had of being right.
    confidence: Floats
    # Each item's cluster, and the clusters' names.
    cluster: Codes
    clusters: Sequence[Any]
    # For each annotator and cluster, the range from which that chance was first drawn.
    ranges: Floats
    roles: Sequence[str]
    features: Floats | None
    seed: int
    notes: tuple[str, ...] = ()

    @cached_property
    def labels(self) -> Labels:
        """The labels, item by item."""
        return self.votes.take(np.ones(len(self.votes), bool))

    @cached_property
    def right(self) -> Mask:
        """Which labels are right."""
        right: Mask = self.votes.label == self.gold.label[self.votes.item]
        return right

    def _share_right(self, group: Codes, groups: int) -> Floats:
        seen = np.bincount(group, minlength=groups)
        return np.where(seen > 0, np.bincount(group, self.right, groups) / np.maximum(seen, 1), np.nan)

    @cached_property
    def accuracy(self) -> Floats:
        """Each annotator's share of right labels; NaN for one who has none."""
        return self._share_right(self.votes.annotator, len(self.roles))

    @cached_property
    def cluster_accuracy(self) -> Floats:
        """The same in each cluster."""
        people, areas, _ = self.ranges.shape
        cell = paired(self.votes.annotator, self.cluster[self.votes.item], areas)
        return self._share_right(cell, people * areas).reshape(people, areas)

    def matrices(self) -> tuple[Codes, Floats]:
        """The labels' codes and the confidences, as items by annotators, with -1 and NaN where there is no label."""
        votes, shape = self.votes, (len(self.cluster), len(self.roles))
        codes, confidence = np.full(shape, MISSING), np.full(shape, np.nan)
        codes[votes.item, votes.annotator], confidence[votes.item, votes.annotator] = votes.label, self.confidence
        return codes, confidence

    def frame(self) -> tuple[list[str], list[pl.Series]]:
        """The header and the columns of the long table."""
        votes = self.votes
        named = (votes.items, votes.item), (votes.annotators, votes.annotator), (votes.categories, votes.label)
        columns = [pl.Series(names, strict=False).gather(codes) for names, codes in named]
        return ["item", "annotator", "label", "confidence"], [*columns, pl.Series(self.confidence.round(4))]

    def save_gold(self, path: FilePath) -> None:
        """Save each item's true label."""
        truth = pl.Series(self.gold.categories).gather(self.gold.label)
        save_frame(["item", "label"], [pl.Series(self.votes.items, strict=False), truth], path)

    def plot(self, annotators: Sequence[int] | None = None) -> Any:
        """A matplotlib figure of the accuracies, the items, and the labels of some annotators: by default four."""
        from annotation.simulation.plots import overview

        return overview(self, range(min(len(self.roles), 4)) if annotators is None else annotators)

    def _annotators(self) -> list[tuple[Any, ...]]:
        counts = np.bincount(self.votes.annotator, minlength=len(self.roles)).tolist()
        shares = np.column_stack([self.accuracy, self.cluster_accuracy])
        figures = [[None if math.isnan(share) else share for share in row] for row in shares.tolist()]
        return list(zip(self.votes.annotators, self.roles, counts, figures, self.ranges.tolist(), strict=True))

    def to_dict(self) -> dict[str, Any]:
        return {
            "items": len(self.cluster),
            "labels": len(self.votes),
            "classes": list(self.gold.categories),
            "clusters": list(self.clusters),
            "seed": self.seed,
            "accuracy": float(self.right.mean()),
            "annotators": [
                {
                    "annotator": name,
                    "role": role,
                    "labels": count,
                    "accuracy": share,
                    "by_cluster": rest,
                    "ranges": ranges,
                }
                for name, role, count, (share, *rest), ranges in self._annotators()
            ],
            "notes": list(self.notes),
        }

    def report(self) -> Report:
        sizes = (
            plural(len(self.votes), "label"),
            plural(len(self.roles), "annotator"),
            plural(len(self.cluster), "item"),
        )
        areas = self.clusters[:_SHOWN_CLUSTERS] if len(self.clusters) > 1 else []
        rows = [
            [name, role, count, *(share and round(share, 3) for share in shares[: 1 + len(areas)])]
            for name, role, count, shares, _ in self._annotators()[:_SHOWN_ANNOTATORS]
        ]
        cut = len(self.roles) > _SHOWN_ANNOTATORS or len(self.clusters) > _SHOWN_CLUSTERS
        header = ["annotator", "role", "labels", "accuracy", *(f"in {area}" for area in areas)]
        table = Table(header, rows, "The first annotators and clusters (--json has all)" if cut else "")
        summary = "Simulated {} by {} on {}".format(*sizes) + f" (seed {self.seed}); {self.right.mean():.1%} are right."
        return Report([summary, table, "\n".join(self.notes)])
