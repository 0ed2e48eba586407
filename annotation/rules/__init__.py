"""The rules that turn votes into labels, by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from annotation.labels import MAX_CELLS, Codes, Floats, Labels
from annotation.rules import models, votes
from annotation.rules.crowd import Crowd
from annotation.rules.greedy import elimination, locked_in
from annotation.rules.scores import Scores
from ja_solver.errors import InputError, excerpt, located, unknown
from ja_solver.exact import fraction, whole

TIE_BREAKS = ("first", "last")
# Past this many categories a confusion matrix has more cells than an annotator has votes.
_AUTO_CATEGORIES = 200


@dataclass(frozen=True)
class Rule:
    """`score` takes the labels, each item's known category or None, and the way to break ties or None."""

    name: str
    summary: str
    score: Callable[[Labels, Codes | None, str | None], Scores]

    def __call__(self, labels: Labels, known: Codes | None = None, tie_break: str | None = None) -> Scores:
        """The scores, with the known labels as winners. Ties are left, unless the rule must break them as it goes."""
        scores = self.score(labels, known, tie_break) if len(labels) else votes.plurality(labels)
        return scores if known is None else scores.knowing(known, len(labels.categories))


def _fitted(model: Callable[[Crowd], Floats], labels: Labels, known: Codes | None, _: str | None) -> Scores:
    crowd, notes = Crowd(labels, known), []
    # With one vote an item the annotators cannot be judged, and a model would only follow its priors.
    if len(labels) == crowd.items and not len(crowd.known):
        # Half knowing and half guessing: a certain label would overrule other questions' majorities in a constraint.
        beliefs = (crowd.shares() + 1 / crowd.categories) / 2
        notes.append("No item has two labels, so the annotators cannot be judged and their labels stand.")
    else:
        beliefs = model(crowd)
    if crowd.stopped:
        notes.append(f"Stopped ({crowd.stopped}): the model had not settled yet.")
    scores = Scores.of_probabilities(labels, crowd.posteriors(beliefs))
    return replace(scores, notes=tuple(notes), stopped=crowd.stopped)


def _auto(labels: Labels, known: Codes | None, tie_break: str | None) -> Scores:
    categories = len(labels.categories)
    if categories <= _AUTO_CATEGORIES and max(len(labels.items), 30 * len(labels.habits[0])) * categories <= MAX_CELLS:
        return _fitted(models.ensemble, labels, known, tie_break)
    note = f"With {categories:,} categories the models have too much to estimate, so auto used the agreement rule."
    return replace(votes.agreement(labels, known), notes=(note,))


def _corrected(name: str, weight: str) -> Rule:
    return Rule(name, f"a vote weighs {weight}", lambda labels, *_: votes.bias_corrected(labels, name))


def greedy_consensus(weight: Callable[[int], Any], name: str = "greedy") -> Rule:
    """Greedy consensus in which `weight(d)` is the weight of an annotator with d disagreements so far."""
    summary = "locks in the strongest majority first, and drops or discounts those who disagree"
    return Rule(name, summary, lambda labels, known, tie_break: locked_in(labels, weight, known, tie_break))


RULES = {
    rule.name: rule
    for rule in (
        Rule("auto", "the median of Dawid-Skene, BWA and EBCC, drawn towards the vote", _auto),
        Rule("plurality", "the most frequent label", lambda labels, *_: votes.plurality(labels)),
        _corrected("diff", "1 + Freq(k) - Freq_i(k)"),
        _corrected("rat", "Freq(k) / Freq_i(k)"),
        _corrected("com", "1 + 1/K - Freq_i(k)"),
        _corrected("inv", "1 / Freq_i(k)"),
        *(greedy_consensus(elimination(tolerance), f"greedy:{tolerance}") for tolerance in (0, 15)),
        Rule(
            "agreement",
            "weights from agreement with plurality",
            lambda labels, known, _: votes.agreement(labels, known),
        ),
        Rule("dawid-skene", "a confusion matrix for each annotator", partial(_fitted, models.dawid_skene)),
        Rule("mace", "annotators know the answer or guess", partial(_fitted, models.mace)),
        Rule("bwa", "a Bayesian weighted average", partial(_fitted, models.bwa)),
        Rule("ebcc", "confusion matrices, with annotators who err together", partial(_fitted, models.ebcc)),
    )
}


def get_rule(rule: str | Rule) -> Rule:
    """The rule of this name. `greedy:T` has a tolerance, and `greedy:1,0.5,0` weights for 0, 1 and more faults."""
    if isinstance(rule, Rule):
        return rule
    name = str(rule).strip().lower().replace("_", "-")
    family, _, parameter = name.partition(":")
    if name in RULES:
        return RULES[name]
    if family != "greedy":
        raise unknown("rule", rule, RULES)
    if not parameter:
        raise InputError("greedy needs the number of disagreements that it tolerates, as in greedy:15.")
    with located(f"the rule {excerpt(rule)}"):
        if "," not in parameter:
            return greedy_consensus(elimination(whole(parameter)), name)
        weights = [fraction(weight) for weight in parameter.split(",")]
    return greedy_consensus(lambda faults: weights[min(faults, len(weights) - 1)], name)
