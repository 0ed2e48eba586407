"""Replaying recorded votes, to see how fast each way of choosing pairs learns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ja_solver.errors import InputError, plural
from ja_solver.formats.files import FilePath
from ja_solver.model.result import WHY_STOPPED
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve import Stopped, checkpoint, listening, progress, running
from ja_solver.solve.control import Reason, exit_status
from prefs.active.choosing import Chooser, Learner, strategy_named
from prefs.evaluation.folds import split
from prefs.evaluation.measures import accuracy
from prefs.inference.algebra import one_thread
from prefs.pairs import Pairs
from prefs.reading.features import read_items
from prefs.reading.votes import read_pairs

# One in so many of a group's distinct pairs is kept for testing.
_TEST_FOLDS = 4


@dataclass(frozen=True, repr=False, eq=False)
class Curves(Reportable):
    """For each strategy, the mean accuracy on pairs that were never asked, after each number of `labels`."""

    labels: list[int]
    accuracy: dict[str, list[float]]
    runs: int
    stopped: Reason | None = None
    notes: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        return exit_status(self.stopped)

    @property
    def needed(self) -> dict[str, int | None]:
        """The labels after which each strategy stays at or above the accuracy at which random pairs end."""
        target, needed = self.accuracy["random"][-1], {}
        for strategy, curve in self.accuracy.items():
            enough = 1 + max((at for at, value in enumerate(curve) if value < target), default=-1)
            needed[strategy] = self.labels[enough] if enough < len(curve) else None
        return needed

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"needed": self.needed, "notes": list(self.notes)}

    def table(self) -> Table:
        return Table(["labels", *self.accuracy], list(zip(self.labels, *self.accuracy.values(), strict=True)))

    def report(self) -> Report:
        table = self.table()
        rows = table.rows[:: -max(1, len(self.labels) // 10)][::-1]
        needed = ", ".join(f"{name} {count or 'more than were asked'}" for name, count in self.needed.items())
        lines = [f"Unfinished. {WHY_STOPPED[self.stopped]}."] if self.stopped else []
        lines.append(f"Accuracy on pairs that were never asked, as the mean of {plural(self.runs, 'run')}.")
        lines.append(f"Labels needed to stay at {self.accuracy['random'][-1]:.3f}, where random ends: {needed}.")
        return Report([Table(table.header, rows), "\n".join([*lines, *self.notes])])

    def plot(self, path: FilePath) -> None:
        """Draw the learning curves."""
        from ja_solver.formats.plots import new_figure, save_figure

        figure = new_figure(figsize=(6, 4))
        axes = figure.subplots()
        for strategy, curve in self.accuracy.items():
            axes.plot(self.labels, curve, label=strategy)
        axes.set(xlabel="labels", ylabel="accuracy on pairs never asked")
        axes.legend()
        save_figure(figure, path)


@one_thread()
def simulate(
    pairs: Any,
    features: Any = None,
    *,
    texts: Any = None,
    embedding: str | None = None,
    strategies: Sequence[str] = ("information", "uncertainty"),
    budget: int = 100,
    batch: int = 2,
    top: int | None = None,
    by: str | None = None,
    fold_by: str | None = None,
    repeats: int = 1,
    inducing: int | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    **reading: Any,
) -> Curves:
    """Start from no votes, and let each strategy ask for recorded ones. Random pairs always run beside them.

    Args:
        pairs: The recorded votes. They, `features`, `texts`, `inducing` and `reading` are given as for `fit`.
        budget: The labels that each run may ask for, in steps of `batch`. No pair is asked twice.
        top: For the strategy "best".
        by: A column: learn within each of its groups, and test on a quarter of the group's pairs.
        fold_by: A column: learn from the other groups, and test on each group in turn.
        repeats: The runs for each group.
        time_limit: Seconds after which the finished runs are returned, as they are on Ctrl-C.
    """
    if by and fold_by:
        raise InputError("give --by to learn within groups, or --fold-by to learn across them, not both.")
    if min(budget, batch, repeats) < 1:
        raise InputError("the budget, the batch and the repeats must each be at least 1.")
    chosen = [strategies] if isinstance(strategies, str) else strategies
    names = list(dict.fromkeys(strategy_named(name, top) for name in [*chosen, "random"]))
    votes, described = read_pairs(pairs, by=by or fold_by, **reading), read_items(features, texts, embedding)
    random = np.random.default_rng(seed)
    tasks = [task for task in _tasks(votes, bool(fold_by), repeats, random) if len(task[0]) and len(task[1])]
    if not tasks:
        raise InputError("there are too few different pairs, ties apart, to keep some for testing.")
    most = min(budget, max(len(np.unique(pool.keys())) for pool, _ in tasks))
    labels, curves, stopped = [*range(batch, most, batch), most], [], None
    with running(time_limit):
        try:
            for number, (pool, tested) in enumerate(tasks, 1):
                progress(f"Run {number:,} of {len(tasks):,}")
                with listening(None):
                    learner = Learner(described and described.only(pool.items), inducing)
                    curves.append([_curve(learner, pool, tested, name, top, labels, (seed, number)) for name in names])
        except Stopped as stop:
            if not curves:
                raise
            stopped = stop.reason
    means = dict(zip(names, np.mean(curves, axis=0).tolist(), strict=True))
    return Curves(labels, means, len(curves), stopped, (*votes.notes, *(described.notes if described else ())))


def _tasks(votes: Pairs, across: bool, repeats: int, random: np.random.Generator) -> Iterator[tuple[Pairs, Pairs]]:
    """For each run, the votes that may be asked for, and those that test it."""
    for _ in range(repeats):
        if across:
            yield from ((pool, tested.decided()) for _, pool, tested in split(votes, votes, 0))
            continue
        for group in votes.split().values():
            keys = np.unique(group.keys())
            held = np.isin(group.keys(), random.permutation(keys)[: len(keys) // _TEST_FOLDS])
            yield group.take(np.flatnonzero(~held)), group.take(np.flatnonzero(held)).decided()


def _curve(
    learner: Learner, pool: Pairs, tested: Pairs, strategy: str, top: int | None, labels: list[int], seed: Sequence[int]
) -> list[float]:
    # Every strategy of a run gets the same answer for a pair: one of its votes, at random.
    random = np.random.default_rng(seed)
    shuffled = random.permutation(len(pool))
    pool = pool.take(shuffled[np.unique(pool.keys()[shuffled], return_index=True)[1]])
    asked, curve = np.zeros(len(pool), bool), []
    model = learner.fit(pool.take(np.flatnonzero(asked)))
    for count in labels:
        checkpoint()
        rest = np.flatnonzero(~asked)
        picked = Chooser(model, strategy, top, random).choose(pool.left[rest], pool.right[rest], count - asked.sum())
        asked[rest[picked]] = True
        model = learner.fit(pool.take(np.flatnonzero(asked)))
        scores = model.values()
        curve.append(accuracy((scores[tested.left] - scores[tested.right]) * (2 * tested.share - 1), tested.weight))
    return curve
