"""The next pairs to ask about, from a fitted model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ja_solver.errors import InputError, located, plural, within_limit
from ja_solver.formats.files import FilePath, place
from ja_solver.report import Report, Reportable, Table
from prefs.active.choosing import Chooser, pairs_among, strategy_named
from prefs.inference.arcs import Indices
from prefs.model import Model
from prefs.pairs import pair_keys
from prefs.reading.votes import read_pairs
from prefs.scores import shortened
from prefs.storage import load

MAX_BATCH = 2_000
# Of more items than this, only the pairs among the most promising are weighed.
POOL = 1_000


@dataclass(frozen=True, repr=False)
class Questions(Reportable):
    """Pairs to ask about: left, right, and the present probability that left wins."""

    strategy: str
    pairs: Sequence[tuple[str, str, float]]
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {"strategy": self.strategy, "pairs": self._shown().records(), "notes": list(self.notes)}

    def _shown(self) -> Table:
        return Table(["left", "right", "probability"], self.pairs)

    def table(self) -> Table:
        """A form to fill in. It leaves out the probabilities, which would sway whoever does."""
        return Table(["left", "right", "label"], [[left, right, None] for left, right, _ in self.pairs])

    def report(self) -> Report:
        return Report([*shortened(self._shown()), "\n".join(self.notes)])


def next_pairs(
    model: Model | FilePath,
    batch: int = 2,
    *,
    strategy: str | None = None,
    top: int | None = None,
    features: Any = None,
    texts: Any = None,
    embedding: str | None = None,
    pairs: Any = None,
    repeat: bool = False,
    seed: int = 0,
) -> Questions:
    """The pairs whose answers would help most.

    Args:
        model: A model, or its file.
        batch: How many pairs.
        strategy: One of `STRATEGIES`. The default is "information", or "best" if `top` is given.
        top: How many of the best items are sought.
        features: The items to choose from, in place of the model's own; likewise `texts`, with `embedding`.
        pairs: A table of the only pairs that may be asked.
        repeat: Whether a pair may be asked again while others have never been.
        seed: Settles equally good pairs, and which item is on the left.
    """
    strategy, model, random = strategy_named(strategy, top), load(model), np.random.default_rng(seed)
    if batch < 1:
        raise InputError("the batch must have at least one pair.")
    within_limit(batch, MAX_BATCH, "pairs in a batch")
    described = model.read_items(features, texts, embedding)
    model = model.about(described)
    notes = [] if described is None else list(model.notes)
    chooser = Chooser(model, strategy, top, random)
    if pairs is None:
        left, right = pairs_among(chooser.promising()[:POOL])
    else:
        allowed = read_pairs(pairs, labelled=False)
        with located(place(pairs)):
            position = model.positions(allowed.items)
        rows = np.unique(allowed.keys(), return_index=True)[1]
        rows = rows[allowed.left[rows] != allowed.right[rows]]
        left, right = position[allowed.left[rows]], position[allowed.right[rows]]
    if not len(left):
        raise InputError("there is no pair of different items to choose from.")
    fresh = np.arange(len(left)) if repeat else _unasked(model, left, right)
    picked = fresh[chooser.choose(left[fresh], right[fresh], batch)]
    if len(picked) < batch and len(old := np.setdiff1d(np.arange(len(left)), fresh)):
        notes.append(f"With {plural(len(fresh), 'pair')} left that had no vote, pairs are asked again.")
        picked = np.append(picked, old[chooser.choose(left[old], right[old], batch - len(picked))])
    left, right = random.permuted([left[picked], right[picked]], axis=0)
    chosen = zip(left.tolist(), right.tolist(), model.chances(left, right).tolist(), strict=True)
    return Questions(strategy, [(model.items[a], model.items[b], chance) for a, b, chance in chosen], tuple(notes))


def _unasked(model: Model, left: Indices, right: Indices) -> Indices:
    """Which of these pairs the model has no vote on."""
    size, arcs = model.arcs.size, model.arcs
    keys = pair_keys(model.row[left], model.row[right], size)
    return np.flatnonzero(~np.isin(keys, pair_keys(arcs.winner, arcs.loser, size)))
