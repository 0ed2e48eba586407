"""`ja filter` and its commands."""

from pathlib import Path
from typing import Any, NoReturn

import click

import filtering
from annotation.cli import layout_options
from filtering.comparison import VARIABLES
from ja_solver.cli import common

# Numbers stay text here, so that 5% and 1/3 are read as they are in a model's file.
_problem = common.together(
    click.argument("model", type=common.FILE, required=False),
    click.option("--selectivity", metavar="P", help="The share of the items that should pass."),
    click.option("--false-positive", metavar="P", help="The chance of a yes on an item that should fail."),
    click.option("--false-negative", metavar="P", help="The chance of a no on an item that should pass."),
    click.option("--price", metavar="X", help="The price of an answer.  [default: 1]"),
    click.option("--max-error", metavar="P", help="The bound on the share of wrong verdicts."),
)
_max_questions = click.option("--max-questions", metavar="M", help="The most answers for any one item.")
_outputs = common.together(
    click.option("--plot", type=common.FILE, metavar="FILE", help="Draw it as PNG, SVG or PDF."),
    common.json_option,
    common.output_option,
)
_running = common.together(
    click.option("--items", type=common.FILE, metavar="TABLE", help="The items, with their a-priori scores if any."),
    click.option("--seed", type=int, default=0, show_default=True, help="Keep it the same throughout a job."),
    layout_options,
    common.json_option,
    common.output_option,
)


@click.group("filter")
def filter_group() -> None:
    """Plan and run the cheapest crowd strategy for an error budget."""


@filter_group.command(no_args_is_help=True)
@_problem
@_max_questions
@click.option("--max-cost", metavar="X", help="A budget an item; alone, it asks for the least error.")
@click.option("--max-rounds", metavar="R", help="The most rounds for any one item.")
@click.option("--max-expected-rounds", metavar="R", help="The most rounds on average.")
@click.option("--max-item-error", metavar="P", help="No item gets a verdict that is more likely to be wrong.")
@click.option("--max-false-pass", metavar="P", help="Of the items that should fail, the most that pass.")
@click.option("--max-false-fail", metavar="P", help="Of the items that should pass, the most that fail.")
@click.option("--min-precision", metavar="P", help="Of the items that pass, the least that should.")
@click.option("--step", metavar="X", help="Keep beliefs on a grid of log-odds with this step.")
@click.option("--kind", default="optimal", show_default=True, help=", ".join(filtering.KINDS) + ".")
@click.option("--labels", type=common.FILE, metavar="TABLE", help="Estimate the rates from these answers.")
@click.option("--gold", type=common.FILE, metavar="TABLE", help="True labels, on which the error is certified.")
@click.option("--worker-aware", is_flag=True, help="Estimate rates for each worker.")
@click.option("--confidence", metavar="P", help="That of the certificate.  [default: 0.9]")
@click.option("--no-certify", "certify", flag_value=False, default=True, help="Use the gold for the rates only.")
@layout_options
@common.time_limit_option
@_outputs
def plan(model: Path | None, plot: Path | None, as_json: bool, output: Path | None, **options: Any) -> None:
    """Find the cheapest strategy for an error bound.

    The problem is given by the three rates, by MODEL, a TOML file whose keys the options replace, or by --labels.
    Save the strategy with -o FILE.json, for next and replay.
    """
    common.check_outputs(output, plot=plot)
    _finish(filtering.plan(model, **options), plot, as_json, output)


@filter_group.command(no_args_is_help=True)
@_problem
@_max_questions
@click.option("--kinds", help="Some of: " + ", ".join(filtering.KINDS) + ".")
@click.option("--vary", metavar="KEY", help=", ".join(VARIABLES).replace("_", "-") + ".")
@click.option("--values", metavar="X,Y,...", help="The values that it takes.")
@common.time_limit_option
@_outputs
def compare(
    model: Path | None,
    kinds: str | None,
    values: str | None,
    plot: Path | None,
    as_json: bool,
    output: Path | None,
    **options: Any,
) -> None:
    """Compare the kinds of strategy, as one number varies or not."""
    common.check_outputs(output, plot=plot)
    listed = [None if text is None else text.replace(",", " ").split() for text in (kinds, values)]
    result = filtering.compare(model, kinds=listed[0], values=listed[1], **options)
    if plot:
        result.plot(plot)
    common.finish(result, as_json, output)


@filter_group.command()
@click.argument("grid", type=common.FILE)
@_problem
@click.option("--prune", is_flag=True, help="Stop wherever the verdict is settled.")
@_outputs
def evaluate(
    grid: Path, model: Path | None, plot: Path | None, as_json: bool, output: Path | None, **options: Any
) -> None:
    """Give the exact cost and error of a grid.

    GRID has a column for each number of yes and a row for each number of no, as plan -o FILE.csv saves it.
    """
    common.check_outputs(output, plot=plot)
    _finish(filtering.evaluate(grid, model, **options), plot, as_json, output)


@filter_group.command("next")
@click.argument("strategy", type=common.FILE)
@click.argument("answers", type=common.FILE, required=False)
@_running
def next_command(
    strategy: Path, answers: Path | None, layout: dict[str, Any], as_json: bool, output: Path | None, **options: Any
) -> None:
    """Say for each item: pass, fail, or what to ask next.

    ANSWERS has the columns item, annotator and label, with the rows in the order of their arrival.
    """
    common.check_outputs(output)
    common.finish(filtering.next_steps(strategy, answers, **options, **layout), as_json, output)


@filter_group.command()
@click.argument("strategy", type=common.FILE)
@click.argument("labels", type=common.FILE)
@click.option("--gold", type=common.FILE, metavar="TABLE", help="True labels, for the real error.")
@click.option("--shuffle", is_flag=True, help="Take each item's answers in a random order.")
@_running
def replay(
    strategy: Path, labels: Path, layout: dict[str, Any], as_json: bool, output: Path | None, **options: Any
) -> None:
    """Give a strategy's real cost and error on recorded labels."""
    common.check_outputs(output)
    common.finish(filtering.replay(strategy, labels, **options, **layout), as_json, output)


def _finish(result: filtering.Plan, plot: Path | None, as_json: bool, output: Path | None) -> NoReturn:
    if result.strategy is None:
        # A strategy that is in use must not be replaced by none.
        if unsaved := [str(path) for path in (plot, output) if path]:
            click.echo(f"There is no strategy, so nothing was saved to {' or '.join(unsaved)}.", err=True)
        common.finish(result, as_json)
    if plot:
        result.plot(plot)
    common.finish(result, as_json, output)
