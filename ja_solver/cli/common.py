"""What every command shares: options, progress on standard error, and printing or saving a result."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, NoReturn

import click

from ja_solver.errors import InputError, import_extra
from ja_solver.formats import load, save
from ja_solver.formats.draft import CELLS, DIRECTIONS
from ja_solver.formats.plots import PLOT_SUFFIXES
from ja_solver.formats.saving import RESULT_SUFFIXES, check_output, to_json
from ja_solver.model import Profile
from ja_solver.report import Reportable, printable
from ja_solver.solve import listening

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LOG_LINES = 5.0
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# Readers report a missing file themselves, in the same words from Python and from here.
FILE = click.Path(path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
output_option = click.option("-o", "--output", type=FILE, metavar="FILE", help="Save, by the file's extension.")
time_limit_option = click.option(
    "--time-limit", type=click.FloatRange(min=0), metavar="SECONDS", help="Stop then, with the best so far."
)
tie_break_option = click.option(
    "--tie-break",
    type=click.Choice(["lex"], case_sensitive=False),
    help="Keep only the outcome whose judgment string is largest.",
)
_READING = (
    click.option("--profile", type=FILE, metavar="TABLE", help="Ballots that replace those of FILE."),
    click.option(
        "--require", "outcome_constraints", multiple=True, metavar="FORMULA", help="A constraint on the outcome."
    ),
    click.option(
        "--unranked",
        type=click.Choice(["last", "abstain"], case_sensitive=False),
        help="What a voter's unranked alternatives mean.  [default: last]",
    ),
    click.option("--drop-invalid", is_flag=True, help="Leave irrational ballots out, and count them."),
    click.option(
        "--voters-in", type=click.Choice(DIRECTIONS, case_sensitive=False), help="For an ambiguous table of rankings."
    ),
    click.option(
        "--cells",
        type=click.Choice(CELLS, case_sensitive=False),
        help="What such a table holds; the highest of scores is best.",
    ),
)


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the options of `load`, gathered in its argument `reading`."""

    @wraps(command)
    def gathered(**arguments: Any) -> Any:
        names = ("profile", "outcome_constraints", "unranked", "drop_invalid", "voters_in", "cells")
        reading = {name: arguments.pop(name) for name in names}
        return command(reading=reading, **arguments)

    return together(*_READING)(gathered)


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


def load_for(file: Path, reading: dict[str, Any], output: Path | None) -> Profile:
    """The profile, once it is known that the result can be saved."""
    profile = load(file, **reading)
    if output:
        check_output(output)
    return profile


def finish(result: Reportable, as_json: bool, output: Path | None = None) -> NoReturn:
    """Save the result if asked, print it, and exit with its status."""
    context = click.get_current_context()
    context.meta.get("progress", ExitStack()).close()
    try:
        if output:
            save(result, output)
    finally:
        _print(to_json(result) if as_json else result.report().text())
    context.exit(result.exit_status)


def _print(text: str) -> None:
    try:
        click.echo(text)
    except OSError as error:
        # Python would complain again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A closed pipe only means that the reader has seen enough.
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot print the result: {error.strerror}.") from None


@contextmanager
def showing_progress() -> Iterator[None]:
    """After a quiet second, show progress: one live line on a terminal, and otherwise a line now and then."""
    due, status, announced = time.monotonic() + _QUIET_SECONDS, None, set()
    display = click.get_current_context().meta["progress"] = ExitStack()

    def listen(message: str, announce: bool) -> None:
        nonlocal due, status
        if announce and message not in announced:
            announced.add(message)
            click.echo(printable(message), err=True)
        if announce or time.monotonic() < due:
            return
        if not sys.stderr.isatty():
            due = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES
            click.echo(printable(message), err=True)
            return
        from rich.console import Console
        from rich.text import Text

        due = time.monotonic() + 0.1
        status = status or display.enter_context(Console(stderr=True).status(""))
        status.update(Text(printable(message)))

    with display, listening(listen):
        yield
