"""The measures of a cross-validation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ja_solver.errors import plural
from ja_solver.formats.files import FilePath
from ja_solver.model.result import WHY_STOPPED
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve.control import Reason, exit_status
from prefs.evaluation.measures import MEASURES


class Fold(NamedTuple):
    """What one model did on one fold. `values` are the `MEASURES`, and then the processor seconds that it took."""

    name: str
    model: str
    inducing: int | None
    values: tuple[float, ...]


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Reportable):
    """`results` maps each model to its measures, averaged over the folds, and to its total seconds."""

    folds: Sequence[Fold]
    stopped: Reason | None = None
    notes: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        return exit_status(self.stopped)

    @property
    def results(self) -> dict[str, dict[str, Any]]:
        results = {}
        for model in dict.fromkeys(fold.model for fold in self.folds):
            own = [fold for fold in self.folds if fold.model == model]
            *columns, seconds = np.array([fold.values for fold in own]).T
            means = [math.nan if np.isnan(column).all() else float(np.nanmean(column)) for column in columns]
            results[model] = _keyed([*means, float(seconds.sum())]) | {"inducing": own[0].inducing}
        return results

    def to_dict(self) -> dict[str, Any]:
        results = self.results
        folds = [{"fold": fold.name, "model": fold.model} | _keyed(fold.values) for fold in self.folds]
        first = next(iter(results.values()))
        return first | {"results": results, "folds": folds, "stopped": self.stopped, "notes": list(self.notes)}

    def report(self) -> Report:
        keys = [*MEASURES, "seconds"]
        rows = [
            [model, *(None if found[key] is None else round(found[key], 3) for key in keys)]
            for model, found in self.results.items()
        ]
        lines = [f"Means over {plural(len({fold.name for fold in self.folds}), 'fold')}.", *self.notes]
        if self.stopped:
            lines.insert(0, f"Unfinished. {WHY_STOPPED[self.stopped]}.")
        return Report([Table(["model", *keys], rows), "\n".join(lines)])

    def plot(self, path: FilePath) -> None:
        """Draw accuracy and time against the number of inducing points."""
        from ja_solver.formats.plots import new_figure, save_figure

        runs = sorted((run for run in self.results.values() if run["inducing"]), key=lambda run: run["inducing"])
        figure = new_figure(figsize=(8, 3.2))
        for axes, key in zip(figure.subplots(1, 2), ("accuracy", "seconds"), strict=True):
            axes.plot([run["inducing"] for run in runs], [run[key] for run in runs], marker="o")
            axes.set(xlabel="inducing points", ylabel=key)
        save_figure(figure, path)


def _keyed(values: Sequence[float]) -> dict[str, Any]:
    return {
        key: None if math.isnan(value) else value for key, value in zip((*MEASURES, "seconds"), values, strict=True)
    }
