"""`ja annotate`."""

import re
from pathlib import Path
from typing import Any

import click

import annotation
from annotation.cli.options import layout_options
from ja_solver.cli import common
from ja_solver.errors import InputError
from ja_solver.formats.saving import TABLE_SUFFIXES, check_output, save_table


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
@click.option(
    "--tie-break",
    type=click.Choice(["first", "last"], case_sensitive=False),
    help="Give a tied item its first or last label in sorted order.",
)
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
    if output:
        check_output(output)
    if save_annotators:
        check_output(save_annotators, TABLE_SUFFIXES)
        if len(rules) > 1 or (output and output.resolve() == save_annotators.resolve()):
            raise InputError("--save-annotators needs one rule, and a file of its own.")
    comparison = annotation.compare(labels, rules, **options, **layout)
    if save_annotators:
        save_table(comparison.results[0].annotators(), save_annotators)
    common.finish(comparison if len(rules) > 1 else comparison.results[0], as_json, output)
