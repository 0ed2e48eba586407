"""Replaying recorded votes, to see how fast each way of choosing pairs learns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ja_solver.blas import one_thread
from ja_solver.errors import InputError, plural
from ja_solver.formats.files import FilePath
from ja_solver.model.result import WHY_STOPPED
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve import Stopped, checkpoint, listening, progress, running
from ja_solver.solve.control import Reason, exit_status
from prefs.active.choosing import Chooser, Learner, strategy_named
from prefs.bradley_terry import fit_bradley_terry
from prefs.evaluation.folds import split
from prefs.evaluation.measures import accuracy
from prefs.inference.arcs import Indices
from prefs.pairs import Pairs
from prefs.reading.features import read_items
from prefs.reading.votes import read_pairs

# One in so many of a group's distinct pairs is kept for testing.
_TEST_FOLDS = 4


@dataclass(frozen=True, repr=False, eq=False)
class Curves(Reportable):
    """For each strategy, the mean accuracy on pairs that were never asked, after each number of `labels`.

    Where the best items are sought, `found` is the share of them that are ranked among the best.
    """

    labels: list[int]
    accuracy: dict[str, list[float]]
    found: dict[str, list[float]] | None
    runs: int
    stopped: Reason | None = None
    notes: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        return exit_status(self.stopped)

    @property
    def curves(self) -> dict[str, list[float]]:
        """Those of what is sought."""
        return self.found or self.accuracy

    @property
    def measure(self) -> str:
        return "Share of the best items that are found" if self.found else "Accuracy on pairs that were never asked"

    @property
    def needed(self) -> dict[str, int | None]:
        """The labels after which each strategy stays at or above the level at which random pairs end."""
        target, needed = self.curves["random"][-1], {}
        for strategy, curve in self.curves.items():
            enough = 1 + max((at for at, value in enumerate(curve) if value < target), default=-1)
            needed[strategy] = self.labels[enough] if enough < len(curve) else None
        return needed

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"needed": self.needed, "notes": list(self.notes)}

    def table(self) -> Table:
        return Table(["labels", *self.curves], list(zip(self.labels, *self.curves.values(), strict=True)))

    def report(self) -> Report:
        table = self.table()
        rows = table.rows[:: -max(1, len(self.labels) // 10)][::-1]
        needed = ", ".join(f"{name} {count or 'more than were asked'}" for name, count in self.needed.items())
        lines = [f"Unfinished. {WHY_STOPPED[self.stopped]}."] if self.stopped else []
        lines.append(f"{self.measure}, as the mean of {plural(self.runs, 'run')}.")
        lines.append(f"Labels needed to stay at {self.curves['random'][-1]:.3f}, where random ends: {needed}.")
        return Report([Table(table.header, rows), "\n".join([*lines, *self.notes])])

    def plot(self, path: FilePath) -> None:
        """Draw the learning curves."""
        from ja_solver.formats.plots import new_figure, save_figure

        figure = new_figure(figsize=(6, 4))
        axes = figure.subplots()
        for strategy, curve in self.curves.items():
            axes.plot(self.labels, curve, label=strategy)
        axes.set(xlabel="labels", ylabel=self.measure)
        axes.legend()
        save_figure(figure, path)


@one_thread()
def simulate(
    pairs: Any,
    features: Any = None,
    *,
    texts: Any = None,
    embedding: str | None = None,
    strategies: Sequence[str] = (),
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
        strategies: The default is "information" and "uncertainty", or with `top` "best" and "information".
        top: Seek so many best items, which are those of Bradley-Terry on all the recorded votes.
        by: A column: learn within each of its groups, and test on a quarter of the group's pairs.
        fold_by: A column: learn from the other groups, and test on each group in turn.
        repeats: The runs for each group.
        time_limit: Seconds after which the finished runs are returned, as they are on Ctrl-C.
    """
    if by and fold_by:
        raise InputError("give --by to learn within groups, or --fold-by to learn across them, not both.")
    if min(budget, batch, repeats) < 1:
        raise InputError("the budget, the batch and the repeats must each be at least 1.")
    if top and fold_by:
        raise InputError("the best items are sought within groups. Give --by in place of --fold-by.")
    usual = ("best", "information") if top else ("information", "uncertainty")
    chosen = [strategies] if isinstance(strategies, str) else strategies or usual
    names = list(dict.fromkeys(strategy_named(name, top) for name in [*chosen, "random"]))
    votes, described = read_pairs(pairs, by=by or fold_by, **reading), read_items(features, texts, embedding)
    random = np.random.default_rng(seed)
    tasks = [task for task in _tasks(votes, bool(fold_by), repeats, top, random) if task.pool and task.tested]
    if not tasks:
        raise InputError("there are too few different pairs, ties apart, to keep some for testing.")
    most = min(budget, max(len(np.unique(task.pool.keys())) for task in tasks))
    labels, curves, stopped = [*range(batch, most, batch), most], [], None
    with running(time_limit):
        try:
            for number, task in enumerate(tasks, 1):
                progress(f"Run {number:,} of {len(tasks):,}")
                with listening(None):
                    learner = Learner(described and described.only(task.pool.items), inducing)
                    curves.append([_curve(learner, task, name, labels, (seed, number)) for name in names])
        except Stopped as stop:
            if not curves:
                raise
            stopped = stop.reason
    accuracies, found = (dict(zip(names, mean.tolist(), strict=True)) for mean in np.mean(curves, 0).transpose(2, 0, 1))
    notes = (*votes.notes, *(described.notes if described else ()))
    return Curves(labels, accuracies, found if top else None, len(curves), stopped, notes)


class _Task(NamedTuple):
    """The votes that a run may ask for, those that test it, and the best items if they are sought."""

    pool: Pairs
    tested: Pairs
    best: Indices


def _tasks(votes: Pairs, across: bool, repeats: int, top: int | None, random: np.random.Generator) -> Iterator[_Task]:
    if across:
        yield from [_Task(pool, tested.decided(), np.arange(0)) for _, pool, tested in split(votes, votes, 0)] * repeats
        return
    for group in votes.split().values():
        keys = np.unique(group.keys())
        best = np.argsort(-fit_bradley_terry(group).values())[:top] if top else np.arange(0)
        for _ in range(repeats):
            held = np.isin(group.keys(), random.permutation(keys)[: len(keys) // _TEST_FOLDS])
            yield _Task(group.take(np.flatnonzero(~held)), group.take(np.flatnonzero(held)).decided(), best)


def _curve(learner: Learner, task: _Task, strategy: str, labels: list[int], seed: Sequence[int]) -> list[list[float]]:
    """After each number of labels, the accuracy and the share of the best items that are found."""
    (pool, tested, best), random = task, np.random.default_rng(seed)
    # Every strategy of a run gets the same answer for a pair: one of its votes, at random.
    shuffled = random.permutation(len(pool))
    pool = pool.take(shuffled[np.unique(pool.keys()[shuffled], return_index=True)[1]])
    asked, curve = np.zeros(len(pool), bool), []
    model = learner.fit(pool.take(np.flatnonzero(asked)))
    for count in labels:
        checkpoint()
        rest, chooser = np.flatnonzero(~asked), Chooser(model, strategy, len(best), random)
        asked[rest[chooser.choose(pool.left[rest], pool.right[rest], count - asked.sum())]] = True
        model = learner.fit(pool.take(np.flatnonzero(asked)))
        scores = model.values()
        gaps = (scores[tested.left] - scores[tested.right]) * (2 * tested.share - 1)
        found = np.isin(np.argsort(-scores)[: len(best)], best).sum() / max(len(best), 1)
        curve.append([accuracy(gaps, tested.weight), found])
    return curve
