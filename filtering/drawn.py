"""Grids that users draw: reading, evaluating and pruning them."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from filtering.constructors import construct
from filtering.evidence import weigh
from filtering.families import Grid
from filtering.graph import Policy, build
from filtering.keys import LIMIT_KEYS, MAX_QUESTIONS, Keys
from filtering.model import Limits, meets
from filtering.planning import Source, read_keys
from filtering.results import Plan
from filtering.solving import Solution, least_error
from filtering.strategy import extract
from filtering.views import CORNER
from ja_solver.errors import InputError, excerpt, located, plural, within_limit
from ja_solver.exact import whole
from ja_solver.formats.files import place
from ja_solver.solve import running

_CELL = re.compile(r"(?P<go>[.·…]|c|continue|ask)|(?P<verdict>p|pass|f|fail)\s*(?P<chance>[\d.,/]+(e-?\d+)?\s*%?)?")
# For each (yes, no): the verdict, or None where there is none, and the chance of asking.
Cells = dict[tuple[int, int], tuple[int | None, float]]


def evaluate(grid: Any, model: Source = None, *, prune: bool = False, **keys: Any) -> Plan:
    """The exact cost and error of a grid, with the rates in `keys` or in `model`.

    `grid` is a table as a plan saves it, or a mapping from (yes, no) to a cell. With `prune`, it stops wherever
    the verdict is settled, which turns a hollow strategy into its ladder at the same error.
    """
    given = read_keys(model, keys)
    with located(place(grid).replace("the table", "the grid")):
        cells = read_cells(grid)
        most = max((sum(point) + (going > 0) for point, (_, going) in cells.items()), default=0)
        within_limit(most, MAX_QUESTIONS, "questions")
    built, limits = construct(given), Limits(most)
    if not built.fits_grid:
        raise InputError("a grid needs one yes/no question and workers who are alike.")
    with running():
        points = Grid(graph := build(built, weigh(built), limits))
        verdict, chance, is_drawn = points.verdict.copy(), np.zeros(len(graph)), np.zeros(len(graph), bool)
        for (yes, no), (said, going) in cells.items():
            at = (yes + no) * (yes + no + 1) // 2 + yes
            verdict[at], chance[at], is_drawn[at] = verdict[at] if said is None else said, going, True
        policy = Policy(verdict, points.policy(chance > 0).choice, chance)
        reached = graph.follow(policy).mass.any(axis=1)
        if len(gaps := np.flatnonzero(reached & ~is_drawn)):
            point = f"{points.yes[gaps[0]]} yes and {points.no[gaps[0]]} no"
            raise InputError(f"items reach {point}, where the grid is blank. Write P, F or a dot there.")
        notes = []
        if prune:
            policy, before = _pruned(points, policy), graph.cost @ graph.follow(policy).usage
            notes.append(f"Before pruning it cost {before:.4g}, for the same error.")
        reached = graph.follow(policy).mass.any(axis=1)
        risk = np.take_along_axis(graph.belief @ built.loss, policy.verdict[:, None], axis=1)[:, 0]
        if odd := int((reached & (policy.chance < 1) & (risk > graph.risk * (1 + 1e-9))).sum()):
            notes.append(f"At {plural(odd, 'point')} the other verdict would be the better one.")
        if not _is_ladder(points, reached, policy.chance > 0):
            notes.append("It is no ladder: it stops between points that ask.")
        solution = Solution("feasible", extract(graph, np.ones(1), [policy]))
        result = Plan(graph, limits, "pruned" if prune else "given", solution, least_error(graph, limits))
    if "max_error" in given and not meets(result.error, given.number("max_error")):
        result = replace(result, solution=solution._replace(status="infeasible"))
        notes.append("That is above max_error.")
    if ignored := [key for key in given.among(LIMIT_KEYS) if key != "max_error"]:
        notes.append(f"A grid is taken as it is drawn, without regard to {', '.join(ignored)}.")
    return replace(result, notes=tuple(notes))


def read_cells(grid: Any) -> Cells:
    """The cells of a table with the numbers of yes in its header and those of no in its first column."""
    from ja_solver.formats.tables import read_table

    if isinstance(grid, dict) and all(isinstance(point, tuple) for point in grid):
        return {(whole(str(yes)), whole(str(no))): _cell(str(cell)) for (yes, no), cell in grid.items()}
    sheet = read_table(grid, [CORNER, "no", "0", "1", "2"])
    counted = [at for at, title in enumerate(sheet.header) if title.isdecimal()]
    if len(named := [at for at in range(len(sheet.header)) if at not in counted]) != 1 or not counted:
        raise InputError(
            f"its header must have the numbers of yes, after one column {excerpt(CORNER)} for those of no."
        )
    if sheet.header[named[0]].lower().startswith("yes"):
        raise InputError("its rows must be the numbers of no, and its columns those of yes. Transpose it.")
    sheet.filled(named[0])
    with located(f"the column {excerpt(sheet.header[named[0]])}"):
        rows = [whole(count.removesuffix(".0")) for count in sheet.text(named[0])]
    columns = [whole(sheet.header[at]) for at in counted]
    if len(set(rows)) < len(rows) or len(set(columns)) < len(columns):
        raise InputError("a number of yes or of no is listed twice. Keep one.")
    cells: Cells = {}
    for yes, at in zip(columns, counted, strict=True):
        texts = sheet.text(at)
        for row, text in zip(texts.is_not_null().arg_true(), texts.drop_nulls(), strict=True):
            with located(sheet.where(row, at)):
                cells[yes, rows[row]] = _cell(text)
    return cells


def _cell(text: str) -> tuple[int | None, float]:
    if not (found := _CELL.fullmatch(text.strip().lower())):
        raise InputError(
            f"{excerpt(text)} is no cell. Write P, F, a dot to continue, or P 0.3 to pass with that chance."
        )
    if found["go"]:
        return None, 1.0
    stops = Keys({"chance": (found["chance"] or "1").replace(",", ".")}, ["chance"]).number("chance", 1)
    return int(found["verdict"][0] == "p"), 1 - stops


def _pruned(grid: Grid, policy: Policy) -> Policy:
    """Stop wherever only one verdict can follow."""
    verdict, chance = policy.verdict.copy(), policy.chance.copy()
    # A bit for each verdict that may be given at a point or after it.
    ends = np.where(chance < 1, 1 << verdict, 0)
    for answers in range(grid.most - 1, -1, -1):
        here = np.arange(answers + 1) + answers * (answers + 1) // 2
        ends[here] |= np.where(chance[here] > 0, ends[here + answers + 1] | ends[here + answers + 2], 0)
    settled = ends != 3
    verdict[settled], chance[settled] = ends[settled] >> 1, 0
    return Policy(verdict, grid.policy(chance > 0).choice, chance)


def _is_ladder(grid: Grid, reached: Any, asks: Any) -> bool:
    """Whether, for each number of answers, the points that ask lie together among those that are reached."""
    used, asks = grid.used[reached], asks[reached]
    begins = asks & ~np.append(False, asks[:-1] & (used[1:] == used[:-1]))
    return bool(np.bincount(used[begins]).max(initial=0) <= 1)
