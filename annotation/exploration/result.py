"""The statistics of a table's features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from annotation.exploration.tree import Tree
from annotation.instances import Instances, as_numbers
from ja_solver.errors import listing, plural
from ja_solver.formats.files import FilePath
from ja_solver.formats.plots import new_figure
from ja_solver.formats.saving import save_frame
from ja_solver.report import Report, Reportable, Table, printable

_SHOWN = 15
# Each plotted figure with its title, and whether the telling features have high values of it.
_PLOTTED = (
    ("frequency", "frequency fr(A)", True),
    ("entropy", "entropy H(A), bits", True),
    ("conditional_entropy", "H(target | A), bits", False),
    ("contingency", "contingency coefficient", True),
)


class Feature(NamedTuple):
    """One feature's figures. Entropies are in bits."""

    name: str
    values: int
    frequency: int
    entropy: float
    conditional_entropy: float
    mutual_information: float
    contingency: float
    # Why the cleaned table lacks it.
    removed: str | None
    # If it was binned, the least value of each bin and then the largest value.
    bins: list[float] | None


@dataclass(frozen=True, eq=False, repr=False)
class Exploration(Reportable):
    """The features' statistics, the target's, and a cross-validated tree if one was fitted."""

    _instances: Instances
    _by_column: Mapping[int, Feature]
    # Its number of classes, baseline, entropy and perplexity.
    target: Mapping[str, float]
    target_bins: list[float] | None
    tree: Tree | None
    notes: Sequence[str]

    @property
    def features(self) -> list[Feature]:
        """Those that say most about the target first, and the removed ones last."""
        return sorted(self._by_column.values(), key=lambda each: (bool(each.removed), -each.mutual_information))

    def save_cleaned(self, path: FilePath) -> None:
        """Save every row of the table, without the constant and the duplicate features."""
        sheet, found = self._instances.whole, self._by_column
        kept = [at for at in range(len(sheet.header)) if at not in found or not found[at].removed]
        save_frame([sheet.header[at] for at in kept], list(map(self._saved, kept)), path)

    def _saved(self, column: int) -> pl.Series:
        """Numbers get a decimal point, since -1,5 is text in the tables that are saved."""
        sheet = self._instances.whole
        cells = sheet.cells(column)
        is_measured = column in self._by_column or column == self._instances.target
        has_commas = is_measured and cells.dtype == pl.String and cells.str.contains(",", literal=True).any()
        return sheet.numerals(column) if has_commas and as_numbers(sheet, column) is not None else cells

    def to_dict(self) -> dict[str, Any]:
        sheet, features = self._instances.sheet, self.features
        return {
            "rows": len(sheet),
            "target": {"name": sheet.header[self._instances.target], **self.target, "bins": self.target_bins},
            "features": [feature._asdict() for feature in features],
            "effective": sum(not feature.removed for feature in features),
            "tree": self.tree and self.tree._asdict(),
            "notes": list(self.notes),
        }

    def table(self) -> Table:
        return Table(["feature", *Feature._fields[1:-1]], [feature[:-1] for feature in self.features])

    def report(self) -> Report:
        sheet, target, features = self._instances.sheet, self.target, self.features
        effective = [feature for feature in features if not feature.removed]
        classes = f"{target['classes']:,} classes" if target["classes"] > 1 else "1 class"
        lines = [
            f"{plural(len(sheet), 'row')}, {plural(len(features), 'feature')}, {len(effective):,} effective.",
            f"Target {sheet.header[self._instances.target]}: {classes}, "
            f"baseline {target['baseline']:.1%}, entropy {target['entropy']:.3f} bits, "
            f"perplexity {target['perplexity']:.3f}.",
        ]
        if tree := self.tree:
            lines.append(
                f"Decision tree, {tree.folds} folds: accuracy {tree.accuracy:.1%} (standard deviation "
                f"{tree.spread:.1%}), against {tree.baseline:.1%} for the most frequent class."
            )
        header = ["feature", "values", "frequency", "entropy", "H(target|feature)", "information", "contingency"]
        rows = [[*each[:3], *(round(figure, 4) for figure in each[3:7])] for each in effective[:_SHOWN]]
        title = f"The {_SHOWN} that say most (-o FILE saves all)" if len(effective) > _SHOWN else ""
        removed = [f"{feature.name} ({feature.removed})" for feature in features if feature.removed]
        notes = [*([f"Not effective: {listing(removed, 8)}."] if removed else []), *self.notes]
        return Report(["\n".join(lines), Table(header, rows, title) if rows else "", "\n".join(notes)])

    def plot(self, named: int = 15) -> Any:
        """A matplotlib figure: each statistic of all features in sorted order, beside the most telling by name."""
        figure = new_figure(figsize=(11, 13))
        for (whole, top), (key, title, high) in zip(figure.subplots(len(_PLOTTED), 2), _PLOTTED, strict=True):
            ordered = sorted(self.features, key=lambda feature: getattr(feature, key))
            whole.plot(range(1, len(ordered) + 1), [getattr(each, key) for each in ordered], "o", markersize=3)
            whole.set(xlabel="all features, sorted", ylabel=title)
            whole.locator_params(axis="x", integer=True)
            best = [each for each in (ordered[::-1] if high else ordered) if not each.removed][:named]
            top.plot([getattr(each, key) for each in best], range(len(best)), "o")
            top.set_yticks(range(len(best)), [printable(each.name)[:30] for each in best], fontsize=8)
            top.set(xlabel=f"{title}: the {'highest' if high else 'lowest'}", ylim=(max(len(best), 1) - 0.5, -0.5))
            top.grid(axis="y", alpha=0.3)
        return figure
