"""What `verify` returns."""

from dataclasses import dataclass
from typing import Any, Literal

from ja_solver.axioms.verifying.counterexamples import Counterexample
from ja_solver.axioms.wording import numbers_of_voters
from ja_solver.errors import plural
from ja_solver.model.judgments import WORDS
from ja_solver.model.result import WHY_STOPPED
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve.control import Reason, exit_status

Verdict = Literal["violated", "holds", "holds-always", "unknown"]
_HOW = {
    "theorem": "a theorem",
    "counts": "solving for the number of voters who cast each ballot",
    "sat": "SAT over symbolic ballots",
    "enumeration": "enumerating the profiles",
    "sampling": "trying random profiles",
    "padding": "padding a counterexample on a smaller agenda",
}


@dataclass(frozen=True, repr=False, eq=False)
class Verification(Reportable):
    """Whether a rule meets an axiom on an agenda.

    Attributes:
        reading: What the axiom was taken to demand.
        voters: The number in the counterexample; otherwise what was asked, None being any number.
        holds_for: The numbers of voters for which the search has shown that it holds.
        fewest: Whether every smaller number is known to have no counterexample.
        methods: What the verdict rests on: `theorem`, `counts`, `sat`, `enumeration`, `sampling` or `padding`.
        reason: The theorem's argument, where one settles the question.
        on_profile: Whether the verdict is about one given profile only.
        related: The verdict under another common reading of the axiom.
    """

    rule: str
    axiom: str
    reading: str
    verdict: Verdict
    voters: int | str | tuple[int, ...] | None
    examples: tuple[Counterexample, ...] = ()
    holds_for: tuple[int, ...] = ()
    fewest: bool = False
    methods: tuple[str, ...] = ()
    reason: str | None = None
    on_profile: bool = False
    tie_break: str | None = None
    stopped: Reason | None = None
    notes: tuple[str, ...] = ()
    related: "Verification | None" = None

    @property
    def profiles(self) -> list[list[str]]:
        """The first counterexample's ballots, as judgment strings."""
        return list(self.examples[0].to_dict()["profiles"]) if self.examples else []

    @property
    def outcomes(self) -> list[list[str]]:
        """The winners on each of `profiles`."""
        return list(self.examples[0].to_dict()["outcomes"]) if self.examples else []

    @property
    def exit_status(self) -> int:
        if self.stopped == "interrupt":
            return exit_status(self.stopped)
        return {"violated": 1, "unknown": 3}.get(self.verdict, 0)

    def to_dict(self) -> dict[str, Any]:
        keys: dict[str, Any] = {
            "rule": self.rule,
            "axiom": self.axiom,
            "reading": self.reading,
            "verdict": self.verdict,
            "voters": list(self.voters) if isinstance(self.voters, tuple) else self.voters,
            "holds_for": list(self.holds_for),
            "methods": list(self.methods),
            "reason": self.reason,
            "on_profile": self.on_profile,
            "tie_break": self.tie_break,
            "stopped": self.stopped,
            "notes": list(self.notes),
        }
        if examples := [example.to_dict() for example in self.examples]:
            keys |= examples[0] | {"fewest": self.fewest, "examples": examples}
        return keys | ({"closeness": self.related.to_dict()} if self.related else {})

    def headline(self) -> str:
        """The verdict, and exactly what it covers."""
        rule = f"{self.rule} with {self.tie_break} tie-breaking" if self.tie_break else self.rule
        how = f"Shown by {' and by '.join(_HOW[method] for method in self.methods)}." if self.methods else ""
        how = f"This is because {self.reason}." if self.reason else how
        held = f"It holds for {numbers_of_voters(self.holds_for)}." if self.holds_for else ""
        if self.verdict == "violated":
            assert isinstance(self.voters, int)
            fewest = ", the fewest possible" * (self.fewest and self.voters > 1)
            where = "on this profile" if self.on_profile else f"with {plural(self.voters, 'voter')}{fewest}"
            return f"violated: {rule} breaks {self.axiom} {where}. {'' if fewest else held}".strip()
        if self.verdict == "unknown":
            why = f"{WHY_STOPPED[self.stopped]}." if self.stopped else ""
            more = "Nothing is proven beyond that." if held else "No counterexample was found."
            parts = [
                f"unknown: whether {rule} meets {self.axiom} {self._scope()} is open.",
                why,
                held,
                held and how,
                more,
            ]
            return " ".join(filter(None, parts))
        return f"{self.verdict}: {rule} meets {self.axiom} {self._scope()}. {how}".strip()

    def _scope(self) -> str:
        if self.on_profile:
            return "on this profile"
        if self.voters is None or isinstance(self.voters, str):
            return f"on this agenda for every {'odd ' * bool(self.voters)}number of voters"
        return f"on this agenda for {numbers_of_voters([self.voters] if isinstance(self.voters, int) else self.voters)}"

    def report(self) -> Report:
        parts: list[str | Table] = [f"{self.headline()}\nReading: {self.reading}" if self.reading else self.headline()]
        for number, example in enumerate(self.examples, 1):
            parts += [f"Example {number}" * (len(self.examples) > 1), *example.parts(self.rule)]
        parts.append("\n".join(self.notes))
        if self.related:
            parts += ["Under the closeness reading:", *self.related.report().parts]
        return Report(parts)

    def table(self) -> Table:
        """Every ballot and winner of every counterexample, or else the verdict."""
        if not self.examples:
            return Table(
                ["rule", "axiom", "verdict", "summary"], [[self.rule, self.axiom, self.verdict, self.headline()]]
            )
        rows = [
            [number, at, name, *(WORDS[sign] for sign in signs.tolist())]
            for number, example in enumerate(self.examples, 1)
            for at, vote in enumerate(example.votes, 1)
            for name, signs in (*zip(vote.voters, vote.ballots, strict=True), *((self.rule, w) for w in vote.winners))
        ]
        return Table(["example", "profile", "voter", *self.examples[0].agenda.issues], rows)
