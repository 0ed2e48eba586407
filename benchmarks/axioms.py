"""Axioms: verifying, and proving impossibilities

Each question is put three ways, in a forked process, which builds the agenda too. *Default* is `verify` or `synthesize`
as a user calls it, which may answer by a theorem or by a cheap witness. *Search alone* sets `method` to `sat`, or to
`counts` for every number of voters. *Textbook* is the usual encoding, in CaDiCaL: a variable for each profile and
issue, and clauses for every instance of every axiom. For `verify` the rule fixes every such variable, so the
textbook way is a loop over the profiles that stops at the first counterexample. It cannot speak of every number. Only
the first two ways also find which axioms are needed, and a proof.
"""

import math
import random
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations, permutations, product
from typing import NamedTuple

from pysat.solvers import Solver

from benchmarks.harness import Timing, capped
from ja_solver import Agenda, synthesize, verify
from ja_solver.report import Table

TARGET = 10
CAP = 20
# More profiles than this cannot be written down, let alone solved, within the cap.
MOST_PROFILES = 10**7
RATIONAL = "independence,completeness,consistency"
LIST_PETTIT, ARROW = f"anonymity,neutrality,{RATIONAL}", f"unanimity,non-dictatorship,{RATIONAL}"
Ballot = tuple[bool, ...]


class Setting(NamedTuple):
    """An agenda, how many ballots it has, and for the textbook a list of them."""

    agenda: Callable[[], Agenda]
    size: int
    ballots: Callable[[], list[Ballot]]


def rankings(alternatives: int) -> Setting:
    def ballots() -> list[Ballot]:
        return [tuple(a < b for a, b in combinations(ranks, 2)) for ranks in permutations(range(alternatives))]

    return Setting(
        lambda: Agenda.ranking([f"a{at}" for at in range(alternatives)]), math.factorial(alternatives), ballots
    )


def conjunctions(atoms: int, pairs: int) -> Setting:
    """Some atoms, and the conjunctions of some pairs of them."""
    chosen = random.Random(0).sample(list(combinations(range(atoms), 2)), pairs)

    def ballots() -> list[Ballot]:
        return [(*own, *(own[a] and own[b] for a, b in chosen)) for own in product((True, False), repeat=atoms)]

    issues = [*(f"p{at}" for at in range(atoms)), *(f"p{a} & p{b}" for a, b in chosen)]
    return Setting(lambda: Agenda(issues), 2**atoms, ballots)


def textbook_synthesis(setting: Setting, axioms: str, voters: int) -> str:
    ballots = setting.ballots()
    issues = range(len(ballots[0]))
    forbidden = set(product((True, False), repeat=len(issues))) - set(ballots)
    profiles = {profile: at * len(issues) + 1 for at, profile in enumerate(product(ballots, repeat=voters))}
    alike, exceptions = dict[object, int](), [list[int]() for _ in range(voters)]
    with Solver(name="cadical195") as solver:

        def tie(key: object, literal: int) -> None:
            if (other := alike.setdefault(key, literal)) != literal:
                solver.append_formula([[other, -literal], [-other, literal]])

        for profile, first in profiles.items():
            solver.append_formula([-(first + i) if own[i] else first + i for i in issues] for own in forbidden)
            for issue, column in enumerate(zip(*profile, strict=True)):
                tie(("independence", issue, column), cell := first + issue)
                if "anonymity" in axioms:
                    tie(("anonymity", issue, *sorted(profile)), cell)
                if "neutrality" in axioms:
                    tie(("neutrality", first, tuple(own == column[0] for own in column)), cell if column[0] else -cell)
                if "unanimity" in axioms and len(set(column)) == 1:
                    solver.add_clause([cell if column[0] else -cell])
                for own, accepts in zip(exceptions, column, strict=True):
                    own.append(-cell if accepts else cell)
        solver.append_formula(exceptions if "non-dictatorship" in axioms else [])
        return "possible" if solver.solve() else "impossible"


def textbook_verification(setting: Setting, axiom: str, voters: int) -> str:
    """The consistency of the majority, or the independence or strategyproofness of Kemeny."""
    ballots, statuses = setting.ballots(), dict[object, set[bool]]()
    rational = set(ballots)

    @cache
    def distance(first: Ballot, second: Ballot) -> int:
        return sum(a != b for a, b in zip(first, second, strict=True))

    @cache
    def kemeny(*profile: Ballot) -> list[Ballot]:
        scores = [sum(distance(own, outcome) for own in profile) for outcome in ballots]
        least = min(scores)
        return [outcome for outcome, score in zip(ballots, scores, strict=True) if score == least]

    def fails(profile: tuple[Ballot, ...]) -> bool:
        columns = list(zip(*profile, strict=True))
        if axiom == "consistency":
            return tuple(2 * sum(column) > voters for column in columns) not in rational
        winners = kemeny(*sorted(profile))
        if axiom == "independence":
            found = map(set, zip(*winners, strict=True))
            return any(statuses.setdefault(key, own) != own for key, own in zip(enumerate(columns), found, strict=True))
        *others, true = profile
        honest = min(distance(true, winner) for winner in winners)
        return any(max(distance(true, w) for w in kemeny(*sorted([*others, lie]))) < honest for lie in ballots)

    return "violated" if any(map(fails, product(ballots, repeat=voters))) else "holds"


def ours(setting: Setting, rule: str | None, axioms: str, voters: int | None, method: str) -> str:
    if rule is None:
        return synthesize(setting.agenda(), axioms, voters, method=method).verdict
    return verify(setting.agenda(), rule, axioms, voters, method=method).verdict


def shown(timing: Timing) -> float | str:
    return f"over {CAP}" if timing.value is None else timing.seconds


CONJUNCTION = conjunctions(2, 1)
QUESTIONS = [
    ("List-Pettit, 7 voters", CONJUNCTION, None, LIST_PETTIT, 7),
    ("List-Pettit, 1,001 voters", CONJUNCTION, None, LIST_PETTIT, 1001),
    ("Arrow, 3 alternatives, 5 voters", rankings(3), None, ARROW, 5),
    ("Arrow, 4 alternatives, 3 voters", rankings(4), None, ARROW, 3),
    ("Arrow, 40 alternatives, 3 voters", rankings(40), None, ARROW, 3),
    ("Arrow, 3 alternatives, 9 voters", rankings(3), None, ARROW, 9),
    ("Majority consistency, 4 alternatives, 5 voters", rankings(4), "majority", "consistency", 5),
    ("Majority consistency, 190 issues (20 alternatives), 101 voters", rankings(20), "majority", "consistency", 101),
    (
        "Majority consistency, 190 issues (conjunctions), 101 voters",
        conjunctions(40, 150),
        "majority",
        "consistency",
        101,
    ),
    ("Kemeny manipulation, 3 alternatives, 6 voters", rankings(3), "kemeny", "strategyproofness", 6),
    ("Kemeny manipulation, 5 alternatives, 9 voters", rankings(5), "kemeny", "strategyproofness", 9),
    ("Kemeny independence, 20 issues (conjunctions), 3 voters", conjunctions(7, 13), "kemeny", "independence", 3),
    ("Kemeny reinforcement, 24 ballots, every number", rankings(4), "kemeny", "reinforcement", None),
    ("Kemeny participation, 24 ballots, every number", rankings(4), "kemeny", "participation", None),
]


def measure() -> Iterator[Table | str]:
    rows, slowest = [], 0.0
    # Libraries load at their first use, which the forked processes should not pay for.
    ours(CONJUNCTION, None, ARROW, 3, "auto")
    for title, setting, rule, axioms, voters in QUESTIONS:
        default, alone = (
            capped(partial(ours, setting, rule, axioms, voters, method), CAP, repeats=1)
            for method in ("auto", "sat" if voters else "counts")
        )
        textbook: list[object] = [
            "cannot" if voters is None else f"10^{math.log10(setting.size) * voters:.0f} profiles",
            None,
        ]
        verdicts = {default.value, alone.value}
        if voters and setting.size**voters <= MOST_PROFILES:
            function = textbook_verification if rule else textbook_synthesis
            rival = capped(partial(function, setting, axioms, voters), CAP, repeats=1)
            textbook = [shown(rival), f"{'over ' * (rival.value is None)}{rival.seconds / default.seconds:.1f}"]
            verdicts.add(rival.value)
        assert len(verdicts - {None}) == 1, (title, verdicts)
        slowest = max(slowest, default.seconds)
        rows.append([title, default.value, shown(default), shown(alone), *textbook])
    yield Table(["question", "verdict", "default", "search alone", "textbook", "textbook / default"], rows, "Seconds")
    yield (
        f"The slowest default took {slowest:.2f} s, against a target of {TARGET} s. The textbook is not run on more "
        f"than {MOST_PROFILES:,} profiles. All the ways that finish give the same verdict."
    )
