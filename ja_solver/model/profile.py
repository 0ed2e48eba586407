"""Voters' ballots on an agenda, checked once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ja_solver.errors import InputError, excerpt, listing, located, plural, unknown
from ja_solver.exact import Integers, Scaled, fraction, to_integers
from ja_solver.model.agenda import Agenda, Conflict
from ja_solver.model.ballots import ABSENT, Ballots, Labels, Ranks, Tally
from ja_solver.model.issues import several
from ja_solver.model.judgments import as_text
from ja_solver.model.names import Names
from ja_solver.model.pairs import PairAgenda, RankingAgenda
from ja_solver.model.reading import alternatives_in, frame_rows, rank_last, read_ballots
from ja_solver.solve import effort
from ja_solver.solve.rows import Indices

UNRANKED = ("last", "abstain")
_EXPLAINING_EFFORT = 1_000_000
_MOST_EXPLAINED = 200
_MOST_WEIGHT = 10**100


class Irrational(NamedTuple):
    """A voter whose ballot breaks the constraints. Where there are very many, only the first say how."""

    voter: str
    conflict: Conflict | None


def describe_irrational(ballots: Sequence[Irrational]) -> str:
    """A line for each conflict, with the voters who have it."""
    voters: dict[Conflict | None, list[str]] = {}
    for voter, conflict in ballots:
        voters.setdefault(conflict, []).append(voter)
    return "\n".join(f"  {listing(names, 30)}: {why or 'irrational too'}" for why, names in voters.items())


def _called(name: object, number: int) -> str:
    return f"Voter {number + 1}" if name is None else str(name)


def _listed(values: Any, complaint: str) -> Any:
    """An ordered collection, as a list or an array."""
    if isinstance(values, np.ndarray) and values.ndim:
        return values
    if isinstance(values, str | bytes | set | frozenset | np.ndarray) or not isinstance(values, Iterable):
        raise InputError(complaint)
    return list(values)


class Profile:
    """Weighted ballots. Each is rational: what it judges can be completed within the agenda's constraints.

    Args:
        agenda: What is judged.
        ballots: A list, or a mapping from voters' names, or a 2-D boolean array. A ballot is a string such as
            `"10-"`, a list of answers, a mapping from issues to answers, or the set of accepted issues; or a
            ranking or partition, on those agendas.
        weights: A number for each ballot, or a mapping from voters' names. They are exact: 0.1 is one tenth.
        voters: A name for each ballot.
        unranked: Whether a voter's unranked alternatives tie for `"last"`, or the voter does `"abstain"` on them.
        drop_invalid: Leave irrational ballots out, and list them in `dropped`, in place of an error.
        notes: How the input was read, for results to repeat.
    """

    def __init__(
        self,
        agenda: Agenda,
        ballots: Any = (),
        weights: Iterable[Any] | Mapping[Any, Any] | None = None,
        *,
        voters: Sequence[Any] | None = None,
        unranked: str = "last",
        drop_invalid: bool = False,
        notes: Iterable[str] = (),
    ) -> None:
        if not isinstance(agenda, Agenda):
            raise InputError(f"a profile starts with its Agenda, not {excerpt(agenda)}.")
        if isinstance(ballots, Mapping):
            voters, ballots = list(ballots), list(ballots.values())
        elif hasattr(ballots, "columns"):
            ballots = frame_rows(agenda, ballots)
        elif not isinstance(ballots, Ballots):
            ballots = _listed(ballots, "the ballots must be a list, a table of voters or a 2-D array.")
        if voters is not None and not hasattr(voters, "gather"):
            # A polars column stays as it is, since a million names are seldom looked at.
            voters = _listed(voters, "the voters must be a list of names.")
        if voters is not None and len(voters) != len(ballots):
            raise InputError(f"there are {plural(len(voters), 'voter')} for {plural(len(ballots), 'ballot')}.")
        self.agenda, self._voters, self.notes = agenda, voters, tuple(several(notes))
        self.ballots = ballots if isinstance(ballots, Ballots) else read_ballots(agenda, ballots, self.voter)
        self._read_gaps(unranked)
        # A voter's weight is their count times the unit.
        self.counts, self.unit = self._read_weights(weights)
        self.dropped = self._screen(drop_invalid)

    @classmethod
    def from_rankings(
        cls,
        rankings: Any,
        weights: Iterable[Any] | Mapping[Any, Any] | None = None,
        *,
        alternatives: Iterable[Any] | None = None,
        outcome_constraints: Iterable[Any] = (),
        **options: Any,
    ) -> "Profile":
        """A profile of rankings, best first. Unless given, the alternatives are all that occur, in that order."""
        if hasattr(rankings, "columns"):
            raise InputError("a frame can hold rankings in several layouts. Read it with load(frame).")
        if isinstance(rankings, Mapping):
            options["voters"], rankings = list(rankings), list(rankings.values())
        listed = _listed(rankings, "the rankings must be a list, or a table of voters.")
        listed = [list(ranking) if isinstance(ranking, Iterator) else ranking for ranking in listed]
        alternatives = alternatives_in(listed) if alternatives is None else alternatives
        return cls(RankingAgenda(alternatives, outcome_constraints=outcome_constraints), listed, weights, **options)

    def __len__(self) -> int:
        return len(self.ballots)

    def __repr__(self) -> str:
        return f"<Profile of {plural(len(self), 'ballot')} on {self.agenda!r}>"

    def voter(self, number: int) -> str:
        """The name of the voter in this position."""
        return _called(None if self._voters is None else self._voters[number], number)

    @property
    def voters(self) -> list[str]:
        """Every voter's name."""
        names = [None] * len(self) if self._voters is None else self._voters
        return [_called(name, number) for number, name in enumerate(names)]

    @property
    def weights(self) -> list[Fraction]:
        """Every voter's weight."""
        return [count * self.unit for count in self.counts.tolist()]

    @property
    def judgments(self) -> list[str]:
        """Every ballot as a judgment string."""
        return [as_text(signs) for signs in self.ballots.each()]

    def written(self) -> list[str]:
        """Every ballot as a scenario writes it."""
        if isinstance(self.agenda, PairAgenda) and isinstance(self.ballots, Labels):
            return [self.agenda.write(labels) for labels in self.ballots.matrix]
        return self.judgments

    @cached_property
    def tally(self) -> Tally:
        """The weight for and against each issue."""
        return self.ballots.tally(self.counts, self.unit)

    def requiring(self, outcome_constraints: Iterable[Any]) -> "Profile":
        """The same ballots, with more constraints on the outcome."""
        profile = copy(self)
        profile.agenda = self.agenda.requiring(outcome_constraints)
        return profile

    def _read_gaps(self, unranked: str) -> None:
        if (unranked := str(unranked).strip().lower()) not in UNRANKED:
            raise unknown("reading of unranked alternatives", unranked, UNRANKED)
        if not isinstance(self.ballots, Labels) or not (gaps := int((self.ballots.matrix == ABSENT).any(1).sum())):
            return
        if not isinstance(self.ballots, Ranks):
            note = "Elements that a ballot leaves out are read as abstentions"
        elif unranked == "abstain":
            note = "Unranked alternatives are read as abstentions"
        else:
            self.ballots = rank_last(self.ballots)
            note = "Unranked alternatives are tied for last place, not read as abstentions"
        self.notes += (f"{note} ({plural(gaps, 'ballot')}).",)

    def _read_weights(self, weights: Iterable[Any] | Mapping[Any, Any] | None) -> tuple[Integers, Fraction]:
        if weights is None:
            return np.ones(len(self), np.int64), Fraction(1)
        with located("weights"):
            if isinstance(weights, Mapping):
                weights = self._by_voter(weights)
            counts, unit = to_integers(
                weights
                if isinstance(weights, Scaled)
                else _listed(weights, "they must be a list of numbers, or a table from voters to numbers.")
            )
            if counts.shape != (len(self),):
                raise InputError(f"there are {counts.size:,} for {plural(len(self), 'ballot')}.")
            if int(counts.sum()) * unit >= _MOST_WEIGHT:
                raise InputError("they must total less than 1e100. Scale them down.")
            if (counts < 0).any():
                raise InputError(f"that of {self.voter(int(counts.argmin()))} is negative.")
        return counts, unit

    def _by_voter(self, weights: Mapping[Any, Any]) -> list[Any]:
        """A weight for each ballot: 1 for a voter who is not named."""
        names, given = Names("voter", self.voters), dict[int, Fraction]()
        for name, weight in weights.items():
            if (number := names.index(name)) in given:
                raise InputError(f"{excerpt(name)} occurs twice.")
            with located(excerpt(name)):
                given[number] = fraction(weight)
        return [given.get(number, 1) for number in range(len(self))]

    def _screen(self, drop_invalid: bool) -> tuple[Irrational, ...]:
        rational = self.agenda.screen(self.ballots)
        if rational.all():
            return ()
        irrational = self._explain(np.flatnonzero(~rational))
        count = plural(len(irrational), "irrational ballot")
        if not drop_invalid:
            raise InputError(f"{count}. Mend or drop (--drop-invalid):\n{describe_irrational(irrational)}")
        voters = self.voters
        self._voters = [voters[number] for number in np.flatnonzero(rational).tolist()]
        self.ballots, self.counts = self.ballots.take(rational), self.counts[rational]
        self.notes += (f"Left out {count}: {listing([ballot.voter for ballot in irrational])}.",)
        return irrational

    def _explain(self, voters: Indices) -> tuple[Irrational, ...]:
        keys = [row.tobytes() for row in self.ballots.matrix[voters]]
        conflicts: dict[bytes, Conflict | None] = {}
        with effort(_EXPLAINING_EFFORT):
            for key, signs in zip(keys, self.ballots.take(voters).each(), strict=True):
                if len(conflicts) == _MOST_EXPLAINED:
                    break
                if key not in conflicts:
                    conflicts[key] = self.agenda.conflict(signs, ballot=True)
        pairs = zip(voters.tolist(), keys, strict=True)
        return tuple(Irrational(self.voter(voter), conflicts.get(key)) for voter, key in pairs)
