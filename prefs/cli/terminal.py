"""The conversation of `ja prefs label`."""

import signal
import sys

import click
from rich.console import Console
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from ja_solver.errors import plural
from ja_solver.report import printable
from ja_solver.solve import listening
from prefs.active.labelling import Session

_KEYS = {
    **dict.fromkeys(["1", "l", "left"], "left"),
    **dict.fromkeys(["2", "r", "right"], "right"),
    **dict.fromkeys(["t", "=", "tie"], "tie"),
    **{key: word for word in ("skip", "undo", "quit") for key in (word, word[0])},
}
_HELP = "1 left, 2 right, t tie, s skip, u undo, q quit"


def interview(session: Session, question: str, count: int | None) -> None:
    """Ask until the person quits, the input ends, the file has `count` answers or no pair is left."""
    console, again = Console(), None
    try:
        with listening(None):
            while (answered := session.count()) < (count or sys.maxsize):
                if (pair := again or session.question()) is None:
                    click.echo("Every pair has been asked.")
                    break
                _show(console, [session.texts[item] for item in pair], f"{answered + 1}. {question}")
                answer, again = _ask(), None
                if answer == "quit":
                    break
                if answer != "undo":
                    session.record(*pair, None if answer == "skip" else answer)
                elif (again := session.undo()) is None:
                    click.echo("There is nothing to undo.")
    finally:
        click.echo(printable(f"{session.path} has {plural(session.count(), 'answer')}. The same command resumes."))


def _show(console: Console, texts: list[str], title: str) -> None:
    grid = Table.grid(expand=True)
    for _ in texts:
        grid.add_column(ratio=1)
    shown = (Text(printable(text.expandtabs())) for text in texts)
    grid.add_row(*(Panel(text, title=side) for text, side in zip(shown, ("1 left", "2 right"), strict=True)))
    console.print(Text(f"\n{printable(title)}", "bold"), grid)


def _ask() -> str:
    # polars, once imported, makes the system go on waiting for input after Ctrl-C. Setting the handler undoes that.
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
    while True:
        click.echo(f"{_HELP}: ", nl=False)
        if not (line := sys.stdin.readline()):
            click.echo()
            return "quit"
        if answer := _KEYS.get(line.strip().lower()):
            return answer
