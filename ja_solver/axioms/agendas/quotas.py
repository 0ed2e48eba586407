"""Which quotas can give an inconsistent outcome."""

from collections.abc import Iterator, Sequence

import numpy as np

from ja_solver.axioms.agendas.conflicts import Inconsistent, broken_chain, places
from ja_solver.axioms.agendas.domain import Domain
from ja_solver.model import Agenda, Tally
from ja_solver.rules import ThresholdRule
from ja_solver.solve import Point, checkpoint
from ja_solver.solve.rows import Longs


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


def hardest_conflicts(domain: Domain, uniform: bool) -> Sequence[Inconsistent] | None:
    """Minimal inconsistent sets, trivial ones too, among which is one that quotas allow if they allow any.

    Of rankings and partitions a few will do, if the quotas are `uniform`: one for issues and one for complements.
    """
    if domain.plain and uniform and domain.issues:
        return [(-1, 1), *_cycles(domain)]
    if (conflicts := domain.conflicts_at_length) is None:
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


def is_safe(conflicts: Sequence[Inconsistent], for_issues: Longs, for_complements: Longs, voters: int) -> Point:
    """For many pairs of one quota for all issues and one for all complements: whether no conflict is unsafe."""
    safe = np.ones(len(for_issues), bool)
    for issues, complements in {(held := sum(x > 0 for x in own), len(own) - held) for own in conflicts}:
        checkpoint(voters // 100)
        safe &= issues * (voters - for_issues) + complements * (voters - for_complements) < voters
    return safe
