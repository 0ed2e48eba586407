"""A counterexample, replayed through the real rule and told in the user's own names."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from ja_solver.axioms.agendas.conflicts import literal_at
from ja_solver.axioms.elections import Election
from ja_solver.axioms.given import anchor
from ja_solver.axioms.judging import Question, ballots_cast, to_signs_of
from ja_solver.axioms.shapes import Array, Scene
from ja_solver.axioms.wording import tables
from ja_solver.errors import InputError, listing
from ja_solver.model import Agenda, Judgments, PairAgenda, Profile, as_text
from ja_solver.model.display import Named, written
from ja_solver.report import Table
from ja_solver.solve import Signs

_MOST_VOTERS = 12
_MOST_OUTCOMES = 12
_MOST_NAMED = 4


@dataclass(frozen=True, eq=False)
class Vote:
    """One profile of a counterexample, and its winners."""

    title: str
    voters: Sequence[str]
    ballots: Signs
    winners: Signs


@dataclass(frozen=True, eq=False)
class Counterexample:
    """Profiles on which a rule breaks an axiom, and a sentence on how.

    Attributes:
        votes: Every profile of the axiom. Only the first `given` are needed to tell the others.
        issues: Those that the sentence is about.
        method: How the `scene` was found.
    """

    agenda: Agenda
    votes: tuple[Vote, ...]
    given: int
    sentence: str
    issues: tuple[int, ...]
    scene: Scene
    method: str

    @property
    def key(self) -> tuple[tuple[str, ...], ...]:
        """What two counterexamples share if they differ only in the order of voters."""
        return tuple(tuple(sorted(map(as_text, vote.ballots))) for vote in self.votes)

    def profiles(self) -> list[Profile]:
        """Every profile, ready for `aggregate` or `convert`."""
        profiles = []
        for vote in self.votes:
            arranged = [self.agenda.arrange(b) if isinstance(self.agenda, PairAgenda) else None for b in vote.ballots]
            ballots = Judgments(vote.ballots) if None in arranged else arranged
            profiles.append(Profile(self.agenda, ballots, voters=vote.voters))
        return profiles

    def to_dict(self) -> dict[str, Any]:
        """The keys of `--json`."""
        return {
            "profiles": [list(map(as_text, vote.ballots)) for vote in self.votes[: self.given]],
            "outcomes": [list(map(as_text, vote.winners)) for vote in self.votes[: self.given]],
            "explanation": self.sentence,
        }

    def parts(self, rule: str) -> list[str | Table]:
        """A table for each profile, and the sentence."""
        sections = []
        for vote in self.votes:
            several, shown = len(vote.winners) > 1, vote.winners[:_MOST_OUTCOMES]
            winners = [(f"{rule} {number}" if several else rule, signs) for number, signs in enumerate(shown, 1)]
            cut = f" ({len(shown)} of {len(vote.winners):,} winners)" * (len(shown) < len(vote.winners))
            sections.append(((vote.title + cut).strip(), _grouped(vote), winners))
        return [*tables(self.agenda, sections, self.issues), self.sentence]


def _grouped(vote: Vote) -> list[Named]:
    """A row for each voter, or, of many, for each run of equal ballots."""
    named = list(zip(vote.voters, vote.ballots, strict=True))
    if len(named) <= _MOST_VOTERS:
        return named
    runs = [list(run) for _, run in groupby(named, key=lambda voter: voter[1].tobytes())]
    return [
        run[0] if len(run) == 1 else (f"{run[0][0]} to {run[-1][0].removeprefix('Voter ')} (×{len(run):,})", run[0][1])
        for run in runs
    ]


class Story:
    """The fields of an axiom's sentence. The first two axes of its violation name `judgment` and `other`."""

    def __init__(self, agenda: Agenda, elections: Sequence[Election], entry: Sequence[int], voter: str) -> None:
        self._agenda, self._first, self._second = agenda, elections[0], elections[min(1, len(elections) - 1)]
        self._entry, self._elections, self.voter = entry, elections, voter
        self.issues: list[int] = []

    def __getitem__(self, field: str) -> object:
        try:
            return getattr(self, field)
        except (AttributeError, IndexError, KeyError):
            raise InputError(f"the axiom's sentence cannot use the field {{{field}}}.") from None

    def _spell(self, axis: int) -> str:
        literal = literal_at(self._entry[axis], len(self._agenda))
        self.issues.append(abs(literal) - 1)
        return self._agenda.spell(literal)

    def _status(self, election: Election, axis: int) -> str:
        in_all, in_some = (held[self._entry[axis], 0] for held in (election.in_all, election.in_some))
        if all(each.wins.sum() == 1 for each in self._elections):
            return "accepted" if in_all else "not accepted"
        return "in every winner" if in_all else "in only some winners" if in_some else "in no winner"

    def _distance(self, election: Election) -> str:
        distances = election.distances(self._first.ballot("x"))[election.wins]
        return " or ".join(map(str, np.unique(distances).tolist()))

    def _named(self, outcomes: Array) -> str:
        agenda, signs = self._agenda, to_signs_of(outcomes[..., 0])
        return "{" + listing([written(agenda, own) for own in signs], _MOST_NAMED) + "}"

    shared = property(lambda self: self._named(self._first.outcomes[self._second.elects(self._first.outcomes)[:, 0]]))
    together = property(lambda self: self._named(self._elections[-1].outcomes))
    judgment = property(lambda self: self._spell(0))
    other = property(lambda self: self._spell(1))
    status = property(lambda self: self._status(self._first, 0))
    status_after = property(lambda self: self._status(self._second, 0))
    other_status = property(lambda self: self._status(self._second, 1))
    distance = property(lambda self: self._distance(self._first))
    distance_after = property(lambda self: self._distance(self._second))

    @property
    def conflict(self) -> str:
        conflict = next(filter(None, map(self._agenda.conflict, to_signs_of(self._first.outcomes[..., 0]))))
        self.issues += [abs(found) - 1 for name in conflict.judgments if (found := _issue(self._agenda, name))]
        return str(conflict)


def _issue(agenda: Agenda, judgment: str) -> int | None:
    return agenda.find(judgment) or agenda.find(judgment.removeprefix("~"))


def replayed(
    question: Question, scene: Scene, method: str, known: tuple[Signs, list[str]] | None = None
) -> Counterexample | None:
    """The counterexample in a scene, as the real rule confirms it; None if it has too many winners to list.

    `known` has the ballots and names of a user's voters, whose names and order are then kept.
    """
    shape, axiom = question.shape, question.axiom
    elections = question.replay(scene)
    if question.needs_winners and not all(election.wins.any() for election in elections):
        return None
    if not question.judge(elections, 1)[0]:
        raise InputError(
            f"the rule {question.rule.name} does not break {axiom.name} when a counterexample is replayed. "
            "It must give the same outcomes on every run, and be anonymous if it is declared so."
        )
    cast = [next(ballots_cast(election)) for election in elections]
    numbers, total = {}, 0
    for bloc in shape.names:
        numbers[bloc] = np.arange(total, total := total + int(scene.counts[bloc].sum()))
    members = [np.concatenate([numbers[name[0]] for name in profile]) for profile in shape.profiles]
    places, names = np.arange(total), [f"Voter {number + 1}" for number in range(total)]
    if known:
        unused: dict[bytes, deque[int]] = defaultdict(deque)
        for place, ballot in enumerate(known[0]):
            unused[ballot.tobytes()].append(place)
        places[members[anchor(shape)]] = [unused[ballot.tobytes()].popleft() for ballot in cast[anchor(shape)]]
        names = known[1]
    votes = []
    for at, (election, ballots, own) in enumerate(zip(elections, cast, members, strict=True)):
        seats = np.sort(places[own]) if axiom.ordered else places[own]
        order = np.arange(len(own)) if shape.varies else seats.argsort()
        title = (*axiom.titles, "Together")[at] if at <= len(axiom.titles) > 0 else f"Profile {at + 1}"
        voters = [names[seat] for seat in seats[order].tolist()]
        votes.append(Vote(title * (len(cast) > 1), voters, ballots[order], to_signs_of(election.outcomes[..., 0])))
    fails = axiom.violation(*elections)
    entry = [int(at) for at in np.unravel_index(fails.argmax(), fails.shape)[:-1]]
    story = Story(question.agenda, elections, entry, names[places[numbers["x"][0]]] if "x" in numbers else "A voter")
    sentence = axiom.says.format_map(story)
    given = len(axiom.titles) or len(votes)
    return Counterexample(question.agenda, tuple(votes), given, sentence, tuple(story.issues), scene, method)
