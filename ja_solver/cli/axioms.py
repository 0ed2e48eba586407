"""The commands about axioms and agendas."""

from pathlib import Path
from typing import Any

import click

import ja_solver
from ja_solver.cli import common
from ja_solver.formats import suffix
from ja_solver.formats.saving import RESULT_SUFFIXES, check_output
from ja_solver.report import Table, printable

file_argument = click.argument("file", type=common.FILE)


@click.command()
@file_argument
@click.option("--rule", required=True, help="See ja rules.")
@click.option("--axiom", required=True, help="See ja axioms.")
@click.option("--voters", metavar="N|2-7|odd", help="The numbers of voters to check.  [default: any]")
@click.option("--examples", type=click.IntRange(min=1), default=1, metavar="N", help="How many counterexamples.")
@click.option(
    "--method",
    type=click.Choice(["auto", "sat", "counts", "enumeration"], case_sensitive=False),
    default="auto",
    help="Use one method alone.",
)
@common.tie_break_option
@common.time_limit_option
@common.reading_options
@common.json_option
@common.output_option
def verify(
    file: Path,
    rule: str,
    axiom: str,
    voters: str | None,
    examples: int,
    method: str,
    tie_break: str | None,
    time_limit: float | None,
    reading: dict[str, Any],
    as_json: bool,
    output: Path | None,
) -> None:
    """Does a rule meet an axiom on this agenda? If not, show a counterexample.

    The ballots of FILE are not used. With --profile, only that profile is checked; it may be FILE itself.
    With -o FILE.toml, each profile of a counterexample is saved as a scenario.
    """
    profile = ja_solver.load(file, **reading)
    if output:
        check_output(output, (".toml", *RESULT_SUFFIXES))
    given = profile if reading["profile"] else None
    options: dict[str, Any] = {"profile": given, "examples": examples, "method": method}
    result = ja_solver.verify(profile.agenda, rule, axiom, voters, tie_break, time_limit, **options)
    if output and suffix(output) == ".toml":
        _save_scenarios(result, output)
        output = None
    common.finish(result, as_json, output)


def _save_scenarios(result: Any, path: Path) -> None:
    """The first profile goes to the path, and the others beside it, under numbered names that no file has yet."""
    saved: list[Path] = []
    numbered = (path.with_name(f"{path.stem}-{number}{path.suffix}") for number in range(2, 10**9))
    for number, example in enumerate(result.examples, 1):
        for vote, profile in zip(example.votes, example.profiles(), strict=True):
            saved.append(next(other for other in numbered if not other.exists()) if saved else path)
            rule = f"{result.rule} --tie-break {result.tie_break}" if result.tie_break else result.rule
            title = f"Counterexample {number} to {result.axiom} for --rule {rule}. {vote.title}".strip()
            ja_solver.convert(profile, saved[-1], title=title)
    message = f"Saved {', '.join(map(str, saved))}." if saved else f"There is no counterexample to save as {path}."
    click.echo(printable(message), err=True)


@click.command()
@file_argument
@click.option("--axioms", required=True, metavar="A,B,C", help="See ja axioms.")
@click.option("--voters", required=True, metavar="N", help="The number of voters.")
@click.option("--count", is_flag=True, help="Count the rules.")
@click.option(
    "--method",
    type=click.Choice(["auto", "sat"], case_sensitive=False),
    default="auto",
    help="sat searches even where a known rule or a theorem answers.",
)
@common.time_limit_option
@common.reading_options
@common.json_option
@common.output_option
def synthesize(
    file: Path,
    axioms: str,
    voters: Any,
    count: bool,
    method: str,
    time_limit: float | None,
    reading: dict[str, Any],
    as_json: bool,
    output: Path | None,
) -> None:
    """Find a rule that meets the axioms, or prove that there is none.

    If FILE has a complete ballot for each of the voters, the rule is run on them.
    """
    profile = common.load_for(file, reading, output)
    common.finish(ja_solver.synthesize(profile, axioms, voters, count, time_limit, method=method), as_json, output)


@click.command()
@file_argument
@click.option("--voters", metavar="N", help="Find the safe quotas for so many.  [default: those of FILE]")
@click.option("--graph", type=common.FILE, metavar="PICTURE", help="Draw the entailments: .png, .svg or .pdf.")
@common.time_limit_option
@common.reading_options
@common.json_option
@common.output_option
def inspect(
    file: Path,
    voters: Any,
    graph: Path | None,
    time_limit: float | None,
    reading: dict[str, Any],
    as_json: bool,
    output: Path | None,
) -> None:
    """Show the properties of an agenda, and what the theorems say of it."""
    from ja_solver.formats.plots import PLOT_SUFFIXES

    profile = common.load_for(file, reading, output)
    if graph:
        check_output(graph, PLOT_SUFFIXES)
    result = ja_solver.inspect(profile, voters, time_limit)
    if graph:
        from ja_solver.formats.entailments import draw_entailments

        draw_entailments(result, graph)
    common.finish(result, as_json, output)


@click.command()
def axioms() -> None:
    """List the axioms."""
    click.echo(Table(["axiom", "reading"], [[axiom.name, axiom.reading] for axiom in ja_solver.AXIOMS.values()]).text())
