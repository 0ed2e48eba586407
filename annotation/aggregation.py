"""From crowd labels to a gold standard."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from annotation.constraints import Logic, enforce, read_logic
from annotation.constraints.logic import Statement
from annotation.constraints.template import with_both_answers
from annotation.decision import Decision
from annotation.labels import MISSING, Labels, inverse, sorted_order
from annotation.reading import Gold, Survey, read_survey
from annotation.reading.gold import read_golds
from annotation.reading.survey import notes_by_question
from annotation.result import Comparison, Enforcement, Result
from annotation.rules import RULES, TIE_BREAKS, Rule, get_rule
from ja_solver.errors import plural
from ja_solver.logic import parse, quote
from ja_solver.rules import check_tie_break
from ja_solver.solve import running


def aggregate(
    labels: Any,
    rule: str | Rule = "auto",
    gold: Any = None,
    *,
    known: Any = None,
    constraints: Any = None,
    tie_break: str | None = None,
    time_limit: float | None = None,
    **layout: Any,
) -> Result:
    """Each item's label under a rule.

    `labels` is a path, a frame or rows, read by the options of `Layout`. `gold` only scores the result, while
    `known` labels are kept and guide the rule. `constraints` is a file, its keys, or formulas for every item.
    """
    options = {"known": known, "constraints": constraints, "tie_break": tie_break, "time_limit": time_limit}
    return compare(labels, [rule], gold, **options, **layout).results[0]


def compare(
    labels: Any,
    rules: Iterable[str | Rule] = RULES,
    gold: Any = None,
    *,
    known: Any = None,
    constraints: Any = None,
    tie_break: str | None = None,
    time_limit: float | None = None,
    **layout: Any,
) -> Comparison:
    """Like `aggregate`, for several rules."""
    chosen = [get_rule(rule) for rule in rules]
    check_tie_break(tie_break, TIE_BREAKS)
    logic = None if constraints is None else read_logic(constraints)
    survey = read_survey(labels, **{"keep": logic.columns if logic else (), **layout})
    if logic or survey.parents:
        survey = replace(survey, questions={name: with_both_answers(each) for name, each in survey.questions.items()})
        logic = _with_taxonomy(logic or Logic(), survey)
    given = {} if known is None else read_golds(known, survey, **layout)
    for name, truth in given.items():
        widened, given[name] = _including(survey.questions[name], truth)
        survey = replace(survey, questions={**survey.questions, name: widened})
    golds = {} if gold is None else read_golds(gold, survey, **layout)
    notes = [*survey.notes, *(note for truth in (*given.values(), *golds.values()) for note in truth.notes)]
    codes = {name: truth.label for name, truth in given.items()}
    if codes and golds:
        seen = sum(int(np.count_nonzero(np.minimum(codes[name], golds[name].label) != MISSING)) for name in codes)
        notes += [f"The score includes {plural(seen, 'known label')}."] if seen else []
    notes += [f"Ties were broken towards the {tie_break} label in sorted order."] if tie_break else []

    def result(rule: Rule) -> Result:
        scores = {name: rule(votes, codes.get(name), tie_break) for name, votes in survey.questions.items()}
        enforcement = None
        if logic:
            scores, enforcement = enforce(survey, scores, logic, codes, tie_break, patient=time_limit is not None)
        elif tie_break:
            scores = {name: each.tie_broken(tie_break) for name, each in scores.items()}
        own = [*notes_by_question({name: each.notes for name, each in scores.items()}), *_caveats(enforcement)]
        decisions = {name: Decision(votes, scores[name], golds.get(name)) for name, votes in survey.questions.items()}
        return Result(rule.name, survey.items, decisions, tuple(dict.fromkeys(notes + own)), tie_break, enforcement)

    with running(time_limit):
        return Comparison([result(rule) for rule in chosen])


def _with_taxonomy(logic: Logic, survey: Survey) -> Logic:
    texts = [f"{quote(node)} -> {quote(parent)}" for node, parent in survey.parents.items()]
    return replace(logic, constraints=[*logic.constraints, *(Statement(text, parse(text)) for text in texts)])


def _including(labels: Labels, truth: Gold) -> tuple[Labels, Gold]:
    """The labels with every known category among their own, and the known labels in those codes."""
    if len(truth.categories) == len(labels.categories):
        return labels, truth
    order = sorted_order(truth.categories)
    renamed, categories = np.append(inverse(order), MISSING), [truth.categories[code] for code in order]
    known = Gold(renamed[truth.label], categories, truth.notes)
    return replace(labels, label=renamed[labels.label], categories=categories), known


def _caveats(enforcement: Enforcement | None) -> list[str]:
    if enforcement and enforcement.status != "optimal":
        longer = " With --time-limit the search goes on for that long." if enforcement.stopped == "effort" else ""
        return [f"Stopped ({enforcement.stopped}): the labels obey the constraints, but better may exist.{longer}"]
    if enforcement and not enforcement.complete:
        return ["These labels are a best labelling, but the search for others as good was cut short."]
    return []
