"""Figures that need no screen, and in which users' text stays text."""

from typing import Any

from ja_solver.errors import import_extra
from ja_solver.formats.files import FilePath, suffix, writing
from ja_solver.formats.saving import check_output

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def new_figure(**options: Any) -> Any:
    """A matplotlib figure outside pyplot's global state."""
    return import_extra("matplotlib.figure", "plot").Figure(**{"layout": "constrained", **options})


def save_figure(figure: Any, path: FilePath) -> None:
    """Save as PNG, SVG or PDF. Dollar signs in names do not start mathematics."""
    from matplotlib import rc_context, text, ticker

    check_output(path, PLOT_SUFFIXES)
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        # A logarithmic axis writes its own labels as mathematics.
        if isinstance(axis.get_major_formatter(), ticker.LogFormatterMathtext):
            axis.set_major_formatter("{x:g}")
        if isinstance(axis.get_minor_formatter(), ticker.LogFormatterMathtext):
            axis.set_minor_formatter(ticker.LogFormatter())
    for label in figure.findobj(text.Text):
        label.set_parse_math(False)
    with rc_context({"text.parse_math": False}), writing(path) as draft:
        figure.savefig(draft, format=suffix(path)[1:], dpi=150)
