"""Label Studio's JSON export."""

import json
from collections import Counter
from typing import Any

import polars as pl

from annotation.reading.layout import Layout, Responses
from ja_solver.errors import InputError, listing, plural, unknown
from ja_solver.formats.files import FilePath, read_text

_KINDS = ("choices", "taxonomy", "rating", "number")


def read_export(path: FilePath, layout: Layout) -> Responses:
    """The choices, taxonomies, ratings and numbers of the annotations that were not cancelled."""
    try:
        tasks = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"this is not valid JSON: {error}.") from None
    try:
        return _responses(tasks, layout)
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError, pl.exceptions.PolarsError):
        raise InputError(
            "this is not Label Studio's full JSON export: a list of tasks, each with an id and annotations "
            "that have completed_by and result."
        ) from None


def _responses(tasks: Any, layout: Layout) -> Responses:
    items, annotators, answers, described = [], [], [], []
    left_out: Counter[str] = Counter()
    for task in tasks:
        done = [annotation for annotation in task["annotations"] if not annotation.get("was_cancelled")]
        left_out["cancelled annotation"] += len(task["annotations"]) - len(done)
        item = " | ".join(_datum(task, name) for name in layout.item_columns) or str(task["id"])
        for annotation in done or [None]:
            items.append(item)
            described.append(task)
            annotators.append(annotation and _person(annotation["completed_by"]))
            answers.append(_answers(annotation["result"], left_out) if annotation else {})
    names = list(dict.fromkeys(name for answer in answers for name in answer))
    if not names:
        raise InputError(f"it has no results of the kinds that can be aggregated: {listing(_KINDS)}.")
    if layout.label and layout.label not in names:
        raise unknown("field", layout.label, names)
    fields = {name: _cells([answer.get(name) for answer in answers]) for name in names if layout.label in (None, name)}
    return Responses(
        pl.Series(items, dtype=pl.String),
        pl.Series(annotators, dtype=pl.String),
        fields,
        kept={name: pl.Series([_datum(task, name) for task in described]) for name in layout.keep},
        notes=[f"Left out {plural(count, what)}." for what, count in left_out.items() if count],
    )


def _datum(task: Any, name: str) -> str:
    if name not in task["data"]:
        raise unknown("key of a task's data", name, task["data"])
    return str(task["data"][name])


def _person(who: Any) -> str:
    return str(who.get("id", who.get("email")) if isinstance(who, dict) else who)


def _answers(results: Any, left_out: Counter[str]) -> dict[str, Any]:
    answers = {}
    for result in results:
        kind = result.get("type") or next((kind for kind in _KINDS if kind in result["value"]), None)
        # A choice made for one region says nothing of the whole item.
        if kind in _KINDS and not result["value"].keys() & {"start", "x", "points"}:
            value = result["value"][kind]
            answers[result.get("from_name", kind)] = value if isinstance(value, list) else [str(value)]
        else:
            left_out["span, region or free-text result"] += 1
    return answers


def _cells(values: list[Any]) -> pl.Series:
    if any(isinstance(choice, list) for value in values for choice in value or ()):
        return pl.Series(values, dtype=pl.List(pl.List(pl.String)))
    ticked = pl.Series(values, dtype=pl.List(pl.String))
    return ticked if (ticked.list.len() > 1).any() else ticked.list.first().str.strip_chars()
