"""`ja agreement` and `ja features`."""

from pathlib import Path
from typing import Any

import click

import annotation
from annotation.cli.options import layout_options
from ja_solver.cli import common
from ja_solver.formats.plots import save_figure
from ja_solver.formats.saving import TABLE_SUFFIXES


@click.command()
@click.argument("labels", type=common.FILE)
@click.option(
    "--level",
    type=click.Choice(["nominal", "ordinal", "interval", "ratio"], case_sensitive=False),
    default="nominal",
    show_default=True,
    help="The level of measurement for alpha.",
)
@click.option("--order", metavar="A,B,C", help="Labels that are no numbers, from lowest to highest.")
@click.option("--gold", type=common.FILE, metavar="TABLE", help="True labels, to measure accuracy by.")
@click.option("--expert", metavar="NAME", help="The annotator whose labels are the true ones.")
@click.option("--only", multiple=True, metavar="NAME", help="Keep this annotator; give it twice for one pair.")
@click.option("--confidence", type=float, default=0.95, show_default=True, help="That of the intervals.")
@layout_options
@common.json_option
@common.output_option
def agreement(
    labels: Path, order: str | None, layout: dict[str, Any], as_json: bool, output: Path | None, **options: Any
) -> None:
    """Measure how well annotators agree.

    LABELS is any input of ja annotate.
    """
    common.check_outputs(output)
    scale = None if order is None else [name.strip() for name in order.split(",")]
    common.finish(annotation.agreement(labels, order=scale, **options, **layout), as_json, output)


@click.command()
@click.argument("table", type=common.FILE)
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="A column that is no feature.")
@click.option("--bins", type=int, default=10, show_default=True, help="For numbers with many values.")
@click.option("--categorical", multiple=True, metavar="COLUMN", help="A column of numbers that are only codes.")
@click.option("--tree/--no-tree", default=None, help="Cross-validate a decision tree.  [default: for small tables]")
@click.option("--folds", type=int, default=10, show_default=True, help="For the tree.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="For the folds.")
@click.option(
    "--cleaned", type=common.FILE, metavar="TABLE", help="Save TABLE without constant and duplicate features."
)
@click.option("--plot", type=common.FILE, metavar="FILE", help="Save the sorted plots as .png, .svg or .pdf.")
@common.json_option
@common.output_option
def features(
    table: Path, cleaned: Path | None, plot: Path | None, as_json: bool, output: Path | None, **options: Any
) -> None:
    """Find the features that say most about a target.

    TABLE has a row for each instance and a column for each feature.
    """
    common.check_outputs(output, (cleaned, TABLE_SUFFIXES), plot=plot)
    result = annotation.features(table, **options)
    if plot:
        save_figure(result.plot(), plot)
    if cleaned:
        result.save_cleaned(cleaned)
    common.finish(result, as_json, output)
