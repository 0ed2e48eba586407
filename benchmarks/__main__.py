"""Run benchmarks and rewrite their pages.

A topic is a module here with a function `measure` that yields tables and paragraphs. Its docstring is the
page's title and method.
"""

import os
import pkgutil
import platform
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import ROOT, Missing
from ja_solver.report import Table

FOLDER = Path(__file__).parent
TOPICS = [
    module.name
    for module in pkgutil.iter_modules([str(FOLDER)])
    if not module.ispkg and "\ndef measure(" in (FOLDER / f"{module.name}.py").read_text(encoding="utf-8")
]


def markdown(part: Table | str) -> str:
    if isinstance(part, str):
        return part
    rows = [part.header, ["---"] * len(part.header), *part.rows]
    lines = ["| " + " | ".join(_cell(cell) for cell in row) + " |" for row in rows]
    return "\n".join([f"## {part.title}\n", *lines] if part.title else lines)


def _cell(value: object) -> str:
    if isinstance(value, float) and 0 < abs(value) < 1000:
        return f"{float(f'{value:.3g}'):g}"
    return Table.cell(value).replace("|", "\\|")


@click.command()
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
@click.option("--print-only", is_flag=True, help="Leave the pages as they are.")
def main(topics: tuple[str, ...], print_only: bool) -> None:
    """Measure the TOPICS, or all of them. Run nothing else meanwhile."""
    # Commands are timed as users run them, from cached bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for topic in topics or TOPICS:
        module = import_module(f"benchmarks.{topic}")
        machine = (
            f"{os.cpu_count()} {platform.machine()} cores, {platform.system()}, Python {platform.python_version()}"
        )
        page = [
            f"# {module.__doc__.strip()}",
            f"From `uv run --group peers python -m benchmarks {topic}` on {machine}.",
        ]
        try:
            for part in module.measure():
                page.append(markdown(part))
                click.echo(page[-1] + "\n")
        except Missing as reason:
            click.echo(f"Skipped {topic}: {reason}.", err=True)
            continue
        if not print_only:
            (ROOT / "docs/benchmarks" / f"{topic}.md").write_text("\n\n".join(page) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
