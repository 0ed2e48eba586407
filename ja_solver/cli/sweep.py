"""The command that checks many rules against many axioms."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

import ja_solver
from ja_solver.cli import common
from ja_solver.cli.aggregation import file_argument, jobs_option, scheduler_option
from ja_solver.report import Report, Reportable


@click.command()
@file_argument
@click.option("--rules", "--rule", required=True, metavar="R,S", help="Names with commas, or all; see ja rules.")
@click.option("--axioms", "--axiom", required=True, metavar="A,B", help="Likewise.")
@click.option("--voters", metavar="2-7", help="A verdict for each number; or one for all odd ones.  [default: any]")
@click.option(
    "--samples",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Also estimate how often each axiom fails, from N random profiles.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Of those profiles.  [default: 0]")
@common.tie_break_option
@common.time_limit_option
@jobs_option
@scheduler_option
@click.option(
    "--counterexamples", type=common.FILE, metavar="FOLDER", help="Save them here.  [default: beside the output]"
)
@click.option("--latex", is_flag=True, help="Print the tables as LaTeX.")
@common.json_option
@common.output_option
def sweep(file: Path, latex: bool, as_json: bool, **options: Any) -> None:
    """Check each rule against each axiom, for each number of voters.

    Only the agenda of FILE is used. The jobs run on all cores, and the time limit is for each of them.
    With -o, results and counterexamples are saved as they finish, and a rerun skips those that are done.
    """
    if latex and as_json:
        raise click.UsageError("choose one of --latex and --json.")
    result = ja_solver.sweep(ja_solver.load(file, drop_invalid=True), **options)
    common.finish(_Latex(result) if latex else result, as_json)


@dataclass(frozen=True, repr=False)
class _Latex(Reportable):
    """A result that prints as its own LaTeX source."""

    result: Reportable

    @property
    def exit_status(self) -> int:
        return self.result.exit_status

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict()

    def report(self) -> Report:
        return Report([self.result.report().latex()])
