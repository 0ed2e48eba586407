"""Whether a rule meets an axiom on an agenda."""

from dataclasses import replace
from typing import Any

import numpy as np

from ja_solver.axioms.arguments import agenda_of, read_voters
from ja_solver.axioms.catalogue import STANDARD, standard_name
from ja_solver.axioms.judging import Question
from ja_solver.axioms.registry import Axiom, get_axiom
from ja_solver.axioms.verifying.inquiry import settle
from ja_solver.axioms.verifying.search import METHODS
from ja_solver.axioms.verifying.verdicts import Verification
from ja_solver.blas import one_thread
from ja_solver.errors import InputError, unknown, within_limit
from ja_solver.model import Agenda, Profile
from ja_solver.rules import check_tie_break, get_rule
from ja_solver.rules.aggregation import AnyRule
from ja_solver.solve import Stopped, running

MAX_EXAMPLES = 10_000
# Counted work, roughly in microseconds, for the verdict under a second reading.
_EFFORT_FOR_RELATED = 3_000_000


def verify(
    agenda: Agenda | Profile,
    rule: AnyRule,
    axiom: str | Axiom,
    voters: Any = None,
    tie_break: str | None = None,
    time_limit: float | None = None,
    *,
    profile: Profile | None = None,
    examples: int = 1,
    method: str = "auto",
) -> Verification:
    """Find profiles on which a rule breaks an axiom, or prove that there are none.

    Args:
        agenda: The agenda, or a profile on it, whose ballots are not used.
        rule: A name such as `"kemeny"`, a `Rule`, or a function from a profile to outcomes.
        axiom: A name such as `"independence"`, or an `Axiom`.
        voters: A number, several (`"2-7"` or a list), `"odd"`, or None for any. The fewest that break it are found.
        tie_break: `"lex"` checks the rule that keeps only the largest outcome.
        time_limit: Seconds after which the verdict is `unknown`. Without one, a search over all numbers of voters
            ends after a counted effort.
        profile: Check only this profile, in place of all those of some `voters`.
        examples: How many counterexamples to look for, which differ by more than the order of voters.
        method: `"sat"`, `"counts"` or `"enumeration"`, to use that alone.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if not (isinstance(examples, int | np.integer) and examples > 0):
        raise InputError(f"the number of examples must be a positive whole number, not {examples!r}.")
    within_limit(examples, MAX_EXAMPLES, "examples")
    if profile is not None and voters is not None:
        raise InputError("a profile has its own voters. Give the profile or a number of voters, not both.")
    question = _question(agenda, rule, axiom, tie_break)
    if profile is not None and (not isinstance(profile, Profile) or profile.agenda.keys() != question.agenda.keys()):
        raise InputError("the profile must be a Profile on the same agenda.")
    scope = read_voters(voters) if profile is None else profile
    with running(time_limit), one_thread():
        result = settle(question, scope, examples, method, patient=time_limit is not None)
        if standard_name(question.axiom) == "strategyproofness":
            closeness = _question(agenda, rule, STANDARD["closeness-strategyproofness"], tie_break)
            related = settle(closeness, scope, work=_EFFORT_FOR_RELATED)
            interrupted = related.stopped == "interrupt"
            result = replace(result, related=related, stopped="interrupt" if interrupted else result.stopped)
    return result


def _question(agenda: Agenda | Profile, rule: AnyRule, axiom: str | Axiom, tie_break: str | None) -> Question:
    check_tie_break(tie_break)
    return Question(agenda_of(agenda), get_rule(rule), get_axiom(axiom), tie_break)


def violates(profile: Profile, rule: AnyRule, axiom: str | Axiom, tie_break: str | None = None) -> bool | None:
    """Whether the axiom fails at this profile, whatever other profile it takes to show it; None if that is open."""
    with running(), one_thread():
        result = settle(_question(profile, rule, axiom, tie_break), profile)
    if result.stopped:
        raise Stopped(result.stopped)
    return None if result.verdict == "unknown" else result.verdict == "violated"
