"""The `ja prefs` commands."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import prefs
from ja_solver.cli import common
from ja_solver.errors import InputError
from ja_solver.formats.files import suffix
from ja_solver.formats.saving import RESULT_SUFFIXES
from ja_solver.solve import running
from prefs.cli import options

pairs_argument = click.argument("pairs", type=common.FILE)
model_argument = click.argument("model", type=common.FILE)
printing = common.together(common.json_option, common.output_option)


@click.group("prefs")
def prefs_group() -> None:
    """Learn and rank from pairwise choices.

    PAIRS has the columns winner and loser, or left, right and label.
    """


@prefs_group.command()
@pairs_argument
@options.items
@click.option("--model", metavar="NAME", help="gppl (the default with features), bradley-terry or pagerank.")
@click.option("--prior", type=common.FILE, metavar="MODEL", help="An earlier model, which these votes update.")
@click.option("--prior-std", type=float, help="The spread of bradley-terry scores before any vote.")
@options.inducing
@options.inference
@options.by
@options.votes
@click.option("--time-limit", type=click.FloatRange(min=0), metavar="SECONDS", help="Give up then.")
@common.json_option
@click.option("-o", "--output", type=common.FILE, metavar="FILE", help="Save the model (.npz), or its scores.")
def fit(pairs: Path, time_limit: float | None, as_json: bool, output: Path | None, **arguments: Any) -> None:
    """Score each item, with its uncertainty."""
    saves_model = output is not None and suffix(output) == ".npz"
    if saves_model and (arguments["by"] or str(arguments["model"]).lower() == "pagerank"):
        raise InputError("with --by or pagerank there is no one model to save. Save the scores, as .csv or .json.")
    common.check_outputs(None, (output, (".npz", *RESULT_SUFFIXES)))
    with running(time_limit):
        model = prefs.fit(pairs, **arguments)
        model.to_dict()  # The uncertainty is worked out at its first use, and falls under the time limit too.
    if saves_model:
        model.save(output)
    common.finish(model, as_json, None if saves_model else output)


@prefs_group.command()
@model_argument
@options.items
@click.option("--pairs", type=common.FILE, metavar="PAIRS", help="Pairs to give probabilities for.")
@options.columns
@printing
def predict(model: Path, as_json: bool, output: Path | None, **arguments: Any) -> None:
    """Score new items, or give the probability that one beats another."""
    _answer(lambda: prefs.load(model).predict(**arguments), as_json, output)


@prefs_group.command()
@pairs_argument
@click.option("--constraints", type=common.FILE, metavar="FILE", help='TOML, like constraints = ["above(a, b)"].')
@click.option("--require", multiple=True, metavar="FORMULA", help="One more constraint.")
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="The most ties to list.")
@click.option("--all", "list_all", is_flag=True, help="List every tied order.")
@click.option("--cycles", default=10, show_default=True, help="The most cycles to show.")
@common.tie_break_option
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="Stop then, with the best so far; inf never stops.",
)
@options.by
@options.votes
@printing
def rank(
    pairs: Path,
    constraints: Path | None,
    require: tuple[str, ...],
    limit: int,
    list_all: bool,
    as_json: bool,
    output: Path | None,
    **arguments: Any,
) -> None:
    """Find the exact consensus order, and the cycles that it has to break.

    PAIRS may also be a model (.npz), whose probabilities then stand in for votes.
    """
    from prefs.consensus.ranking import read_constraints

    formulas = [*read_constraints(constraints or ()), *require]
    _answer(lambda: prefs.rank(pairs, formulas, limit=None if list_all else limit, **arguments), as_json, output)


@prefs_group.command("next")
@model_argument
@options.batch
@options.strategy
@options.top
@options.items
@click.option("--pairs", type=common.FILE, metavar="PAIRS", help="The only pairs that may be asked.")
@click.option("--repeat", is_flag=True, help="Allow pairs that have a vote already.")
@options.seed
@printing
def next_pairs(model: Path, as_json: bool, output: Path | None, **arguments: Any) -> None:
    """Choose the pairs whose answers would help most."""
    _answer(lambda: prefs.next_pairs(model, **arguments), as_json, output)


@prefs_group.command()
@click.argument("items", type=common.FILE)
@click.option("-o", "--output", type=common.FILE, required=True, metavar="PAIRS", help="The answers, as .csv or .tsv.")
@click.option("--question", default="Which is better?", show_default=True, help="What to ask.")
@click.option("--count", type=click.IntRange(min=1), metavar="N", help="Stop when the file has N answers.")
@click.option("--annotator", metavar="NAME", help="Who is answering.")
@options.strategy
@options.top
@click.option("--by", metavar="COLUMN", help="Compare only items of the same group.")
@click.option("--features", type=common.FILE, metavar="TABLE", help="Learn from these, and not from the texts.")
@click.option("--embedding", metavar="MODEL", default="none", show_default=True, help="A sentence model.")
@options.seed
def label(items: Path, output: Path, question: str, count: int | None, **arguments: Any) -> None:
    """Ask a person, pair by pair. Each answer is saved at once; run it again to resume.

    ITEMS has the columns id and text.
    """
    from prefs.active.labelling import Session
    from prefs.cli.terminal import interview

    session = Session(items, output, **arguments)
    click.get_current_context().meta["progress"].close()
    interview(session, question, count)


@prefs_group.command()
@pairs_argument
@options.items
@click.option("--fold-by", metavar="COLUMN", help="Leave out each of its groups in turn.")
@click.option("--folds", default=5, show_default=True, help="Without that, the number of random folds.")
@click.option("--test", type=common.FILE, metavar="PAIRS", help="Other votes to test on.")
@click.option("--gold", type=common.FILE, metavar="TABLE", help="The columns id and score, for the correlations.")
@click.option("--lower-is-better", is_flag=True, help="In the gold scores.")
@click.option("--models", metavar="NAMES", callback=options.commas(), help="gppl,length (the default),svm,gpc; or all.")
@click.option("--length-column", metavar="COLUMN", help="The feature of the length baseline.")
@click.option("--inducing", metavar="N,N,...", callback=options.commas(click.INT), help="Run gppl with each number.")
@options.plot
@options.inference
@options.votes
@common.time_limit_option
@printing
def evaluate(pairs: Path, plot: Path | None, as_json: bool, output: Path | None, **arguments: Any) -> None:
    """Cross-validate a model beside its baselines."""
    if plot and not arguments["inducing"]:
        raise InputError("the plot shows accuracy and time against inducing points. Give --inducing 20,100,500.")
    _answer(lambda: prefs.evaluate(pairs, **arguments), as_json, output, plot)


@prefs_group.command()
@pairs_argument
@options.items
@click.option("--strategies", metavar="NAMES", callback=options.commas(), help="Which to run beside random.")
@click.option("--budget", default=100, show_default=True, help="The labels that each run may ask for.")
@options.batch
@options.top
@click.option("--by", metavar="COLUMN", help="Learn within each of its groups.")
@click.option("--fold-by", metavar="COLUMN", help="Learn from the other groups, and test on each in turn.")
@click.option("--repeats", default=1, show_default=True, help="The runs for each group.")
@options.inducing
@options.seed
@options.plot
@options.votes
@common.time_limit_option
@printing
def simulate(pairs: Path, plot: Path | None, as_json: bool, output: Path | None, **arguments: Any) -> None:
    """Replay recorded votes, for the learning curve of each way to choose pairs."""
    _answer(lambda: prefs.simulate(pairs, **arguments), as_json, output, plot)


def _answer(work: Callable[[], Any], as_json: bool, output: Path | None, plot: Path | None = None) -> None:
    """Do the work once it is known that its result can be saved."""
    common.check_outputs(output, plot=plot)
    result = work()
    if plot:
        result.plot(plot)
    common.finish(result, as_json, output)
