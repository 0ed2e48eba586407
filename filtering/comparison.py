"""The kinds of strategy side by side, on one problem or as one of its numbers varies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from filtering.families import FAMILIES, SEARCHED, Grid
from filtering.graph import Graph, build, evidence_for
from filtering.keys import Keys
from filtering.model import Limits, Model
from filtering.planning import Source, read_problem
from filtering.results import Entry
from filtering.solving import KINDS, check_kind, least_error, solve
from filtering.wording import comparison_table
from ja_solver.errors import InputError, unknown
from ja_solver.formats.files import FilePath
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve import Stopped, checkpoint, progress, running
from ja_solver.solve.control import Reason, exit_status

VARIABLES = ("max_error", "false_positive", "false_negative", "selectivity")
# Beyond this many questions, the kinds that need a search are compared only on request.
_SEARCHED_UP_TO = 40


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Reportable):
    """A row of entries for each value of the key `vary`, or just one row."""

    vary: str | None
    values: Sequence[float]
    kinds: Sequence[str]
    rows: Sequence[list[Entry]]
    stopped: Reason | None

    @property
    def exit_status(self) -> int:
        return exit_status(self.stopped)

    def costs(self, kind: str) -> list[float | None]:
        """The kind's cost for each value, or None where it misses the bound."""
        entries = (row[self.kinds.index(kind)] for row in self.rows)
        return [None if entry.status == "infeasible" else entry.cost for entry in entries]

    def to_dict(self) -> dict[str, Any]:
        places = [{self.vary: value} for value in self.values] if self.vary else [{}]
        results = [place | entry._asdict() for place, row in zip(places, self.rows, strict=False) for entry in row]
        return {"vary": self.vary, "results": results, "stopped": self.stopped}

    def report(self) -> Report:
        note = f"Stopped ({self.stopped}) before the end." if self.stopped else ""
        if not self.vary:
            return Report([*map(comparison_table, self.rows), note])
        rows = list(zip(self.values, *map(self.costs, self.kinds), strict=False))
        return Report([Table([self.vary, *self.kinds], rows), "Costs; blank where a strategy misses the bound.", note])

    def plot(self, path: FilePath | None = None) -> Any:
        """A matplotlib figure of the costs, saved if a path is given."""
        from filtering.plots import draw_comparison

        return draw_comparison(self, path)


def compare(
    model: Source = None,
    *,
    kinds: Sequence[str] | None = None,
    vary: str | None = None,
    values: Sequence[object] | None = None,
    time_limit: float | None = None,
    **keys: Any,
) -> Comparison:
    """What each kind of strategy costs on the problem that `plan` would solve, for each of the `values` of `vary`."""
    if vary is not None and (vary := vary.lower().replace("-", "_")) not in VARIABLES:
        raise unknown("key to vary", vary, VARIABLES)
    if values is not None and not vary:
        raise InputError("values are those of a key to vary. Name it.")
    grid = Keys({"values": values}, ["values"]).vector("values").tolist() if values is not None else []
    grid = grid or (_usual_values(model, keys, vary) if vary else [])
    problems = [read_problem(model, keys | {vary: value}) for value in grid] if vary else [read_problem(model, keys)]
    chosen = list(dict.fromkeys(kinds or _usual_kinds(*problems[0])))
    for kind in chosen:
        check_kind(kind, *problems[0])
    rows: list[list[Entry]] = []
    with running(time_limit):
        try:
            for built, limits in problems:
                progress(f"Problem {len(rows) + 1} of {len(problems)}")
                graph = _graph(built, limits)
                points = Grid(graph) if FAMILIES.keys() & set(chosen) else None
                rows.append([Entry.of(kind, graph, solve(graph, limits, kind, points)) for kind in chosen])
                checkpoint()
        except Stopped as stop:
            return Comparison(vary, grid, chosen, rows, stop.reason)
    return Comparison(vary, grid, chosen, rows, None)


def _graph(model: Model, limits: Limits) -> Graph:
    return build(model, evidence_for(model, limits), limits)


def _usual_kinds(model: Model, limits: Limits) -> list[str]:
    def is_defined(kind: str) -> bool:
        try:
            check_kind(kind, model, limits)
        except InputError:
            return False
        return kind not in SEARCHED or limits.max_questions <= _SEARCHED_UP_TO

    return list(filter(is_defined, KINDS))


def _usual_values(model: Source, keys: dict[str, Any], vary: str) -> list[float]:
    """Rates in even steps, and errors from the least there is to that of asking nothing."""
    if vary != "max_error":
        return [step / 20 for step in range(1, 20)] if vary == "selectivity" else [step / 40 for step in range(19)]
    built, limits = read_problem(model, keys | {vary: 1})
    graph = _graph(built, limits)
    most = float(graph.error @ graph.follow(graph.cheapest(graph.cost)[0]).usage) or 1.0
    least = max(1.06 * (least_error(graph, limits) or 0), most / 1000)
    return sorted({float(f"{value:.2g}") for value in np.geomspace(least, most, 16)})
