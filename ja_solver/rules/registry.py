"""What a rule is, and the one place where rules are found by name."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from ja_solver.errors import InputError, excerpt, located, unknown
from ja_solver.model import BOTH, Profile, as_signs, as_text
from ja_solver.model.reading import read_ballots
from ja_solver.rules.winners import Listed, Winners
from ja_solver.solve import Signs


@dataclass(frozen=True)
class Rule(ABC):
    """A way to turn a profile into outcomes."""

    name: str
    summary: str
    # What the score counts, if the rule has one.
    measure: str = field(default="", kw_only=True)
    # Whether the order of the voters is known not to matter.
    anonymous: bool = field(default=True, kw_only=True)

    @abstractmethod
    def winners(self, profile: Profile) -> Winners:
        """The outcomes."""

    def configured(self, parameter: str) -> Self:
        """The rule that `name:parameter` stands for."""
        raise InputError(f"the rule {self.name} takes no parameter.")

    def notes(self, profile: Profile) -> list[str]:
        """How the rule read its input, where a default decided."""
        return []


@dataclass(frozen=True)
class PlainRule(Rule):
    """A rule given by the function that finds its winners."""

    solve: Callable[[Profile], Winners]

    def winners(self, profile: Profile) -> Winners:
        return self.solve(profile)


@dataclass(frozen=True)
class CustomRule(Rule):
    """A user's function from a profile to a judgment set, or to a list of them."""

    function: Callable[[Profile], Any]

    def winners(self, profile: Profile) -> Winners:
        returned = self.function(profile)
        if not isinstance(returned, Iterable):
            raise InputError(f"the rule {self.name} must return judgment strings, not {excerpt(returned)}.")
        with located(f"the rule {self.name}"):
            outcomes = [_outcome(profile, one) for one in ([returned] if isinstance(returned, str) else returned)]
        distinct = list({as_text(signs): signs for signs in outcomes}.values())
        return Listed(profile.agenda, lambda: distinct)


def _outcome(profile: Profile, written: Any) -> Signs:
    if isinstance(written, str) and len(written) == len(profile.agenda) and (as_signs(written) <= BOTH).all():
        return as_signs(written)
    return next(read_ballots(profile.agenda, [written], lambda _: "its outcome").each())


RULES: dict[str, Rule] = {}
_AnyRule = TypeVar("_AnyRule", bound=Rule)


def register(rule: _AnyRule) -> _AnyRule:
    """Make the rule available by its name, in place of any that had it."""
    if not re.fullmatch(r"[^\s:,A-Z_]+", rule.name):
        raise InputError(f"{excerpt(rule.name)} cannot name a rule. Use lower case and hyphens.")
    RULES[rule.name] = rule
    return rule


def custom_rule(name: str, *, anonymous: bool = False) -> Callable[[Callable[[Profile], Any]], CustomRule]:
    """Register a function from a profile to its outcomes. Declare it `anonymous` only if it is."""
    return lambda function: register(CustomRule(name, function.__doc__ or "", function, anonymous=anonymous))


def get_rule(rule: str | Rule | Callable[[Profile], Any]) -> Rule:
    """The rule with this name, such as `kemeny` or `quota:3`. A function becomes a rule that is not anonymous."""
    if isinstance(rule, Rule):
        return rule
    if callable(rule):
        return CustomRule(getattr(rule, "__name__", "custom"), rule.__doc__ or "", rule, anonymous=False)
    name, colon, parameter = str(rule).strip().partition(":")
    if (found := RULES.get(name.strip().lower().replace("_", "-"))) is None:
        raise unknown("rule", name, RULES)
    return found.configured(parameter.strip()) if colon else found
