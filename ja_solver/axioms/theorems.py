"""What is known of the engine's own rules without any search. Tests check each statement against enumeration."""

from collections.abc import Iterator, Sequence

import numpy as np

from ja_solver.axioms.catalogue import standard_name
from ja_solver.axioms.conflicts import Inconsistent, broken_chain, places
from ja_solver.axioms.domain import Domain
from ja_solver.axioms.forms import ArrayRule, Deciding, built_in_name, reads_tally
from ja_solver.axioms.judging import Question
from ja_solver.axioms.shapes import Scene, with_complements
from ja_solver.model import Agenda, Tally
from ja_solver.rules import BUILT_IN, ScoringRule, ThresholdRule
from ja_solver.solve.rows import Longs

_BY_ISSUE = "majority quota supermajority conclusion-based"
_FOLLOW_THE_MAJORITY = "kemeny slater msa leximax ranked-agenda young dodgson"
_RATIONALITY = ("completeness", "complement-freeness", "consistency")
# Rules, the axioms that they meet on every agenda, and why.
_THEOREMS = (
    (" ".join(BUILT_IN), "anonymity", "the rule is defined by how often each ballot is cast"),
    (
        _BY_ISSUE,
        "independence monotonicity single-flip-monotonicity strategyproofness closeness-strategyproofness",
        "the rule decides each judgment by its own support, and more support never harms it",
    ),
    (
        "majority",
        "complement-freeness neutrality issue-neutrality domain-neutrality systematicity unanimity weak-unanimity "
        "ballot-unanimity majority-preservation",
        "the outcome holds exactly the judgments that more than half of the voters hold",
    ),
    (
        "majority conclusion-based",
        "participation reinforcement homogeneity",
        "the outcome follows the signs of the margins, and the margins of two electorates add up",
    ),
    ("quota", "completeness complement-freeness", "the rule rejects exactly the issues that it does not accept"),
    (
        "kemeny max-approval reversal-scoring",
        "reinforcement homogeneity",
        "an outcome's score is a sum over the voters, so the scores of two electorates add up",
    ),
    ("kemeny", "participation", "a voter who joins adds their own distance to the score of each outcome"),
    (_FOLLOW_THE_MAJORITY, "majority-preservation", "no outcome that overrules a consistent majority can win"),
    (
        "slater msa leximax ranked-agenda max-hamming average-voter majority-voter plurality-voter premise-based",
        "homogeneity",
        "the rule compares supports, distances or counts, and doubling keeps their order",
    ),
)


def reason_for_all(question: Question) -> str | None:
    """Why the axiom holds for every number of voters, if a theorem says so."""
    if (axiom := standard_name(question.axiom)) is None:
        return None
    rule, name, axiom = question.rule, built_in_name(question.rule), axiom.partition(":")[0]
    for rules, axioms, reason in _THEOREMS:
        if name in rules.split() and axiom in axioms.split():
            return reason
    chooses = isinstance(rule, ScoringRule) and reads_tally(rule)
    chooses |= name is not None and name not in _BY_ISSUE.split() and (name != "premise-based" or bool(question.form))
    same = question.ballots is question.outcomes
    if isinstance(rule, ArrayRule) and (axiom in rule.meets.split() or (axiom == "consistency" and same)):
        return "the outcome is one fixed ballot, or that of one fixed voter"
    if axiom in _RATIONALITY and chooses:
        return "the rule chooses among the complete and consistent judgment sets"
    if axiom == "resoluteness" and (question.tie_break or isinstance(question.form, Deciding)):
        return "ties are broken" if question.tie_break else "the rule gives one judgment set"
    if axiom == "anonymity" and reads_tally(rule):
        return "the rule sees only the tally"
    if axiom == "ballot-unanimity" and same and name in _FOLLOW_THE_MAJORITY.split():
        return "the common ballot is a consistent majority, which the rule never overrules"
    median = name in ("majority", "conclusion-based") and same and axiom == "consistency"
    if median and (conflicts := question.outcomes.conflicts) is not None and max(map(len, conflicts), default=0) <= 2:
        return "the agenda has the median property: no minimal inconsistent set has more than two judgments"
    return None


def least_support(rule: ThresholdRule, agenda: Agenda, voters: int) -> Longs:
    """For each literal, the fewest of so many voters who make a monotone rule hold it; one more if none do."""
    quotas = []
    for side in (0, 1):
        low, high = np.zeros(len(agenda), np.int64), np.full(len(agenda), voters + 1)
        while (low < high).any():
            middle = np.minimum((low + high) // 2, voters)
            accept = voters - middle if side else middle
            held = rule.decide(agenda, Tally(accept, voters - accept, voters))[side]
            low, high = np.where(held, low, middle + 1), np.where(held, middle, high)
        quotas.append(high)
    return np.concatenate(quotas)


def hardest_conflicts(domain: Domain, uniform: bool = True) -> Sequence[Inconsistent] | None:
    """Minimal inconsistent sets, trivial ones too, among which is one that quotas allow if they allow any.

    Of rankings and partitions a few will do, if the quotas are `uniform`: one for issues and one for complements.
    """
    if domain.plain and uniform and domain.issues:
        return [(-1, 1), *_cycles(domain)]
    if (conflicts := domain.conflicts) is None:
        return None
    settled = {abs(conflict[0]) for conflict in conflicts if len(conflict) == 1}
    return [*conflicts, *((-issue, issue) for issue in range(1, domain.issues + 1) if issue not in settled)]


def _cycles(domain: Domain) -> Iterator[Inconsistent]:
    assert domain.plain is not None
    for size in range(3, domain.plain.elements + 1):
        yield broken_chain(domain.plain, range(size))
        yield broken_chain(domain.plain, range(size)[::-1])


def unsafe_conflict(conflicts: Sequence[Inconsistent], quotas: Longs, voters: int) -> Inconsistent | None:
    """A conflict whose judgments can all reach their quotas, though every voter lacks one (Dietrich and List)."""
    spare = (voters - quotas).tolist()
    for conflict in conflicts:
        room = [spare[place] for place in places(conflict, len(quotas) // 2)]
        if min(room) >= 0 and sum(room) >= voters:
            return conflict
    return None


def quota_paradoxes(question: Question, voters: int) -> list[Scene] | None:
    """For the consistency of a quota rule: a counterexample, or none if it holds. None for other questions."""
    rule, domain, issues = question.rule, question.ballots, len(question.agenda)
    applies = isinstance(rule, ThresholdRule) and built_in_name(rule) and domain is question.outcomes
    if not applies or standard_name(question.axiom) != "consistency":
        return None
    assert isinstance(rule, ThresholdRule)
    quotas = least_support(rule, question.agenda, voters)
    if (conflicts := hardest_conflicts(domain, all(len(set(side)) <= 1 for side in np.split(quotas, 2)))) is None:
        return None
    if (conflict := unsafe_conflict(conflicts, quotas, voters)) is None:
        return []
    lacking = np.diff(np.minimum((voters - quotas[places(conflict, issues)]).cumsum(), voters), prepend=0)
    ballots = with_complements(domain.around(conflict, np.random.default_rng(0)))
    return [Scene({"A": ballots[..., None]}, {"A": lacking[:, None]})]
