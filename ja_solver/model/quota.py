"""A threshold of support, as a user writes it."""

from fractions import Fraction
from typing import NamedTuple

from ja_solver.errors import InputError, excerpt
from ja_solver.exact import fraction, spell


class Quota(NamedTuple):
    """A total of weights, or a share of those who judged the issue, or a share of everyone."""

    amount: Fraction
    is_share: bool
    of_everyone: bool = False

    @classmethod
    def of(cls, written: object) -> "Quota":
        """Read `3`, `2/3`, `60%` or `0.6`. After a share, `:all` counts those who abstained too."""
        number, _, base = str(written).strip().lower().partition(":")
        amount = fraction(number)
        is_share = "/" in number or "%" in number or 0 < amount < 1
        if amount < 0 or (is_share and amount > 1) or base not in ("", "all" * is_share):
            raise InputError(
                f"{excerpt(written)} is no quota. Write a weight such as 3, or a share such as 2/3, 60% or 2/3:all."
            )
        return cls(amount, is_share, bool(base))

    def __str__(self) -> str:
        if not self.is_share:
            return spell(self.amount)
        return f"{self.amount.numerator}/{self.amount.denominator}{':all' * self.of_everyone}"

    def describe(self) -> str:
        """The threshold in words."""
        if not self.is_share:
            return f"a total weight of at least {self}"
        whom = "all voters" if self.of_everyone else "those who judged it"
        return f"at least {str(self).removesuffix(':all')} of {whom}"
