"""A labelling session, whose whole state is the file of answers."""

from pathlib import Path
from typing import Any

import numpy as np

from ja_solver.errors import InputError, located
from ja_solver.formats.files import FilePath
from ja_solver.formats.saving import check_output, save_table
from ja_solver.formats.tables import read_table
from ja_solver.model.names import Names
from ja_solver.report import Table
from prefs.active.choosing import Chooser, Learner, pairs_among, strategy_named
from prefs.pairs import Pairs, pair_keys
from prefs.reading.features import read_features, read_texts, text_features

HEADER = ("left", "right", "label", "annotator")
Row = tuple[str | None, ...]
_LABELS = Names("label", ["right", "tie", "left"])
# Few enough items that a person never waits for the choice among their pairs.
_POOL = 400


class Session:
    """Chooses each pair from all answers in the file, and asks no annotator about a pair twice.

    Every change reads the file afresh and replaces it whole, so it is sound whenever the program ends.
    """

    def __init__(
        self,
        items: Any,
        path: FilePath,
        *,
        features: Any = None,
        embedding: str = "none",
        strategy: str | None = None,
        top: int | None = None,
        by: str | None = None,
        annotator: str | None = None,
        seed: int = 0,
    ) -> None:
        self.path, self.annotator, self.seed = Path(path), (annotator or "").strip() or None, seed
        self.strategy, self.top = strategy_named(strategy, top), top
        self.texts, groups = read_texts(items, by)
        self.items = list(self.texts)
        self._groups = np.unique(groups or [""] * len(self.items), return_inverse=True)[1]
        if np.bincount(self._groups).max() < 2:
            raise InputError("there must be two items to compare, in one group.")
        described = None if features is None else read_features(features).only(self.items)
        check_output(path, (".csv", ".tsv"))
        self._names = Names("item", self.items)
        self._votes(self._rows())
        self._recorded: list[Row] = []
        self._learner = Learner(described or text_features(self.texts, embedding))

    def _rows(self) -> list[Row]:
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        with located(self.path):
            sheet = read_table(self.path, HEADER, protect=False)
            found = [sheet.find(name) for name in HEADER]
            if None in found[:3] or len(sheet.header) > len(found) - found.count(None):
                raise InputError(f"it exists, with other columns than {', '.join(HEADER)}. Choose another file.")
        cells = [[None] * len(sheet) if column is None else sheet.text(column).to_list() for column in found]
        return list(zip(*cells, strict=True))

    def _save(self, rows: list[Row]) -> None:
        width = 4 if any(row[3] for row in rows) else 3
        save_table(Table(HEADER[:width], [row[:width] for row in rows]), self.path)

    def _votes(self, rows: list[Row]) -> Pairs:
        """A skipped pair has the share NaN."""
        with located(self.path):
            ends = np.array([[self._names.index(name) for name in row[:2]] for row in rows], np.intp).reshape(-1, 2)
            shares = np.array([_LABELS.index(row[2]) / 2 if row[2] else np.nan for row in rows])
        return Pairs(self.items, ends[:, 0], ends[:, 1], shares, np.ones(len(rows)))

    def count(self) -> int:
        """How many answers the file holds."""
        return sum(row[2] is not None for row in self._rows())

    def question(self) -> tuple[str, str] | None:
        """The next pair, or None once the annotator has seen them all."""
        rows = self._rows()
        votes, random = self._votes(rows), np.random.default_rng([self.seed, len(rows)])
        seen = votes.keys()[np.array([row[3] == self.annotator for row in rows], bool)]
        model = self._learner.fit(votes.take(np.flatnonzero(~np.isnan(votes.share) & (votes.left != votes.right))))
        chooser = Chooser(model, self.strategy, self.top, random)
        promising = chooser.promising()
        # Groups stay together, in the order of their most promising items.
        first = np.unique(self._groups[promising], return_index=True)[1]
        promising = promising[np.argsort(first[self._groups[promising]], kind="stable")]
        for start in range(0, len(promising), _POOL // 2):
            left, right = pairs_among(promising[start : start + _POOL])
            fresh = ~np.isin(pair_keys(left, right, len(self.items)), seen)
            if len(allowed := np.flatnonzero(fresh & (self._groups[left] == self._groups[right]))):
                best = allowed[chooser.choose(left[allowed], right[allowed], 1)[0]]
                one, other = random.permutation([left[best], right[best]])
                return self.items[one], self.items[other]
        return None

    def record(self, left: str, right: str, label: str | None) -> None:
        """Save "left", "right" or "tie", or None for a pair that was skipped."""
        self._save([*self._rows(), (left, right, label, self.annotator)])
        self._recorded.append((left, right, label, self.annotator))

    def undo(self) -> tuple[str, str] | None:
        """Take back this session's last answer, and return its pair."""
        rows = self._rows()
        if not self._recorded or (last := self._recorded.pop()) not in rows:
            return None
        rows.remove(last)
        self._save(rows)
        return str(last[0]), str(last[1])
