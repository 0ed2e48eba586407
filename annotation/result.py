"""The result of aggregating labels, and of comparing rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from annotation.decision import Decision
from annotation.labels import Floats, Labels
from annotation.reading.survey import ONLY
from ja_solver.errors import InputError, listing, plural
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve.control import Reason, exit_status

_SHOWN_ITEMS = 20
_SHOWN_OF_MANY = 10
_LISTED_FOR_REVIEW = 100


class Change(NamedTuple):
    """A label that the constraints overruled, and the constraints that the old one would break."""

    item: Any
    question: str
    before: list[Any]
    after: list[Any]
    because: list[str]


class Enforcement(NamedTuple):
    """What constraints did. `status` is about the labelling, and `complete` about its ties."""

    status: str
    complete: bool
    stopped: Reason | None
    changes: Sequence[Change]


@dataclass(frozen=True, eq=False, repr=False)
class Result(Reportable):
    """Each item's winning labels, with how sure they are and how reliable each annotator is."""

    rule: str
    items: Sequence[Any]
    questions: Mapping[str, Decision]
    notes: tuple[str, ...] = ()
    tie_break: str | None = None
    enforcement: Enforcement | None = None

    @property
    def decision(self) -> Decision:
        """The arrays of the only question."""
        if len(self.questions) > 1:
            raise InputError(
                f"there are several questions ({listing(list(self.questions))}). Use answers or questions."
            )
        return next(iter(self.questions.values()))

    @cached_property
    def labels(self) -> dict[Any, list[Any]]:
        """Each item's winning labels: several on a tie, none when undecided."""
        return dict(zip(self.items, self.decision.winners, strict=True))

    @cached_property
    def answers(self) -> dict[Any, dict[str, list[Any]]]:
        """Each item's winning labels for each question."""
        return self._nested([decision.winners for decision in self.questions.values()])

    @property
    def source(self) -> Labels:
        """The labels that were aggregated, whose order the arrays follow."""
        return self.decision.source

    @property
    def posteriors(self) -> Floats:
        """For each item, the probability of each category; for a vote, its share."""
        return self.decision.posteriors

    @property
    def prior(self) -> Floats:
        """The share of each category."""
        return self.decision.prior

    @property
    def confusion(self) -> Floats:
        """For each annotator and true category, the probability of each label."""
        return self.decision.confusion

    @property
    def changes(self) -> Sequence[Change]:
        """The labels that constraints overruled."""
        return self.enforcement.changes if self.enforcement else ()

    def _count(self, what: str) -> int:
        return sum(getattr(decision, what) for decision in self.questions.values())

    @property
    def correct(self) -> int | None:
        """How many labels equal the gold. A tie is wrong."""
        return self._count("correct") if self._count("scored") else None

    @property
    def accuracy(self) -> float | None:
        """The share of the gold labels that were found."""
        return None if self.correct is None else self.correct / self._count("scored")

    @property
    def stopped(self) -> Reason | None:
        """What cut a model or the search for the best labelling short, if anything."""
        reasons = [decision.scores.stopped for decision in self.questions.values()]
        return next(filter(None, reasons), self.enforcement.stopped if self.enforcement else None)

    @property
    def exit_status(self) -> int:
        return exit_status(self.stopped) or (3 if self.stopped else 0)

    @property
    def _plain(self) -> bool:
        return ONLY in self.questions

    def _nested(self, columns: Sequence[Sequence[Any]]) -> dict[Any, Any]:
        if self._plain:
            return dict(zip(self.items, columns[0], strict=True))
        rows = zip(self.items, zip(*columns, strict=True), strict=True)
        return {item: dict(zip(self.questions, row, strict=True)) for item, row in rows}

    def _without_question(self, table: Table) -> Table:
        """The table without its second column, if there is only one question."""
        if not self._plain:
            return table
        header, *rows = ([row[0], *row[2:]] for row in (table.header, *table.rows))
        return Table(header, rows, table.title)

    def _review(self, most: int) -> list[tuple[str, int]]:
        """The questions and items with the weakest decisions."""
        weakest = [
            (bool(decision.scores.winners[item].any()), round(decision.margin[item], 12), place, name, item)
            for name, decision in self.questions.items()
            for place, item in enumerate(decision.review_order[:most].tolist())
        ]
        return [(name, item) for *_, name, item in sorted(weakest)[:most]]

    def annotators(self) -> Table:
        """Each annotator's number of labels, reliability and bias, the least reliable first."""
        rows: list[list[Any]] = []
        for question, decision in self.questions.items():
            names, (leaning, bias) = decision.source.categories, decision.bias
            overused = [names[code] if by > 5e-5 else None for code, by in zip(leaning, bias, strict=True)]
            figures = decision.workload.tolist(), _rounded(decision.reliability), overused, _rounded(bias)
            rows += [[name, question, *row] for name, *row in zip(decision.source.annotators, *figures, strict=True)]
        header = ["annotator", "question", "labels", "reliability", "overuses", "bias"]
        return self._without_question(Table(header, sorted(rows, key=lambda row: row[3]), "Annotators"))

    def to_dict(self) -> dict[str, Any]:
        decisions, annotators = list(self.questions.values()), self.annotators()
        keys: dict[str, Any] = {
            "rule": self.rule,
            "labels" if self._plain else "answers": self._nested([decision.winners for decision in decisions]),
            "confidence": self._nested([_rounded(decision.confidence) for decision in decisions]),
            "margin": self._nested([_rounded(decision.margin) for decision in decisions]),
        }
        if len(steps := [each.scores.steps for each in decisions if each.scores.steps is not None]) == len(decisions):
            keys["difficulty"] = self._nested([(order + 1).tolist() for order in steps])
        keys |= {
            "tied": self._count("tied"),
            "undecided": self._count("undecided"),
            "tie_break": self.tie_break,
            "review": list(dict.fromkeys(self.items[item] for _, item in self._review(_LISTED_FOR_REVIEW))),
            "annotators": annotators.records(),
        }
        if self.correct is not None:
            keys |= {"correct": self.correct, "scored": self._count("scored"), "accuracy": self.accuracy}
        if self.enforcement:
            keys |= self.enforcement._asdict() | {"changes": [change._asdict() for change in self.changes]}
        return keys | {"stopped": self.stopped, "notes": list(self.notes)}

    def table(self) -> Table:
        """A row for each winning label, so that a tie has several, and an undecided item one without a label."""
        rows: list[Sequence[object]] = []
        for question, decision in self.questions.items():
            columns = [_rounded(decision.confidence), _rounded(decision.margin)]
            columns += [] if decision.scores.steps is None else [(decision.scores.steps + 1).tolist()]
            asked = () if self._plain else (question,)
            for item, winners, figures in zip(self.items, decision.winners, zip(*columns, strict=True), strict=True):
                rows += [(item, *asked, label, len(winners), *figures) for label in winners or [None]]
        header = ["item", *([] if self._plain else ["question"]), "label", "winners", "confidence", "margin"]
        return Table([*header, "difficulty"][: len(rows[0])], rows)

    def summary(self) -> str:
        """The rule and the sizes, and the accuracy if there is gold."""
        sources = [decision.source for decision in self.questions.values()]
        people = len({name for source in sources for name in source.annotators})
        sizes = [plural(len(self.items), "item"), *([] if self._plain else [plural(len(sources), "question")])]
        sizes += [plural(sum(map(len, sources)), "label"), plural(people, "annotator")]
        return ", ".join(sizes)

    def report(self) -> Report:
        open_ends = [f"{count:,} {what}" for what in ("tied", "undecided") if (count := self._count(what))]
        lines = ["; ".join([f"{self.rule}: {self.summary()}", *open_ends]) + "."]
        if self.correct is not None:
            lines.append(f"Correct: {self.correct:,} of {self._count('scored'):,} ({self.accuracy:.1%}).")
        annotators = self.annotators()
        if len(annotators.rows) > _SHOWN_ITEMS:
            annotators = Table(annotators.header, annotators.rows[:_SHOWN_OF_MANY], "The least reliable annotators")
        return Report(["\n".join(lines), self._items(), *self._changes(), annotators, "\n".join(self.notes)])

    def _items(self) -> Table:
        cells = len(self.items) * len(self.questions)
        if cells <= _SHOWN_ITEMS:
            shown, title = [(name, item) for item in range(len(self.items)) for name in self.questions], ""
        else:
            shown = self._review(_SHOWN_OF_MANY)
            title = f"Most in need of another look (-o FILE saves all {cells:,})"
        rows = []
        for name, item in shown:
            decision = self.questions[name]
            codes = decision.scores.options[item][decision.scores.winners[item]]
            figures = round(float(decision.confidence[item]), 3), round(float(decision.margin[item]), 3)
            rows.append([self.items[item], name, _spelt([decision.source.categories[at] for at in codes]), *figures])
        return self._without_question(Table(["item", "question", "label", "confidence", "margin"], rows, title))

    def _changes(self) -> list[str | Table]:
        if not self.changes:
            return ["The constraints changed no label."] if self.enforcement else []
        rows = [
            [item, question, _spelt(before), _spelt(after), "; ".join(because)]
            for item, question, before, after, because in self.changes[:_SHOWN_ITEMS]
        ]
        title = f"The constraints changed {plural(len(self.changes), 'label')}"
        title += f" (--json lists all, and these are the first {len(rows)})" if len(rows) < len(self.changes) else ""
        return [self._without_question(Table(["item", "question", "from", "to", "because"], rows, title))]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Reportable):
    """Several rules on the same labels."""

    results: Sequence[Result]

    def table(self) -> Table:
        first, rows = self.results[0], []
        for result in self.results:
            pairs = zip(result.questions.values(), first.questions.values(), strict=True)
            differing = sum(int(np.count_nonzero(one.sole != other.sole)) for one, other in pairs)
            scored = [] if result.accuracy is None else [result.correct, round(100 * result.accuracy, 2)]
            rows.append([result.rule, *scored, result._count("tied"), result._count("undecided"), differing])
        scoring = [] if first.accuracy is None else ["correct", "accuracy %"]
        return Table(["rule", *scoring, "tied", "undecided", f"unlike {first.rule}"], rows)

    def to_dict(self) -> dict[str, Any]:
        return {"results": [result.to_dict() for result in self.results]}

    def report(self) -> Report:
        notes = dict.fromkeys(note for result in self.results for note in result.notes)
        return Report([self.results[0].summary() + ".", self.table(), "\n".join(notes)])

    @property
    def exit_status(self) -> int:
        return max(result.exit_status for result in self.results)


def _rounded(values: Floats) -> list[float]:
    numbers: list[float] = (values.round(4) + 0.0).tolist()
    return numbers


def _spelt(winners: Sequence[Any]) -> str:
    return " = ".join(map(str, winners)) if winners else "(undecided)"
