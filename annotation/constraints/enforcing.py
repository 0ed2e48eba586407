"""A rule's scores go to the constraint layer as costs, and come back as winners."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from annotation.constraints.links import Links
from annotation.constraints.logic import Logic
from annotation.constraints.pairs import Pairs
from annotation.constraints.reasons import Reasons
from annotation.constraints.solving import Solver
from annotation.constraints.template import Template
from annotation.labels import Codes, Mask
from annotation.reading import Survey
from annotation.result import Change, Enforcement
from annotation.rules.scores import Scores

_PER_LOG_ODDS = 1_000
# Every number up to 16 divides it, so split votes and simple fractions stay exact.
_PER_VOTE = 720_720
_LEAST_PROBABILITY = 1e-12


def enforce(
    survey: Survey,
    scores: Mapping[str, Scores],
    logic: Logic,
    known: Mapping[str, Codes],
    tie_break: str | None,
    patient: bool,
) -> tuple[dict[str, Scores], Enforcement]:
    """The scores whose winners are the labels of the best labellings that obey the logic.

    Unless `patient`, the search in a large tangle of pairs has a counted budget.
    """
    template = Template(survey.questions, logic)
    links = Links(survey, template, logic, [known.get(name) for name in scores])
    pairs = Pairs(survey, template, logic) if logic.transitive else None
    free = [scores[name].dense(len(labels.categories)) for name, labels in survey.questions.items()]
    costs = template.costs([_regrets(each)[:, : len(own)] for each, own in zip(free, template.literals, strict=True)])
    ranks = template.costs([np.arange(len(own))[None] for own in template.literals])[0]
    leanings = None if tie_break is None else ranks if tie_break == "first" else -ranks
    solver = Solver(template, links, pairs, costs // max(np.gcd.reduce(costs, axis=None), 1), leanings)
    solver.solve(patient)
    chosen = template.per_category(solver.point, ~solver.point)
    possible = chosen if tie_break else template.per_category(solver.true, solver.false)
    labelling = np.column_stack([mask.argmax(1) if mask.size else np.zeros(len(mask), int) for mask in chosen])
    reasons = Reasons(logic, template, links, pairs, labelling)
    bound, changes = {}, []
    for question, (name, before, after) in enumerate(zip(scores, free, possible, strict=True)):
        if not after.size:
            bound[name] = before
            continue
        # An item that nobody labelled stays undecided, unless the constraints say something of it.
        wanted = before.winners | ~before.winners.any(1, keepdims=True)
        after = after & (before.winners.any(1, keepdims=True) | ~after.all(1, keepdims=True))
        differs = (after & ~wanted).any(1) if tie_break else (after != before.winners).any(1)
        bound[name], names = replace(before, winners=after), template.categories[question]
        for item in np.flatnonzero(differs).tolist():
            lost = wanted[item] & ~after[item]
            because = reasons.of(item, question, int((lost if lost.any() else wanted[item]).argmax()))
            old, new = ([names[code] for code in _codes(mask[item])] for mask in (before.winners, after))
            changes.append((item, Change(survey.items[item], name, old, new, because)))
    changes.sort(key=lambda change: change[0])
    status = "optimal" if solver.proven else "unfinished"
    return bound, Enforcement(status, solver.complete, solver.stopped, [change for _, change in changes])


def _codes(mask: Mask) -> list[int]:
    return [code for code, holds in enumerate(mask.tolist()) if holds]


def _regrets(scores: Scores) -> Codes:
    """In whole numbers, how far each category's score is behind its item's winners: zero for just those."""
    if scores.probabilistic:
        values = np.log(np.maximum(scores.values, _LEAST_PROBABILITY)) * _PER_LOG_ODDS
    else:
        values = scores.values * _PER_VOTE
    best = np.where(scores.winners, values, -np.inf).max(1, keepdims=True)
    behind = np.maximum(best - values, 1).round().astype(np.int64)
    return np.where(scores.winners | ~scores.winners.any(1, keepdims=True), 0, behind)
