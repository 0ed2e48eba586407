"""Rules that decide each issue by its own tally."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np

from ja_solver.errors import InputError, listing
from ja_solver.exact import narrow
from ja_solver.model import Agenda, Profile, Quota, Tally
from ja_solver.model.judgments import from_literals
from ja_solver.rules.registry import Rule
from ja_solver.rules.winners import Listed, Winners
from ja_solver.solve import Oracle, Signs, checkpoint
from ja_solver.solve.screening import consequences


class ThresholdRule(Rule):
    """A resolute rule stated with plain operators, so that it runs on numbers and on symbolic tallies alike."""

    @abstractmethod
    def decide(self, agenda: Agenda, tally: Tally) -> tuple[Any, Any]:
        """For each issue, whether the outcome holds it and whether it holds its complement."""

    def winners(self, profile: Profile) -> Winners:
        outcome = from_literals(*self.decide(profile.agenda, profile.tally))
        return Listed(profile.agenda, lambda: [outcome])


class Majority(ThresholdRule):
    """Each literal that has more support than its complement."""

    def decide(self, agenda: Agenda, tally: Tally) -> tuple[Any, Any]:
        return tally.accept > tally.reject, tally.reject > tally.accept


class ConclusionBased(Majority):
    """The majority, silent on the premises."""

    def decide(self, agenda: Agenda, tally: Tally) -> tuple[Any, Any]:
        accepted, rejected = super().decide(agenda, tally)
        conclusions = ~premise_mask(agenda, self)
        return accepted & conclusions, rejected & conclusions


@dataclass(frozen=True)
class QuotaRule(ThresholdRule):
    """Accept an issue whose support reaches its quota, and reject the others."""

    quota: Quota | None = None

    def configured(self, parameter: str) -> Self:
        return replace(self, name=f"{self.name}:{parameter}", quota=Quota.of(parameter))

    def decide(self, agenda: Agenda, tally: Tally) -> tuple[Any, Any]:
        accepted = self._reaches(tally.accept, agenda, tally)
        return accepted, ~accepted

    def notes(self, profile: Profile) -> list[str]:
        if self.quota:
            return [f"{self.name} asks for the support of {self.quota.describe()}."]
        agenda = profile.agenda
        quotas = [f"{agenda.issues[issue]}: {quota.describe()}" for issue, quota in agenda.quotas.items()]
        others = "; any other issue: a strict majority" * (len(quotas) < len(agenda))
        return [f"Quotas: {listing(quotas)}{others}."]

    def _reaches(self, support: Any, agenda: Agenda, tally: Tally) -> Any:
        if not self.quota and not agenda.quotas:
            raise InputError(f"give a threshold, as in {self.name}:3 or {self.name}:2/3, or quotas in the scenario.")
        quotas = [self.quota] if self.quota else [agenda.quotas.get(issue) for issue in range(len(agenda))]
        terms = np.array([_inequality(quota, tally) for quota in quotas], object).T
        wide = getattr(tally.accept, "dtype", object) == np.dtype(object)
        times, of_judged, of_total, margin, least = terms if wide else narrow(terms, headroom=2**38)
        needed = (tally.accept + tally.reject) * of_judged + tally.total * of_total + margin
        return (support * times >= needed) & (support >= least)


def _inequality(quota: Quota | None, tally: Tally) -> tuple[int, int, int, int, int]:
    """(a, b, c, d, e) such that support s passes when a s >= b judged + c total + d, and s >= e."""
    if quota is None:
        return 2, 1, 0, 1, 0
    if not quota.is_share:
        return 1, 0, 0, 0, math.ceil(quota.amount / tally.unit)
    share = quota.amount.numerator
    # A share of nobody is no support.
    return (quota.amount.denominator, share * (not quota.of_everyone), share * quota.of_everyone, 0, int(share > 0))


class Supermajority(QuotaRule):
    """Each literal whose support reaches the quota."""

    def decide(self, agenda: Agenda, tally: Tally) -> tuple[Any, Any]:
        return self._reaches(tally.accept, agenda, tally), self._reaches(tally.reject, agenda, tally)


class PremiseBased(Rule):
    """The majority on the premises, each way where it is tied, and whatever follows from that."""

    def winners(self, profile: Profile) -> Winners:
        agenda, premises = profile.agenda, premise_mask(profile.agenda, self)
        majority = profile.tally.majority * premises
        tied, conclusions = np.flatnonzero(premises & (majority == 0)), np.flatnonzero(~premises)

        def outcomes() -> Iterator[Signs]:
            with Oracle(agenda.feasible) as oracle:
                for choice in product((1, -1), repeat=len(tied)):
                    checkpoint(10)
                    signs = majority.copy()
                    signs[tied] = choice
                    yield signs if (entailed := consequences(oracle, signs)) is None else entailed

        return Listed(agenda, outcomes, descending=tied.max(initial=-1) < conclusions.min(initial=len(agenda)))


def premise_mask(agenda: Agenda, rule: Rule) -> Any:
    """Which issues are premises, for a rule that needs some."""
    if not agenda.premises:
        raise InputError(f'{rule.name} needs to know the premises. Add premises = ["..."] to the agenda.')
    return np.isin(np.arange(len(agenda)), agenda.premises)


RULES = (
    Majority("majority", "Each judgment that has a strict majority; may be incomplete or inconsistent."),
    QuotaRule("quota", "Accept an issue with support K or more (quota:3, quota:2/3), else reject it."),
    Supermajority("supermajority", "Each judgment with support K or more (supermajority:2/3); may be incomplete."),
    PremiseBased("premise-based", "The majority on the premises, and what follows from it."),
    ConclusionBased("conclusion-based", "The majority on the issues that are not premises."),
)
