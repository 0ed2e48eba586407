"""From a table to its `Exploration`."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from annotation.exploration.result import Exploration, Feature
from annotation.exploration.tree import cross_validate
from annotation.exploration.variables import association, variable
from annotation.information import difficulty
from annotation.instances import read_instances
from ja_solver.errors import InputError, excerpt, listing, located, plural
from ja_solver.formats.files import place
from ja_solver.solve import checkpoint, progress, running

MAX_BINS = 1_000
# Up to this many cells, a tree is fitted without being asked for.
SMALL_TABLE = 200_000


def features(
    table: Any,
    target: str,
    *,
    ignore: Sequence[str] = (),
    bins: int = 10,
    categorical: Sequence[str] = (),
    tree: bool | None = None,
    folds: int = 10,
    seed: int = 0,
) -> Exploration:
    """The statistics of every feature in a path, a frame or rows, and a decision tree on the effective ones."""
    if not 2 <= bins <= MAX_BINS or folds < 2:
        raise InputError(f"there must be 2 to {MAX_BINS:,} bins, and 2 or more folds.")
    with located(place(table)):
        instances = read_instances(table, target, [ignore] if isinstance(ignore, str) else ignore)
        sheet, notes = instances.sheet, instances.notes
        if not instances.features:
            raise InputError("it has no column of features beside the target.")
        codes = set(map(sheet.require, [categorical] if isinstance(categorical, str) else categorical))
        goal = variable(sheet, instances.target, bins, instances.target in codes)
        summary = difficulty(classes := np.bincount(goal.codes))
        found: dict[int, Feature] = {}
        first_with: dict[bytes, int] = {}
        with running():
            for column in instances.features:
                checkpoint()
                progress(f"Feature {len(found) + 1:,} of {len(instances.features):,}")
                name, own = sheet.header[column], variable(sheet, column, bins, column in codes)
                bits, left, contingency = association(own, goal, classes)
                earlier = first_with.setdefault(own.digest, column)
                removed = (
                    "constant" if own.constant else f"same as {sheet.header[earlier]}" if earlier != column else None
                )
                figures = bits, left, round(max(summary["entropy"] - left, 0), 14), contingency
                values = int(np.count_nonzero(np.bincount(own.codes)))
                found[column] = Feature(name, values, own.frequency, *figures, removed, own.edges)
    if goal.edges:
        notes.append(f"The target has many values, so it is cut into bins from {listing(_spelt(goal.edges[:-1]), 30)}.")
    if binned := [feature.name for feature in found.values() if feature.bins]:
        how = f"about {bins} bins of about equally many rows (--json has the edges)"
        notes.append(f"Cut {plural(len(binned), 'numeric feature')} into {how}: {listing(binned, 5)}.")
    if scattered := [excerpt(each.name) for each in found.values() if each.values > max(len(sheet) / 2, bins + 2)]:
        notes.append(f"Most rows have a value of their own in {listing(scattered, 5)}, which inflates its figures.")
    effective = [column for column, feature in found.items() if not feature.removed]
    if tree is not False and (obstacle := _why_no_tree(len(sheet), len(effective), goal.constant, bool(tree))):
        tree, notes = False, [*notes, f"No decision tree was fitted: {obstacle}"]
    with running():
        fitted = None if tree is False else cross_validate(sheet, effective, goal.codes, folds, seed)
    summary |= {"classes": int(np.count_nonzero(classes))}
    return Exploration(instances, found, summary, goal.edges, fitted, notes)


def _spelt(numbers: Sequence[float]) -> list[str]:
    return [f"{number:.6g}" for number in numbers]


def _why_no_tree(rows: int, columns: int, constant: bool, asked: bool) -> str | None:
    if constant or not columns:
        return "the target is constant." if constant else "no feature varies."
    if not asked and rows * columns > SMALL_TABLE:
        return "on a table this large it takes longer than the rest. Ask for it with --tree."
    if not asked and not find_spec("sklearn"):
        return 'it needs scikit-learn. In the project\'s folder, run pip install ".[learn]"'
    return None
