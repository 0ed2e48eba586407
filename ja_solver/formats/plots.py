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
    from matplotlib.text import Text

    check_output(path, PLOT_SUFFIXES)
    with writing(path) as draft:
        for text in figure.findobj(Text):
            # The labels of a logarithmic axis are matplotlib's own mathematics.
            text.set_parse_math(not text.get_text() or text.get_text().startswith(r"$\mathdefault"))
        figure.savefig(draft, format=suffix(path)[1:], dpi=150)
