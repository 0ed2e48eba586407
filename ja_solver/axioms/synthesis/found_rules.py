"""The rules that synthesis returns, all of which `aggregate` runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ja_solver.axioms.agendas.conflicts import literal_at
from ja_solver.axioms.agendas.domain import domains
from ja_solver.axioms.elections import Votes
from ja_solver.axioms.forms import ArrayRule
from ja_solver.axioms.given import voters_of
from ja_solver.axioms.judging import to_signs_of
from ja_solver.axioms.shapes import Array, Scene, as_literals
from ja_solver.axioms.synthesis.tables import Layout
from ja_solver.errors import InputError, listing, plural
from ja_solver.model import Agenda, Profile, as_signs, as_text
from ja_solver.report import Table
from ja_solver.rules import BUILT_IN, Rule, get_rule
from ja_solver.rules.winners import Listed, Winners
from ja_solver.solve import Point, Stopped, to_signs

_STEADY = (
    "resoluteness independence monotonicity single-flip-monotonicity strategyproofness closeness-strategyproofness "
    "participation reinforcement homogeneity complement-freeness completeness"
)


def _decided(profile: Profile, decide: Callable[[Votes], Array]) -> Winners:
    ballots = voters_of(profile)[0]
    scene = Scene({"A": as_literals(ballots)[..., None]}, {"A": np.ones((len(ballots), 1), np.int64)})
    outcome = to_signs_of(decide(Votes(scene, ["A"]))[:, 0])
    return Listed(profile.agenda, lambda: [outcome])


class _Plain(ArrayRule):
    def winners(self, profile: Profile) -> Winners:
        return _decided(profile, self.decide)


class Dictatorship(_Plain):
    """The first voter's ballot."""

    meets = (
        f"{_STEADY} neutrality issue-neutrality domain-neutrality systematicity unanimity weak-unanimity "
        "ballot-unanimity"
    )

    def decide(self, votes: Votes) -> Array:
        first = (votes.counts > 0) & (votes.counts.cumsum(0) == votes.counts)
        return (votes.ballots & first[:, None]).any(0)


@dataclass(frozen=True)
class Constant(_Plain):
    """One feasible outcome, whatever the ballots."""

    outcome: str
    meets = f"{_STEADY} consistency anonymity"

    def decide(self, votes: Votes) -> Array:
        return as_literals(as_signs(self.outcome)[None]).T


class LargestKemeny(Rule):
    """Kemeny, with ties broken by `lex`."""

    def winners(self, profile: Profile) -> Winners:
        tied = BUILT_IN["kemeny"].winners(profile)
        if tied.stopped:
            raise Stopped(tied.stopped)
        return Listed(profile.agenda, lambda: [tied.largest()])


def well_known(agenda: Agenda, voters: int) -> Iterator[Rule]:
    """Rules to try before any search."""
    yield get_rule("majority")
    yield Dictatorship("dictatorship", "The ballot of the first voter is the outcome.", anonymous=False)
    for name, summary in (
        (f"quota:{voters}", f"The quota rule that accepts an issue only with {plural(voters, 'supporter')}."),
        ("quota:1", "The quota rule that accepts an issue as soon as it has one supporter."),
        (f"supermajority:{voters}", f"The quota rule that holds only the judgments of all {voters:,} voters."),
        (f"supermajority:{(voters + 1) // 2}", "The quota rule that holds the judgments of half the voters or more."),
    ):
        yield replace(get_rule(name), summary=summary)
    yield LargestKemeny("kemeny-lex", "Kemeny, keeping of tied outcomes the largest judgment string.")
    outcome = as_text(to_signs(domains(agenda)[1].first()[0]))
    yield Constant("constant", f"The outcome is {outcome}, whatever the ballots.", outcome)


@dataclass(frozen=True, eq=False)
class TableRule(Rule):
    """A rule that looks its outcome up. It takes complete ballots, of the numbers of voters that it was made for."""

    agenda: Agenda
    layout: Layout
    table: Point

    @classmethod
    def of(cls, agenda: Agenda, layout: Layout, table: Point, cells: list[int]) -> "TableRule":
        """The rule, under the name of its kind where it has one. Only `cells` are ever read."""
        read = np.zeros(table.size, bool)
        read[np.array(cells) - 1] = True
        named = _named(agenda, layout, table, read.reshape(table.shape))
        name, summary = named or ("table", "A rule with no name, given by its table.")
        return cls(name, summary, agenda, layout, table, anonymous=layout.anonymous)

    @property
    def voters(self) -> int:
        """The most voters that it takes."""
        return self.layout.sizes[-1]

    def winners(self, profile: Profile) -> Winners:
        if profile.agenda is not self.agenda and profile.agenda.keys() != self.agenda.keys():
            raise InputError("this rule was made for another agenda.")
        if not (ballots := voters_of(profile)[0]).all() or len(ballots) not in self.layout.sizes:
            up_to = "up to " * (len(self.layout.sizes) > 1)
            raise InputError(f"this rule was made for {up_to}{plural(self.voters, 'voter')} who judge every issue.")
        return _decided(profile, self._look_up)

    def _look_up(self, votes: Votes) -> Array:
        cells = self.layout.variables(votes, int(votes.size[0]), np.arange(self.layout.issues)[:, None])
        return self.table.ravel()[cells - 1]

    def spelt_out(self, most: int | None = None) -> Table:
        """The first rows of the table."""
        layout, rows = self.layout, list[list[Any]]()
        for row, held in enumerate(self.table[:most]):
            size, own, _ = layout.read(row * layout.columns + 1)
            if not layout.independent:
                ballots = " ".join(as_text(to_signs(ballot)) for ballot in layout.profile(size, own))
                rows.append([ballots, as_text(to_signs_of(held))])
                continue
            supporters = str(own) if layout.anonymous else listing(layout.coalition(size, own), size) or "none"
            rows.append([f"{supporters} (of {size})", *("yes" if one else "no" for one in held)])
        if not layout.independent:
            return Table(["ballots, in any order" if layout.anonymous else "ballots", "outcome"], rows)
        literals = [self.agenda.spell(literal_at(place, layout.issues)) for place in range(layout.columns)]
        return Table(["supporters", *(["any judgment"] if layout.systematic else literals)], rows)


def _named(agenda: Agenda, layout: Layout, table: Point, read: Point) -> tuple[str, str] | None:
    if not layout.independent or len(layout.sizes) > 1:
        return None
    voters, rows = layout.sizes[0], np.arange(len(table))[:, None]

    def fits(*functions: Array) -> bool:
        """Whether each column is one of these functions of the row."""
        return bool(np.any([((function == table) | ~read).all(0) for function in functions], 0).all())

    if not layout.anonymous:
        matters = [v for v in range(voters) if ((table != table[rows[:, 0] ^ 1 << v]) & read.all(0)).any()]
        inside, who = np.bitwise_count(rows & sum(1 << v for v in matters)), listing([v + 1 for v in matters], 30)
        if len(matters) == 1 and fits(inside == 1):
            return "dictatorship", f"The ballot of voter {who} is the outcome."
        if len(matters) > 1 and fits(inside == len(matters), inside > 0):
            return "oligarchy", f"Voters {who} decide each issue on which they agree; any other takes its default."
        if len(matters) > 2 and fits(inside % 2 == 1):
            return "parity", f"A judgment is accepted when an odd number of the voters {who} hold it."
    support = rows if layout.anonymous else np.bitwise_count(rows).astype(np.int64)
    quotas = np.where(table & read, support, voters + 1).min(0)
    if not fits(support >= quotas):
        return None
    if fits(np.array(True), np.array(False)):
        return "constant", "The outcome is the same, whatever the ballots."
    names = (
        ["any judgment"]
        if layout.systematic
        else [agenda.spell(literal_at(p, layout.issues)) for p in range(len(quotas))]
    )
    needs = [f"{name}: {quota if quota <= voters else 'never'}" for name, quota in zip(names, quotas, strict=True)]
    return "quota-rule", f"Each judgment is accepted with so many supporters or more: {listing(needs, 24)}."
