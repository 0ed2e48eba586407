"""Consensus orders, with their score and the cycles that they break."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ja_solver.errors import plural
from ja_solver.exact import plain, spell
from ja_solver.model.result import WHY_STOPPED, exit_status_of
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve.control import Reason
from prefs.scores import shortened


@dataclass(frozen=True, repr=False, eq=False)
class Consensus(Reportable):
    """The orders that go against the least weight of votes.

    Attributes:
        status: "optimal", "unfinished" or "infeasible", as for `ja_solver.aggregate`.
        rankings: Tied orders, each best first. `complete` says whether they are known to be all.
        score: The weight of the votes that they go against. No order has less than `bound`.
        overruled: The number of pairs on which the first order goes against the majority.
        cycles: Majority cycles that it breaks. Each item beats the next, and the last beats the first.
    """

    status: str
    rankings: list[list[str]]
    complete: bool
    stopped: Reason | None
    score: Fraction | None
    bound: Fraction | None
    measure: str
    overruled: int
    cycles: list[list[str]]
    tie_break: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        return exit_status_of(self.status, self.stopped)

    def to_dict(self) -> dict[str, Any]:
        numbers = {name: None if (n := getattr(self, name)) is None else plain(n) for name in ("score", "bound")}
        exact = None if self.score is None else str(self.score)
        return vars(self) | numbers | {"score_exact": exact, "notes": list(self.notes)}

    def table(self) -> Table:
        rows = [[n, at, item] for n, order in enumerate(self.rankings, 1) for at, item in enumerate(order, 1)]
        return Table(["outcome", "rank", "id"], rows)

    def report(self) -> Report:
        if self.status == "infeasible":
            return Report(["Infeasible: no order meets the constraints."])
        shown = (
            self.rankings if sum(len(max(order, key=len)) + 2 for order in self.rankings) < 100 else self.rankings[:1]
        )
        header = ["rank", *(f"order {n}" for n in range(1, len(shown) + 1))]
        orders = Table(header, [[at, *items] for at, items in enumerate(zip(*shown, strict=True), 1)])
        cycles = [f"  {' > '.join([*cycle, cycle[0]])}" for cycle in self.cycles]
        if self.overruled:
            first = "Order 1" if len(self.rankings) > 1 else "The order"
            breaks = " Cycles that it breaks, at the last step:" if cycles else ""
            cycles.insert(0, f"{first} overrules the majority on {plural(self.overruled, 'pair')}.{breaks}")
        return Report(
            [*(shortened(orders) if shown else []), self._summary(len(shown)), "\n".join(cycles), "\n".join(self.notes)]
        )

    def _summary(self, shown: int) -> str:
        score = "" if self.score is None else f"Score {spell(self.score)} ({self.measure})"
        if self.status != "optimal":
            found = f"{score}, not proven optimal" if score else "No order was found"
            bound = "" if self.bound is None else f" No order can be better than {spell(self.bound)}."
            return f"Unfinished. {WHY_STOPPED[self.stopped or 'time']}. {found}.{bound}"
        count = len(self.rankings)
        if self.tie_break:
            listed = f"Any ties were broken by {self.tie_break}."
        elif self.complete:
            listed = "It is the only such order." if count == 1 else f"{count:,} orders tie."
        else:
            listed = f"{plural(count, 'order')} found; more may tie (--limit N, --all)."
        return f"{score}, proven optimal. {listed}" + (" The others are in --json." if shown < count else "")
