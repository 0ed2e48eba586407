"""From crowd labels to a gold standard."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from annotation.decision import Decision
from annotation.reading import read_survey
from annotation.reading.gold import read_golds
from annotation.result import Result
from annotation.rules import Rule, get_rule


def aggregate(labels: Any, rule: str | Rule = "auto", gold: Any = None, **layout: Any) -> Result:
    """Each item's label under a rule."""
    chosen, survey = get_rule(rule), read_survey(labels, **layout)
    golds = {} if gold is None else read_golds(gold, survey, **layout)
    decisions = {name: Decision(votes, chosen(votes), golds.get(name)) for name, votes in survey.questions.items()}
    return Result(chosen.name, survey.items, decisions, survey.notes)
