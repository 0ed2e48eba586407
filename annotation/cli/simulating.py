"""`ja simulate`."""

from pathlib import Path
from typing import Any

import click

import annotation
from ja_solver.cli import common
from ja_solver.formats.plots import save_figure
from ja_solver.formats.saving import TABLE_SUFFIXES


@click.command()
@click.argument("table", type=common.FILE)
@click.option("--target", required=True, metavar="COLUMN", help="The column of true classes.")
@click.option(
    "--kind",
    type=click.Choice(["cluster", "class", "single"], case_sensitive=False),
    default="cluster",
    show_default=True,
    help="The areas of knowledge: clusters (the classes, unless given), the classes, or one for all items.",
)
@click.option("--clusters", metavar="COLUMN", help="The column that gives each item's cluster.")
@click.option("--clusterer", metavar="NAME", help="A scikit-learn clusterer, like KMeans:n_clusters=3.")
@click.option("--annotators", type=int, help="How many.  [default: one for each cluster, or 5 for a single one]")
@click.option("--accuracy", metavar="RANGES", help="one_hot, equidistant, a range like 0.6-0.9, or a table of ranges.")
@click.option("--per-item", type=int, help="The annotators drawn for each item.  [default: all]")
@click.option("--difficulty", default="0", metavar="NUMBER|COLUMN", help="From 0 to 1, where everyone guesses.")
@click.option(
    "--learning", type=float, default=0, help="From -1, tiring until they guess, to 1, until they are perfect."
)
@click.option("--spammers", type=int, default=0, help="How many of the annotators only guess.")
@click.option("--adversaries", type=int, default=0, help="How many avoid the label that they believe.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@click.option("--save-gold", type=common.FILE, metavar="TABLE", help="Save the true labels, for --gold.")
@click.option("--plot", type=common.FILE, metavar="FILE", help="Save the plots as .png, .svg or .pdf.")
@common.json_option
@common.output_option
def simulate(
    table: Path, save_gold: Path | None, plot: Path | None, as_json: bool, output: Path | None, **options: Any
) -> None:
    """Simulate annotators who know some areas better than others.

    TABLE has a row for each item. -o saves the labels, ready for ja annotate and ja filter replay.
    """
    common.check_outputs(output, (save_gold, TABLE_SUFFIXES), plot=plot)
    result = annotation.simulate(table, **options)
    if plot:
        save_figure(result.plot(), plot)
    if save_gold:
        result.save_gold(save_gold)
    common.finish(result, as_json, output)
