"""Whether the ballots and their majority are consistent."""

from dataclasses import dataclass
from typing import Any

from ja_solver.errors import plural
from ja_solver.model import Profile, Result
from ja_solver.model.display import show
from ja_solver.model.profile import describe_irrational
from ja_solver.report import Report, Reportable
from ja_solver.rules.aggregation import aggregate, require_profile


@dataclass(frozen=True, repr=False, eq=False)
class Check(Reportable):
    """The profile's irrational ballots are in `profile.dropped`. `majority` is that of the others, if any."""

    profile: Profile
    majority: Result | None

    @property
    def consistent(self) -> bool | None:
        """Whether the majority can be completed to a feasible outcome; None if there was no time to tell."""
        return self.majority.consistent if self.majority else True

    @property
    def exit_status(self) -> int:
        return 1 if self.profile.dropped or self.consistent is False else 3 if self.consistent is None else 0

    def to_dict(self) -> dict[str, Any]:
        conflict = self.majority.conflict if self.majority else None
        return {
            "ballots": len(self.profile) + len(self.profile.dropped),
            "irrational": [
                {"voter": voter, "conflict": why and list(why.judgments), "constraints": why and list(why.constraints)}
                for voter, why in self.profile.dropped
            ],
            "majority": self.majority.judgments[0] if self.majority else None,
            "consistent": self.consistent,
            "conflict": conflict and list(conflict.judgments),
            "conflict_constraints": conflict and list(conflict.constraints),
            "notes": list(self.profile.notes),
        }

    def report(self) -> Report:
        profile, majority = self.profile, self.majority
        if profile.dropped:
            ballots = f"{plural(len(profile.dropped), 'irrational ballot')}:\n{describe_irrational(profile.dropped)}"
        else:
            ballots = "Every ballot is rational." if len(profile) else "There are no ballots."
        if not majority:
            return Report([ballots])
        verdict = {
            True: "is consistent",
            False: f"is inconsistent: {majority.conflict}",
            None: "was not checked in time",
        }
        tables = show(profile, [("Majority", majority.signs[0])], with_majority=False)
        return Report([*tables, f"{ballots}\nThe majority {verdict[self.consistent]}.", "\n".join(profile.notes)])


def check(profile: Profile, time_limit: float | None = None) -> Check:
    """Check the majority, and report the ballots that `drop_invalid` left out of the profile."""
    has_voters = require_profile(profile).counts.any()
    return Check(profile, aggregate(profile, "majority", time_limit=time_limit) if has_voters else None)
