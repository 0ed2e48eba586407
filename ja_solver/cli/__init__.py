"""The `ja` command. Each subcommand is imported only when it is run or listed."""

import gc
import os
import sys
import threading
from importlib import import_module
from inspect import cleandoc
from io import TextIOWrapper
from typing import Any

import click

from ja_solver.errors import InputError, suggestion
from ja_solver.report import printable
from ja_solver.solve.control import COMPILER_THREAD, Stopped, exit_status

_OWN = {
    "aggregate": "ja_solver.cli.aggregation:aggregate",
    "accepts": "ja_solver.cli.aggregation:accepts",
    "check": "ja_solver.cli.aggregation:check",
    "inspect": "ja_solver.cli.axioms:inspect",
    "verify": "ja_solver.cli.axioms:verify",
    "synthesize": "ja_solver.cli.axioms:synthesize",
    "sweep": "ja_solver.cli.sweep:sweep",
    "rules": "ja_solver.cli.aggregation:rules",
    "axioms": "ja_solver.cli.axioms:axioms",
    "convert": "ja_solver.cli.aggregation:convert",
}


def _commands() -> dict[str, str]:
    """Those of the engine, then those that packages add under the entry point `ja_solver.commands`."""
    from importlib.metadata import entry_points

    return _OWN | {entry.name: entry.value for entry in entry_points(group="ja_solver.commands")}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_commands())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (target := _OWN.get(cmd_name) or _commands().get(cmd_name)) is None:
            ctx.fail(f"no such command {cmd_name!r}. {suggestion(cmd_name, _commands())}")
        module, _, name = target.partition(":")
        command: click.Command = getattr(import_module(module), name)
        command.short_help = command.short_help or cleandoc(command.help or "").partition("\n\n")[0]
        return command

    def invoke(self, ctx: click.Context) -> Any:
        from ja_solver.cli.common import showing_progress
        from ja_solver.formats.files import protecting_inputs

        try:
            with protecting_inputs(), showing_progress():
                return super().invoke(ctx)
        except InputError as error:
            message, status = str(error), 2
        except MemoryError:
            message, status = "this input needs more memory than there is.", 2
        except KeyboardInterrupt:
            message, status = "interrupted.", 130
        except Stopped as stop:
            message, status = (f"stopped ({stop.reason}) before there was an answer.", exit_status(stop.reason) or 3)
        click.echo(f"Error: {printable(message)}", err=True)
        raise click.exceptions.Exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="ja-solver")
def cli() -> None:
    """Exact judgment aggregation, and the same logic for crowd labels and pairwise choices.

    Exit status: 0 answered, 1 the answer is no, 2 bad input, 3 still open, 130 interrupted.
    """


def main() -> None:
    """Run the command line as a program."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # On Windows a redirected stream has the local code page, which lacks many names and the lines of tables.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        cli(prog_name="ja")
    except SystemExit as ending:
        _finish_compiling(interrupted=ending.code == 130)
        raise
    finally:
        # Looking for cycles among numba's objects on the way out would take a third of a short run.
        gc.freeze()


def _finish_compiling(interrupted: bool) -> None:
    """A time limit that is shorter than the compilation would otherwise keep every later run slow too."""
    for thread in threading.enumerate():
        if thread.name.startswith(COMPILER_THREAD):
            try:
                thread.join(0.1)
                if thread.is_alive() and not interrupted:
                    click.echo("The result is final. Finishing the compilation; Ctrl-C skips that.", err=True)
                    thread.join()
            except KeyboardInterrupt:
                interrupted = True
            if interrupted:
                # Python would wait for the thread.
                os._exit(130)
