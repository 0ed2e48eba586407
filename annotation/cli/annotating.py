"""`ja annotate`."""

import re
from pathlib import Path
from typing import Any

import click

import annotation
from annotation.cli.options import layout_options
from ja_solver.cli import common
from ja_solver.errors import InputError
from ja_solver.formats.saving import TABLE_SUFFIXES, save_table

tie_break_option = click.option(
    "--tie-break",
    type=click.Choice(["first", "last"], case_sensitive=False),
    help="Give a tied item its first or last label in sorted order.",
)


@click.command()
@click.argument("labels", type=common.FILE)
@click.option(
    "--rule",
    default="auto",
    show_default=True,
    help="auto, plurality, diff, rat, com, inv, greedy:T, agreement, dawid-skene, mace, bwa or ebcc; "
    "several with commas, or all, to compare them.",
)
@click.option("--gold", type=common.FILE, metavar="TABLE", help="True labels that only score the result.")
@click.option("--known", type=common.FILE, metavar="TABLE", help="True labels that are kept, and guide the rule.")
@click.option("--constraints", type=common.FILE, metavar="FILE", help="The logic that the labels must obey.")
@tie_break_option
@common.time_limit_option
@layout_options
@click.option("--save-annotators", type=common.FILE, metavar="TABLE", help="Save every annotator's figures.")
@common.json_option
@common.output_option
def annotate(
    labels: Path,
    rule: str,
    layout: dict[str, Any],
    save_annotators: Path | None,
    as_json: bool,
    output: Path | None,
    **options: Any,
) -> None:
    """Turn crowd labels into a gold standard.

    LABELS is a table with the columns item, annotator and label, a wide sheet, or an export of MTurk, Toloka
    or Label Studio.
    """
    # The commas between the weights of a greedy rule come before digits.
    rules = list(annotation.RULES) if rule.lower() == "all" else re.split(r",(?!\s*[\d.])", rule)
    common.check_outputs(output, (save_annotators, TABLE_SUFFIXES))
    if save_annotators and len(rules) > 1:
        raise InputError("--save-annotators needs one rule.")
    comparison = annotation.compare(labels, rules, **options, **layout)
    if save_annotators:
        save_table(comparison.results[0].annotators(), save_annotators)
    common.finish(comparison if len(rules) > 1 else comparison.results[0], as_json, output)


@click.command()
@click.option("--rule", help="The rule to check.  [default: count all rules that meet the axioms of plurality]")
@click.option("--axioms", "names", metavar="A,B", help="For a rule, only these of the six.")
@click.option("--agents", type=int, default=3, show_default=True)
@click.option("--items", type=int, default=2, show_default=True)
@click.option("--categories", type=int, default=3, show_default=True)
@tie_break_option
@click.option("--grounded", is_flag=True, help="For the count, require groundedness too.")
@click.option("--restricted", is_flag=True, help="For the count, let item-independence look at that item only.")
@click.option(
    "--up-to", type=click.IntRange(min=0), metavar="N", help="For the count, only items with at most N labels."
)
@common.time_limit_option
@common.json_option
@common.output_option
def axioms(
    rule: str | None,
    names: str | None,
    tie_break: str | None,
    grounded: bool,
    restricted: bool,
    up_to: int | None,
    as_json: bool,
    output: Path | None,
    **pool: Any,
) -> None:
    """Check a rule against the axioms of annotation, or check that they single out plurality."""
    common.check_outputs(output)
    if (grounded or restricted or up_to is not None) if rule else (names or tie_break):
        raise InputError("--axioms and --tie-break go with --rule; --grounded, --restricted and --up-to go without.")
    if rule:
        checks = annotation.check_axioms(rule, names or annotation.AXIOMS, tie_break=tie_break, **pool)
        common.finish(checks, as_json, output)
    count = annotation.characterise(grounded=grounded, literal=not restricted, up_to=up_to, **pool)
    common.finish(count, as_json, output)
