"""Simulating annotators for the rows of a table."""

from dataclasses import replace
from typing import Any

import numpy as np

from annotation.instances import as_numbers, read_instances
from annotation.labels import number
from annotation.simulation.annotators import Annotators
from annotation.simulation.result import Simulation
from ja_solver.errors import InputError, located, unknown
from ja_solver.formats.files import place

KINDS = ("cluster", "class", "single")


def simulate(
    table: Any,
    target: str,
    kind: str = "cluster",
    annotators: int | None = None,
    seed: int = 0,
    *,
    clusters: str | None = None,
    clusterer: Any = None,
    difficulty: float | str = 0.0,
    **model: Any,
) -> Simulation:
    """Labels for each row of a path, a frame or rows. `clusters` names a column, and so may `difficulty`.

    The other options are those of `Annotators`.
    """
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    if (clusters is not None) + (clusterer is not None) > (kind == "cluster"):
        raise InputError("give a column of clusters or a clusterer, and either only with the kind cluster.")
    hardness: Any = number(difficulty)
    with located(place(table)):
        others = [str(name) for name in (clusters, difficulty if hardness is None else None) if name is not None]
        _, sheet, column, ids, features, notes = read_instances(table, target, others)
        areas = (
            "single" if kind == "single" else clusterer if clusters is None else sheet.filled(sheet.require(clusters))
        )
        hardness = sheet.numbers(sheet.require(others[-1])) if hardness is None else hardness
        numeric = [cells.to_numpy() for at in features if (cells := as_numbers(sheet, at)) is not None]
    if kind == "cluster" and areas is None:
        notes.append("With no --clusters or --clusterer, the classes are the clusters.")
    if ids is None:
        notes.append("No column names the items, so they are numbered from 1.")
    result = Annotators(annotators, difficulty=hardness, **model).label(
        sheet.cells(column),
        clusters=areas,
        features=np.column_stack(numeric) if numeric else None,
        items=None if ids is None else sheet.cells(ids).to_list(),
        seed=seed,
    )
    return replace(result, notes=(*notes, *result.notes))
