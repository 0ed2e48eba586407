"""Options that several `ja prefs` commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from ja_solver.cli.common import FILE, together

_ROLES = {
    "winner": "The column of the preferred item.",
    "loser": "The column of the other one.",
    "left": "The column of one item.",
    "right": "The column of the other one.",
    "label": "The column that says which of those two won.",
    "annotator": "The column of who voted.",
    "weight": "The column of a vote's weight.",
    "list": "For choices from lists: the column of the list.",
    "item": "The column of the item shown.",
    "chosen": "The column that says whether it was chosen.",
}


def commas(kind: Any = click.STRING) -> Callable[[click.Context, click.Parameter, str | None], Any]:
    """The callback of an option whose value is a list."""
    return lambda context, option, text: tuple(
        kind.convert(part.strip(), option, context) for part in (text.split(",") if text else ())
    )


def columns(command: Callable[..., Any]) -> Callable[..., Any]:
    """An option for each role of a column, gathered in the argument `columns`."""

    @wraps(command)
    def gathered(**arguments: Any) -> Any:
        named = {role: name for role in _ROLES if (name := arguments.pop(role)) is not None}
        return command(columns=named, **arguments)

    return together(*(click.option(f"--{role}", metavar="COLUMN", help=text) for role, text in _ROLES.items()))(
        gathered
    )


votes = together(
    click.option("--clean", metavar="RULE", help="Merge a crowd's votes on each pair, by mace or another rule."),
    click.option("--labels", metavar="LEFT,RIGHT[,TIE]", callback=commas(), help="The table's own words for these."),
    columns,
)
items = together(
    click.option("--features", type=FILE, metavar="TABLE", help="Numbers and categories, with id first."),
    click.option("--texts", type=FILE, metavar="TABLE", help="The columns id and text."),
    click.option("--embedding", metavar="MODEL", help="The sentence model for --texts: a name, a folder or none."),
)
by = click.option("--by", metavar="COLUMN", help="Treat each group by itself.")
inducing = click.option("--inducing", type=int, metavar="N", help="The most inducing points.  [default: 500]")
inference = together(
    click.option("--optimise", "--optimize", "optimise", is_flag=True, help="Learn a length-scale for each feature."),
    click.option(
        "--inference",
        type=click.Choice(["auto", "full", "svi"], case_sensitive=False),
        default="auto",
        help="On all votes at once, or stochastic in batches.",
    ),
    click.option("--steps", default=200, show_default=True, help="The number of batches for svi."),
    click.option("--batch-size", default=1000, show_default=True, help="The votes in each."),
)
strategy = click.option("--strategy", metavar="NAME", help="information (the default), uncertainty, best or random.")
top = click.option("--top", type=click.IntRange(min=1), metavar="N", help="Seek the best N items.")
batch = click.option("--batch", default=2, show_default=True, help="The pairs to ask at a time.")
seed = click.option("--seed", type=click.IntRange(min=0), default=0, help="Settles equally good pairs.")
plot = click.option("--plot", type=FILE, metavar="FILE", help="Draw the curves as .png, .svg or .pdf.")
