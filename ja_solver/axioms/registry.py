"""What an axiom is, and the one place where axioms are found by name."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ja_solver.axioms.elections import Election
from ja_solver.axioms.shapes import Array, Shape
from ja_solver.errors import InputError, excerpt, unknown
from ja_solver.logic.integers import Bits

Violation = Callable[..., Array]


@dataclass(frozen=True)
class Axiom:
    """A condition on a rule, stated as what breaks it.

    Attributes:
        reading: What the axiom demands, in the words that a verdict repeats.
        violation: From an `Election` for each profile of the shape to an array that is true wherever they break it.
        says: The sentence under a counterexample. The manual lists its fields.
        titles: What tables call the profiles. Any further profile follows from those.
        witnesses: So many winners of each profile show a violation, which no further winner undoes. Without this
            promise, SAT is used only on rules that have a single winner.
        span: For an independent rule, a violation shows on one `issue`, a `pair`, or the issues of a `conflict`.
        ordered: Whether the order of the voters is in question, so that it may never be ignored.
        throughout: Whether it takes all profiles together to break the axiom, as they do to make a dictator.
    """

    name: str
    reading: str
    shape: Shape
    violation: Violation
    says: str = "The axiom fails here."
    titles: tuple[str, ...] = ()
    witnesses: int | None = None
    span: Literal["issue", "pair", "conflict"] | None = None
    ordered: bool = False
    throughout: bool = False

    def failures(self, elections: Sequence[Election]) -> Array:
        """The violation, by way to fail and by scene."""
        fails = self.violation(*elections)
        truths = isinstance(fails, Bits) or (isinstance(fails, np.ndarray) and fails.dtype == bool)
        if not truths or not fails.shape:
            raise InputError(f"the axiom {self.name} must return an array of truth values, its last axis kept.")
        return fails.reshape(-1, fails.shape[-1])


AXIOMS: dict[str, Axiom] = {}


def axiom(name: str, *profiles: str, reading: str = "", **options: Any) -> Callable[[Violation], Axiom]:
    """Register a function that tells whether elections break an axiom. Its docstring is the axiom's reading.

    Args:
        name: In lower case with hyphens.
        profiles: The voters of each election, such as `"A x"` and `"A"`; one bloc `"A"` if none is given.
        reading: In place of the docstring.
        options: Further fields of `Axiom`.
    """
    if not isinstance(name, str) or not re.fullmatch(r"[^\s,A-Z_]+", name):
        raise InputError(f"{excerpt(name)} cannot name an axiom. Use lower case and hyphens.")
    shape = Shape.of(*profiles or ["A"])

    def register(violation: Violation) -> Axiom:
        AXIOMS[name] = Axiom(name, " ".join((reading or violation.__doc__ or "").split()), shape, violation, **options)
        return AXIOMS[name]

    return register


def get_axiom(name: str | Axiom) -> Axiom:
    """The axiom with this name, such as `independence` or `participation:kelly`."""
    if isinstance(name, Axiom):
        return name
    if (found := AXIOMS.get(re.sub(r"[\s_]+", "-", str(name).strip().lower()))) is None:
        raise unknown("axiom", name, AXIOMS)
    return found
