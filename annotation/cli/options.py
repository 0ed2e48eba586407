"""What the commands share: the layout of a file of labels, and the files to save."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ja_solver.cli.common import Decorator
from ja_solver.errors import InputError, import_extra
from ja_solver.formats.plots import PLOT_SUFFIXES
from ja_solver.formats.saving import RESULT_SUFFIXES, check_output

_LAYOUT = {
    "item": click.option("--item", multiple=True, metavar="COLUMN", help="The items' column; repeat it for several."),
    "annotator": click.option("--annotator", metavar="COLUMN", help="The annotators' column."),
    "label": click.option("--label", metavar="COLUMN", help="The labels' column, or one field of an export."),
    "question": click.option("--question", metavar="COLUMN", help="The questions' column."),
    "wide": click.option(
        "--wide",
        type=click.Choice(["items-in-rows", "annotators-in-rows"], case_sensitive=False),
        help="LABELS is a wide sheet, this way round.",
    ),
    "ignore": click.option("--ignore", multiple=True, metavar="COLUMN", help="A wide sheet's column without labels."),
    "missing": click.option("--missing", multiple=True, metavar="TEXT", help="A text that means no label, like NA."),
    "choices": click.option("--choices", metavar="SEPARATOR", help="A cell lists ticked choices, with this between."),
    "taxonomy": click.option("--taxonomy", metavar="SEPARATOR", help="A label is a path, with this between steps."),
    "case": click.option(
        "--case",
        type=click.Choice(["ignore", "keep"], case_sensitive=False),
        help="Whether labels that differ only in letter case are one.",
    ),
}


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def layout_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the options of `read_labels`, gathered in its argument `layout`."""

    @wraps(command)
    def gathered(**arguments: Any) -> Any:
        layout = {name: value for name in _LAYOUT if (value := arguments.pop(name)) not in (None, ())}
        return command(layout=layout, **arguments)

    return together(*_LAYOUT.values())(gathered)


def check_outputs(output: Path | None, *others: tuple[Path | None, Sequence[str]], plot: Path | None = None) -> None:
    """Before any work, refuse the result's file, a plot, or another file with these extensions, if it cannot be saved.

    Every other path that the command was given is an input.
    """
    outputs = (output, RESULT_SUFFIXES), (plot, PLOT_SUFFIXES), *others
    wanted = [(path, suffixes) for path, suffixes in outputs if path]
    given = [path.resolve() for path in click.get_current_context().params.values() if isinstance(path, Path)]
    if len({path.resolve() for path, _ in wanted}) < len(wanted):
        raise InputError("two outputs have the same name. Give each a file of its own.")
    for path, suffixes in wanted:
        check_output(path, suffixes)
        if given.count(path.resolve()) > 1:
            raise InputError(f"{path} is an input. Choose another name for the output.")
    if plot:
        import_extra("matplotlib", "plot")
