"""Plans in words."""

import math
from typing import TYPE_CHECKING

from filtering.model import FAIL_PASS
from filtering.views import CONTINUE, LETTERS, Points, course_table, grid_table
from ja_solver.errors import plural
from ja_solver.report import Report, Table

if TYPE_CHECKING:
    from filtering.results import Entry, Plan

_SHOWN = 24


def percent(share: float) -> str:
    """A share to four digits."""
    return f"{100 * share:.4g}%"


def comparison_table(entries: list["Entry"]) -> Table:
    """The kinds side by side, each with its cost over that of the cheapest."""
    least = min((entry.cost for entry in entries if entry.cost and entry.status != "infeasible"), default=None)
    rows = []
    for kind, status, cost, error, shape in entries:
        extra = round(100 * (cost / least - 1), 1) if cost and least and status != "infeasible" else None
        remarks = {"infeasible": "misses the bound", "unfinished": "unfinished", "unknown": "none found"}
        rows.append([kind, cost, extra, error, remarks.get(status, shape)])
    return Table(["strategy", "cost", "% more", "error", "rule"], rows)


def report_of(plan: "Plan") -> Report:
    """The headline, the picture, the alternatives and the notes; or why there is no strategy."""
    if plan.points is None:
        return Report([_refusal(plan), "\n".join(plan.notes)])
    others = comparison_table([plan.entry, *plan.alternatives]) if plan.alternatives else ""
    return Report([headline(plan), *_picture(plan, plan.points), others, "\n".join([*_more(plan), *plan.notes])])


def spell_error(plan: "Plan", error: float) -> str:
    """An error as a percentage, or as a number where mistakes have penalties."""
    return percent(error) if plan.graph.model.verdicts.counts_mistakes else f"{error:.4g}"


def headline(plan: "Plan") -> str:
    """The cost and the error, in a sentence."""
    assert plan.cost is not None
    assert plan.error is not None
    model = plan.graph.model
    is_priced = any(probe.question.price != 1 for probe in model.probes)
    cost = f"a cost of {plan.cost:.4g} an item" if is_priced else f"{plan.cost:.4g} answers an item"
    if plan.certificate:
        sure = percent(plan.certificate.confidence)
        return f"Certified strategy: {cost}, and with {sure} confidence an error of at most {percent(plan.error)}."
    is_best = plan.status == "optimal"
    name = f"best {plan.kind}" if is_best else plan.kind
    name = ("optimal" if is_best else "best found") if plan.kind == "optimal" else name
    what = "error" if model.verdicts.counts_mistakes else "expected loss"
    return f"{name.capitalize()} strategy: {cost}; the {what} under the model is {spell_error(plan, plan.error)}."


def _picture(plan: "Plan", points: Points) -> list[str | Table]:
    beyond = "Save it with -o FILE.csv to see all of it."
    if not plan.is_grid:
        table = course_table(plan.graph, points)
        more = f"It goes on to {len(table.rows) - 1} answers. {beyond}" if len(table.rows) > _SHOWN else ""
        return [Table(table.header, table.rows[:_SHOWN]), more]
    names = plan.graph.model.verdicts.names
    legend = f"{CONTINUE} continue, {LETTERS[1]} {names[1]}, {LETTERS[0]} {names[0]}."
    if ((points.shares > 0).sum(axis=1) > 1).any():
        legend += " A number is the chance of stopping there."
    if (answers := plan.graph.model.probes[0].question.answers) and names != FAIL_PASS:
        legend += f" Yes is {answers[1]}."
    if max(points.yes.max(), (points.used - points.yes).max()) > _SHOWN:
        legend += f"\nIt goes on to {points.used.max()} answers. {beyond}"
    return [grid_table(points, _SHOWN, 2), legend]


def _more(plan: "Plan") -> list[str]:
    figures, limits, lines = plan.figures, plan.limits, []
    if proof := plan.certificate:
        lines.append(
            f"It was wrong on {proof.mistakes:,} of {plural(proof.items, 'gold item')}, each replayed with rates "
            f"from the others. The model alone says {percent(plan.entry.error or 0)}."
        )
    if plan.solution.stopped:
        lines.append(f"The search was stopped ({plan.solution.stopped}), so there may be a better one.")
    if plan.status != "optimal" and plan.solution.bound and not proof:
        least = plan.solution.bound
        figure = f"errs less than {spell_error(plan, least)}" if limits.seeks_least_error else ""
        lines.append(f"No strategy {figure or f'costs less than {least:.4g}'}.")
    if step := plan.graph.evidence.step:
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


def _refusal(plan: "Plan") -> str:
    if plan.status == "unfinished":
        return f"Unfinished: stopped ({plan.solution.stopped}) before a strategy was found."
    if proof := plan.certificate:
        least = math.ceil(proof.error_bound * 1e4) / 1e4
        return (
            f"Infeasible: that cannot be certified with {percent(proof.confidence)} confidence. The most careful "
            f"strategy was wrong on {proof.mistakes:,} of {plural(proof.items, 'gold item')}, which certifies an "
            f"error of {percent(least)}."
        )
    which = "" if plan.kind == "optimal" else f"{plan.kind} "
    questions = plural(plan.limits.max_questions, "question")
    parts = [f"Infeasible: no {which}strategy keeps to the limits with {questions} an item."]
    if plan.status == "unknown":
        parts = ["Unknown: no strategy was found, but none was ruled out. Widen the limits a little, or lower step."]
    if plan.min_error is not None:
        parts.append(f"The least error under the model is {spell_error(plan, plan.min_error)}.")
    if plan.questions_needed:
        parts.append(f"{plural(plan.questions_needed, 'question')} would do.")
    return " ".join(parts)
