"""Labels that are known to be right."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from annotation.labels import MISSING, Codes, Labels, number
from annotation.reading.choices import as_paths, tags
from annotation.reading.coding import categorised, coded
from annotation.reading.exports import prefixed
from annotation.reading.layout import ITEM, LABEL, Layout
from annotation.reading.sheets import item_cells
from annotation.reading.survey import ONLY, Survey, read_survey
from annotation.spellings import bare, truth_value
from ja_solver.errors import InputError, excerpt, listing, located, plural
from ja_solver.formats.files import place
from ja_solver.formats.tables import Sheet, read_table
from ja_solver.model.names import loose

_GOLD = (*LABEL, "gold", "true_label", "truth")


@dataclass(frozen=True, eq=False)
class Gold:
    """For each item of some `Labels`, the code of its true category, or -1."""

    label: Codes
    # The categories of the labels, and after them any that only the gold has.
    categories: Sequence[Any]
    notes: tuple[str, ...] = ()


def read_gold(source: Any, labels: Labels, **layout: Any) -> Gold:
    """The gold for these labels, from a table with `item` and `label` or from a mapping of items to labels."""
    return read_golds(source, read_survey(labels), **layout)[ONLY]


def read_golds(source: Any, survey: Survey, **layout: Any) -> dict[str, Gold]:
    """The gold for each question of a survey."""
    if isinstance(source, Gold) and len(survey.questions) == 1:
        return dict.fromkeys(survey.questions, source)
    options = Layout.of(layout)
    with located(place(source).replace("the table", "the gold labels")):
        sheet = read_table(_as_table(source), ["item", "label", "question", *ITEM, *_GOLD])
        named = options.item_columns if all(sheet.find(name) is not None for name in options.item_columns) else ()
        code, names = coded(item_cells(sheet, named))
        position = matched_ids(names, survey.items)
        if (position == MISSING).all():
            theirs = f"It has {listing(names, 3)}, and they have" if names else "They have"
            raise InputError(f"none of its items is among the labelled ones. {theirs} {listing(survey.items, 3)}.")
        strangers = int(np.count_nonzero(position == MISSING))
        notes = [f"{plural(strangers, 'gold item')} that the labels lack went unused."] if strangers else []
        answers, item = _answers(sheet, survey, options), position[code]
        nothing = pl.repeat(None, len(sheet), dtype=pl.String, eager=True)
        golds = {
            name: _gold(item, answers.get(name, nothing), labels, notes) for name, labels in survey.questions.items()
        }
        if all((gold.label == MISSING).all() for gold in golds.values()):
            raise InputError("it has no label for any question on a labelled item.")
        return golds


def _as_table(source: Any) -> Any:
    if getattr(source, "ndim", 0) == 1 and hasattr(source, "index"):
        return {"item": source.index, "label": source}
    if not isinstance(source, Mapping) or any(key in source for key in ITEM):
        return source
    if all(isinstance(answers, Mapping) for answers in source.values()):
        return [(item, label, question) for item, answers in source.items() for question, label in answers.items()]
    return {"item": list(source), "label": list(source.values())}


def _answers(sheet: Sheet, survey: Survey, layout: Layout) -> dict[str, pl.Series]:
    """For each question, a cell for every row: empty where the row is not about it."""
    names, golden = list(survey.questions), prefixed(sheet, "golden:")
    if len(golden) > 1:
        return {name: sheet.columns[column] for name, column in golden.items()}
    column = next(iter(golden.values()), None) if golden else sheet.find(*filter(None, [layout.label, *_GOLD]))
    if column is None and ONLY not in names:
        found = {name: sheet.find(name) for name in names}
        if answers := {name: sheet.columns[at] for name, at in found.items() if at is not None}:
            return answers
    cells = sheet.columns[sheet.require(*_GOLD) if column is None else column]
    if ONLY in names:
        return {ONLY: cells}
    if (asked := sheet.find(layout.question or "question")) is not None:
        code, spelt = coded(sheet.filled(asked))
        question = matched(spelt, names)[code]
        return {name: cells.clone().scatter(np.flatnonzero(question != at), None) for at, name in enumerate(names)}
    if (paths := as_paths(cells, layout)) is not None:
        ticked = {loose(tag.name): tag.rows for tag in tags(paths, True)}
        no = pl.repeat("no", len(sheet), eager=True)
        return {name: no.clone().scatter(ticked.get(loose(name), np.zeros(0, int)), "yes") for name in names}
    if len(names) > 1:
        raise InputError(f"it needs a column 'question', or a column for each of: {listing(names)}.")
    return {names[0]: cells}


def _gold(item: Codes, cells: pl.Series, labels: Labels, notes: list[str]) -> Gold:
    code, names, _ = categorised(cells, "keep")
    category = matched(names, labels.categories, words=True)
    if len(new := np.flatnonzero(category == MISSING)):
        unused = [names[at] for at in new]
        category[new] = len(labels.categories) + np.arange(len(new))
        notes = [*notes, f"No annotator chose the gold label {listing(list(map(excerpt, unused)), 5)}."]
    used = (item != MISSING) & (code != MISSING)
    item, given = item[used], category[code[used]]
    label = np.full(len(labels.items), MISSING, np.int32)
    label[item] = given
    if len(clashing := np.flatnonzero(label[item] != given)):
        raise InputError(f"the item {excerpt(labels.items[item[clashing[0]]])} has two different labels. Keep one.")
    return Gold(label, [*labels.categories, *(names[at] for at in new)], tuple(notes))


def matched_ids(names: Sequence[Any], known: Sequence[Any]) -> Codes:
    """Like `matched`, where a list that has both `ab` and `AB`, or `1` and `1.0`, means two things by them."""
    positions = matched(names, known)
    shared = np.bincount(positions + 1)[positions + 1] > 1
    for at in np.flatnonzero(shared & (positions != MISSING)).tolist():
        if str(names[at]) != str(known[positions[at]]):
            positions[at] = MISSING
    return positions


def matched(names: Sequence[Any], known: Sequence[Any], words: bool = False) -> Codes:
    """Where each name stands among the known ones, or -1. Types and letter case matter only where they must.

    With `words`, two known labels that mean yes and no match any other words for those.
    """
    positions = np.full(len(names), MISSING, np.int32)
    # Text against text is never compared as numbers: 007 is not 7.
    typed = not all(isinstance(name, str) for name in (*names[:1], *known[:1]))
    keys: list[Callable[[Any], Any]] = [
        str,
        loose,
        bare,
        *[number] * typed,
        *[truth_value] * (words and len(known) <= 2),
    ]
    for key in keys:
        if not len(pending := np.flatnonzero(positions == MISSING)):
            break
        index: dict[Any, int] = {None: MISSING}
        for at, spelling in enumerate(map(key, known)):
            index[spelling] = MISSING if spelling in index else at
        positions[pending] = [index.get(key(names[at]), MISSING) for at in pending.tolist()]
    return positions
