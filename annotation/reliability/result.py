"""The figures of agreement. Each is worked out when it is first asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from annotation.information import difficulty
from annotation.labels import MISSING, Floats, Labels, paired
from annotation.reading import Gold
from annotation.reading.survey import notes_by_question
from annotation.reliability.coefficients import Crossed, Estimate, Pairable, crossings
from ja_solver.errors import excerpt, plural
from ja_solver.report import Report, Reportable, Table

# Tables by category are left out past this many categories, and pairs are listed among this many annotators.
MOST_CATEGORIES = 100
MOST_PAIRED = 100
_SHOWN = 12
_TITLES = {
    "alpha": "Krippendorff's alpha",
    "fleiss_kappa": "Fleiss' kappa",
    "cohen_kappa": "Cohen's kappa",
    "linear_kappa": "Cohen's kappa, linear weights",
    "quadratic_kappa": "Cohen's kappa, quadratic weights",
}
_ALWAYS_SHOWN = ("alpha", "fleiss_kappa", "cohen_kappa")
_SHARES = ("observed", "chance", "best", "worst")


@dataclass(frozen=True, eq=False, repr=False)
class Agreement(Reportable):
    """The agreement on one question. A figure that is undefined is None, with the reason in `notes`."""

    source: Labels
    level: str
    # Each category's place on the scale, if the labels are numbers or have an order.
    scale: Floats | None
    gold: Gold | None
    confidence: float

    @cached_property
    def _pairable(self) -> Pairable:
        return Pairable(self.source)

    @cached_property
    def _two(self) -> Crossed | None:
        """The confusion matrix, if there are just two annotators and they share an item."""
        return crossings(self.source).get((0, 1)) if len(self.source.annotators) == 2 else None

    def estimate(self, name: str) -> Estimate:
        """One coefficient, by its key in `to_dict`."""
        if name == "alpha":
            return self._pairable.alpha(self.level, self.scale)
        if name == "fleiss_kappa":
            return self._pairable.fleiss()
        if (people := len(self.source.annotators)) > 2:
            return Estimate(None, f"it is for two annotators, and there are {people:,} (see the pairs, or --only)")
        if self._two is None:
            return self._pairable.fleiss()
        if name == "cohen_kappa":
            return self._two.kappa()
        if self.scale is None:
            return Estimate(None, "the labels are no numbers and have no --order")
        return self._two.kappa(self.scale, 1 if name == "linear_kappa" else 2)

    @property
    def alpha(self) -> float | None:
        """Krippendorff's alpha at `level`."""
        return self.estimate("alpha").value

    @property
    def fleiss_kappa(self) -> float | None:
        """Fleiss' kappa, over the items with two or more labels."""
        return self.estimate("fleiss_kappa").value

    @property
    def cohen_kappa(self) -> float | None:
        """Cohen's kappa of two annotators, over the items that both labelled."""
        return self.estimate("cohen_kappa").value

    @property
    def linear_kappa(self) -> float | None:
        """The same, with a disagreement weighing the difference of its labels."""
        return self.estimate("linear_kappa").value

    @property
    def quadratic_kappa(self) -> float | None:
        """The same, with the square of the difference."""
        return self.estimate("quadratic_kappa").value

    @cached_property
    def _estimates(self) -> dict[str, Estimate]:
        return {name: self.estimate(name) for name in _TITLES}

    @cached_property
    def shares(self) -> dict[str, float | None]:
        """The observed and the chance agreement, and for two annotators the best and the worst possible."""
        if self._two:
            return {name: round(getattr(self._two, name), 14) for name in _SHARES}
        pairable, shares = self._pairable, dict.fromkeys(_SHARES)
        if pairable.items:
            shares |= {
                "observed": 1 - float(pairable.discord.mean()),
                "chance": float(pairable.shares @ pairable.shares),
            }
        return shares

    @cached_property
    def classes(self) -> dict[str, Any]:
        """The baseline, entropy and perplexity of the true labels, or without those of all labels."""
        truth = np.zeros(0, int) if self.gold is None else self.gold.label[self.gold.label != MISSING]
        counts = np.bincount(truth) if len(truth) else self.source.total(self.source.label, len(self.source.categories))
        return difficulty(counts) if counts.any() else dict.fromkeys(("baseline", "entropy", "perplexity"))

    @cached_property
    def by_category(self) -> Table:
        """Each category's share, how often a second annotator repeats it, and Fleiss' kappa of it against the rest."""
        pairable, rows = self._pairable, []
        if pairable.items and pairable.categories <= MOST_CATEGORIES:
            figures = zip(
                self.source.categories, pairable.shares.tolist(), pairable.category_discord().tolist(), strict=True
            )
            for name, share, discord in figures:
                kappa = 1 - discord / (share * (1 - share)) if 0 < share < 1 - 1e-12 else None
                rows.append(_rounded([name], [share, 1 - discord / share if share else None, kappa]))
        return Table(["category", "share", "agreement", "kappa"], rows, "By category")

    @cached_property
    def by_pair(self) -> Table:
        """Each pair of annotators on the items that both labelled, those with most items first."""
        labels, rows = self.source, []
        if len(labels.annotators) > MOST_PAIRED:
            busiest = np.argsort(-np.bincount(labels.annotator), kind="stable")[:MOST_PAIRED]
            labels = labels.take(np.isin(labels.annotator, busiest))
        for pair, crossed in (crossings(labels) if len(labels.categories) <= MOST_CATEGORIES else {}).items():
            figures = [*(getattr(crossed, name) for name in _SHARES), crossed.kappa().value]
            rows.append(_rounded([*(labels.annotators[code] for code in pair), crossed.items], figures))
        return Table(["first", "second", "items", *_SHARES, "kappa"], sorted(rows, key=lambda row: -row[2]), "By pair")

    @cached_property
    def by_annotator(self) -> Table:
        """Each annotator's accuracy on the items with a true label, the least accurate first."""
        labels, rows = self.source, []
        if self.gold is not None:
            truth, people = self.gold.label[labels.item], len(labels.annotators)
            seen, right = (
                labels.total(labels.annotator, people, mask) for mask in (truth != MISSING, truth == labels.label)
            )
            counts = zip(labels.annotators, seen.tolist(), right.tolist(), strict=True)
            rows = [[name, round(items), hits / items] for name, items, hits in counts if items]
        return Table(["annotator", "items", "accuracy"], sorted(rows, key=lambda row: row[2]), "Against the truth")

    @property
    def accuracy(self) -> float | None:
        """The mean of the annotators' accuracies."""
        accuracies: list[Any] = [row[2] for row in self.by_annotator.rows]
        return float(np.mean(accuracies)) if accuracies else None

    @cached_property
    def confusion(self) -> Table | None:
        """Two annotators' confusion matrix; for more, the coincidences of any two labels on one item."""
        if not self._pairable.items or len(names := self.source.categories) > MOST_CATEGORIES:
            return None
        if self._two:
            return _matrix(self._two.matrix(), names, "{} (rows) against {}".format(*self.source.annotators))
        return _matrix(self._pairable.coincidences(), names, "Coincidences: each label against the others on its item")

    @cached_property
    def gold_confusion(self) -> Table | None:
        """The true labels against all the annotators' labels."""
        if self.gold is None or (size := len(self.gold.categories)) > MOST_CATEGORIES:
            return None
        truth = self.gold.label[self.source.item]
        counts = self.source.total(paired(truth + 1, self.source.label, size), (size + 1) * size)[size:]
        return _matrix(counts.reshape(size, size), self.gold.categories, "The truth (rows) against all labels")

    @cached_property
    def notes(self) -> list[str]:
        """How the input was read, why a figure is undefined, and what may mislead."""
        labels, pairable, notes = self.source, self._pairable, list(self.source.notes)
        reasons: dict[str, list[str]] = {}
        for name, estimate in self._estimates.items():
            if estimate.value is None and (name in _ALWAYS_SHOWN or self.cohen_kappa is not None):
                reasons.setdefault(estimate.reason, []).append(_TITLES[name])
        notes += [f"Undefined: {', '.join(names)}, because {reason}." for reason, names in reasons.items()]
        if not pairable.items:
            return notes
        if lone := len(labels.items) - pairable.items:
            notes.append(f"Left out {plural(lone, 'item')} with fewer than two labels.")
        if np.ptp(pairable.sizes):
            notes.append(
                "Items differ in their numbers of labels. Fleiss' kappa counts each item once, alpha each label."
            )
        observed, common = self.shares["observed"] or 0, int(pairable.shares.argmax())
        if self.alpha is not None and self.alpha < observed - 0.4 and pairable.shares[common] >= 0.75:
            notes.append(
                f"The coefficients are low though {observed:.0%} of pairs agree: {pairable.shares[common]:.0%} of "
                f"labels are {excerpt(labels.categories[common])}, so about as many would agree by chance."
            )
        if any(each.value is not None and not each.interval(self.confidence) for each in self._estimates.values()):
            notes.append("A coefficient has no interval where the items show no variation to estimate one from.")
        elif pairable.items < 30 and self.alpha is not None:
            notes.append("With fewer than 30 items the intervals are rough.")
        if len(labels.annotators) > MOST_PAIRED:
            notes.append(f"Pairs are listed among the {MOST_PAIRED} annotators with most labels; --only picks others.")
        if pairable.categories > MOST_CATEGORIES:
            notes.append(f"With more than {MOST_CATEGORIES} categories, the tables by category and pair are left out.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        sizes = {"items": self._pairable.items, "annotators": len(self.source.annotators), "labels": len(self.source)}
        matrices = {"confusion": self.confusion, "gold_confusion": self.gold_confusion}
        return {
            **{name: estimate.value for name, estimate in self._estimates.items()},
            "level": self.level,
            "confidence": self.confidence,
            "intervals": {name: estimate.interval(self.confidence) for name, estimate in self._estimates.items()},
            **self.shares,
            **self.classes,
            "accuracy": self.accuracy,
            **sizes,
            "by_category": self.by_category.records(),
            "by_pair": self.by_pair.records(),
            "by_annotator": self.by_annotator.records(),
            **{
                key: table and {"categories": list(table.header[1:]), "counts": [list(row[1:]) for row in table.rows]}
                for key, table in matrices.items()
            },
            "notes": self.notes,
        }

    def table(self) -> Table:
        rows = []
        for name, estimate in self._estimates.items():
            if estimate.value is not None or name in _ALWAYS_SHOWN:
                title = f"{_TITLES[name]} ({self.level})" if name == "alpha" else _TITLES[name]
                rows.append(_rounded([title], [estimate.value, *(estimate.interval(self.confidence) or (None, None))]))
        of = "all labels" if self.gold is None else "the truth"
        others = {f"{name} agreement": share for name, share in self.shares.items()} | {"mean accuracy": self.accuracy}
        others |= {f"{name} of {of}": value for name, value in self.classes.items()}
        rows += [_rounded([name], [value, None, None]) for name, value in others.items() if value is not None]
        return Table(["figure", "value", f"{100 * self.confidence:g}% from", "to"], rows)

    def report(self) -> Report:
        labels = self.source
        sizes = (
            plural(len(labels.items), "item"),
            plural(len(labels), "label"),
            plural(len(labels.annotators), "annotator"),
        )
        figures = self.table()
        rows = [[name, "undefined" if value is None else value, *rest] for name, value, *rest in figures.rows]
        matrices = [table for table in (self.confusion, self.gold_confusion) if table and len(table.rows) <= _SHOWN]
        details = [self.by_category, *([] if self._two else [self.by_pair]), self.by_annotator]
        shown = [_first_rows(table) for table in details if table.rows]
        return Report([", ".join(sizes) + ".", Table(figures.header, rows), *matrices, *shown, "\n".join(self.notes)])


@dataclass(frozen=True, eq=False, repr=False)
class Agreements(Reportable):
    """The agreement on each of several questions."""

    questions: Mapping[str, Agreement]
    notes: Sequence[str]

    def to_dict(self) -> dict[str, Any]:
        notes = [*self.notes, "There are several questions, and each has its own figures under questions."]
        each = {name: result.to_dict() for name, result in self.questions.items()}
        return {**dict.fromkeys(_ALWAYS_SHOWN), "questions": each, "notes": notes}

    def report(self) -> Report:
        rows = [
            _rounded([name], [each.alpha, each.fleiss_kappa, each.cohen_kappa, each.shares["observed"], each.accuracy])
            for name, each in self.questions.items()
        ]
        notes = notes_by_question({name: each.notes for name, each in self.questions.items()})
        header = ["question", "alpha", "Fleiss' kappa", "Cohen's kappa", "observed agreement", "mean accuracy"]
        return Report([Table(header, rows), "\n".join([*self.notes, *notes])])


def _rounded(names: list[Any], figures: Sequence[float | None]) -> list[Any]:
    return [*names, *(None if figure is None else round(figure, 12) + 0.0 for figure in figures)]


def _matrix(counts: Floats, names: Sequence[Any], title: str) -> Table:
    rows = [[int(count) if count.is_integer() else count for count in row] for row in counts.round(6).tolist()]
    return Table(["", *names], [[name, *row] for name, row in zip(names, rows, strict=True)], title)


def _first_rows(table: Table) -> Table:
    if len(table.rows) <= _SHOWN:
        return table
    return Table(table.header, table.rows[:_SHOWN], f"{table.title} ({_SHOWN} of {len(table.rows):,}; --json has all)")
