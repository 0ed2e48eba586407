"""Aggregating crowd labels

Times are the fastest of several runs, from a pandas frame with string ids in shuffled order to every item's label.
Simulated crowds have 4 categories, 5 labels an item, and annotators who are right 30% to 95% of the time.
crowd-kit runs with its defaults, except for MACE. That makes one run of 15 rounds in place of ten runs of 50, which
would take too long here; the ten all begin from the same seed.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import annotation
from benchmarks.harness import Missing, peak_megabytes, shared, timed
from ja_solver.report import Table

ITEMS = 100_000
Task = tuple[pl.DataFrame, pl.DataFrame, dict[str, Any]]


def crowd(labels: int, annotators: int = 0, each: int = 5) -> tuple[pl.DataFrame, dict[str, str]]:
    """Simulated labels and the truth."""
    random = np.random.default_rng(0)
    people, truth = annotators or max(labels // 500, 20), random.integers(0, 4, labels // each)
    skill = np.repeat(random.uniform(0.3, 0.95, (people, 1, 1)), 2, axis=2)
    _, (item, annotator, label, _) = annotation.Annotators(people, skill, each).label(truth, clusters="single").frame()
    frame = pl.DataFrame({"task": "task-" + item.cast(str), "worker": annotator, "label": "c" + label.cast(str)})
    return frame[random.permutation(labels)], {f"task-{item}": f"c{true}" for item, true in enumerate(truth, 1)}


def _peers() -> dict[str, Callable[[], Any]]:
    try:
        from crowdkit.aggregation import MACE, DawidSkene, MajorityVote
    except ImportError:
        raise Missing("it needs crowd-kit") from None
    return {"plurality": MajorityVote, "dawid-skene": DawidSkene, "mace": partial(MACE, n_restarts=1, n_iter=15)}


def _percent(winners: dict[str, list[str]], truth: dict[str, str]) -> float:
    """The accuracy, where a tie of k labels with the true one among them counts 1/k."""
    return 100 * float(np.mean([(true in winners[item]) / len(winners[item]) for item, true in truth.items()]))


def _as_winners(predicted: Any) -> dict[str, list[str]]:
    return {item: [label] for item, label in predicted.items()}


def _labels(frame: Any, rule: str) -> dict[str, list[str]]:
    return annotation.aggregate(frame, rule).labels


def _predicted(peer: Callable[[], Any], frame: Any) -> Any:
    return peer().fit_predict(frame)


def speed() -> Table:
    rows = []
    for size in (10_000, 1_000_000):
        frame, truth = crowd(size)
        frame = frame.to_pandas()
        for rule, peer in _peers().items():
            ours, theirs = (
                timed(call, 30) for call in (partial(_labels, frame, rule), partial(_predicted, peer, frame))
            )
            accuracies = (f"{_percent(found, truth):.2f}" for found in (ours.value, _as_winners(theirs.value)))
            rows.append([f"{size:,}", rule, ours.seconds, theirs.seconds, theirs.seconds / ours.seconds, *accuracies])
    header = ["labels", "rule", "ours, s", "crowd-kit, s", "times as fast", "our accuracy, %", "crowd-kit's, %"]
    return Table(header, rows, f"Speed beside crowd-kit {version('crowd-kit')}")


def accuracy() -> Iterator[Table | str]:
    import pandas as pd

    rules, rivals, found = ["plurality", "auto", "dawid-skene", "mace", "bwa", "ebcc"], ["dawid-skene", "mace"], {}
    for folder in sorted(shared("annotation/data").iterdir()):
        frame = pd.read_csv(folder / "labels.csv", dtype=str).rename(columns={"item": "task", "annotator": "worker"})
        truth = dict(pl.read_csv(folder / "gold.csv", infer_schema=False).iter_rows())
        winners = [_labels(frame, rule) for rule in rules]
        winners += [_as_winners(_predicted(_peers()[rule], frame)) for rule in rivals]
        found[folder.name] = np.array([_percent(each, truth) for each in winners])
    table = np.array(list(found.values()))
    found |= {"**mean**": table.mean(0), "**worst, against plurality**": (table - table[:, :1]).min(0)}
    rows = [[name, *(f"{figure:.2f}" for figure in figures)] for name, figures in found.items()]
    yield Table(["set", *rules, *(f"crowd-kit {rule}" for rule in rivals)], rows, "Accuracy on public data, %")
    yield (
        "A tie of k labels with the true one among them counts 1/k. The models' priors and the recipe of `auto` were "
        "chosen with these sets in view. Crowd workers labelled them: `rte`, `temp` and `wsd` for Snow, O'Connor, "
        "Jurafsky and Ng (2008), and the others for the studies collected in yuan-li/truth-inference-at-scale."
    )


def growth() -> Iterator[Table | str]:
    rules = [rule for rule in annotation.RULES if rule not in ("rat", "com", "inv", "greedy:0", "bwa", "ebcc")]
    columns, peaks = [], []
    with tempfile.TemporaryDirectory() as folder:
        labels, times = Path(folder, "labels.parquet"), Path(folder, "times")
        for size in (1_000_000, 10_000_000):
            crowd(size)[0].write_parquet(labels)
            peaks.append(peak_megabytes([sys.executable, "-m", __name__, labels, times, *rules]))
            columns.append(json.loads(times.read_text()))
    rows = [
        [step, small, large, large / small] for step, small, large in zip(["reading", *rules], *columns, strict=True)
    ]
    yield Table(["step", "1 million labels, CPU s", "10 million, CPU s", "ratio"], rows, "Growth")
    yield (
        f"One process reads a Parquet file and runs these rules in turn. It held at most {peaks[0]:,} MB and "
        f"{peaks[1]:,} MB. `auto` includes `bwa` and `ebcc`; `rat`, `com` and `inv` share the code of `diff`."
    )


def _time_rules(path: str, times: str, *rules: str) -> None:
    for rule in rules:
        annotation.aggregate(crowd(20_000)[0], rule)
    clock = [time.process_time()]
    labels = annotation.read_labels(path)
    clock.append(time.process_time())
    for rule in rules:
        _labels(labels, rule)
        clock.append(time.process_time())
    Path(times).write_text(json.dumps(np.diff(clock).tolist()))


def _asked(truth: Any, seed: int = 0, **columns: Any) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Three yes/no labels for each item, and its true one."""
    skill = np.repeat(np.linspace(0.65, 0.95, 100)[:, None, None], 2, axis=2)
    gold = pl.DataFrame({"item": np.arange(len(truth)), **columns, "label": np.where(truth, "yes", "no")})
    model = annotation.Annotators(100, skill, per_item=3)
    _, (item, annotator, label, _) = model.label(gold["label"], clusters="single", seed=seed).frame()
    return gold[item - 1].with_columns(annotator=annotator, label=label), gold


def _tags(random: np.random.Generator) -> Task:
    kind = random.integers(0, 5, ITEMS)
    truths = {
        "cat": kind == 0,
        "dog": kind == 1,
        "car": kind == 2,
        "animal": kind < 2,
        "vehicle": np.isin(kind, (2, 3)),
    }
    parts = [_asked(truth, seed, question=name) for seed, (name, truth) in enumerate(truths.items())]
    formulas = ["animal <-> cat | dog", "car -> vehicle", "cat + dog + vehicle <= 1"]
    return *map(pl.concat, zip(*parts, strict=True)), {"constraints": formulas}


def _one_best(random: np.random.Generator) -> Task:
    query, place = np.divmod(np.arange(ITEMS), 5)
    truth = place == random.integers(0, 5, ITEMS)[query]
    return *_asked(truth, query=query), {"counts": [{"formula": "yes = 1", "per": "query"}]}


def _pairs(relation: str, things: int, random: np.random.Generator) -> Task:
    """All pairs within each of many groups of things."""
    first, second = np.triu_indices(things, 1)
    group, pair = np.divmod(np.arange(ITEMS), len(first))
    left, right = group * things + first[pair], group * things + second[pair]
    value = random.integers(0, 3 if relation == "same" else 2**62, right.max() + 1)
    truth = value[left] == value[right] if relation == "same" else value[left] < value[right]
    return *_asked(truth, left=left, right=right), {"transitive": relation}


def constraints() -> Iterator[Table | str]:
    tasks = {
        "5 tags an item, bound by 3 formulas": _tags,
        "exactly one best of every 5 items": _one_best,
        "matching: all pairs among each 8 records": partial(_pairs, "same", 8),
        "order: all pairs among each 8 events": partial(_pairs, "order", 8),
    }
    rows = []
    for name, task in tasks.items():
        labels, gold, logic = task(np.random.default_rng(0))
        free = annotation.aggregate(labels, gold=gold)
        seconds, bound = timed(partial(annotation.aggregate, labels, gold=gold, constraints=logic), 1)
        accuracies = (f"{100 * result.accuracy:.2f}" for result in (free, bound))
        rows.append([name, *accuracies, f"{len(bound.changes):,}", bound.enforcement.status, seconds])
    header = ["task", "accuracy without, %", "with, %", "labels changed", "status", "s"]
    yield Table(header, rows, f"What constraints gain on {ITEMS:,} simulated items")
    yield "The rule is `auto`. Each question has 3 labels, from 100 annotators who are right 65% to 95% of the time."


def measure() -> Iterator[Table | str]:
    yield speed()
    yield from accuracy()
    yield from growth()
    yield from constraints()


if __name__ == "__main__":
    _time_rules(*sys.argv[1:])
