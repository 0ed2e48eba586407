"""Pictures of a simulation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from annotation.labels import Codes, Floats
from annotation.simulation.result import Simulation
from ja_solver.formats.plots import new_figure
from ja_solver.report import printable

_MOST_POINTS = 3_000
_MOST_NAMES = 20


def overview(simulation: Simulation, annotators: Sequence[int]) -> Any:
    """The accuracies. Where there are features, also the items by class and cluster, and each annotator's labels."""
    panels = 2 if simulation.features is None else 4 + len(annotators)
    figure = new_figure(figsize=(11, 3.6 * (rows := (panels + 1) // 2)))
    axes = [figure.add_subplot(rows, 2, place + 1) for place in range(panels)]
    _accuracies(simulation, *axes[:2])
    if simulation.features is None:
        return figure
    items = len(simulation.cluster)
    shown = np.sort(np.random.default_rng(0).permutation(items)[:_MOST_POINTS])
    points = np.zeros((items, 2))
    points[shown], titles = _plane(simulation.features[shown])
    _groups(axes[2], points[shown], simulation.gold.label[shown], simulation.gold.categories, "True classes")
    _groups(axes[3], points[shown], simulation.cluster[shown], simulation.clusters, "Clusters")
    for panel, annotator in zip(axes[4:], annotators, strict=True):
        _labels(panel, simulation, annotator, points, shown)
    for panel in axes[2:]:
        panel.set(xlabel=titles[0], ylabel=titles[1])
    return figure


def _accuracies(simulation: Simulation, overall: Any, by_cluster: Any) -> None:
    people = simulation.votes.annotators
    overall.bar(range(len(people)), simulation.accuracy)
    overall.axhline(1 / len(simulation.gold.categories), color="black", linestyle=":", label="guessing")
    overall.set(title="Accuracy", xlabel="annotator", ylim=(0, 1))
    overall.legend(fontsize=8)
    image = by_cluster.imshow(simulation.cluster_accuracy.T, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    by_cluster.figure.colorbar(image, ax=by_cluster)
    by_cluster.set(title="Accuracy in each cluster", xlabel="annotator", ylabel="cluster")
    for axis, names in ((overall.xaxis, people), (by_cluster.xaxis, people), (by_cluster.yaxis, simulation.clusters)):
        if len(names) <= _MOST_NAMES:
            axis.set_ticks(range(len(names)), list(map(_short, names)), fontsize=8)


def _plane(features: Floats) -> tuple[Floats, tuple[str, str]]:
    """One or two features as they are, and more by their first principal components."""
    present = ~np.isnan(features)
    means = np.where(present, features, 0).sum(0) / np.maximum(present.sum(0), 1)
    features = np.where(present, features, means)
    if features.shape[1] == 1:
        return np.column_stack([features, np.arange(len(features))]), ("feature", "item")
    if features.shape[1] == 2:
        return features, ("first feature", "second feature")
    scaled = (features - means) / np.maximum(features.std(0), 1e-300)
    return scaled @ np.linalg.svd(scaled, full_matrices=False)[2][:2].T, ("first component", "second component")


def _groups(panel: Any, points: Floats, codes: Codes, names: Sequence[Any], title: str) -> None:
    panel.scatter(*points.T, c=_colours(codes), s=10)
    panel.set(title=title)
    if len(names) <= 10:
        marks = [panel.scatter([], [], color=f"C{code}", s=10) for code in range(len(names))]
        panel.legend(marks, list(map(_short, names)), fontsize=8)


def _labels(panel: Any, simulation: Simulation, annotator: int, points: Floats, shown: Codes) -> None:
    votes = simulation.votes
    theirs = (votes.annotator == annotator) & np.isin(votes.item, shown)
    for mask, marker in ((theirs & simulation.right, "o"), (theirs & ~simulation.right, "x")):
        size = 3 + 30 * simulation.confidence[mask] ** 2
        panel.scatter(*points[votes.item[mask]].T, c=_colours(votes.label[mask]), s=size, marker=marker, linewidths=0.8)
    panel.set_title(f"Labels of {votes.annotators[annotator]}: dots right, crosses wrong, size by confidence", size=10)


def _colours(codes: Codes) -> list[str]:
    return [f"C{code % 10}" for code in codes.tolist()]


def _short(name: Any) -> str:
    return printable(str(name))[:20]
