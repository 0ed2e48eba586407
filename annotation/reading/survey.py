"""The labels of every question in a source."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from annotation.labels import MAX_CELLS, MISSING, Codes, Labels, grouped, number
from annotation.reading.choices import as_paths, tags
from annotation.reading.coding import WORDS, categorised, coded, votes
from annotation.reading.label_studio import read_export
from annotation.reading.layout import Layout, NoLabels, Responses
from annotation.reading.sheets import plain_frame, read_responses
from annotation.spellings import NONE_MARKS, case_twins
from ja_solver.errors import InputError, excerpt, listing, located, plural, within_limit
from ja_solver.formats.files import place, suffix

MAX_QUESTIONS = 2_000
# The name of the question of a source that asks only one.
ONLY = ""


@dataclass(frozen=True, eq=False)
class Survey:
    """The labels of each question, all on the same items."""

    items: Sequence[Any]
    questions: Mapping[str, Labels]
    notes: tuple[str, ...] = ()
    # Under a column's name, each item's value there.
    attributes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    # Under each node of a taxonomy, the node above it.
    parents: Mapping[str, str] = field(default_factory=dict)


def read_labels(source: Any, **layout: Any) -> Labels:
    """The labels in a path, a frame or rows that ask one question. The options are the fields of `Layout`."""
    survey = read_survey(source, **layout)
    if len(survey.questions) > 1:
        raise InputError(
            f"{place(source)}: it has several questions ({listing(list(survey.questions))}), and this needs one. "
            "Keep the rows of one, or name its column with --label."
        )
    [labels] = survey.questions.values()
    return replace(labels, notes=survey.notes) if survey.notes != labels.notes else labels


def read_survey(source: Any, **layout: Any) -> Survey:
    """The labels in a path, a frame or rows, by question."""
    if isinstance(source, Survey):
        return source
    if isinstance(source, Labels):
        return Survey(source.items, {ONLY: source}, source.notes)
    options = Layout.of(layout)
    with located(place(source)):
        if isinstance(source, str | os.PathLike) and suffix(source) == ".json":
            return _Coder(read_export(source, options), options).survey()
        # Tidying every cell of a frame takes longer than all the rest, and its distinct names show if it is needed.
        if (sheet := plain_frame(source, options)) and _is_tidy(survey := _of_table(sheet, options)):
            return survey
        return _of_table(source, options)


def notes_by_question(notes: Mapping[str, Sequence[str]]) -> list[str]:
    """Each note once, after the names of its questions unless it holds for all."""
    asking: dict[str, list[str]] = {}
    for name, own in notes.items():
        for note in own:
            asking.setdefault(note, []).append(name)
    return [note if len(names) == len(notes) else f"{listing(names)}: {note}" for note, names in asking.items()]


def _of_table(source: Any, layout: Layout) -> Survey:
    return _Coder(read_responses(source, layout), layout).survey()


def _is_tidy(survey: Survey) -> bool:
    if ONLY not in survey.questions:
        return False
    labels = survey.questions[ONLY]
    texts = [names for names in (labels.items, labels.annotators, labels.categories) if isinstance(names[0], str)]
    return all(all(names) and list(map(str.strip, names)) == names for names in texts)


class _Coder:
    def __init__(self, responses: Responses, layout: Layout) -> None:
        self._responses, self._layout, self._notes = responses, layout, responses.notes
        self._item, self._items = coded(responses.item)
        self._annotator, self._annotators = coded(responses.annotator)
        self._questions: dict[str, Labels] = {}
        self._parents: dict[str, str] = {}

    def survey(self) -> Survey:
        """Every field and question, coded."""
        if not self._items:
            raise NoLabels("it has no labels.")
        self._notes += [*case_twins("items", self._items), *case_twins("annotators", self._annotators)]
        fields, asked = self._responses.fields, self._asked()
        if asked:
            [cells] = fields.values()
            for name, rows in asked.items():
                self._add_field(name, cells.gather(rows), rows)
        else:
            for name, cells in fields.items():
                self._add_field(name if len(fields) > 1 else ONLY, cells, slice(None))
        if not self._questions:
            raise InputError("no choice is ticked anywhere.")
        attributes = {name: self._of_each_item(name, cells) for name, cells in self._responses.kept.items()}
        return Survey(self._items, self._questions, tuple(dict.fromkeys(self._notes)), attributes, self._parents)

    def _asked(self) -> dict[str, Codes]:
        """The rows of each question in a column of questions."""
        if self._responses.question is None:
            return {}
        cells = self._responses.question.cast(pl.String)
        question, names = coded(cells)
        if not self._layout.question and len(names) == len(self._items) > 1:
            question_of = np.empty(len(names), np.int32)
            question_of[self._item] = question
            if (question_of[self._item] == question).all():
                self._notes.append("Each item has a question of its own, so that column is taken as the item's text.")
                return {}
        question, names, notes = categorised(cells, self._layout.case or WORDS)
        self._notes += notes
        self._make_room(len(names))
        rows, starts = grouped(question, len(names))
        return dict(zip(names, np.split(rows, starts[1:-1]), strict=True))

    def _make_room(self, questions: int) -> None:
        within_limit(len(self._questions) + questions, MAX_QUESTIONS, "questions")
        within_limit((len(self._questions) + questions) * len(self._items), MAX_CELLS, "items times questions")

    def _add_field(self, name: str, cells: pl.Series, rows: Codes | slice) -> None:
        seen = self._annotator[rows] != MISSING
        if self._layout.missing and not cells.dtype.is_nested():
            cells = cells.set(cells.cast(pl.String).is_in(list(map(str, self._layout.missing))).fill_null(False), None)
        if (paths := as_paths(cells, self._layout)) is None:
            label, categories, notes = categorised(cells, self._layout.case)
            if blanks := int(np.count_nonzero(seen & (label == MISSING))):
                notes.append(f"Skipped {plural(blanks, 'blank label')}.")
            # Numbers sort first, so this is a mark that stands alone among them.
            if len(categories) > 2 and str(last := categories[-1]).lower() in NONE_MARKS:
                hint = f"{excerpt(last)} is read as a label. If it means none, give --missing {last}."
                notes += [hint] * (number(categories[-2]) is not None)
            self._add_question(name, rows, label, categories, notes)
            return
        found = tags(paths, self._layout.case != "keep")
        self._make_room(len(found))
        within_limit(len(found) * len(paths), MAX_CELLS, "rows times choices")
        self._notes.append("Each choice is a yes/no question, and unticked means no.")
        prefix = f"{name}." if any(tag.name in (*self._questions, *self._responses.fields) for tag in found) else ""
        for tag in found:
            label = np.zeros(len(paths), np.int32)
            label[tag.rows] = 1
            self._add_question(prefix + tag.name, rows, label, ["no", "yes"], [], named=False)
            if tag.parent:
                self._parents[prefix + tag.name] = prefix + tag.parent

    def _add_question(
        self, name: str, rows: Codes | slice, label: Codes, categories: list[Any], notes: list[str], named: bool = True
    ) -> None:
        if name in self._questions:
            raise InputError(f"{excerpt(name)} is both a choice and a question. Rename one.")
        names = self._items, self._annotators, categories
        labels = votes(self._item[rows], self._annotator[rows], label, names, everyone=isinstance(rows, slice))
        self._questions[name] = labels
        self._notes += [f"{name}: {note}" if name and named else note for note in (*notes, *labels.notes)]

    def _of_each_item(self, name: str, cells: pl.Series) -> list[Any]:
        codes, values = coded(cells)
        of_item = np.full(len(self._items), MISSING)
        np.maximum.at(of_item, self._item, codes)
        if len(differing := np.flatnonzero((codes != MISSING) & (of_item[self._item] != codes))):
            item = excerpt(self._items[self._item[differing[0]]])
            raise InputError(f"the item {item} has several values in the column {excerpt(name)}. Keep one.")
        values.append(None)
        return [values[code] for code in of_item.tolist()]
