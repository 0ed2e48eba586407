"""A plan: a strategy with its figures, and what may be promised of it."""

import math
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from filtering.families import Grid
from filtering.graph import Graph
from filtering.model import FAIL_PASS, Limits, meets
from filtering.solving import COMMON_KINDS, Solution, resource_rows, solve
from filtering.strategy import VERSION, Strategy
from filtering.views import CONTINUE, LETTERS, Points, course_table, grid_table, points_of
from ja_solver.errors import plural
from ja_solver.formats.files import FilePath
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve.control import exit_status

_SHOWN = 24
_OPEN_STATUS = {"infeasible": 1, "unknown": 3}


def percent(share: float) -> str:
    """A share to four digits."""
    return f"{100 * share:.4g}%"


@dataclass(frozen=True)
class Certificate:
    """What a strategy did on gold items that its model had not seen, and the bound on its error that follows."""

    items: int
    mistakes: int
    cost: float
    error_bound: float
    confidence: float


class Entry(NamedTuple):
    """One kind of strategy in a comparison."""

    kind: str
    status: str
    cost: float | None
    error: float | None
    shape: str

    @classmethod
    def of(cls, kind: str, graph: Graph, solution: Solution) -> "Entry":
        if solution.course is None:
            return cls(kind, solution.status, None, None, "")
        usage = solution.course.usage
        return cls(kind, solution.status, float(graph.cost @ usage), float(graph.error @ usage), solution.shape)


def comparison_table(entries: list[Entry]) -> Table:
    """The kinds side by side, each with its cost over that of the cheapest."""
    least = min((entry.cost for entry in entries if entry.cost and entry.status != "infeasible"), default=None)
    rows = []
    for kind, status, cost, error, shape in entries:
        extra = round(100 * (cost / least - 1), 1) if cost and least and status != "infeasible" else None
        remarks = {"infeasible": "misses the bound", "unfinished": "unfinished", "unknown": "none found"}
        rows.append([kind, cost, extra, error, remarks.get(status, shape)])
    return Table(["strategy", "cost", "% more", "error", "rule"], rows)


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Reportable):
    """`cost` and `error` are averages over the items: under the model, or with a certificate, on real answers."""

    graph: Graph
    limits: Limits
    kind: str
    solution: Solution
    min_error: float | None
    questions_needed: int | None = None
    certificate: Certificate | None = None
    notes: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        return self.solution.status

    @property
    def strategy(self) -> Strategy | None:
        return self.solution.course.strategy if self.solution.course else None

    @cached_property
    def entry(self) -> Entry:
        """The figures under the model."""
        return Entry.of(self.kind, self.graph, self.solution)

    @property
    def cost(self) -> float | None:
        return self.certificate.cost if self.certificate and self.strategy else self.entry.cost

    @property
    def error(self) -> float | None:
        return self.certificate.error_bound if self.certificate and self.strategy else self.entry.error

    @property
    def exit_status(self) -> int:
        return exit_status(self.solution.stopped) or _OPEN_STATUS.get(self.status, 0)

    @property
    def is_grid(self) -> bool:
        """Whether the strategy can be drawn on the grid of yes and no."""
        return self.graph.model.fits_grid and not self.limits.batches and self.limits.step is None

    @cached_property
    def points(self) -> Points | None:
        return points_of(self.graph, self.solution.course) if self.solution.course else None

    @cached_property
    def alternatives(self) -> list[Entry]:
        """What the common strategies cost for the same bound on error, where they are defined."""
        limits = self.limits
        is_plain = limits == Limits(limits.max_questions, max_error=limits.max_error) and limits.max_error is not None
        if not (is_plain and self.is_grid and self.strategy) or self.solution.stopped:
            return []
        if resource_rows(self.graph.model, limits):
            return []
        grid, others = Grid(self.graph), (kind for kind in COMMON_KINDS if kind != self.kind)
        return [Entry.of(kind, self.graph, solve(self.graph, limits, kind, grid)) for kind in others]

    @cached_property
    def figures(self) -> dict[str, Any]:
        """More averages under the model."""
        if (course := self.solution.course) is None:
            return {}
        model, states = self.graph.model, course.strategy.states
        ended, asked = np.split(course.usage, [model.loss.size])
        figures: dict[str, Any] = {
            "answers": {probe.question.name: float(count) for probe, count in zip(model.probes, asked, strict=False)},
            "rounds": float(asked[-1]),
        }
        if model.verdicts.loss.shape == (2, 2):
            by_type = ended.reshape(-1, 2)
            bad, good = (by_type[model.truth_of == truth].sum(axis=0).tolist() for truth in (0, 1))
            ratios = {"false_pass": bad[::-1], "false_fail": good, "precision": [good[1], bad[1]]}
            figures |= {name: pair[0] / sum(pair) if any(pair) else None for name, pair in ratios.items()}
        if (most := course.strategy.max_item_error) is not None:
            figures["undecided"] = float(course.mass[(states.ask < 0) & ~meets(states.risk, most)].sum())
        return figures

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "status": self.status,
            "kind": self.kind,
            "basis": "certified" if self.certificate else "model",
            "cost": self.cost,
            "error": self.error,
            "min_error": self.min_error,
            "bound": self.solution.bound,
            "stopped": self.solution.stopped,
            "questions_needed": self.questions_needed,
            "states": len(self.graph),
            "step": self.graph.evidence.step,
            "model": {"cost": self.entry.cost, "error": self.entry.error, **self.figures} if self.strategy else None,
            "certificate": asdict(self.certificate) if self.certificate else None,
            "alternatives": [entry._asdict() for entry in self.alternatives],
            "notes": list(self.notes),
            "strategy": self.strategy.to_dict() if self.strategy else None,
        }

    def table(self) -> Table:
        if self.points is None:
            return super().table()
        return grid_table(self.points) if self.is_grid else course_table(self.graph, self.points)

    def plot(self, path: FilePath | None = None) -> Any:
        """A matplotlib figure of the strategy, saved if a path is given."""
        from filtering.plots import draw_strategy

        return draw_strategy(self, path)

    def report(self) -> Report:
        if self.points is None:
            return Report([self._refusal(), "\n".join(self.notes)])
        others = comparison_table([self.entry, *self.alternatives]) if self.alternatives else ""
        return Report([self.headline(), *self._picture(self.points), others, "\n".join([*self._more(), *self.notes])])

    def spell_error(self, error: float) -> str:
        """An error as a percentage, or as a number where mistakes have penalties."""
        return percent(error) if self.graph.model.verdicts.counts_mistakes else f"{error:.4g}"

    def headline(self) -> str:
        """The cost and the error, in a sentence."""
        assert self.cost is not None
        assert self.error is not None
        model = self.graph.model
        is_priced = any(probe.question.price != 1 for probe in model.probes)
        cost = f"a cost of {self.cost:.4g} an item" if is_priced else f"{self.cost:.4g} answers an item"
        if self.certificate:
            sure = percent(self.certificate.confidence)
            return f"Certified strategy: {cost}, and with {sure} confidence an error of at most {percent(self.error)}."
        is_best = self.status == "optimal"
        name = f"best {self.kind}" if is_best else self.kind
        name = ("optimal" if is_best else "best found") if self.kind == "optimal" else name
        what = "error" if model.verdicts.counts_mistakes else "expected loss"
        return f"{name.capitalize()} strategy: {cost}; the {what} under the model is {self.spell_error(self.error)}."

    def _picture(self, points: Points) -> list[str | Table]:
        beyond = "Save it with -o FILE.csv to see all of it."
        if not self.is_grid:
            table = course_table(self.graph, points)
            more = f"It goes on to {len(table.rows) - 1} answers. {beyond}" if len(table.rows) > _SHOWN else ""
            return [Table(table.header, table.rows[:_SHOWN]), more]
        names = self.graph.model.verdicts.names
        legend = f"{CONTINUE} continue, {LETTERS[1]} {names[1]}, {LETTERS[0]} {names[0]}."
        if ((points.shares > 0).sum(axis=1) > 1).any():
            legend += " A number is the chance of stopping there."
        if (answers := self.graph.model.probes[0].question.answers) and names != FAIL_PASS:
            legend += f" Yes is {answers[1]}."
        if max(points.yes.max(), (points.used - points.yes).max()) > _SHOWN:
            legend += f"\nIt goes on to {points.used.max()} answers. {beyond}"
        return [grid_table(points, _SHOWN, 2), legend]

    def _more(self) -> list[str]:
        figures, limits, lines = self.figures, self.limits, []
        if proof := self.certificate:
            lines.append(
                f"It was wrong on {proof.mistakes:,} of {plural(proof.items, 'gold item')}, each replayed with rates "
                f"from the others. The model alone says {percent(self.entry.error or 0)}."
            )
        if self.solution.stopped:
            lines.append(f"The search was stopped ({self.solution.stopped}), so there may be a better one.")
        if self.status != "optimal" and self.solution.bound and not proof:
            least = self.solution.bound
            figure = f"errs less than {self.spell_error(least)}" if limits.seeks_least_error else ""
            lines.append(f"No strategy {figure or f'costs less than {least:.4g}'}.")
        if step := self.graph.evidence.step:
            lines.append(f"Beliefs are kept on a grid of log-odds with step {step:g}; the figures allow for that.")
        if len(figures["answers"]) > 1:
            lines.append("Answers an item: " + ", ".join(f"{n} {k:.4g}" for n, k in figures["answers"].items()) + ".")
        if limits.batches:
            lines.append(f"It takes {figures['rounds']:.4g} rounds on average.")
        if (limits.max_false_pass, limits.max_false_fail, limits.min_precision) != (None, None, None):
            rates = ((name, figures[name]) for name in ("false_pass", "false_fail", "precision"))
            spelt = (f"{name.replace('_', ' ')} {percent(rate)}" for name, rate in rates if rate is not None)
            lines.append("Rates: " + ", ".join(spelt) + ".")
        if figures.get("undecided"):
            lines.append(
                f"{percent(figures['undecided'])} of the items run out of questions, and end undecided. "
                "The error counts them with their likelier verdict."
            )
        return lines

    def _refusal(self) -> str:
        if self.status == "unfinished":
            return f"Unfinished: stopped ({self.solution.stopped}) before a strategy was found."
        if proof := self.certificate:
            least = math.ceil(proof.error_bound * 1e4) / 1e4
            return (
                f"Infeasible: that cannot be certified with {percent(proof.confidence)} confidence. The most careful "
                f"strategy was wrong on {proof.mistakes:,} of {plural(proof.items, 'gold item')}, which certifies an "
                f"error of {percent(least)}."
            )
        which = "" if self.kind == "optimal" else f"{self.kind} "
        questions = plural(self.limits.max_questions, "question")
        parts = [f"Infeasible: no {which}strategy keeps to the limits with {questions} an item."]
        if self.status == "unknown":
            parts = [
                "Unknown: no strategy was found, but none was ruled out. Widen the limits a little, or lower step."
            ]
        if self.min_error is not None:
            parts.append(f"The least error under the model is {self.spell_error(self.min_error)}.")
        if self.questions_needed:
            parts.append(f"{plural(self.questions_needed, 'question')} would do.")
        return " ".join(parts)
