"""Agreement, feature statistics and simulation

Times are the fastest of several runs. Every library starts from the same long pandas frame with string ids in shuffled
order, so a peer's time includes the reshaping that it needs. That is done in three ways: the usual call (`crosstab`
or `pivot`), the fastest that we found in pandas (`groupby`, or a `pivot` of codes), and numpy code on factorised ids.
Only ours checks for repeated and changed labels.
"""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import annotation
from benchmarks.annotation import crowd
from benchmarks.harness import JA, Missing, timed, whole_process
from ja_solver.report import Table


def _grouped_counts(frame: Any) -> Any:
    return frame.groupby(["task", "label"]).size().unstack(fill_value=0).to_numpy()


def _numpy_counts(frame: Any) -> Any:
    (item, items), (label, labels) = frame["task"].factorize(), frame["label"].factorize()
    return np.bincount(item * len(labels) + label, minlength=len(items) * len(labels)).reshape(len(items), -1)


def _pivoted(frame: Any) -> Any:
    return frame.pivot(index="task", columns="worker", values="label").to_numpy().T


def _numpy_columns(frame: Any) -> Any:
    (item, items), worker = frame["task"].factorize(), frame["worker"].factorize()[0]
    matrix = np.empty((2, len(items)), int)
    matrix[worker, item] = frame["label"].factorize()[0]
    return matrix


def _peers() -> dict[str, tuple[str, Callable[[Any], float], list[Callable[[Any], Any]]]]:
    """For each coefficient a library, its call, and the three ways to reshape a frame for it."""
    try:
        from krippendorff import alpha
        from pandas import crosstab
        from sklearn.metrics import cohen_kappa_score
        from statsmodels.stats.inter_rater import fleiss_kappa
    except ImportError as error:
        raise Missing(f"it needs {error.name}") from None
    counts = [lambda frame: crosstab(frame["task"], frame["label"]).to_numpy(), _grouped_counts, _numpy_counts]
    columns = [_pivoted, lambda frame: _pivoted(frame.assign(label=frame["label"].factorize()[0])), _numpy_columns]
    return {
        "alpha": ("krippendorff", lambda table: alpha(value_counts=table, level_of_measurement="nominal"), counts),
        "fleiss_kappa": ("statsmodels", fleiss_kappa, counts),
        "cohen_kappa": ("scikit-learn", lambda table: cohen_kappa_score(*table), columns),
    }


def _compared(frame: Any, name: str) -> list[object]:
    library, peer, reshapings = _peers()[name]
    ours = timed(lambda: getattr(annotation.agreement(frame), name), 30)
    theirs = [timed(lambda reshape=reshape: peer(reshape(frame)), 30) for reshape in reshapings]
    difference = max(abs(ours.value - each.value) for each in theirs)
    return [library, ours.seconds, *(each.seconds / ours.seconds for each in theirs), f"{difference:.0e}"]


def coefficients() -> Table:
    rows = []
    for size in (10_000, 1_000_000):
        for name in _peers():
            frame, _ = crowd(size, 2, 2) if name == "cohen_kappa" else crowd(size)
            rows.append([f"{size:,}", name, *_compared(frame.to_pandas(), name)])
    ratios = ["times as fast as usual", "as pandas at best", "as numpy code"]
    return Table(["labels", "figure", "peer", "ours, s", *ratios, "difference"], rows, "Coefficients")


def memory() -> Table:
    rows = []
    for labels, annotators in ((100_000, 200), (1_000_000, 200), (1_000_000, 100_000)):
        frame = crowd(labels, annotators)[0]
        tracemalloc.start()
        annotation.agreement(frame).to_dict()
        rows.append([f"{labels:,}", f"{labels // 5 * annotators:,}", tracemalloc.get_traced_memory()[1] / 2**20])
        tracemalloc.stop()
    return Table(["labels", "items times annotators", "peak of Python and numpy, MB"], rows, "Memory for all figures")


def features_and_simulation() -> Table:
    random, rows = np.random.default_rng(0), 100_000
    columns = [random.random(rows).round(3) if at % 10 == 0 else random.random(rows) < 0.2 for at in range(1_000)]
    table = pl.DataFrame({f"f{at}": column for at, column in enumerate(columns)}).cast({pl.Boolean: pl.Int8})
    table = table.with_columns(y=random.integers(0, 5, rows))
    with tempfile.TemporaryDirectory() as folder:
        wide, narrow = Path(folder, "wide.csv"), Path(folder, "narrow.csv")
        table.write_csv(wide)
        table.select("f0", "f10", "y").write_csv(narrow)
        simulation = ["simulate", narrow, "--target", "y", "--annotators", 10, "-o", Path(folder, "labels.csv")]
        tasks = {
            "feature statistics: 100,000 rows, 900 binary and 100 numeric features": (
                partial(annotation.features, table, "y"),
                ["features", wide, "--target", "y"],
            ),
            "simulating 1,000,000 labels": (partial(annotation.simulate, table[["y"]], "y", annotators=10), simulation),
        }
        times = [
            [name, timed(call).seconds, whole_process([JA, *words]).seconds] for name, (call, words) in tasks.items()
        ]
    return Table(["task", "Python, from a frame, s", "command, CSV included, s"], times, "Features and simulation")


def measure() -> Iterator[Table | str]:
    yield coefficients()
    yield memory()
    yield features_and_simulation()
