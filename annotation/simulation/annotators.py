"""The one model of simulated annotators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from annotation.instances import standardised
from annotation.labels import MISSING, Codes, Floats, Labels
from annotation.reading import Gold
from annotation.reading.coding import WORDS, categorised
from annotation.simulation.areas import accuracy_ranges, clustered, clusterer_named
from annotation.simulation.result import Simulation
from ja_solver.errors import InputError, within_limit
from ja_solver.formats.grids import columns_of

MAX_LABELS = 50_000_000
MAX_RANGES = 10_000_000
# Users often draw the truth from numpy with the same seed, and the labels must not echo those draws.
_OWN_STREAM = 0x5EED


@dataclass(frozen=True, eq=False)
class Annotators:
    """A crowd to simulate.

    The chance p of a right label is drawn from the annotator's range for the item's cluster. A difficult item
    moves p towards guessing. Then so does tiring, or learning moves it towards 1. A wrong label is any other class.
    """

    # By default one for each cluster, or five for a single cluster.
    count: int | None = None
    # "one_hot", "equidistant", (low, high), an array of shape (annotators, clusters, 2), or the path of a table.
    accuracy: Any = None
    # How many annotators, drawn at random, label each item. By default all do.
    per_item: int | None = None
    # Each item's, from 0 to 1, or one number up to which they are drawn.
    difficulty: Any = 0.0
    # The part of the way to perfection, or if negative to guessing, that an annotator has gone by their last item.
    learning: float = 0.0
    # The last annotators are spammers, who guess, and after them adversaries, who avoid the label they believe.
    spammers: int = 0
    adversaries: int = 0

    def __post_init__(self) -> None:
        for name, least in (("count", 1), ("per_item", 1), ("spammers", 0), ("adversaries", 0)):
            if (value := getattr(self, name)) is not None and not (
                isinstance(value, int | np.integer) and value >= least
            ):
                raise InputError(f"{name.replace('count', 'annotators')} must be a whole number of {least} or more.")
        if not -1 <= self.learning <= 1:
            raise InputError("learning must lie between -1 and 1.")

    def label(
        self,
        truth: Any,
        *,
        clusters: Any = None,
        features: Any = None,
        items: Sequence[Any] | None = None,
        seed: int = 0,
    ) -> Simulation:
        """Label items whose classes are `truth`.

        `clusters` is None for the classes, "single", each item's cluster, or a scikit-learn clusterer or its name,
        which runs on the standardised `features`. Items are numbered from 1 unless named.
        """
        true, classes, notes = _coded(truth, "class")
        if len(classes) < 2:
            raise InputError("a wrong label needs two classes or more, and there is one.")
        matrix = None if features is None else _matrix(features, len(true))
        if isinstance(clusters, str):
            clusters = np.full(len(true), "all") if clusters == "single" else clusterer_named(clusters)
        if hasattr(clusters, "fit"):
            scaled = None if matrix is None else standardised([pl.Series(c, nan_to_null=True) for c in matrix.T])
            clusters = clustered(clusters, scaled, seed)
        cluster, areas, _ = (true, classes, notes) if clusters is None else _coded(clusters, "cluster")
        names = list(range(1, len(true) + 1) if items is None else items)
        if not len(cluster) == len(set(names)) == len(names) == len(true):
            raise InputError("each item needs one class, one cluster and a name of its own.")
        within_limit((self.count or len(areas)) * len(areas), MAX_RANGES, "annotators times clusters")
        ranges = accuracy_ranges(self.accuracy, self.count, areas, len(classes))
        random = np.random.default_rng([seed, _OWN_STREAM])
        if max(self.spammers + self.adversaries, self.per_item or 0) > len(ranges):
            raise InputError(f"there are only {len(ranges)} annotators for the spammers, adversaries or each item.")
        item, annotator = self._assignments(len(true), len(ranges), random)
        low, high = ranges[annotator, cluster[item]].T
        chance = self._adjusted(random.uniform(low, high), item, annotator, len(ranges), len(classes), random)
        slip = np.where(random.random(len(item)) < chance, 0, random.integers(1, len(classes), len(item), np.int32))
        people = [f"a{number}" for number in range(len(ranges))]
        labels = Labels(item, annotator, (true[item] + slip) % len(classes), names, people, classes)
        honest = len(people) - self.spammers - self.adversaries
        roles = ["honest"] * honest + ["spammer"] * self.spammers + ["adversary"] * self.adversaries
        return Simulation(
            labels, Gold(true, classes), chance, cluster, areas, ranges, roles, matrix, seed, tuple(notes)
        )

    def _assignments(self, items: int, people: int, random: np.random.Generator) -> tuple[Codes, Codes]:
        """Each label's item and annotator, item by item."""
        each = self.per_item or people
        within_limit(items * each, MAX_LABELS, "labels")
        if each * each > 4 * people or each == people:
            within_limit(items * people, 10 * MAX_LABELS, "items times annotators")
            drawn = np.tile(np.arange(people, dtype=np.int32), (items, 1))
        else:
            # Floyd's way to draw without replacement, for all items at once.
            drawn = np.empty((items, each), np.int32, order="F")
            for turn, top in enumerate(range(people - each, people)):
                pick = random.integers(0, top + 1, items, np.int32)
                drawn[:, turn] = np.where((drawn[:, :turn] == pick[:, None]).any(1), top, pick)
        drawn = drawn if self.per_item is None else random.permuted(drawn, axis=1, out=drawn)[:, :each]
        return np.repeat(np.arange(items, dtype=np.int32), each), drawn.ravel()

    def _adjusted(
        self, chance: Floats, item: Codes, annotator: Codes, people: int, classes: int, random: np.random.Generator
    ) -> Floats:
        guess, items = 1 / classes, int(item[-1]) + 1
        hardness = np.asarray(self.difficulty, float)
        if hardness.shape not in ((), (items,)) or not ((hardness >= 0) & (hardness <= 1)).all():
            raise InputError("difficulty must be one number, or one for each item, between 0 and 1.")
        if hardness.any():
            chance += (guess - chance) * (hardness if hardness.ndim else hardness * random.random(items))[item]
        if self.learning:
            done = pl.DataFrame({"who": annotator}).select(pl.int_range(pl.len()).over("who")).to_series().to_numpy()
            way = abs(self.learning) * done / np.maximum(np.bincount(annotator) - 1, 1)[annotator]
            chance += ((1 if self.learning > 0 else guess) - chance) * way
        hostile = annotator >= people - self.adversaries
        chance[~hostile & (annotator >= people - self.adversaries - self.spammers)] = guess
        chance[hostile] = (1 - chance[hostile]) / (classes - 1)
        return chance


def _coded(values: Any, what: str) -> tuple[Codes, list[Any], list[str]]:
    cells = values if isinstance(values, pl.Series) else columns_of({what: values}, ())[0][1]
    codes, names, notes = categorised(cells, WORDS)
    if (codes == MISSING).any():
        raise InputError(f"item {np.argmax(codes == MISSING) + 1} has no {what}. Give it one.")
    return codes, names, notes


def _matrix(features: Any, items: int) -> Floats:
    try:
        return np.asarray(features, float).reshape(len(features), -1)[np.ones(items, bool)]
    except (ValueError, TypeError, IndexError):
        raise InputError("the features must be numbers, with a row for each item.") from None
