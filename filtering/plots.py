"""Pictures of a strategy, and of what the kinds of strategy cost."""

from typing import Any

import numpy as np

from filtering.comparison import Comparison
from filtering.results import Plan
from filtering.views import Points, course_table
from filtering.wording import headline
from ja_solver.errors import InputError
from ja_solver.formats.files import FilePath
from ja_solver.formats.plots import new_figure, save_figure

# Fail, pass and continue, told apart by shape too.
_STYLES = (("#d55e00", "X"), ("#0072b2", "s"), ("#b0b0b0", "o"))


def draw_strategy(plan: Plan, path: FilePath | None) -> Any:
    """The grid of yes and no; for other models with two verdicts the posterior; and otherwise the items' course."""
    if plan.points is None:
        raise InputError(f"there is no strategy to plot, since the status is {plan.status}.")
    figure = new_figure(figsize=(7.5, 5.8))
    axes, model = figure.add_subplot(), plan.graph.model
    if model.verdicts.loss.shape == (2, 2):
        _draw_points(axes, plan, plan.points)
    else:
        table = course_table(plan.graph, plan.points)
        columns = np.nan_to_num(np.array(table.rows, float)).T
        for at in range(1, plan.points.shares.shape[1] + 1):
            axes.bar(columns[0], columns[at], bottom=columns[1:at].sum(axis=0), label=str(table.header[at])[2:])
        axes.set(xlabel="answers", ylabel="% of the items")
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set_title(headline(plan), fontsize="medium", wrap=True)
    legend = figure.legend(loc="outside lower center", ncols=5, frameon=False)
    for handle in legend.legend_handles:
        if hasattr(handle, "set_sizes"):
            handle.set_sizes([50])
    return _saved(figure, path)


def _draw_points(axes: Any, plan: Plan, points: Points) -> None:
    model = plan.graph.model
    chances = points.shares / points.shares.sum(axis=1, keepdims=True)
    chances = np.c_[chances[:, :2], chances[:, 2:].sum(axis=1)]
    if plan.is_grid:
        x, y = points.yes, points.used - points.yes
        axes.set(xlabel="yes answers", ylabel="no answers", xlim=(-0.6, x.max() + 0.6), ylim=(-0.6, y.max() + 0.6))
        axes.yaxis.get_major_locator().set_params(integer=True)
        size = float(np.clip((200 / (max(x.max(), y.max()) + 1)) ** 2, 1, 260))
    else:
        x, y = points.used, plan.graph.belief[points.state] @ (model.truth_of == 1)
        axes.set(xlabel="answers", ylabel=f"P({model.verdicts.truths[1]} | answers)", ylim=(-0.04, 1.04))
        size = float(np.clip(8000 / len(x), 8, 60))
    names = (*model.verdicts.names, "continue")
    for at in (2, 1, 0):
        (colour, marker), there = _STYLES[at], chances[:, at] > 0
        sizes = size * (1 if at == 2 else np.maximum(chances[there, at], 0.3))
        style = {"color": colour, "marker": marker, "linewidths": 0, "rasterized": len(x) > 5000}
        axes.scatter(x[there], y[there], sizes, label=names[at], **style)
    if plan.is_grid and size > 40:
        for at in np.flatnonzero((chances > 0).sum(axis=1) > 1).tolist():
            label = f"stop {1 - chances[at, 2]:.2g}"
            axes.annotate(label, (x[at], y[at]), (0, 2 + size**0.5 / 2), textcoords="offset points", ha="center")


def draw_comparison(comparison: Comparison, path: FilePath | None) -> Any:
    """The cost of each kind against the key that varies, or as bars if none does."""
    figure = new_figure(figsize=(8, 5))
    axes, costs = figure.add_subplot(), [np.array(comparison.costs(kind), float) for kind in comparison.kinds]
    if not comparison.vary:
        bars = axes.barh(comparison.kinds, [np.nan_to_num(cost).sum() for cost in costs], color=_STYLES[1][0])
        axes.bar_label(bars, [f" {cost[0]:.4g}" if np.isfinite(cost).any() else " misses the bound" for cost in costs])
        axes.set(xlabel="cost an item", xmargin=0.1)
        axes.invert_yaxis()
        return _saved(figure, path)
    values = np.array(comparison.values[: len(comparison.rows)])
    order = values.argsort()
    for kind, cost, marker in zip(comparison.kinds, costs, "osD^v<>Px", strict=False):
        style = {"color": "black", "linewidth": 2, "zorder": 3} if kind == "optimal" else {"linewidth": 1}
        axes.plot(values[order], cost[order], marker=marker, markersize=4, label=kind, **style)
    is_wide = comparison.vary == "max_error" and values.max(initial=0) > 20 * values.min(initial=1) > 0
    axes.set(xlabel=comparison.vary.replace("_", " "), ylabel="cost an item", xscale="log" if is_wide else "linear")
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    return _saved(figure, path)


def _saved(figure: Any, path: FilePath | None) -> Any:
    if path is not None:
        save_figure(figure, path)
    return figure
