"""Areas of knowledge, and each annotator's range of accuracy in each."""

import contextlib
import inspect
import json
import os
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from annotation.labels import MISSING, Floats
from annotation.reading.coding import coded
from annotation.reading.gold import matched
from ja_solver.errors import InputError, excerpt, import_extra, located, unknown
from ja_solver.formats.tables import read_table

SCHEMES = ("one_hot", "equidistant")
_EXPERT = (0.8, 1.0)


def clusterer_named(text: str) -> Any:
    """The scikit-learn clusterer or mixture that `KMeans:n_clusters=3,n_init=5` names."""
    modules = [import_extra(f"sklearn.{name}", "learn") for name in ("cluster", "mixture")]
    known = {
        name: kind
        for module in modules
        for name in module.__all__
        if inspect.isclass(kind := getattr(module, name)) and name != "FeatureAgglomeration"
    }
    name, _, settings = text.partition(":")
    if (at := matched([name.strip()], list(known))[0]) == MISSING:
        raise unknown("clusterer", name, known)
    clusterer, parameters = list(known.values())[at](), {}
    for key, _, value in (setting.partition("=") for setting in settings.split(",") if setting.strip()):
        if key.strip() not in clusterer.get_params():
            raise unknown(f"parameter of {name}", key.strip(), clusterer.get_params())
        parameters[key.strip()] = value.strip()
        with contextlib.suppress(ValueError):
            parameters[key.strip()] = json.loads(value.lower().replace("none", "null"))
    return clusterer.set_params(**parameters)


def clustered(clusterer: Any, features: Floats | None, seed: int) -> Any:
    """The cluster that a copy of the clusterer finds for each item."""
    if features is None:
        raise InputError("a clusterer needs features that are numbers, and there are none.")
    clusterer = import_extra("sklearn.base", "learn").clone(clusterer)
    if clusterer.get_params().get("random_state", 0) is None:
        clusterer.set_params(random_state=seed)
    try:
        return (
            clusterer.fit_predict(features)
            if hasattr(clusterer, "fit_predict")
            else clusterer.fit(features).row_labels_
        )
    except (ValueError, TypeError) as error:
        raise InputError(f"{type(clusterer).__name__} refused: {error}") from None


def accuracy_ranges(accuracy: Any, annotators: int | None, clusters: Sequence[Any], classes: int) -> Floats:
    """For each annotator and cluster, the lowest and the highest chance of a right label."""
    count, chance = annotators or (len(clusters) if len(clusters) > 1 else 5), 1 / classes
    accuracy = SCHEMES[len(clusters) == 1] if accuracy is None else accuracy
    scheme = accuracy.strip().lower().replace("-", "_") if isinstance(accuracy, str) else None
    ranges = np.empty((count, len(clusters), 2))
    if scheme == "one_hot":
        ranges[:], turns = (chance, min(chance + 0.1, 1)), np.arange(max(count, len(clusters)))
        ranges[turns % count, turns % len(clusters)] = _EXPERT
    elif scheme == "equidistant":
        ranges[:] = np.minimum(chance + (np.arange(count)[:, None, None] + [0, 2]) * (1 - chance) / (count + 1), 1)
    elif scheme and (span := re.fullmatch(r"(\d*\.?\d+)(?:_(\d*\.?\d+))?", scheme)):
        ranges[:] = float(span[1]), float(span[2] or span[1])
    elif scheme is not None and "." not in scheme:
        raise unknown("accuracy", accuracy, [*SCHEMES, "0.6-0.9", "ranges.csv"])
    elif isinstance(accuracy, str | os.PathLike):
        with located(accuracy):
            ranges = _of_table(accuracy, clusters)
    else:
        ranges = _of_array(accuracy, ranges.shape)
    if annotators not in (None, len(ranges)):
        raise InputError(f"the accuracy ranges are for {len(ranges)} annotators, not {annotators}.")
    if not ((ranges[..., 0] >= 0) & (ranges[..., 0] <= ranges[..., 1]) & (ranges[..., 1] <= 1)).all():
        raise InputError("a range of accuracy must go from low to high, between 0 and 1.")
    return ranges


def _of_array(accuracy: Any, shape: tuple[int, ...]) -> Floats:
    try:
        given = np.array(accuracy, float)
        return np.broadcast_to(given, (len(given), *shape[1:]) if given.ndim == 3 else shape).copy()
    except (ValueError, TypeError):
        raise InputError(f"the accuracy must be (low, high), or have the shape (annotators, {shape[1]}, 2).") from None


def _of_table(path: Any, clusters: Sequence[Any]) -> Floats:
    sheet = read_table(path, ["annotator", "cluster", "low", "high"])
    annotator, names = coded(sheet.filled(sheet.require("annotator")))
    bounds = np.column_stack([sheet.numbers(sheet.require(name)) for name in ("low", "high")])
    ranges, cluster = np.full((len(names), len(clusters), 2), np.nan), np.full(len(sheet), MISSING)
    if (column := sheet.find("cluster")) is not None:
        code, spelt = coded(sheet.cells(column))
        if len(strangers := np.flatnonzero((found := matched(spelt, clusters)) == MISSING)):
            raise unknown("cluster", spelt[strangers[0]], clusters)
        cluster = np.append(found, MISSING)[code]
    if not len(sheet) or len(set(zip(annotator.tolist(), cluster.tolist(), strict=True))) < len(sheet):
        raise InputError("it must have one row for each annotator and cluster.")
    # A row without a cluster holds wherever its annotator has no other.
    general = cluster == MISSING
    ranges[annotator[general]] = bounds[general, None]
    ranges[annotator[~general], cluster[~general]] = bounds[~general]
    if len(lacking := np.argwhere(np.isnan(ranges))):
        who, where, _ = lacking[0]
        raise InputError(f"{excerpt(names[who])} has no range for the cluster {excerpt(clusters[where])}. Add one.")
    return ranges
