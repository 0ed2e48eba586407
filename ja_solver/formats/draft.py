"""What a reader found in a file, before the ballots are checked."""

from dataclasses import dataclass
from typing import Any

from ja_solver.model import Agenda, Profile


@dataclass(frozen=True, eq=False)
class Draft:
    """The arguments of a `Profile`. Without an agenda, the ballots are rankings that name the alternatives."""

    agenda: Agenda | None
    ballots: Any = ()
    weights: Any = None
    voters: Any = None
    notes: tuple[str, ...] = ()
    unranked: str = "last"

    def profile(self, unranked: str | None, drop_invalid: bool) -> Profile:
        """The checked profile."""
        options: dict[str, Any] = {"voters": self.voters, "notes": self.notes, "drop_invalid": drop_invalid}
        options["unranked"] = unranked or self.unranked
        if self.agenda is None:
            return Profile.from_rankings(self.ballots, self.weights, **options)
        return Profile(self.agenda, self.ballots, self.weights, **options)
