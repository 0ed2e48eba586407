"""What is known of items besides the votes: a table of features, or their texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from annotation import NONE_MARKS
from ja_solver.errors import InputError, excerpt, listing, located, plural, suggestion, within_limit
from ja_solver.formats.files import place
from ja_solver.formats.tables import Sheet, heading, read_table
from prefs.inference.arcs import Floats, Indices
from prefs.reading.votes import identifiers

DEFAULT_EMBEDDING = "Xenova/all-MiniLM-L6-v2"
MAX_FEATURES = 10_000
MOST_CATEGORIES = 50
_YES_NO = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


@dataclass(frozen=True, eq=False)
class Features:
    """A row of numbers for each item, NaN where a cell was empty. A category is a column called `column=value`.

    `embedding` is None for a table of features. For texts it names the sentence model, or is "none".
    """

    items: Sequence[str]
    names: tuple[str, ...]
    values: Floats
    embedding: str | None = None
    notes: tuple[str, ...] = ()

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {item: row for row, item in enumerate(self.items)}

    def rows(self, items: Sequence[str]) -> Indices:
        """Where these items are."""
        if missing := [item for item in items if item not in self._rows]:
            hint = suggestion(missing[0], self.items).replace("Choose from:", "Add the rows. The table has")
            kind = "text" if self.embedding else "features"
            raise InputError(f"{plural(len(missing), 'item')} without {kind}: {listing(missing, 5)}. {hint}")
        return np.array([self._rows[item] for item in items], np.intp)

    def only(self, items: Sequence[str]) -> "Features":
        return replace(self, items=items, values=self.values[self.rows(items)], notes=())

    def aligned(self, names: Sequence[str]) -> Floats:
        """The values under an earlier table's columns. No item has a category that this table never mentions."""
        if tuple(names) == self.names:
            return self.values
        columns = {key(name): at for key in (_spelling, str) for at, name in enumerate(self.names)}
        categorical = {heading(name.partition("=")[0]) for name in self.names if "=" in name}
        with_yes_no = {name.partition("=")[0] for name in names if name.partition("=")[2] in _YES_NO}
        values = np.zeros((len(self.items), len(names)))
        for at, name in enumerate(names):
            title, _, value = name.partition("=")
            if (column := columns.get(name, columns.get(_spelling(name)))) is not None:
                values[:, at] = self.values[:, column]
            elif value and (column := columns.get(heading(title))) is not None and title in with_yes_no:
                # Of the category's values, this table has only yes and no.
                values[:, at] = self.values[:, column] == _YES_NO.get(value, np.nan)
            elif not value or heading(title) not in categorical:
                raise InputError(f"the model needs the feature {excerpt(title)}. {suggestion(title, self.names)}")
        return values


def _spelling(name: str) -> str:
    """A column's title may be spelt loosely, but the category `a-` is not `a`."""
    title, equals, value = name.partition("=")
    return heading(title) + equals + value


def read_items(features: Any = None, texts: Any = None, embedding: str | None = None) -> Features | None:
    """The features of whichever table is given."""
    if features is not None and texts is not None:
        raise InputError("give features or texts, not both.")
    if texts is not None:
        return text_features(read_texts(texts)[0], embedding or DEFAULT_EMBEDDING)
    return None if features is None else read_features(features)


def read_features(source: Any) -> Features:
    """Read a table with `id` first. Text columns with few values are categories, and others are left out."""
    if isinstance(source, Features):
        return source
    with located(place(source)):
        sheet = read_table(source, ["id"])
        within_limit(len(sheet.header) - 1, MAX_FEATURES, "features")
        first, items = _items(sheet)
        guessed = not heading(sheet.header[first]).endswith(("id", "item")) and sheet.floats(first).count() > 0
        if guessed and _has_own_index(source):
            raise InputError(f"the ids may be its index or its {sheet.column_name(first)}. Call the right one 'id'.")
        columns: dict[str, Floats] = {}
        ignored, categories = [], []
        for column, title in enumerate(sheet.header):
            if column == first:
                continue
            if not (found := _columns(sheet, column) if title else {}):
                ignored.append(title or f"column {column + 1}")
            elif title not in found:
                categories.append(title)
            if columns.keys() & found.keys():
                raise InputError(f"two columns are called {excerpt(title)}. Rename one.")
            columns |= found
        if not columns:
            raise InputError("it has no column of numbers or categories. For a table of texts, use --texts.")
    values = np.array(list(columns.values()), float).T.copy()
    notes = [f"Left out, as neither numbers nor a few categories: {listing(ignored)}."] if ignored else []
    if guessed and sheet.header[first]:
        notes.append(f"The {sheet.column_name(first)} is read as the items' ids, not as a feature.")
    if categories:
        notes.append(f"Read as categories: {listing(categories)}.")
    if empty := int(np.isnan(values).sum()):
        notes.append(f"Filled {plural(empty, 'empty feature cell')} with the column's median.")
    return Features(items, tuple(columns), values, None, (*sheet.notes, *notes))


def _has_own_index(source: Any) -> bool:
    """Whether a pandas frame's index has no name, and yet does more than number the rows."""
    if not hasattr(source, "reset_index") or any(source.index.names) or source.index.inferred_type == "string":
        return False
    return not np.array_equal(source.index, np.arange(len(source)))


def _items(sheet: Sheet) -> tuple[int, list[str]]:
    if not len(sheet):
        raise InputError("it has no rows.")
    column = sheet.find("id") or 0
    items = identifiers(sheet, column)
    if len(again := (~items.is_first_distinct()).arg_true()):
        raise InputError(f"{sheet.where(again[0], column)}: {excerpt(items[again[0]])} is listed twice. Keep one row.")
    return column, items.to_list()


def _columns(sheet: Sheet, column: int) -> dict[str, Floats]:
    title, numbers = sheet.header[column], sheet.floats(column)
    if numbers.null_count() == sheet.columns[column].null_count():
        return {title: numbers.to_numpy()}
    cells = sheet.text(column).str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    words = (numbers.is_null() & ~cells.is_in(NONE_MARKS)).fill_null(False)
    # A stray word among numbers is a slip, and must not turn them all into categories.
    spellings = cells.filter(words).n_unique()
    if 2 * spellings <= numbers.drop_nulls().n_unique() or (spellings == 1 and numbers.count() > words.sum()):
        if words.any():
            row = words.arg_true()[0]
            raise InputError(f"{sheet.where(row, column)}: {excerpt(sheet.columns[column][row])} is no number.")
        return {title: numbers.to_numpy()}
    values = cells.drop_nulls().unique().sort().to_list()
    if {*values} <= _YES_NO.keys():
        return {title: cells.replace_strict(_YES_NO, default=None).to_numpy()}
    if len(values) > MOST_CATEGORIES:
        return {}
    return {f"{title}={value}": (cells == value).fill_null(False).to_numpy().astype(float) for value in values}


def read_scores(source: Any, items: Sequence[str]) -> Floats:
    """These items' scores, or NaN, from a table with `id` first and a column `score`."""
    with located(place(source)):
        sheet = read_table(source, ["id", "score"])
        first, listed = _items(sheet)
        if (column := sheet.require("score")) == first:
            raise InputError("it needs a column 'id' beside the scores.")
        given = np.flatnonzero(~sheet.text(column).str.to_lowercase().is_in(NONE_MARKS).fill_null(True))
        known = dict(zip((listed[row] for row in given), sheet.take(given).numbers(column), strict=True))
        if known.keys().isdisjoint(items):
            raise InputError(f"it has a score for none of the items of the votes: {listing(items, 3)}.")
    return np.array([known.get(item, np.nan) for item in items])


def read_texts(source: Any, by: str | None = None) -> tuple[dict[str, str], list[str] | None]:
    """Each item's text, from a table with `id` first and a column `text`; and each item's group, if asked."""
    with located(place(source)):
        sheet = read_table(source, ["id", "text"])
        first, items = _items(sheet)
        groups = None if by is None else identifiers(sheet, sheet.require(by)).to_list()
        column = sheet.find("text")
        if column is None:
            column = 1 - first if len(sheet.header) == 2 else sheet.require("text")
        if not (texts := sheet.text(column)).count():
            raise InputError(f"the {sheet.column_name(column)} has no texts.")
        return dict(zip(items, texts.fill_null(""), strict=True)), groups


def text_features(texts: dict[str, str], embedding: str) -> Features:
    """Linguistic features and, unless `embedding` is "none", a sentence embedding."""
    from prefs.reading import linguistic
    from prefs.reading.embeddings import embed

    vectors = np.zeros((len(texts), 0)) if embedding.lower() == "none" else embed(list(texts.values()), embedding)
    names, values = linguistic.measure(list(texts.values()))
    names += [f"emb_{number}" for number in range(vectors.shape[1])]
    return Features(list(texts), tuple(names), np.hstack([values, vectors]), embedding)
