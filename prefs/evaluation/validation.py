"""Cross-validation of preference models beside their baselines."""

import time
from collections.abc import Sequence
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed

from ja_solver.blas import one_thread
from ja_solver.errors import InputError, plural, unknown
from ja_solver.model.names import Names
from ja_solver.solve import Stopped, checkpoint, listening, progress, running
from prefs.bradley_terry import fit_bradley_terry
from prefs.evaluation import baselines, measures
from prefs.evaluation.baselines import Predictor
from prefs.evaluation.folds import split
from prefs.evaluation.result import Evaluation, Fold
from prefs.gppl import Settings, fit_gppl
from prefs.inference.arcs import Floats, Indices
from prefs.inference.kernel import Kernel
from prefs.model import Model
from prefs.pagerank import pagerank
from prefs.pairs import Pairs
from prefs.reading.features import Features, read_items, read_scores
from prefs.reading.votes import read_pairs

MODELS = ("gppl", "bradley-terry", "length", "svm", "gpc")
_MOST_THREADS = 4
_BLIND = "Where a fold shares no item with the others, bradley-terry can only guess. Features or texts carry over."
_LENGTHS = ("ling_log_chars", "length", "chars", "words")


@one_thread()
def evaluate(
    pairs: Any,
    features: Any = None,
    *,
    texts: Any = None,
    embedding: str | None = None,
    fold_by: str | None = None,
    folds: int = 5,
    test: Any = None,
    gold: Any = None,
    lower_is_better: bool = False,
    models: Sequence[str] = (),
    inducing: Sequence[int] = (),
    length_column: str | None = None,
    time_limit: float | None = None,
    columns: dict[str, str] | None = None,
    labels: tuple[object, ...] = (),
    clean: str | None = None,
    **settings: Any,
) -> Evaluation:
    """Train on all folds but one and test on that one, for each fold in turn.

    Args:
        pairs: The votes to train on. They, `features`, `texts` and `settings` are given as for `fit`.
        fold_by: The column whose values are the folds. Without it, the distinct pairs are dealt into `folds`.
        test: Other votes to test on, such as cleaner ones.
        gold: A table of `id` and `score` for the correlations. The default is PageRank on each fold's test votes.
        lower_is_better: Whether that is so in `gold`.
        models: Some of `MODELS`, or "all". The default is the model that `fit` picks, and "length" where it can be had.
        inducing: Numbers of inducing points, for a run of "gppl" with each.
        length_column: The feature of the "length" baseline.
        time_limit: Seconds after which the finished folds are returned, as they are on Ctrl-C.
    """
    train = read_pairs(pairs, by=fold_by, columns=columns, labels=labels, clean=clean)
    tested = train if test is None else _read_test(test, fold_by, columns or {}, labels)
    described = read_items(features, texts, embedding)
    items = list(dict.fromkeys([*train.items, *tested.items]))
    notes = [*dict.fromkeys([*train.notes, *tested.notes]), *(described.notes if described else ())]
    train, tested = train.renumbered(items), tested.renumbered(items)
    trainer = _Trainer(described and described.only(items), length_column, Settings(**settings))
    runs = trainer.runs([models] if isinstance(models, str) else models, inducing)
    truth = None if gold is None else read_scores(gold, items) * (-1 if lower_is_better else 1)
    if truth is None:
        notes.append("Correlations are with PageRank on each fold's test votes; --gold gives other scores.")
    elif unscored := int(np.isnan(truth).sum()):
        notes.append(f"The correlations leave out {plural(unscored, 'item')} without a gold score.")
    if ties := int((tested.share == 0.5).sum()):
        notes.append(f"Accuracy, AUC and cross-entropy leave out {plural(ties, 'tie')}.")

    blind = any(kind == "bradley-terry" for _, kind, _ in runs)

    def measured(name: str, training: Pairs, testing: Pairs) -> list[Fold]:
        if blind and not np.isin([testing.left, testing.right], [training.left, training.right]).any():
            notes.append(_BLIND)
        return [
            Fold(name, run, size, _scored(trainer, kind, size, training, testing, truth)) for run, kind, size in runs
        ]

    done: list[Fold] = []
    with running(time_limit):
        # Each thread gets the run's deadline and Ctrl-C, but not its progress display.
        with listening(None):
            context = copy_context()
        jobs = (delayed(context.copy().run)(measured, *fold) for fold in split(train, tested, folds))
        try:
            for number, found in enumerate(
                Parallel(min(cpu_count(), _MOST_THREADS), "threading", "generator")(jobs), 1
            ):
                done += found
                progress(f"{plural(number, 'fold')} done")
        except Stopped as stop:
            if not done:
                raise
            return Evaluation(done, stop.reason, tuple(dict.fromkeys(notes)))
    return Evaluation(done, None, tuple(dict.fromkeys(notes)))


def _read_test(source: Any, by: str | None, columns: dict[str, str], labels: tuple[object, ...]) -> Pairs:
    """Test votes are laid out like the training votes, or else in a usual way."""
    with suppress(InputError):
        return read_pairs(source, by=by, columns=columns, labels=labels)
    return read_pairs(source, by=by)


class _Trainer:
    def __init__(self, features: Features | None, length_column: str | None, settings: Settings) -> None:
        self.features, self.settings = features, settings
        names = Names("feature", features.names if features else ())
        found = [names.index(length_column)] if length_column else map(names.find, _LENGTHS)
        self.length = next((column for column in found if column is not None), None)

    def runs(self, models: Sequence[str], inducing: Sequence[int]) -> list[tuple[str, str, int | None]]:
        """For each row of the results its name, its model, and any number of inducing points."""
        kinds = [name.strip().lower() for name in models]
        if not kinds or kinds == ["all"]:
            usual = ["gppl", *["length"] * (self.length is not None), *["svm", "gpc"] * len(kinds)]
            kinds = usual if self.features else ["bradley-terry"]
        for kind in kinds:
            if kind not in MODELS:
                raise unknown("model", kind, [*MODELS, "all"])
            if kind != "bradley-terry" and not self.features:
                raise InputError(f"{kind} needs --features or --texts.")
            if kind == "length" and self.length is None:
                raise InputError("name the feature that holds an item's length with --length-column.")
        if inducing and "gppl" not in kinds:
            raise InputError("inducing points are a setting of gppl.")
        sizes = {f"gppl:{size}": replace(self.settings, inducing=size).inducing for size in inducing}
        return [
            (name, kind, size)
            for kind in dict.fromkeys(kinds)
            for name, size in (sizes if kind == "gppl" and sizes else {kind: None}).items()
        ]

    def train(self, kind: str, inducing: int | None, votes: Pairs) -> Predictor:
        """Nothing of an item that the votes do not mention is used, not even to scale the features."""
        if kind == "bradley-terry":
            return _predictor(fit_bradley_terry(votes))
        features, seen = self.features, votes.trimmed()
        assert features is not None
        if kind == "gppl":
            model = fit_gppl(seen, features.only(seen.items), replace(self.settings, inducing=inducing))
            return _predictor(model, features)
        if kind == "length":
            lengths = features.values[:, self.length]
            return baselines.calibrated(np.nan_to_num(lengths, nan=float(np.nanmedian(lengths))), votes.arcs())
        points = Kernel.of(features.only(seen.items).values, features.names).points(features.values)
        return (baselines.svm if kind == "svm" else baselines.classifier)(points, votes.arcs())


def _predictor(model: Model, features: Features | None = None) -> Predictor:
    def predict(items: Indices, left: Indices, right: Indices) -> tuple[Floats, Floats]:
        if features:
            belief = model.about(features.only([features.items[at] for at in items])).belief_at(np.arange(len(items)))
        else:
            belief = model.belief_at(items)
        return belief.mean, model.link.chance(*belief.gaps(left, right))

    return predict


def _scored(
    trainer: _Trainer, kind: str, inducing: int | None, train: Pairs, tested: Pairs, truth: Floats | None
) -> tuple[float, ...]:
    checkpoint()
    start = time.thread_time()
    predictor, decided = trainer.train(kind, inducing, train), tested.decided()
    items = np.union1d(tested.left, tested.right)
    scores, chances = predictor(items, np.searchsorted(items, decided.left), np.searchsorted(items, decided.right))
    seconds = time.thread_time() - start
    gold = pagerank(tested.arcs().among(items)) if truth is None else truth[items]
    known = ~np.isnan(gold)
    of_pairs = measures.of_pairs(np.where(decided.share == 1, chances, 1 - chances), decided.weight)
    return (*of_pairs, *measures.of_scores(scores[known], gold[known]), seconds)
