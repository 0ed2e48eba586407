"""Kemeny and Slater on other agendas

Generated profiles of 11 voters, with seeds that the optimiser was not tuned on. Times are wall-clock seconds inside
a warm process, for one proven optimum. Ours include building the agenda, checking the ballots and the tally. A peer
is given the tally and builds its own model: the whole of it in RC2, CP-SAT (one worker) or HiGHS. Each peer is cut
off at the cap, or once it is slower than an earlier one; one that is cut off counts with the cap.
"""

import runpy
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean

import numpy as np

from benchmarks import solvers
from benchmarks.harness import shared, timed
from ja_solver import RULES, Agenda, Profile, aggregate
from ja_solver.report import Table

CAP = 4.0
VOTERS = 11
SEED = 2027

# A function that builds the profile, and the peers' model without its costs.
Case = tuple[Callable[[], Profile], solvers.Model]


def cases() -> Iterator[tuple[str, Case]]:
    families = runpy.run_path(str(shared("kemeny/families.py")))

    def cnf(issues: int, ratio: float) -> Case:
        clauses, ballots = families["random_cnf"](issues, ratio, VOTERS, SEED)
        return lambda: Profile(Agenda.from_cnf(clauses, issues), ballots), solvers.Model(None, lambda: clauses)

    def partition(elements: int, groups: int, noise: float) -> Case:
        ballots = families["noisy_partitions"](elements, groups, noise, VOTERS, SEED)
        model = solvers.Model(None, partial(solvers.transitivity, elements, symmetric=True))
        return lambda: Profile(Agenda.partition(range(elements)), ballots), model

    def budget(projects: int) -> Case:
        costs, limit, needs, ballots = families["budget"](projects, VOTERS, SEED)
        clauses = [[-project - 1, needed + 1] for project, needed in needs]
        model = solvers.Model(None, lambda: clauses, (costs, limit))
        return lambda: Profile(Agenda.from_cnf(clauses, projects, costs=costs, budget=limit), ballots), model

    for issues, ratio in ((500, 2.0), (500, 3.0), (2000, 2.5), (2000, 3.0), (5000, 2.5), (20000, 2.0)):
        yield f"3-CNF, {issues:,} issues, {ratio} clauses each", cnf(issues, ratio)
    for elements, groups, noise in ((40, 4, 0.4), (60, 5, 0.4), (100, 5, 0.3), (150, 6, 0.3)):
        yield f"partition of {elements}, noise {noise}", partition(elements, groups, noise)
    for projects in (50, 200, 800, 2000):
        yield f"budget, {projects:,} projects", budget(projects)


def measure() -> Iterator[Table | str]:
    rows, ratios, slow = [], [], []
    for name, (build, model) in cases():
        for rule in ("kemeny", "slater"):
            aggregate(build(), rule, limit=1, time_limit=1)
            own = timed(lambda: aggregate(build(), rule, limit=1, time_limit=60), 5)  # noqa: B023
            costs, offset, factor = RULES[rule].objective(build())
            least = (own.value.score - offset) / factor if own.value.status == "optimal" else None
            winner, peer = solvers.fastest(solvers.on_whole(model._replace(costs=costs)), CAP, least)
            ratios.append(peer.seconds / own.seconds)
            slow.append(peer.seconds >= 0.1)
            seconds = own.seconds if least is not None else "unfinished at 60"
            rows.append([name, rule, seconds, *solvers.ratio(own, winner, peer)])
    yield Table(["agenda", "rule", "ours", "best peer", "its time", "ratio"], rows)
    yield (
        f"The geometric mean of the ratios is {geometric_mean(ratios):.1f}. "
        f"The least, where the peer takes 0.1 s or more, is {np.array(ratios)[slow].min():.1f}."
    )
