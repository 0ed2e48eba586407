"""Reading pairwise votes from a table, in any of its layouts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import polars as pl

from annotation import case_twins, truth_value
from ja_solver.errors import InputError, excerpt, listing, located, plural, suggestion, unknown, within_limit
from ja_solver.formats.files import place
from ja_solver.formats.tables import Sheet, heading, read_table
from prefs.inference.arcs import Floats, Indices
from prefs.pairs import Pairs
from prefs.reading.cleaning import cleaned

# For each role, the names under which its column is found.
COLUMNS = {
    "winner": ("winner", "preferred", "chosen"),
    "loser": ("loser", "rejected"),
    "left": ("left", "model_a", "item_a", "a"),
    "right": ("right", "model_b", "item_b", "b"),
    "label": ("label", "winner", "choice", "preferred"),
    "annotator": ("annotator", "worker", "judge", "voter"),
    "weight": ("weight", "weights", "count"),
    "list": ("list", "session", "query"),
    "item": ("item", "id"),
    "chosen": ("chosen", "clicked", "selected"),
}
_BY_HEADING = {heading(name): name for names in COLUMNS.values() for name in names}
MAX_WEIGHT = 10**9
_SHARES = {
    "left": 1.0,
    "right": 0.0,
    "tie": 0.5,
    "tie(bothbad)": 0.5,
    "bothbad": 0.5,
    "draw": 0.5,
    "equal": 0.5,
    "=": 0.5,
}
_MOST_IMPLICIT_PAIRS = 50_000_000


def identifiers(sheet: Sheet, column: int) -> pl.Series:
    """A full column as text. A frame's 7.0 is 7, since pandas turns whole numbers into floats unasked."""
    cells = sheet.filled(column)
    whole = cells.dtype.is_float() and ((cells == cells.floor()) & (cells.abs() < 2**53)).all()
    return (cells.cast(pl.Int64) if whole else cells).cast(pl.String)


def read_pairs(
    source: Any,
    *,
    columns: Mapping[str, str] | None = None,
    labels: Sequence[object] = (),
    by: str | None = None,
    clean: str | None = None,
    labelled: bool = True,
) -> Pairs:
    """Read votes from a path, a frame, or rows of (winner, loser) or (left, right, label).

    Args:
        source: The table.
        columns: The table's own name for any role in `COLUMNS`.
        labels: Its own words for left, right and, if it has one, tie.
        by: The column that divides the votes into groups.
        clean: A rule of `annotation`, such as "mace", that merges the votes on each pair into one.
        labelled: False reads only which pairs there are.
    """
    if isinstance(source, Pairs):
        if columns or labels or (by and source.group is None):
            raise InputError("these votes have been read already. Give columns, labels and by to read_pairs.")
        return cleaned(source, clean) if clean else source
    columns = dict(columns or {})
    for role in columns.keys() - COLUMNS.keys():
        raise unknown("column role", role, COLUMNS)
    if (
        isinstance(source, list | tuple | np.ndarray)
        and len(source)
        and isinstance(source[0], list | tuple | np.ndarray)
    ):
        expect = ["winner", "loser"] if len(source[0]) == 2 else ["left", "right", "label", "annotator", "weight"]
    else:
        expect = [*columns.values(), *(name for names in COLUMNS.values() for name in names if len(name) > 1)]
    with located(place(source)):
        pairs = _Layout(_with_arena_label(read_table(source, expect)), columns, by).read(labels, labelled)
        pairs = _usable(pairs) if labelled else pairs
    return cleaned(pairs, clean) if clean else pairs


def _with_arena_label(sheet: Sheet) -> Sheet:
    """Some arenas give the winner as three columns of 0 and 1."""
    flags = [at for name in ("model_a", "model_b", "tie") if (at := sheet.find(f"winner_{name}")) is not None]
    if len(flags) < 3 or sheet.find("label", "winner") is not None:
        return sheet
    ticks = np.nan_to_num([sheet.numbers(column) for column in flags])
    if len(wrong := np.flatnonzero(~np.isin(ticks, (0, 1)).all(0) | (ticks.sum(0) > 1))):
        raise InputError(f"row {sheet.rows[wrong[0]]}: of the three winner columns one must be 1, and the others 0.")
    label = pl.Series([None, "left", "right", "tie"]).gather(((1, 2, 3) @ ticks).astype(int))
    return replace(sheet, header=[*sheet.header, "label"], columns=[*sheet.columns, label])


def _usable(pairs: Pairs) -> Pairs:
    skipped = {
        "a blank label": np.isnan(pairs.share),
        "the same item on both sides": pairs.left == pairs.right,
        "weight 0": pairs.weight == 0,
    }
    notes = [f"Skipped {plural(int(rows.sum()), 'row')} with {why}." for why, rows in skipped.items() if rows.any()]
    if notes:
        kept = np.flatnonzero(~np.logical_or.reduce(list(skipped.values())))
        pairs = replace(pairs.take(kept), notes=(*pairs.notes, *notes))
    if not len(pairs):
        raise InputError(" ".join(["there are no votes.", *notes]))
    return replace(pairs, notes=(*pairs.notes, *twins)) if (twins := case_twins("items", pairs.items)) else pairs


def _numbered(left: pl.Series, right: pl.Series) -> tuple[list[str], Indices, Indices]:
    """The distinct names in sorted order, and each side as numbers."""
    both = pl.concat([left.alias(""), right.alias("")], rechunk=False)
    codes = both.cast(pl.Categorical(pl.Categories.random())).to_physical().to_numpy().astype(np.intp)
    # One cell for each code spells it: polars lists a categorical's names only one at a time.
    cell = np.empty(codes.max(initial=-1) + 1, np.uint32)
    cell[codes] = np.arange(len(codes), dtype=np.uint32)
    names = both.gather(cell)
    order = names.arg_sort().to_numpy()
    np.argsort(order).take(codes, out=codes, mode="clip")
    return names.gather(order).to_list(), codes[: len(left)], codes[len(left) :]


class _Layout:
    def __init__(self, sheet: Sheet, columns: Mapping[str, str], by: str | None) -> None:
        self.sheet, self.named = sheet, {role: sheet.require(name) for role, name in columns.items()}
        self.group = None if by is None else identifiers(sheet, sheet.require(by))
        self.present = {_BY_HEADING.get(heading(title)) for title in sheet.header}

    def find(self, role: str) -> int | None:
        if role in self.named:
            return self.named[role]
        column = self.sheet.find(*(name for name in COLUMNS[role] if name in self.present))
        return None if column in self.named.values() else column

    def require(self, role: str) -> int:
        if (column := self.find(role)) is None:
            raise InputError(
                f"there is no column {role!r}. {suggestion(role, self.sheet.header)} Name it with --{role}."
            )
        return column

    def read(self, labels: Sequence[object], labelled: bool) -> Pairs:
        layouts = [("loser", "winner"), ("left", "right", "label")[: 2 + labelled], ("list", "item", "chosen")]
        roles = max(layouts, key=lambda roles: (len(self.named.keys() & roles), self._share_found(roles)))
        if not self._share_found(roles):
            raise InputError(
                "it needs the columns winner and loser; or left, right and label; or list, item and chosen. "
                f"It has {listing([excerpt(name, 30) for name in self.sheet.header])}. "
                "Options such as --winner name other columns."
            )
        found = [self.require(role) for role in roles]
        weight = self._weights()
        column = self.find("annotator")
        annotator = None if column is None else self.sheet.text(column)
        if roles[0] == "list":
            return self._implicit(*found, weight=weight, annotator=annotator)
        left, right = (identifiers(self.sheet, at) for at in (found[::-1] if roles[0] == "loser" else found[:2]))
        share = self._shares(found, left, right, labels) if "label" in roles else np.ones(len(left))
        return Pairs(*_numbered(left, right), share, weight, annotator, self.group, self.sheet.notes)

    def _share_found(self, roles: Sequence[str]) -> float:
        return sum(self.find(role) is not None for role in roles) / len(roles)

    def _weights(self) -> Floats:
        if (column := self.find("weight")) is None:
            self._refuse_misspelt_weight()
            return np.ones(len(self.sheet))
        self.sheet.filled(column)
        weight = self.sheet.numbers(column)
        if len(wrong := np.flatnonzero((weight < 0) | (weight > MAX_WEIGHT))):
            raise InputError(f"{self.sheet.where(wrong[0], column)}: a weight must be from 0 to {MAX_WEIGHT:,}.")
        return weight

    def _refuse_misspelt_weight(self) -> None:
        """Other columns are passed over, but weights must not get lost."""
        for column, title in enumerate(map(heading, self.sheet.header)):
            near = title != "height" and get_close_matches(title[:20], COLUMNS["weight"][:1], cutoff=0.8)
            if near and column not in self.named.values() and self.sheet.floats(column).count():
                raise InputError(
                    f"the {self.sheet.column_name(column)} would go unused. Did you mean 'weight'? "
                    "Name it with --weight, or rename it."
                )

    def _shares(self, columns: list[int], left: pl.Series, right: pl.Series, labels: Sequence[object]) -> Floats:
        """A label is a word for a side, or else the winner's name."""
        first, second = (heading(self.sheet.header[column]) for column in columns[:2])
        words = _SHARES | {first: 1.0, second: 0.0}
        if labels:
            if not 2 <= len(labels) == len({*map(_word, labels)}) <= 3:
                raise InputError("give two or three different labels: for left, for right, and for a tie.")
            words = dict(zip(map(_word, labels), (1.0, 0.0, 0.5), strict=False))
        cells = self.sheet.text(columns[2])
        if self.sheet.columns[columns[2]].dtype.is_float():
            cells = cells.str.strip_suffix(".0")
        is_left, is_right = ((cells == side).fill_null(False).to_numpy() for side in (left, right))
        named = np.where(is_left, 1, np.where(is_right, 0, np.nan))
        spelt = cells.unique().drop_nulls()
        meanings = pl.Series([words.get(_word(cell)) for cell in spelt], dtype=pl.Float64)
        worded = cells.replace_strict(spelt, meanings, default=None, return_dtype=pl.Float64).to_numpy()
        filled = cells.is_not_null().to_numpy()
        # The whole column is of one kind: an item called "left" or "a" must not flip some of its rows.
        for share in (worded, named if labels else np.where(np.isnan(named) & (worded == 0.5), 0.5, named)):
            if not (np.isnan(share) & filled).any():
                return share
        wrong = np.isnan(worded) & filled
        row = int(np.argmax(strange if (strange := wrong & np.isnan(named)).any() else wrong))
        if not labels and not strange.any():
            raise InputError(
                f"{self.sheet.where(row, columns[2])}: {excerpt(cells[row])} names the winner, while other labels "
                "name its side. Write them all one way."
            )
        known = list(map(str, labels)) or ["left", "right", "tie"]
        raise InputError(
            f"{self.sheet.where(row, columns[2])}: unknown label {excerpt(cells[row])}. "
            f"{suggestion(cells[row], known)} Other words go in --labels LEFT,RIGHT,TIE."
        )

    def _implicit(self, lists: int, item: int, chosen: int, *, weight: Floats, annotator: pl.Series | None) -> Pairs:
        """Each chosen item weakly beats each item of its list that was passed over."""
        cells = self.sheet.text(chosen).fill_null("no")
        is_chosen = cells.replace_strict({cell: truth_value(cell) for cell in cells.unique()}, return_dtype=pl.Boolean)
        if len(wrong := is_chosen.is_null().arg_true()):
            raise InputError(f"{self.sheet.where(wrong[0], chosen)}: {excerpt(cells[wrong[0]])} is neither yes nor no.")
        names = identifiers(self.sheet, item)
        items, numbers, _ = _numbered(names, names.clear())
        keys = {"list": identifiers(self.sheet, lists), "group": self.group, "annotator": annotator}
        keys = {name: cells.fill_null("") for name, cells in keys.items() if cells is not None}
        shown = (
            pl.DataFrame({**keys, "item": numbers, "chosen": is_chosen})
            .with_row_index()
            .sort("chosen", descending=True, maintain_order=True)
            .unique([*keys, "item"], keep="first", maintain_order=True)
            .with_columns(length=pl.len().over(list(keys)), passed=(~pl.col("chosen")).sum().over(list(keys)))
        )
        winners = shown.filter("chosen")
        within_limit(int(winners["passed"].cast(pl.Int64).sum()), _MOST_IMPLICIT_PAIRS, "pairs from lists")
        pairs = winners.join(shown.filter(~pl.col("chosen")), on=list(keys), maintain_order="left_right")
        rows = pairs["index"].to_numpy()
        note = f"Read choices from lists as {plural(len(rows), 'weak pair')}, each of weight 1 / its list's length."
        whole = Pairs(items, numbers, numbers, np.ones(len(numbers)), weight, annotator, self.group).take(rows)
        weight = whole.weight / pairs["length"].to_numpy()
        return replace(whole, right=pairs["item_right"].to_numpy(), weight=weight, notes=(*self.sheet.notes, note))


def _word(label: object) -> str:
    """A label without what people vary. A minus sign stays, since -1 is not 1."""
    return "-" * str(label).strip().startswith("-") + heading(label)
