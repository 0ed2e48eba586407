"""A fitted model, and the questions that it answers."""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ja_solver.errors import InputError, listing, located, plural
from ja_solver.formats.files import FilePath, place
from ja_solver.model.names import Names, loose
from prefs.inference.arcs import Arcs, Floats, Indices
from prefs.inference.belief import Belief, chunks
from prefs.inference.links import LOGIT, PROBIT, Link
from prefs.inference.process import Process
from prefs.reading.features import Features, read_items
from prefs.reading.votes import read_pairs
from prefs.scores import Scored, Scores

# In length-scales. It allows for a table that was saved with fewer digits.
_SAME_FEATURES_WITHIN = 0.02


@dataclass(frozen=True, repr=False, eq=False)
class Model(Scored):
    """A normal belief about items' scores and, with features, about the function that gives them.

    Attributes:
        items: The items that the model scores.
        row: Each item's row in `belief`, or -1 if the model knows only its features.
        mean: The compared items' scores, by row.
        posterior: Makes `belief`. Without features that takes longer than the fit, so it waits for its first use.
        arcs: The comparisons that were made, by row.
        points: Each item's scaled features.
        embedding: The sentence model, where the features came from texts.
    """

    items: Sequence[str]
    row: Indices
    mean: Floats
    posterior: Callable[[], Belief]
    arcs: Arcs
    process: Process | None = None
    points: Floats | None = None
    embedding: str | None = None
    notes: tuple[str, ...] = ()
    kind: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", "gppl" if self.process else "bradley-terry")

    @property
    def link(self) -> Link:
        return PROBIT if self.process else LOGIT

    @cached_property
    def belief(self) -> Belief:
        """About the compared items, by row."""
        return self.posterior()

    def belief_at(self, items: Indices) -> Belief:
        """About any items, by their positions in `items`."""
        row = self.row[items]
        belief = self.belief[row]
        if self.process and self.points is not None and (new := row < 0).any():
            predicted = self.process.belief(self.points[items[new]])
            belief.mean[new], belief.own[new], belief.loadings[new] = predicted.mean, predicted.own, 0
            belief.loadings[new, : predicted.causes] = predicted.loadings
        return belief

    @cached_property
    def _marginals(self) -> tuple[Floats, Floats]:
        means, deviations = [], []
        for rows in chunks(len(self.items), self.belief.causes):
            belief = self.belief_at(np.arange(len(self.items))[rows])
            means.append(belief.mean)
            deviations.append(belief.std_about(self.belief, self.row[rows] >= 0))
        return np.concatenate(means), np.concatenate(deviations)

    def values(self) -> Floats:
        return np.asarray((self._marginals[0] if self.process else self.mean[self.row]) - self.mean.mean())

    def errors(self) -> Floats:
        return self._marginals[1]

    def remarks(self) -> Sequence[str]:
        if self.process:
            return self.notes
        notes, size, names = list(self.notes), self.arcs.size, np.empty(self.arcs.size, object)
        names[self.row] = self.items
        if len(members := np.unique(self.arcs.groups, return_index=True)[1]) > 1:
            notes.append(
                f"The items fall into {len(members):,} groups that no vote connects (those of "
                f"{listing(names[members].tolist(), 4)}). Scores cannot be compared between groups."
            )
        spellings = Counter(map(loose, self.items))
        if len(spellings) < len(self.items):
            alike = [item for item in self.items if spellings[loose(item)] > 1]
            notes.append(f"Read as different items, though only case or spacing tells them apart: {listing(alike, 6)}.")
        won, lost = (np.bincount(side, minlength=size) > 0 for side in (self.arcs.winner, self.arcs.loser))
        for what, items in (("lost", won & ~lost), ("won", lost & ~won)):
            if items.any():
                notes.append(f"Never {what}: {listing(names[items].tolist(), 5)}. Only the prior limits such a score.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        if not self.process:
            return super().to_dict()
        kernel = self.process.basis.kernel
        scales = (kernel.width * kernel.length_scale).tolist()
        return super().to_dict() | {
            "variances": self.process.variances._asdict(),
            "inducing_points": len(self.process.basis),
            "length_scales": {n: s if s < np.inf else None for n, s in zip(self.process.names, scales, strict=True)},
        }

    def read_items(self, features: Any = None, texts: Any = None, embedding: str | None = None) -> Features | None:
        """More items, described as the model's own were. `embedding` is for a sentence model that has moved."""
        if features is None and texts is None:
            return None
        if not self.process:
            raise InputError("this model was fitted without features. Fit one with them to score new items.")
        if not isinstance(features, Features) and (texts is None) != (self.embedding is None):
            option = "texts" if self.embedding else "features"
            raise InputError(f"this model was fitted on {option}. Give --{option}.")
        return read_items(features, texts, embedding or self.embedding)

    def about(self, features: Features | None) -> "Model":
        """The model of other items. One keeps what its votes told only if its id and its features are the same."""
        if features is None or not self.process or self.points is None:
            return self
        points = self.process.basis.kernel.points(features.aligned(self.process.names))
        position = {item: at for at, item in enumerate(self.items)}
        earlier = np.array([position.get(item, -1) for item in features.items])
        changed = (earlier >= 0) & (np.linalg.norm(points - self.points[earlier], axis=1) > _SAME_FEATURES_WITHIN)
        notes = list(features.notes)
        if changed.any():
            notes.append(f"Scored as new: {plural(int(changed.sum()), 'item')} with a known id but other features.")
        row = np.where((earlier < 0) | changed, -1, self.row[earlier])
        return replace(self, items=features.items, row=row, points=points, notes=tuple(notes))

    def positions(self, items: Sequence[object]) -> Indices:
        """Where these ids are in `items`."""
        return np.array([self._names.index(item) for item in items], np.intp)

    @cached_property
    def _names(self) -> Names:
        return Names("item", self.items)

    def chances(self, left: Indices, right: Indices) -> Floats:
        """The probability that each left item wins, allowing for the uncertainty of the scores."""
        items, ends = np.unique(np.concatenate([left, right]), return_inverse=True)
        return self.link.chance(*self.belief_at(items).gaps(ends[: len(left)], ends[len(left) :]))

    def probability(self, left: object, right: object) -> float:
        """The probability that `left` is preferred to `right`."""
        return float(self.chances(self.positions([left]), self.positions([right]))[0])

    def predict(
        self,
        features: Any = None,
        texts: Any = None,
        pairs: Any = None,
        *,
        embedding: str | None = None,
        **reading: Any,
    ) -> Scores:
        """Scores for the items of a table, or else for the model's own, and probabilities for `pairs`."""
        described = self.read_items(features, texts, embedding)
        with located(place(texts if features is None else features)):
            model = self.about(described)
        rows = None
        if pairs is not None:
            asked = read_pairs(pairs, labelled=False, **reading)
            # A pair may set a new item against one that the model knows.
            both = model.with_items_of(self)
            with located(place(pairs)):
                position = both.positions(asked.items)
            names, chances = np.array(asked.items, object), both.chances(position[asked.left], position[asked.right])
            rows = list(zip(names[asked.left], names[asked.right], chances.tolist(), strict=True))
        notes = () if described is None else model.notes
        return Scores(self.kind, model.items, model.values(), model.errors(), rows, notes)

    def with_items_of(self, other: "Model") -> "Model":
        """With the further items of the model that this one was made `about` from."""
        own = set(self.items)
        more = [at for at, item in enumerate(other.items) if item not in own]
        if not more or self.points is None or other.points is None:
            return self
        items, row = [*self.items, *(other.items[at] for at in more)], np.concatenate([self.row, other.row[more]])
        return replace(self, items=items, row=row, points=np.vstack([self.points, other.points[more]]))

    def save(self, path: FilePath) -> None:
        """Write an `.npz` file that `prefs.load` reads."""
        from prefs.storage import save

        save(self, path)


def given(belief: Belief) -> Callable[[], Belief]:
    """The `posterior` of a model whose belief is made already. Unlike a lambda, it can go to another process."""
    return partial(copy, belief)
