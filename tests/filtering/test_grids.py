import numpy as np
import pytest

import filtering
from ja_solver import InputError, save
from tests.filtering.reference import every_grid, grid_figures, is_ladder

NAMES = ("selectivity", "false_positive", "false_negative")
SLIDE = dict(zip(NAMES, (0.7, 0.1, 0.1), strict=True))


def random_problem(seed, questions):
    random = np.random.default_rng(seed)
    rates = random.uniform(0.2, 0.8), random.uniform(0.05, 0.4), random.uniform(0.05, 0.4)
    least = grid_figures(rates, lambda yes, no: (yes + no < questions, None))[1]
    bound = least * (min(rates[0], 1 - rates[0]) / least) ** random.random()
    return rates, dict(zip(NAMES, rates, strict=True)) | {"max_error": bound, "max_questions": questions}


def cheapest(rates, grids, max_error):
    figures = (grid_figures(rates, lambda *point, asking=asking: (point in asking, None)) for asking in grids)
    return min(cost for cost, error in figures if error <= max_error)


@pytest.mark.parametrize("seed", range(12))
def test_deterministic_and_ladder_are_the_best_of_all_grids(seed):
    rates, keys = random_problem(seed, 4)
    for kind, grids in ("deterministic", every_grid(4)), ("ladder", filter(is_ladder, every_grid(4))):
        assert filtering.plan(kind=kind, **keys).cost == pytest.approx(cheapest(rates, grids, keys["max_error"]))


@pytest.mark.parametrize("seed", range(12))
def test_the_common_shapes_are_the_best_of_their_families(seed):
    rates, keys = random_problem(seed, 11)
    sizes, points = range(12), [(yes, no) for yes in range(11) for no in range(11 - yes)]
    families = {
        "triangular": [{p for p in points if sum(p) < n} for n in sizes],
        "rectangular": [{p for p in points if p[0] < x and p[1] < y} for x in sizes for y in range(13 - x)],
        "chopped": [{p for p in points if abs(p[0] - p[1]) < x and sum(p) < n} for x in sizes for n in sizes],
    }
    for kind, grids in families.items():
        assert filtering.plan(kind=kind, **keys).cost == pytest.approx(cheapest(rates, grids, keys["max_error"]))


@pytest.mark.parametrize("seed", range(12))
def test_every_kind_keeps_the_bound_and_costs_no_less_than_a_wider_family(seed):
    _, keys = random_problem(seed, 14)
    entries = {entry.kind: entry for entry in filtering.compare(**keys).rows[0]}
    assert list(entries) == list(filtering.KINDS)
    kept = {kind: entry.cost for kind, entry in entries.items() if entry.status != "infeasible"}
    assert entries.keys() - kept.keys() <= {"sequential"}
    assert all(entries[kind].error <= keys["max_error"] * (1 + 1e-12) for kind in kept)
    assert kept.pop("optimal") <= kept["deterministic"] <= min(kept.values()) * (1 + 1e-8)
    assert max(kept["shrink"], kept["growth"]) <= 1.5 * kept["deterministic"]
    assert entries["shrink"].status == entries["growth"].status == "feasible"


def test_the_sequential_test_gives_no_verdict_above_the_bound():
    plan = filtering.plan(kind="sequential", **SLIDE, max_error=0.05, max_questions=4)
    assert plan.figures["undecided"] > 0
    answers = [(item, at, "ny"[item >> at & 1]) for item in range(16) for at in range(4)]
    for step in filtering.next_steps(plan, answers).to_dict()["items"].values():
        assert (step["action"] == "undecided") == (step["error"] > 0.05)


def test_a_sequential_test_that_runs_out_of_questions_misses_the_bound():
    keys = {"selectivity": 0.5, "error_rate": 0.2, "max_error": 0.02, "max_questions": 10}
    plan = filtering.plan(kind="sequential", **keys)
    assert (plan.status, plan.strategy, filtering.plan(**keys).status) == ("infeasible", None, "optimal")


@pytest.mark.parametrize("seed", range(20))
def test_any_grid_is_evaluated_and_pruning_keeps_its_error(seed):
    random, (rates, _) = np.random.default_rng(seed), random_problem(seed, 5)
    points = [(yes, no) for yes in range(7) for no in range(7 - yes)]
    grid = {p: (random.choice([0, 0.25, 1, 1, 1]) * (sum(p) < 6), p[0] + random.normal() > p[1]) for p in points}
    cells = {p: "." if going == 1 else f"{'FP'[int(passes)]} {1 - going}" for p, (going, passes) in grid.items()}
    given, pruned = (filtering.evaluate(cells, prune=prune, **dict(zip(NAMES, rates, strict=True))) for prune in (0, 1))
    assert (given.cost, given.error) == pytest.approx(grid_figures(rates, lambda *point: grid[point]))
    assert pruned.error == pytest.approx(given.error)
    assert pruned.cost <= given.cost + 1e-12


def test_a_hollow_strategy_prunes_to_its_ladder(examples):
    pruned = filtering.evaluate(examples / "filter-hollow.csv", prune=True, **SLIDE)
    assert pruned.table().rows == [[2, "F", "F", "F", None], [1, ".", ".", ".", "P"], [0, ".", ".", ".", "P"]]


@pytest.mark.parametrize("extension", [".csv", ".xlsx", ".parquet"])
def test_a_saved_grid_reads_back(tmp_path, extension):
    plan = filtering.plan(**SLIDE, max_error=0.05, max_questions=20)
    save(plan, tmp_path / f"grid{extension}")
    again = filtering.evaluate(tmp_path / f"grid{extension}", **SLIDE)
    assert (again.cost, again.error) == pytest.approx((plan.cost, 0.05), rel=1e-12)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("no,0,1\n0,.,P\n", "0 yes and 1 no, where the grid is blank"),
        ("no,0,1\n0,.,maybe\n1,F,\n", "row 2, column '1': 'maybe' is no cell"),
        ("no,0,1\n0,.,P 7\n1,F,\n", "between 0 and 1"),
        ("yes,0,1\n0,.,F\n1,P,\n", "Transpose"),
        ("no,0,1\n0,.,P\n0,F,\n", "listed twice"),
        ("no,0,999999999\n0,.,P\n1,F,\n", "limit of 4,000"),
        ("a,b\n.,P\n", "numbers of yes"),
    ],
)
def test_a_faulty_grid_is_refused(tmp_path, text, message):
    (tmp_path / "grid.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        filtering.evaluate(tmp_path / "grid.csv", **SLIDE)


@pytest.mark.parametrize("vary", ["max-error", "false-positive", "selectivity"])
def test_a_comparison_has_the_cost_of_each_plan(vary):
    keys = SLIDE | {"max_error": 0.05, "max_questions": 6}
    comparison = filtering.compare(kinds=["optimal", "rectangular"], vary=vary, **keys)
    for kind in comparison.kinds:
        plans = (filtering.plan(kind=kind, **keys | {comparison.vary: value}) for value in comparison.values[::4])
        assert comparison.costs(kind)[::4] == [plan.cost for plan in plans]
    lines = comparison.plot().axes[0].lines
    assert list(lines[0].get_ydata()[:3]) == comparison.costs("optimal")[:3]
