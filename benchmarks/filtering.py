"""Filtering

No other package plans these strategies, so the rival is what a user would write: the flow LP, with a variable for
stopping and one for asking at each point, and its error row divided by the bound. GLOP gets it without scaling or
preprocessing, and the faster of its primal and dual simplex counts. Only the rival's solving is timed. Ours is the
whole call of `filtering.plan`, with its loops compiled already. A rival is cut off after 8 seconds.

The real answers are the sets `rte`, `sp_amt` and `sentiment` of `../shared/annotation/data`. A split draws 200 pilot
items, whose labels and gold are all that the plan sees. The strategy is replayed on the other items, with each item's
answers in a random order and 10 of them at most.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.optimize import linprog
from scipy.sparse import coo_array, csr_matrix, vstack

import filtering
from benchmarks.harness import JA, ROOT, Timing, capped, shared, timed, whole_process
from ja_solver import save
from ja_solver.report import Table

CAP = 8
RATES = ("selectivity", "false_positive", "false_negative")
# The rates, the bound on the error, and the most questions.
PROBLEMS = [
    (0.7, 0.1, 0.1, 0.05, 20),
    (0.7, 0.1, 0.1, 0.05, 200),
    (0.5, 0.2, 0.25, 0.001, 200),
    (0.6, 0.35, 0.4, 0.01, 200),
    (0.6, 0.35, 0.4, 0.001, 1000),
]
LARGER = {"ratings": 40, "photos": 30, "workers": 25, "scores": 30}
TARGETS = {"rte": (0.1, 0.12, 0.15), "sp_amt": (0.06, 0.08, 0.1), "sentiment": (0.08, 0.12, 0.15)}
PILOT, SPLITS = 200, 50


def flow_lp(selectivity, false_positive, false_negative, max_error, max_questions):
    """The costs, the error row and the balances, over a stop for each point and then an ask for each inner one."""
    used = np.arange(max_questions + 1).repeat(np.arange(1, max_questions + 2))
    point = np.arange(len(used))
    yes = point - used * (used + 1) // 2
    odds = np.log(selectivity / (1 - selectivity)) + yes * np.log((1 - false_negative) / false_positive)
    odds += (used - yes) * np.log(false_negative / (1 - false_positive))
    good, bad = np.exp(-np.logaddexp(0, -odds)), np.exp(-np.logaddexp(0, odds))
    inner = point[used < max_questions]
    says_yes, ask = (good * (1 - false_negative) + bad * false_positive)[inner], len(point) + inner
    rows = np.concatenate([point, inner, inner + used[inner] + 1, inner + used[inner] + 2])
    shares = np.concatenate([np.ones(len(point) + len(inner)), says_yes - 1, -says_yes])
    balances = coo_array((shares, (rows, np.concatenate([point, ask, ask, ask]))))
    error = np.append(np.minimum(good, bad) / max_error, np.zeros(len(inner)))
    return np.append(np.zeros(len(point)), np.ones(len(inner))), error, balances, (point == 0).astype(float)


def glop(cost, error, balances, entering) -> Timing:
    from ortools.linear_solver.python import model_builder

    model, free = model_builder.Model(), np.full(len(cost), np.inf)
    rows = np.append(entering, 0), np.append(entering, 1), csr_matrix(vstack([balances, coo_array(error[None])]))
    model.helper.fill_model_from_sparse_data(np.zeros(len(cost)), free, cost, *rows)

    def solve(dual: str) -> float | None:
        solver = model_builder.Solver("glop")
        solver.set_solver_specific_parameters(f"use_scaling:false use_preprocessing:false use_dual_simplex:{dual}")
        return solver.objective_value if solver.solve(model) == model_builder.SolveStatus.OPTIMAL else None

    runs = [capped(partial(solve, dual), CAP) for dual in ("false", "true")]
    return min(runs, key=lambda run: (run.value is None, run.seconds))


def highs(cost, error, balances, entering) -> Timing:
    return capped(lambda: linprog(cost, error[None], [1], balances, entering).fun, CAP)


def speed() -> Table:
    filtering.plan(selectivity=0.5, error_rate=0.3, max_error=0.01, max_questions=300)
    rows = []
    for problem in PROBLEMS:
        keys = dict(zip((*RATES, "max_error", "max_questions"), problem, strict=True))
        ours, lp = timed(partial(filtering.plan, **keys), 5), flow_lp(*problem)
        options = [part for key, value in keys.items() for part in ("--" + key.replace("_", "-"), value)]
        command = whole_process([JA, "filter", "plan", *options])
        row = [", ".join(map(str, problem[:3])), *problem[3:], ours.value.cost, ours.seconds, command.seconds]
        for rival in (glop(*lp), highs(*lp)):
            ratio = f"{rival.seconds / ours.seconds:.3g}" if rival.seconds < CAP else f"over {CAP / ours.seconds:.0f}"
            gap = "no answer" if rival.value is None else f"{abs(rival.value / ours.value.cost - 1):.0e}"
            row += [ratio, gap]
        rows.append(row)
    header = ["rates", "error", "questions", "cost", "seconds", "seconds, whole command"]
    header += [text for name in ("GLOP", "HiGHS") for text in (f"times as fast as {name}", "its cost differs by")]
    return Table(header, rows, "Planning one filter")


def generalisations() -> Table:
    rows = []
    for name, questions in LARGER.items():
        for most in (None, questions):
            run = timed(partial(filtering.plan, ROOT / f"examples/filter-{name}.toml", max_questions=most))
            plan = run.value
            rows.append([f"`filter-{name}.toml`", plan.limits.max_questions, len(plan.graph), plan.status, run.seconds])
    return Table(["model", "questions", "states", "status", "seconds"], rows, "Planning the generalisations")


def savings(problems: int = 200) -> Table:
    random, extra = np.random.default_rng(0), {kind: [] for kind in filtering.KINDS[1:]}
    for _ in range(problems):
        rates = random.uniform(0.2, 0.8), *random.uniform(0.05, 0.35, 2)
        keys = dict(zip(RATES, rates, strict=True), max_questions=10)
        least, most = filtering.plan(**keys, max_error=1).min_error, min(rates[0], 1 - rates[0])
        optimal, *others = filtering.compare(**keys, max_error=least * (most / least) ** random.random()).rows[0]
        for entry in others:
            extra[entry.kind] += [100 * (entry.cost / optimal.cost - 1)] * (entry.status != "infeasible")
    rows = [[kind, len(more), *np.percentile(more, [50, 90]).tolist()] for kind, more in extra.items()]
    header = ["strategy", "meets the bound", "% dearer, median", "% dearer, 9th decile"]
    return Table(header, rows, f"Other strategies against the optimal one, on {problems} problems of 10 questions")


def running(items: int = 200_000, answers: int = 5) -> Table:
    random, rows = np.random.default_rng(0), []
    labels = {"item": np.arange(items).repeat(answers), "annotator": np.tile(np.arange(answers), items)}
    labels = pl.DataFrame(labels | {"label": np.array(["no", "yes"])[random.integers(2, size=items * answers)]})
    plan = filtering.plan(selectivity=0.5, error_rate=0.2, max_error=0.02, max_questions=20)
    with TemporaryDirectory() as folder:
        strategy, table, output = (Path(folder, name) for name in ("strategy.json", "answers.csv", "next.csv"))
        save(plan, strategy)
        for size in (len(labels) // 100, len(labels)):
            labels.head(size).write_csv(table)
            command = whole_process([JA, "filter", "next", strategy, table, "-o", output])
            rows.append([f"{size:,}", timed(partial(filtering.next_steps, plan, table)).seconds, command.seconds])
    return Table(["answers", "seconds", "seconds, whole command with saving"], rows, "The next steps, from a CSV file")


def replays(name: str, **keys: object) -> list[filtering.Replay]:
    """A replay for each split that gives a strategy."""
    labels, gold = (pl.read_csv(shared(f"annotation/data/{name}/{table}.csv")) for table in ("labels", "gold"))
    found = []
    for seed in range(SPLITS):
        pilot = pl.col("item").is_in(np.random.default_rng(seed).choice(gold["item"], PILOT, replace=False).tolist())
        mixed = labels.sample(fraction=1, shuffle=True, seed=seed)
        plan = filtering.plan(labels=mixed.filter(pilot), gold=gold.filter(pilot), max_questions=10, **keys)
        if plan.strategy:
            found.append(filtering.replay(plan, mixed.filter(~pilot), gold.filter(~pilot), seed=seed))
    return found


def averages(runs: list[filtering.Replay]) -> list[float | None]:
    """The error in percent, and the answers an item."""
    return np.mean([(100 * run.error, run.cost) for run in runs], axis=0).tolist() if runs else [None, None]


def budget() -> Table:
    rows = []
    for name, is_aware in ("workers alike", False), ("worker-aware", True):
        runs = replays("rte", max_cost=3, worker_aware=is_aware)
        rows.append([name, *averages(runs), max(run.to_dict()["most_answers"] for run in runs)])
    header = ["strategy", "% error", "answers an item", "most answers"]
    return Table(header, rows, f"RTE on a budget of 3 answers an item: the mean of {SPLITS} splits")


def promises() -> Iterator[Table | str]:
    rows, most = [], 0
    for name, targets in TARGETS.items():
        for target in targets:
            row = [name, 100 * target]
            for keys in ({"certify": False}, {}, {"worker_aware": True}):
                runs = replays(name, max_error=target, **keys)
                broken = sum(run.error > target for run in runs)
                row += [f"{broken} of {len(runs)}", averages(runs)[1]]
                most = max(most, broken * keys.get("certify", True))
            rows.append(row)
    header = [text for basis in ("model", "certified", "worker-aware") for text in (f"{basis}: broken", "answers")]
    yield Table(["data", "% error promised", *header], rows, f"Promises on real answers, in {SPLITS} splits")
    yield (
        f"`2 of 40` means that 40 of the {SPLITS} splits gave a strategy, and that 2 of those erred more than promised "
        "on the other items. The other splits were told that the bound cannot be met or certified. `model` is "
        f"`--no-certify`; `worker-aware` is certified too. No certified promise broke in more than {most / SPLITS:.0%} "
        "of the splits."
    )


def measure() -> Iterator[Table | str]:
    yield speed()
    yield "The rates are the selectivity, the false positives and the false negatives. Differences are relative."
    yield generalisations()
    yield savings()
    yield running()
    yield budget()
    yield from promises()
