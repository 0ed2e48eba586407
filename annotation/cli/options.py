"""What the commands share: the layout of a file of labels."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from ja_solver.cli.common import together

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


def layout_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the options of `read_labels`, gathered in its argument `layout`."""

    @wraps(command)
    def gathered(**arguments: Any) -> Any:
        layout = {name: value for name in _LAYOUT if (value := arguments.pop(name)) not in (None, ())}
        return command(layout=layout, **arguments)

    return together(*_LAYOUT.values())(gathered)
