"""An agenda's properties, and a profile's alignment, as a result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ja_solver.axioms.agendas.conflicts import Inconsistent
from ja_solver.axioms.agendas.counting import as_json, spell_count
from ja_solver.axioms.agendas.domain import domains
from ja_solver.axioms.agendas.properties import Properties, consequences_of
from ja_solver.axioms.arguments import MAX_VOTERS, agenda_of, read_voters
from ja_solver.errors import InputError, listing, plural
from ja_solver.model import Agenda, Profile
from ja_solver.model.result import WHY_STOPPED
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve import Stopped, checkpoint, progress, running
from ja_solver.solve.control import Reason, exit_status

# Counted work, roughly in microseconds, for listing the inconsistent sets and again for counting the ballots.
_EFFORT = 3_000_000
_MOST_SHOWN, _MOST_IN_JSON = 12, 10_000
_MOST_JUDGMENTS = 200_000_000
_PROPERTIES = {
    "median": "median: no such set has more than two judgments",
    "simplified_median": "simplified median: each is a judgment and one equivalent to its complement",
    "syntactic_simplified_median": "syntactic simplified median: the issues are independent",
    "blocked": "blocked: entailments lead from some judgment to its complement and back",
    "totally_blocked": "totally blocked: entailments lead from every judgment to every other",
    "even_negatable": "even-number negatable: negating two members makes such a set consistent",
}


@dataclass(frozen=True, repr=False, eq=False)
class Inspection(Reportable):
    """The properties of an agenda. None is not known, or is undefined because an issue is `settled`.

    Attributes:
        conflicts: Minimal inconsistent sets as literals (issue i is i + 1): all `nontrivial_mis` of them, or some.
        settled: The judgments that every rational ballot holds.
        parts: The finest split of the issues into sets that do not constrain each other.
        safe_quotas: The K for which `quota:K` is consistent on every profile of `voters`; likewise for supermajorities.
        aligned: Whether the voters can stand in a line on which every issue has its supporters at one end.
        alignment: The voters in that line.
    """

    agenda: Agenda
    voters: int | None = None
    rational_ballots: int | None = None
    conflicts: Sequence[Inconsistent] = ()
    nontrivial_mis: int | None = None
    largest_nontrivial_mis: int | None = None
    median: bool | None = None
    simplified_median: bool | None = None
    syntactic_simplified_median: bool | None = None
    settled: Sequence[int] = ()
    blocked: bool | None = None
    totally_blocked: bool | None = None
    even_negatable: bool | None = None
    parts: Sequence[Sequence[int]] | None = None
    safe_quotas: Sequence[int] | None = None
    safe_supermajorities: Sequence[int] | None = None
    theorems: Sequence[str] = ()
    aligned: bool | None = None
    alignment: Sequence[str] | None = None
    stopped: Reason | None = None
    notes: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        answers = [
            self.rational_ballots,
            *(getattr(self, key) for key in list(_PROPERTIES)[: 3 if self.settled else 6]),
        ]
        return exit_status(self.stopped) or 3 * (None in answers)

    def to_dict(self) -> dict[str, Any]:
        issues, some = len(self.agenda), self.conflicts[: min(_MOST_IN_JSON, 10**7 // len(self.agenda))]
        strings = [bytearray(b"-" * issues) for _ in some]
        for text, conflict in zip(strings, some, strict=True):
            for literal in conflict:
                text[abs(literal) - 1] = b"01"[literal > 0]
        plain = ("voters", "largest_nontrivial_mis", *_PROPERTIES, "aligned", "alignment", "stopped")
        return {
            "issues": issues,
            "rational_ballots": as_json(self.rational_ballots),
            "nontrivial_mis": as_json(self.nontrivial_mis),
            "mis": sorted(text.decode() for text in strings),
            "mis_complete": len(some) == self.nontrivial_mis,
            **{key: getattr(self, key) for key in plain},
            "settled": list(map(self.agenda.spell, self.settled)),
            "parts": self.parts and [list(self._names(part)) for part in self.parts],
            "safe_quotas": self.safe_quotas,
            "safe_supermajorities": self.safe_supermajorities,
            "theorems": list(self.theorems),
            "notes": list(self.notes),
        }

    def _names(self, issues: Sequence[int]) -> Sequence[str]:
        return self.agenda.issues if len(issues) == len(self.agenda) else [self.agenda.issues[at] for at in issues]

    def report(self) -> Report:
        rows = [
            ["issues", f"{len(self.agenda):,}"],
            ["rational ballots", spell_count(self.rational_ballots)],
            ["independent parts", spell_count(self.parts and len(self.parts))],  # type: ignore[arg-type]
            ["minimal inconsistent sets, beside a judgment with its complement", spell_count(self.nontrivial_mis)],
            ["judgments in the largest", spell_count(self.largest_nontrivial_mis)],
        ]
        for at, (key, words) in enumerate(_PROPERTIES.items()):
            answers = {True: "yes", False: "no", None: "undefined" if self.settled and at > 2 else "unknown"}
            rows.append([words, answers[getattr(self, key)]])
        sets = ["  " + listing(list(map(self.agenda.spell, conflict))) for conflict in self.conflicts[:_MOST_SHOWN]]
        some = "Minimal inconsistent sets:" if len(sets) == self.nontrivial_mis else "Some minimal inconsistent sets:"
        parts = ["  " + listing(self._names(part)) for part in (self.parts or ())[:_MOST_SHOWN] if len(part) > 1]
        stopped = f"{WHY_STOPPED[self.stopped]}." if self.stopped else ""
        return Report(
            [
                Table(["property", "value"], rows),
                "\n".join([some, *sets]) if sets else "",
                "\n".join(["Parts of several issues:", *parts]) if parts and len(self.parts or ()) > 1 else "",
                self._about_quotas(),
                "\n".join(self.theorems),
                self._about_alignment(),
                "\n".join(filter(None, [stopped, *self.notes])),
            ]
        )

    def _about_quotas(self) -> str:
        if self.voters is None or self.safe_quotas is None or self.safe_supermajorities is None:
            return ""
        quota, supermajority = (
            f"K = {safe[0]:,}" + f" to {safe[-1]:,}" * (len(safe) > 1) if safe else "no K"
            for safe in (self.safe_quotas, self.safe_supermajorities)
        )
        return (
            f"With {plural(self.voters, 'voter')}, quota:K is always consistent for {quota}, "
            f"and supermajority:K for {supermajority}."
        )

    def _about_alignment(self) -> str:
        if self.aligned is None:
            return ""
        if not self.alignment:
            return "The profile is not unidimensionally aligned."
        line = listing(self.alignment)
        return f"The profile is unidimensionally aligned, so its majority agrees with a rational ballot: {line}."


def inspect(source: Agenda | Profile, voters: int | None = None, time_limit: float | None = None) -> Inspection:
    """The properties of an agenda, what the theorems say of it, and whether a profile on it is aligned.

    Args:
        source: An agenda or a profile.
        voters: The number of voters for which to find the safe quotas; by default the profile's.
        time_limit: Seconds after which what is known so far is returned. It replaces the counted effort.
    """
    agenda, profile = agenda_of(source), source if isinstance(source, Profile) and source.counts.any() else None
    if voters is not None and len(read_voters(voters)) != 1:
        raise InputError("quotas are found for one number of voters. Give that number.")
    if voters is None and profile and profile.unit == 1 and profile.counts.sum() <= MAX_VOTERS:
        voters = int(profile.counts.sum())
    result = Inspection(agenda, None if voters is None else read_voters(voters)[0])

    def learn(**fields: Any) -> None:
        nonlocal result
        result = replace(result, **fields)

    with running(time_limit):
        work = _EFFORT if time_limit is None else max(_EFFORT, int(min(time_limit, 1e9) * 300_000))
        known = Properties(domains(agenda)[0], work)
        try:
            checkpoint()
            if profile:
                learn(**_alignment(profile))
            progress("counting the rational ballots")
            learn(rational_ballots=known.ballots)
            progress("listing the minimal inconsistent sets")
            learn(conflicts=known.conflicts, nontrivial_mis=known.conflict_count, largest_nontrivial_mis=known.largest)
            for key in ("settled", *_PROPERTIES, "parts"):
                learn(**{key: getattr(known, key)})
            learn(theorems=list(consequences_of(known)))
            if result.voters and (safe := known.safe_quotas(result.voters)):
                learn(safe_quotas=safe[0], safe_supermajorities=safe[1])
        except Stopped as stop:
            if stop.reason == "effort":
                raise
            learn(stopped=stop.reason)
    return replace(result, notes=(*result.notes, *_notes(result)))


def _notes(result: Inspection) -> list[str]:
    agenda, notes = result.agenda, []
    if result.settled:
        settled = listing(list(map(agenda.spell, result.settled)))
        notes.append(
            f"Every rational ballot holds {settled}. Blockedness and negatability need every issue to be open."
        )
    if agenda.feasible is not agenda.rational:
        notes.append("All this is about the constraints on ballots. Those on the outcome differ, and are left aside.")
    if None in (result.rational_ballots, result.nontrivial_mis) and not result.stopped:
        notes.append("What is unknown took more than the effort budget. A long time limit raises that.")
    return notes


def _alignment(profile: Profile) -> dict[str, Any]:
    """On such a line the ballots only move away from the one at an end, and an end is farthest from any ballot."""
    voting = np.flatnonzero(profile.counts > 0)
    if len(voting) * len(profile.agenda) > _MOST_JUDGMENTS:
        return {"notes": ("The profile is too large to check its alignment.",)}
    if not (signs := profile.ballots.take(voting).signs()).all():
        return {"notes": ("Alignment is not defined here, since some voters abstain.",)}
    end = signs[(signs != signs[0]).sum(1).argmax()]
    order = np.argsort(-(signs != end).sum(1), kind="stable")
    if ((signs[order[1:]] != signs[order[:-1]]).sum(0) > 1).any():
        return {"aligned": False}
    return {"aligned": True, "alignment": [profile.voter(voter) for voter in voting[order].tolist()]}
