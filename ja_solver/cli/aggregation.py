"""The commands that run rules on a profile."""

from pathlib import Path
from typing import Any

import click

import ja_solver
from ja_solver.cli import common
from ja_solver.formats.files import check_writable
from ja_solver.report import Report, Table
from ja_solver.rules import RULES, get_rule
from ja_solver.solve import running

file_argument = click.argument("file", type=common.FILE)
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Jobs at once.  [default: one for each core]"
)
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run the jobs on this Dask cluster.")


@click.command()
@click.argument("files", metavar="FILE...", type=common.FILE, nargs=-1, required=True)
@click.option("--rule", default="kemeny", show_default=True, help="One rule, or several with commas; see ja rules.")
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="The most ties to list.")
@click.option("--all", "list_all", is_flag=True, help="List every tied outcome.")
@common.tie_break_option
@common.time_limit_option
@common.reading_options
@jobs_option
@scheduler_option
@click.option("--certificate", type=common.FILE, metavar="FILE", help="Save a proof that the outcome is optimal.")
@common.json_option
@common.output_option
def aggregate(
    files: tuple[Path, ...],
    rule: str,
    limit: int,
    list_all: bool,
    tie_break: str | None,
    time_limit: float | None,
    reading: dict[str, Any],
    jobs: int | None,
    scheduler: str | None,
    certificate: Path | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Compute the outcomes of a rule.

    FILE is a scenario, a table of rankings, a PrefLib file, .jagg, .lp or DIMACS .cnf.

    A folder or several files give one table, computed on all cores, with the time limit for each file and rule.
    With -o, results are saved as they finish, and a rerun skips those that are done.
    """
    names, most = rule.split(","), None if list_all else limit
    is_batch = len(files) > 1 or files[0].is_dir() or scheduler is not None
    if certificate and (is_batch or len(names) > 1):
        raise click.UsageError("--certificate takes one file and one rule.")
    if certificate and output and certificate.resolve() == output.resolve():
        raise click.UsageError("--certificate and -o need different files.")
    if is_batch or (jobs and not certificate):
        from ja_solver.batch import aggregate_files

        where: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "output": output}
        common.finish(aggregate_files(files, names, most, tie_break, time_limit, **where, **reading), as_json)
    chosen = [get_rule(name) for name in names]
    profile = common.load_for(files[0], reading, output)
    if certificate:
        check_writable(certificate)
        with running(time_limit):
            certified = ja_solver.certify(ja_solver.aggregate(profile, chosen[0], most, tie_break), certificate)
        common.finish(certified, as_json, output)
    both = ja_solver.compare(profile, chosen, most, tie_break, time_limit)
    common.finish(both if len(chosen) > 1 else both.results[0], as_json, output)


@click.command()
@file_argument
@click.argument("formula")
@click.option("--rule", default="kemeny", show_default=True, help="See ja rules.")
@common.tie_break_option
@common.time_limit_option
@common.reading_options
@common.json_option
@common.output_option
def accepts(
    file: Path,
    formula: str,
    rule: str,
    tie_break: str | None,
    time_limit: float | None,
    reading: dict[str, Any],
    as_json: bool,
    output: Path | None,
) -> None:
    """Does a formula hold in all, some or none of the outcomes?"""
    profile = common.load_for(file, reading, output)
    common.finish(ja_solver.accepts(profile, formula, rule, tie_break, time_limit), as_json, output)


@click.command()
@click.argument("file", type=common.FILE, required=False)
@click.option("--certificate", type=common.FILE, metavar="FILE", help="Check this proof of optimality instead.")
@common.time_limit_option
@common.reading_options
@common.json_option
@common.output_option
def check(
    file: Path | None,
    certificate: Path | None,
    time_limit: float | None,
    reading: dict[str, Any],
    as_json: bool,
    output: Path | None,
) -> None:
    """Are the ballots and the majority consistent? If not, why?

    With --certificate: does it prove its outcome optimal, for the ballots that it holds and for those of FILE?
    """
    if certificate and (file or not any(reading.values())):
        given = common.load_for(file, reading, output) if file else None
        common.finish(ja_solver.check_certificate(certificate, given), as_json, output)
    if file is None:
        raise click.UsageError("give the FILE to check.")
    profile = common.load_for(file, reading | {"drop_invalid": True}, output)
    common.finish(ja_solver.check(profile, time_limit), as_json, output)


@click.command()
@file_argument
@click.option("-o", "--output", type=common.FILE, required=True, help="A scenario (.toml), .cnf or .wcnf.")
@click.option("--rule", default="kemeny", show_default=True, help="The objective of a .wcnf file.")
@common.reading_options
def convert(file: Path, output: Path, rule: str, reading: dict[str, Any]) -> None:
    """Write a scenario, or DIMACS for an outside solver."""
    profile = ja_solver.load(file, **reading)
    ja_solver.convert(profile, output, rule)
    click.echo(Report([*profile.notes, f"Saved {output}."]).text(), err=True)


@click.command()
def rules() -> None:
    """List the aggregation rules."""
    click.echo(Table(["rule", "outcomes"], [[rule.name, rule.summary] for rule in RULES.values()]).text())
