"""What is known of the engine's own rules without any search. Tests check each statement against enumeration."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ja_solver.axioms.agendas.conflicts import places
from ja_solver.axioms.agendas.quotas import hardest_conflicts, least_support, unsafe_conflict
from ja_solver.axioms.catalogue import standard_name
from ja_solver.axioms.forms import ArrayRule, Deciding, Optimising, built_in_name, reads_tally
from ja_solver.axioms.judging import Question
from ja_solver.axioms.shapes import Scene, with_complements
from ja_solver.rules import BUILT_IN, ScoringRule, ThresholdRule
from ja_solver.solve import Rankings

_BY_ISSUE = "majority quota supermajority conclusion-based"
_FOLLOW_THE_MAJORITY = "kemeny slater msa leximax ranked-agenda young dodgson"
_AMONG_BALLOTS = "average-voter majority-voter plurality-voter"
_RATIONAL = "completeness complement-freeness consistency"
_NEUTRAL = "neutrality issue-neutrality domain-neutrality systematicity"
_UNANIMOUS = "unanimity weak-unanimity ballot-unanimity"
_MONOTONE = "independence monotonicity single-flip-monotonicity closeness-strategyproofness"
_STRATEGYPROOF, _PARTICIPATION = (
    " ".join(axiom + reading for reading in ("", ":optimist", ":pessimist", ":kelly"))
    for axiom in ("strategyproofness", "participation")
)
_MEDIAN = "the agenda has the median property (no minimal inconsistent set has more than two judgments)"


def _one_domain(question: Question) -> bool:
    return question.ballots is question.outcomes


def _median(question: Question) -> bool:
    return _one_domain(question) and question.ballots.long_conflict == ()


def _rankings(question: Question) -> bool:
    return _one_domain(question) and isinstance(question.ballots.plain, Rankings)


def _one_quota(question: Question) -> bool:
    return ":" in question.rule.name


class _Theorem(NamedTuple):
    """Rules, the axioms that they meet for every number of voters where the condition holds, and why."""

    rules: str
    axioms: str
    reason: str
    condition: Callable[[Question], bool] = lambda _: True


_THEOREMS = (
    _Theorem(" ".join(BUILT_IN), "anonymity", "the rule is defined by how often each ballot is cast"),
    _Theorem(
        _BY_ISSUE,
        f"{_MONOTONE} {_STRATEGYPROOF}",
        "the rule decides each judgment by its own support, and more support never harms it",
    ),
    _Theorem(
        "majority",
        f"complement-freeness {_NEUTRAL} {_UNANIMOUS} majority-preservation",
        "the outcome holds exactly the judgments that more than half of the voters hold",
    ),
    _Theorem(
        "majority conclusion-based",
        f"{_PARTICIPATION} reinforcement homogeneity",
        "the outcome follows the signs of the margins, and the margins of two electorates add up",
    ),
    _Theorem("majority conclusion-based", "consistency", _MEDIAN, _median),
    _Theorem(
        "quota", "completeness complement-freeness", "the rule rejects exactly the issues that it does not accept"
    ),
    _Theorem("quota", "issue-neutrality", "every issue has the same quota", _one_quota),
    _Theorem("supermajority", _NEUTRAL, "every judgment has the same quota", _one_quota),
    _Theorem(
        "kemeny max-approval reversal-scoring",
        "reinforcement homogeneity",
        "an outcome's score is a sum over the voters, so the scores of two electorates add up",
    ),
    _Theorem("kemeny", _PARTICIPATION, "a voter who joins adds their own distance to the score of each outcome"),
    _Theorem(
        "kemeny slater max-approval",
        "single-flip-monotonicity",
        "more support for one judgment favours all the outcomes that hold it alike",
    ),
    _Theorem(
        "kemeny slater",
        _UNANIMOUS,
        "a ranking that overrules everyone on a pair gets better when those two change places",
        _rankings,
    ),
    _Theorem(_FOLLOW_THE_MAJORITY, "majority-preservation", "no outcome that overrules a consistent majority can win"),
    _Theorem(
        _FOLLOW_THE_MAJORITY,
        "ballot-unanimity",
        "the common ballot is a consistent majority, which the rule never overrules",
        _one_domain,
    ),
    _Theorem(
        "leximax ranked-agenda",
        _UNANIMOUS,
        "the judgments of all the voters fit together, and the rule serves them first",
        _one_domain,
    ),
    _Theorem("young", _UNANIMOUS, "the outcome follows the majority of some of the voters", _one_domain),
    _Theorem(_AMONG_BALLOTS, _UNANIMOUS, "every winner is a ballot that was cast"),
    _Theorem(
        f"slater msa leximax ranked-agenda max-hamming premise-based {_AMONG_BALLOTS}",
        "homogeneity",
        "the rule compares supports, distances or counts, and doubling keeps their order",
    ),
    _Theorem(
        _FOLLOW_THE_MAJORITY,
        f"{_NEUTRAL} {_UNANIMOUS} {_MONOTONE} strategyproofness strategyproofness:optimist",
        f"{_MEDIAN}, so the winners hold the majority's judgments and go each way where it is tied",
        lambda question: not question.tie_break and _median(question),
    ),
    _Theorem(
        _FOLLOW_THE_MAJORITY,
        f"{_PARTICIPATION} reinforcement homogeneity",
        f"{_MEDIAN}, so the winners are those of kemeny, whose scores add up",
        _median,
    ),
)


def reason_for_all(question: Question) -> str | None:
    """Why the axiom holds for every number of voters, if a theorem says so."""
    if (axiom := standard_name(question.axiom)) is None:
        return None
    rule, name = question.rule, built_in_name(question.rule)
    for theorem in _THEOREMS:
        if name in theorem.rules.split() and axiom in theorem.axioms.split() and theorem.condition(question):
            return theorem.reason
    if isinstance(rule, ArrayRule):
        meets = [*rule.meets.split(), *["consistency"] * _one_domain(question)]
        return "the outcome is one fixed ballot, or that of one fixed voter" if axiom.split(":")[0] in meets else None
    if axiom in _RATIONAL.split() and _chooses_rationally(question):
        return "the rule chooses among the complete and consistent judgment sets"
    if axiom == "resoluteness" and (question.tie_break or isinstance(question.form, Deciding)):
        return "ties are broken" if question.tie_break else "the rule gives one judgment set"
    if axiom == "anonymity" and reads_tally(rule):
        return "the rule sees only the tally"
    return None


def _chooses_rationally(question: Question) -> bool:
    if (name := built_in_name(question.rule)) is None:
        return isinstance(question.rule, ScoringRule) and reads_tally(question.rule)
    return isinstance(question.form, Optimising) if name == "premise-based" else name not in _BY_ISSUE.split()


def reason_for_odd(question: Question) -> str | None:
    """Why the axiom holds for every odd number of voters, if a theorem says so."""
    name, axiom = built_in_name(question.rule), standard_name(question.axiom)
    if name == "majority" and axiom == "completeness":
        return "an odd number of voters never tie"
    as_majority = f"resoluteness {_NEUTRAL} {_UNANIMOUS} {_MONOTONE} {_STRATEGYPROOF}".split()
    if name in _FOLLOW_THE_MAJORITY.split() and axiom in as_majority and _median(question):
        return f"{_MEDIAN}, so the only winner for an odd number of voters is their majority"
    return None


def reason_for(question: Question, voters: int) -> str | None:
    """Why the axiom holds for so many voters, if a theorem about that number says so."""
    rule, name, axiom = question.rule, built_in_name(question.rule), standard_name(question.axiom)
    if axiom == "non-dictatorship":
        alike = name or reads_tally(rule) or (isinstance(rule, ArrayRule) and rule.anonymous)
        if voters > 1 and alike and question.ballots.up_to(1) is None:
            return "the rule treats the voters alike, and two of them can disagree"
    elif name and axiom and _one_domain(question):
        faithful = f"majority max-hamming {_FOLLOW_THE_MAJORITY} {_AMONG_BALLOTS}".split()
        if voters == 1 and name in faithful and axiom != "homogeneity":
            return "a lone voter's ballot is the only winner"
        by_status = axiom in f"{_NEUTRAL} {_UNANIMOUS} {_MONOTONE}".split() and not question.tie_break
        if voters == 2 and name in _FOLLOW_THE_MAJORITY.split() and by_status:
            return "with two voters both ballots win, and every winner holds what they share"
        if voters % 2 and (reason := reason_for_odd(question)):
            return reason
    if name and isinstance(rule, ThresholdRule) and axiom in ("completeness", "unanimity", "weak-unanimity"):
        accepting, rejecting = np.split(least_support(rule, question.agenda, voters), 2)
        if axiom == "completeness" and (accepting + rejecting <= voters + 1).all():
            return "an issue or its complement always reaches its quota"
        if axiom != "completeness" and max(accepting.max(), rejecting.max()) <= voters:
            return "no quota is more than the number of voters"
    if quota_paradoxes(question, voters) == []:
        return "no inconsistent set of judgments can reach its quotas while each voter lacks one (Dietrich and List)"
    return None


def quota_paradoxes(question: Question, voters: int) -> list[Scene] | None:
    """For the consistency of a quota rule: a counterexample, or none if it holds. None where that stays open."""
    rule, domain, issues = question.rule, question.ballots, len(question.agenda)
    if not (isinstance(rule, ThresholdRule) and built_in_name(rule) and _one_domain(question)):
        return None
    if standard_name(question.axiom) != "consistency":
        return None
    quotas = least_support(rule, question.agenda, voters)
    if quotas.min() >= voters:
        return []
    # One conflict is found far sooner than all of them, and it usually serves.
    if (conflict := unsafe_conflict([domain.long_conflict] if domain.long_conflict else [], quotas, voters)) is None:
        if (conflicts := hardest_conflicts(domain, all(len(set(side)) <= 1 for side in np.split(quotas, 2)))) is None:
            return None
        if (conflict := unsafe_conflict(conflicts, quotas, voters)) is None:
            return []
    lacking = np.diff(np.minimum((voters - quotas[places(conflict, issues)]).cumsum(), voters), prepend=0)
    ballots = with_complements(domain.around(conflict, np.random.default_rng(0)))
    return [Scene({"A": ballots[..., None]}, {"A": lacking[:, None]})]
