"""From a source of labels to its `Agreement`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from annotation.labels import MISSING, Floats, Labels, number
from annotation.reading import Gold, read_survey
from annotation.reading.gold import matched, read_golds
from annotation.reading.survey import ONLY
from annotation.reliability.result import Agreement, Agreements
from ja_solver.errors import InputError, excerpt, listing, located, plural, unknown

LEVELS = ("nominal", "ordinal", "interval", "ratio")


def agreement(
    labels: Any,
    level: str = "nominal",
    *,
    order: Sequence[Any] | None = None,
    gold: Any = None,
    expert: Any = None,
    only: Sequence[Any] | None = None,
    confidence: float = 0.95,
    **layout: Any,
) -> Agreement | Agreements:
    """How well the annotators agree, for each question if there are several.

    `order` lists the labels from lowest to highest, where they are no numbers. The truth to measure accuracy by
    is a table `gold`, or the labels of the annotator `expert`. `only` keeps some annotators.
    """
    if level not in LEVELS:
        raise unknown("level", level, LEVELS)
    if not 0 < confidence < 1:
        raise InputError(f"the confidence must lie between 0 and 1, like 0.95, and not be {confidence}.")
    if gold is not None and expert is not None:
        raise InputError("give gold labels or an expert, not both.")
    survey = read_survey(labels, **layout)
    golds = {} if gold is None else read_golds(gold, survey, **layout)
    if named := [*(only or ()), *([] if expert is None else [expert])]:
        everyone = list(dict.fromkeys(name for each in survey.questions.values() for name in each.annotators))
        if len(strangers := np.flatnonzero(matched(named, everyone) == MISSING)):
            raise unknown("annotator", named[strangers[0]], everyone)
    results = {}
    for name, votes in survey.questions.items():
        truth = golds.get(name)
        if expert is not None:
            votes, truth = _without_expert(votes, expert)
        if only:
            votes = votes.take(np.isin(votes.annotator, matched(only, votes.annotators)))
        notes = (*(survey.notes if name == ONLY else ()), *(truth.notes if truth else ()))
        with located(f"the question {excerpt(name)}" if name else "the labels"):
            result = Agreement(replace(votes, notes=notes), level, _scale(votes, level, order), truth, confidence)
        results[name] = result
    return results[ONLY] if ONLY in results else Agreements(results, survey.notes)


def _without_expert(labels: Labels, expert: Any) -> tuple[Labels, Gold]:
    theirs = labels.annotator == matched([expert], labels.annotators)[0]
    sure, truth = theirs & (labels.weight == 1), np.full(len(labels.items), MISSING, np.int32)
    truth[labels.item[sure]] = labels.label[sure]
    note = f"{excerpt(expert)} is the expert on {plural(int(sure.sum()), 'item')}, and not counted as an annotator."
    return labels.take(~theirs), Gold(truth, labels.categories, (note,))


def _scale(labels: Labels, level: str, order: Sequence[Any] | None) -> Floats | None:
    """Each category's place on the scale, if there is one."""
    if order is not None:
        if len(set(order)) < len(order):
            raise InputError("the order has a label twice.")
        places = matched(labels.categories, order)
        if lacking := np.flatnonzero(places == MISSING).tolist():
            names = listing([excerpt(labels.categories[code]) for code in lacking])
            raise InputError(f"the order lacks {names}. It has {listing(order)}, and must have every label.")
        return places.astype(np.float64) + 1
    values = [number(name) for name in labels.categories]
    if None in values:
        if level == "nominal":
            return None
        raise InputError(
            f"the {level} level needs numbers, and {excerpt(labels.categories[values.index(None)])} is none. "
            "List the labels from lowest to highest with --order."
        )
    if level == "ratio" and min(filter(None, values), default=0) < 0:
        raise InputError("the ratio level needs values of zero or more. Use the interval level.")
    return np.array(values)
