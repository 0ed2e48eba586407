"""Every rule

One outcome for 51 voters, in wall-clock seconds inside a warm process. The issues are under 250 random clauses of
three literals; the rankings are uniformly random, which is the hardest case. Where a plain CP-SAT model is easy to
write, it runs beside (one worker, building the model included). Both sides are cut off at 10 s.
"""

import runpy
from collections.abc import Iterator
from functools import partial

import numpy as np
from ortools.sat.python import cp_model

from benchmarks import solvers
from benchmarks.harness import shared, timed
from ja_solver import RULES, Agenda, Profile, aggregate
from ja_solver.report import Table

CAP = 10.0
VOTERS = 51
SEED = 2027
PARAMETERS = {"quota": ":2/3", "supermajority": ":3/5"}


def by_cp_sat(rule: str, clauses: list[list[int]], ballots: np.ndarray) -> int:
    program, (voters, issues) = cp_model.CpModel(), ballots.shape
    outcome = solvers.cp_sat_variables(program, issues, clauses)

    def distance(judgments: list, ballot: np.ndarray) -> cp_model.LinearExpr:
        return cp_model.LinearExpr.weighted_sum(judgments, (1 - 2 * ballot).tolist()) + int(ballot.sum())

    def follow(margins: Iterator[cp_model.LinearExpr]) -> None:
        for accepted, margin in zip(outcome, margins, strict=True):
            program.add(margin >= 0).only_enforce_if(accepted)
            program.add(margin <= 0).only_enforce_if(~accepted)

    if rule == "kemeny":
        program.minimize(sum(distance(outcome, ballot) for ballot in ballots))
    elif rule == "slater":
        program.minimize(distance(outcome, 2 * ballots.sum(0) > voters))
    elif rule == "max-hamming":
        program.minimize(worst := program.new_int_var(0, issues, ""))
        for ballot in ballots:
            program.add(distance(outcome, ballot) <= worst)
    elif rule == "young":
        kept = solvers.cp_sat_variables(program, voters, [])
        follow(cp_model.LinearExpr.weighted_sum(kept, (2 * column - 1).tolist()) for column in ballots.T)
        program.minimize(voters - sum(kept))
    else:
        revised = [solvers.cp_sat_variables(program, issues, clauses) for _ in ballots]
        follow(2 * sum(column) - voters for column in zip(*revised, strict=True))
        program.minimize(sum(map(distance, revised, ballots)))
    return solvers.solve_cp_sat(program)


def row(rule: str, profile: Profile, clauses: list[list[int]]) -> list[object]:
    own = timed(partial(aggregate, profile, rule, limit=1, time_limit=CAP))
    solved = own.value.status == "optimal"
    cells = [own.seconds if solved else "unfinished", None, None]
    if rule in ("kemeny", "slater", "max-hamming", "young", "dodgson"):
        model = partial(by_cp_sat, rule, clauses, (profile.ballots.signs() > 0).astype(int))
        name, peer = solvers.fastest({"CP-SAT": model}, CAP, own.value.score if solved else None)
        _, cells[1], ratio = solvers.ratio(own, name, peer)
        cells[2] = ratio if solved else None
    return cells


def random_rankings(alternatives: int) -> tuple[Profile, list[list[int]]]:
    rng = np.random.default_rng(SEED)
    rankings = [rng.permutation(alternatives) for _ in range(VOTERS)]
    return Profile(Agenda.ranking(range(alternatives)), rankings), solvers.transitivity(alternatives, symmetric=False)


def measure() -> Iterator[Table | str]:
    clauses, ballots = runpy.run_path(str(shared("kemeny/families.py")))["random_cnf"](100, 2.5, VOTERS, SEED)
    cases = [(Profile(Agenda.from_cnf(clauses, 100, premises=["x1", "x2"]), ballots), clauses), random_rankings(12)]
    aggregate(cases[0][0], "young", time_limit=1)
    rules = [name + PARAMETERS.get(name, "") for name in RULES]
    rows = [
        [rule, *(cell for case in cases[: 1 if "-based" in rule else 2] for cell in row(rule, *case))] for rule in rules
    ]
    header = ["rule", "100 issues", "CP-SAT", "ratio", "12 alternatives", "CP-SAT", "ratio"]
    yield Table(header, [[*cells, *[None] * (len(header) - len(cells))] for cells in rows])
    for rule in (cells[0] for cells in rows if cells[4:5] == ["unfinished"]):
        finished = (aggregate(random_rankings(size)[0], rule, 1, None, CAP).status for size in range(11, 2, -1))
        largest = 11 - next(number for number, status in enumerate(finished) if status == "optimal")
        yield f"`{rule}` finishes within the cap for {largest} alternatives."
