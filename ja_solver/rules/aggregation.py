"""Running a rule and listing its outcomes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ja_solver.errors import InputError, excerpt, unknown
from ja_solver.model import Conflict, Profile, Result, as_text
from ja_solver.model.display import show
from ja_solver.model.result import Status
from ja_solver.report import Report, Reportable, Table
from ja_solver.rules.registry import Rule, get_rule
from ja_solver.rules.winners import Listed, Winners
from ja_solver.solve import Signs, Stopped, effort, progress, running
from ja_solver.solve.control import Reason, overtime

AnyRule = str | Rule | Callable[[Profile], Any]

TIE_BREAKS = ("lex",)
MAX_OUTCOMES = 1_000_000
MAX_LISTED_JUDGMENTS = 2_000_000_000
# The counted work, roughly in microseconds, that a limited listing may take: in all, and for each outcome.
LISTING_EFFORT = 2_000_000
_EFFORT_PER_OUTCOME = 50_000
# Whoever asks for one outcome of a larger agenda does not want to wait for the proof that it is the only one.
_CHEAP_TO_COMPLETE = 30


def require_profile(profile: object) -> Profile:
    """The argument, if it is a profile."""
    if not isinstance(profile, Profile):
        raise InputError(f"{excerpt(profile)} is not a Profile. Make one, or read one with load().")
    return profile


def check_tie_break(tie_break: str | None, known: Sequence[str] = TIE_BREAKS) -> None:
    """Refuse a tie-break that is given but not known."""
    if tie_break not in (None, *known):
        raise unknown("tie-break", tie_break, known)


def find_winners(profile: Profile, rule: Rule, tie_break: str | None) -> Winners:
    """The rule's outcomes, after the checks that every question starts with."""
    require_profile(profile)
    check_tie_break(tie_break)
    if not profile.counts.any():
        raise InputError("there are no ballots that have weight. Add [ballots], or give a table with --profile.")
    try:
        return rule.winners(profile)
    except Stopped as stop:
        if stop.reason == "effort":
            raise
        nothing = Listed(profile.agenda, list)
        nothing.stopped = stop.reason
        return nothing


def aggregate(
    profile: Profile,
    rule: AnyRule = "kemeny",
    limit: int | None = 10,
    tie_break: str | None = None,
    time_limit: float | None = None,
) -> Result:
    """The outcomes of a rule.

    Args:
        profile: The ballots.
        rule: A name such as `"slater"` or `"quota:2/3"`, a `Rule`, or a function from a profile to outcomes.
        limit: The most tied outcomes to list, within a counted effort. None lists them all.
        tie_break: `"lex"` keeps only the outcome whose judgment string is largest.
        time_limit: Seconds after which the best outcome so far is returned, as it is on Ctrl-C.
    """
    rule = get_rule(rule)
    if limit is not None and not (hasattr(limit, "__index__") and limit > 0):
        raise InputError(f"the limit must be a positive whole number, or None for all, not {limit!r}.")
    with running(time_limit):
        winners = find_winners(profile, rule, tie_break)
        found, complete, stopped = list_winners(winners, limit, tie_break)
        consistent, conflict = (True, None) if winners.feasible else _first_conflict(winners, found)
    status: Status = "unfinished" if winners.stopped or (stopped and not found) else "optimal"
    return Result(
        profile,
        rule.name,
        "infeasible" if complete and not found else status,
        tuple(sorted(found, key=as_text, reverse=True) if len(found) > 1 else found),
        complete,
        stopped,
        winners.score,
        winners.bound,
        rule.measure,
        consistent if found else None,
        conflict,
        tie_break if complete else None,
        (*profile.notes, *rule.notes(profile)),
    )


def list_winners(winners: Winners, limit: int | None, tie_break: str | None) -> tuple[list[Signs], bool, Reason | None]:
    """Some outcomes, whether they are all, and what cut the list short."""
    found: list[Signs] = []
    outcomes, issues = iter(winners), len(winners.agenda)
    most = min(limit or MAX_OUTCOMES, max(10, MAX_LISTED_JUDGMENTS // max(issues, 1)))
    try:
        if (first := next(outcomes, None)) is not None:
            found.append(first)
        if winners.stopped or not found:
            return found, not winners.stopped, winners.stopped
        if tie_break:
            return [winners.largest()], True, None
        if most == 1 and issues > _CHEAP_TO_COMPLETE and winners.feasible:
            return found, False, "limit"
        with effort(limit and LISTING_EFFORT + _EFFORT_PER_OUTCOME * limit):
            for signs in outcomes:
                if len(found) == most:
                    return found, False, "limit"
                found.append(signs)
                progress(f"{len(found):,} tied outcomes so far")
            return found, True, None
        return found, False, "limit" if len(found) == most else "effort"
    except Stopped as stop:
        if stop.reason == "effort":
            raise
        return found, False, stop.reason


def _first_conflict(winners: Winners, found: list[Signs]) -> tuple[bool | None, Conflict | None]:
    def search() -> tuple[bool, Conflict | None]:
        conflict = next(filter(None, map(winners.agenda.conflict, found)), None)
        return conflict is None, conflict

    try:
        return search()
    except Stopped as stop:
        if stop.reason == "effort":
            raise
    with overtime(200_000):
        return search()
    return None, None


@dataclass(frozen=True, repr=False)
class Comparison(Reportable):
    """The results of several rules on one profile."""

    results: tuple[Result, ...]

    @property
    def exit_status(self) -> int:
        return max(result.exit_status for result in self.results)

    def to_dict(self) -> dict[str, Any]:
        return {"results": [result.to_dict() for result in self.results]}

    def report(self) -> Report:
        tables = show(self.results[0].profile, [named for result in self.results for named in result.named()])
        notes = dict.fromkeys(note for result in self.results for note in result.notes)
        return Report([*tables, "\n".join(result.summary() for result in self.results), "\n".join(notes)])

    def table(self) -> Table:
        tables = [(result.rule, result.table()) for result in self.results]
        header = list(dict.fromkeys(name for _, table in tables for name in table.header))
        if all(list(table.header) == header for _, table in tables):
            return Table(["rule", *header], [[rule, *row] for rule, table in tables for row in table.rows])
        cells = ((rule, row) for rule, table in tables for row in table.records())
        return Table(["rule", *header], [[rule, *map(row.get, header)] for rule, row in cells])


def compare(
    profile: Profile,
    rules: Iterable[AnyRule],
    limit: int | None = 10,
    tie_break: str | None = None,
    time_limit: float | None = None,
) -> Comparison:
    """Like `aggregate`, for several rules side by side. The time limit is for each of them."""
    chosen = [get_rule(rule) for rule in rules]
    if not chosen:
        raise InputError("name at least one rule.")
    with running():
        return Comparison(tuple(aggregate(profile, rule, limit, tie_break, time_limit) for rule in chosen))
