"""A model from labels: by gold where there is any, and by Dawid-Skene where there is none."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import annotation
from annotation import MISSING, Labels
from filtering.answers import first_answers, reworded, says_yes
from filtering.model import FAIL_PASS, Codes, Floats, Mask, Model, Probe, Question, Verdicts
from filtering.wording import percent
from ja_solver.errors import InputError, excerpt, listing, located, plural, within_limit
from ja_solver.formats.files import place

MAX_CATEGORIES = 30
# A worker is taken to have given this many answers on each truth at the crowd's rates, beside their own.
_CROWD_ANSWERS = 2.0


def _no_first(codes: Codes, names: Any) -> tuple[Codes, bool]:
    """The codes, with no before yes if that is what they mean, and whether they do."""
    meanings = [says_yes(names[code]) for code in codes]
    return (codes[::-1] if meanings == [True, False] else codes), meanings in ([True, False], [False, True])


@dataclass(frozen=True, eq=False)
class Sample:
    """Labels with what is known of their items."""

    labels: Labels
    answers: tuple[str, ...]
    # Each vote's position among the answers, and the answer that is right for each truth, or -1.
    answer: Codes
    right: Codes
    truths: tuple[str, ...]
    # Each item's truth by the gold, or -1, and `belief[item, truth]` by the gold or else by the labels.
    truth: Codes
    belief: Floats
    worker_aware: bool
    price: float
    remarks: tuple[str, ...]

    @classmethod
    def read(cls, source: Any, gold: Any, worker_aware: bool, price: float, layout: Mapping[str, Any]) -> "Sample":
        """Read both tables. The truths are the categories of the gold, so that `unsure` can be just an answer."""
        labels = first_answers(annotation.read_labels(source, **layout))
        names, given, notes = labels.categories, np.full(len(labels.items), MISSING), list(reworded(labels.notes))
        if gold is not None:
            read = annotation.read_gold(gold, labels, **layout)
            names, given = read.categories, np.where(labels.labelled, read.label, MISSING)
            notes += read.notes
        with located(place(source)):
            within_limit(len(names), MAX_CATEGORIES, "different labels")
            if len(labels.categories) < 2:
                raise InputError("rates need answers of at least two kinds. Give more labels.")
            if gold is None and np.bincount(labels.item).max() < 2:
                raise InputError("no item has two answers, so nothing shows how often workers err. Give gold.")
        true = np.unique(given[given != MISSING])
        true, is_filter = _no_first(true if len(true) > 1 else np.arange(len(names)), names)
        said, _ = _no_first(np.arange(len(labels.categories)), names)
        if len(strange := np.setdiff1d(true, said)) == len(true):
            theirs, ours = (listing([excerpt(names[code]) for code in codes]) for codes in (strange, said))
            raise InputError(f"the gold has the labels {theirs}, and the workers gave {ours}. Spell them alike.")
        if len(extra := np.setdiff1d(said, true)):
            notes.append(f"No gold item is {listing([excerpt(names[code]) for code in extra])}, so no verdict is.")
        if worker_aware and len(true) > 2:
            raise InputError(f"a worker-aware strategy needs two categories, and there are {len(true)}.")
        truth_at, answer_at = np.full((2, len(names) + 1), MISSING)
        truth_at[true], answer_at[said] = np.arange(len(true)), np.arange(len(said))
        truth, belief = truth_at[given], np.zeros((len(labels.items), len(names)))
        if gold is None or worker_aware:
            # It is not shown the gold, so that none of it reaches a model that is tested on it.
            belief[:, : len(said)] = annotation.aggregate(labels, "dawid-skene").posteriors
        belief = np.where((truth == MISSING)[:, None], belief[:, true], np.eye(len(true))[truth])
        truths = FAIL_PASS if is_filter else tuple(str(names[code]) for code in true)
        answers = tuple(str(names[code]) for code in said)
        answer, right = answer_at[labels.label], answer_at[true]
        return cls(labels, answers, answer, right, truths, truth, belief, worker_aware, price, tuple(notes))

    def model(self, items: Mask | None = None) -> Model:
        """The model by these items, or by all. Each worker is a kind of their own if it is worker-aware."""
        labels, truths = self.labels, len(self.truths)
        items = labels.labelled if items is None else items & labels.labelled
        prior, confusion = self._crowd(items)
        likelihood, workers = confusion.T[None], {}
        if self.worker_aware:
            counts = self._counts(items, labels.annotator, len(labels.annotators))
            # The last kind is that of workers who are yet to come.
            counts = np.concatenate([counts, np.zeros_like(counts[:1])])
            arrivals = counts.sum(axis=(1, 2), keepdims=True)
            arrivals[-1] = 1
            counts += _CROWD_ANSWERS * confusion.T
            likelihood = counts / counts.sum(axis=1, keepdims=True) * (arrivals + 1e-3) / (arrivals + 1e-3).sum()
            workers = {str(name): kind for kind, name in enumerate(labels.annotators)}
        probe = Probe(Question("anyone", self.answers, self.price, None, workers, len(workers)), likelihood)
        return Model(prior[None], (probe,), Verdicts.plain(self.truths), np.arange(truths))

    def _counts(self, items: Mask, kind: Codes, kinds: int) -> Floats:
        """How often each kind of worker gave each answer on each truth."""
        cell, weight = kind * len(self.answers) + self.answer, items[self.labels.item]
        counts = [np.bincount(cell, weight * of[self.labels.item], kinds * len(self.answers)) for of in self.belief.T]
        return np.stack(counts, axis=-1, dtype=float).reshape(kinds, len(self.answers), -1)

    def _crowd(self, items: Mask) -> tuple[Floats, Floats]:
        """The prior and the pooled confusion matrix, by the gold alone if there is any."""
        items = items & (self.truth != MISSING) if (self.truth != MISSING).any() else items
        prior = self.belief[items].sum(axis=0) + 1
        counts = self._counts(items, np.zeros_like(self.answer), 1)[0].T
        # With little gold, each row leans on one accuracy for all of them.
        is_right = np.arange(len(self.answers)) == self.right[:, None]
        accuracy = (counts[is_right].sum() + 1) / (counts.sum() + 2)
        counts += len(self.answers) * np.where(is_right, accuracy, (1 - accuracy) / (len(self.answers) - 1))
        return prior / prior.sum(), counts / counts.sum(axis=1, keepdims=True)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was estimated, and the reader's notes."""
        prior, confusion = self._crowd(self.labels.labelled)
        gold = int((self.truth != MISSING).sum())
        source = plural(gold, "gold item") if gold else f"{plural(len(self.labels), 'label')}, by Dawid-Skene"
        if self.truths == FAIL_PASS and list(self.right) == [0, 1] and len(self.answers) == 2:
            rates = f"selectivity {prior[1]:.3g}, false positive {confusion[0, 1]:.3g}, "
            rates += f"false negative {confusion[1, 0]:.3g}"
        else:
            right = float(prior @ np.where(self.right == MISSING, 0, confusion[np.arange(len(prior)), self.right]))
            rates = f"{percent(right)} of the answers are right"
        each = f" Each of {plural(len(self.labels.annotators), 'worker')} has rates of their own."
        return (f"Estimated from {source}: {rates}.{each if self.worker_aware else ''}", *self.remarks)
