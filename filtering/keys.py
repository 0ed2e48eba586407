"""The keys of a model, from a TOML file or from Python, read with errors that name them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields
from numbers import Integral
from typing import Any

import numpy as np

from filtering.model import Floats, Limits
from ja_solver.errors import InputError, excerpt, located, unknown, within_limit
from ja_solver.exact import fraction
from ja_solver.model.names import Names

MAX_QUESTIONS = 4000
MAX_ENTRIES = 10_000
LIMIT_KEYS = tuple(field.name for field in fields(Limits))
# The numbers that scale a problem stay this close to 1, so that their products stay within floating point.
_SCALE = 1e100


class Keys:
    """A table of keys. None counts as absent, and a key that is not `known` is an error."""

    def __init__(self, keys: object, known: Iterable[str], place: str = "") -> None:
        self.place = f"{place}: " if place else ""
        if not isinstance(keys, Mapping):
            raise InputError(f"{self.place}expected a table of keys, not {excerpt(keys)}.")
        self._keys = {str(key).lower().replace("-", "_"): value for key, value in keys.items() if value is not None}
        for key in self._keys:
            if key in LIMIT_KEYS and key not in known:
                raise self.error(f"{key} belongs to the whole model. Move it above the first [table].")
            if key not in known:
                raise self.error(str(unknown("key", key, known)))

    def __contains__(self, key: str) -> bool:
        return key in self._keys

    def __getitem__(self, key: str) -> Any:
        if key not in self:
            raise self.error(f"{key} is missing. Give it a value.")
        return self._keys[key]

    def error(self, message: str) -> InputError:
        """An error about this table."""
        return InputError(self.place + message)

    def among(self, keys: Iterable[str]) -> list[str]:
        """Those of these keys that are given."""
        return [key for key in keys if key in self]

    def refuse(self, keys: Iterable[str], reason: str) -> None:
        """Raise an error if one of these keys, which would have no effect, is given."""
        if given := self.among(keys):
            raise self.error(f"{given[0]} does not go with {reason}. Leave one out.")

    def number(self, key: str, most: float = _SCALE, least: float = 0) -> float:
        """A number in a range, also as `5%` or `1/3`."""
        value = self[key]
        with located(self.place + key):
            return _number(value, least, most)

    def count(self, key: str, least: int = 0) -> int:
        """A whole number of questions or rounds."""
        if isinstance(self[key], Integral) and not isinstance(self[key], bool):
            with located(self.place + key):
                within_limit(int(self[key]), MAX_QUESTIONS, "questions or rounds")
        if (number := self.number(key, MAX_QUESTIONS, least)) % 1:
            raise self.error(f"{key} must be a whole number, not {number:g}.")
        return int(number)

    def text(self, key: str, default: str) -> str:
        """A name."""
        return str(self._keys.get(key, default))

    def items(self, key: str) -> list[Any]:
        """A list that is not empty."""
        value = self[key]
        if not isinstance(value, list | tuple | np.ndarray) or not len(value):
            raise self.error(f"{key} must be a list with at least one entry, not {excerpt(value)}.")
        with located(self.place + key):
            within_limit(len(value), MAX_ENTRIES, "entries")
        return list(value)

    def names(self, key: str) -> tuple[str, ...]:
        """A list of distinct names."""
        names = self.items(key)
        with located(self.place + key):
            return Names("name", names).names

    def tables(self, key: str, known: Iterable[str]) -> list["Keys"]:
        """A list of tables."""
        return [Keys(table, known, f"{self.place}{key} {number}") for number, table in enumerate(self.items(key), 1)]

    def vector(self, key: str) -> Floats:
        """A list of numbers that are not negative."""
        numbers = self.items(key)
        with located(self.place + key):
            return np.array([_number(number, 0, _SCALE) for number in numbers])

    def matrix(self, key: str, rows: int) -> Floats:
        """A list of rows of one length, one for each truth."""
        given = [Keys({key: row}, [key], self.place[:-2]).vector(key) for row in self.items(key)]
        if len(given) != rows or len(set(map(len, given))) > 1:
            raise self.error(f"{key} needs {rows} rows of equal length, one for each true category.")
        return np.array(given)

    def shares(self, numbers: Floats, what: str) -> Floats:
        """Probabilities along the last axis, which may be rounded to two decimals."""
        totals = numbers.sum(axis=-1, keepdims=True)
        if len(wrong := totals[abs(totals - 1) > min(0.0051 * numbers.shape[-1], 0.02)]):
            raise self.error(f"{what} add up to {wrong[0]:g}. They must add up to 1.")
        return np.asarray(numbers / totals)


def _number(value: object, least: float, most: float) -> float:
    if isinstance(value, int) and abs(value) > _SCALE:
        value = math.inf
    number = float(value if isinstance(value, float) else fraction(value))
    if not least <= number <= most:
        span = f"at least {least:g}" if number < least and most == _SCALE else f"between {least:g} and {most:g}"
        hint = f" For a percentage, write {number:g}%." if most == 1 < number <= 100 else ""
        raise InputError(f"it must be {span}, not {number:g}.{hint}")
    if 0 < number < 1 / _SCALE:
        raise InputError(f"{number:g} is below the limit of {1 / _SCALE:g}. Write 0, or a larger number.")
    return number


def read_limits(keys: Keys) -> Limits:
    """The limits among a model's keys."""
    shares, amounts = ["max_false_pass", "max_false_fail", "min_precision"], ["max_cost", "max_expected_rounds"]
    (amounts if keys.among(["loss", "penalties"]) else shares).extend(["max_error", "max_item_error"])
    limits = Limits(
        keys.count("max_questions"),
        keys.count("max_rounds", 1) if "max_rounds" in keys else None,
        step=keys.number("step", 5, 0.001) if "step" in keys else None,
        **{key: keys.number(key, 1 if key in shares else _SCALE) for key in keys.among(shares + amounts)},
    )
    if limits.seeks_least_error and limits.max_cost is None:
        raise InputError(
            "there is nothing to aim at. Give max_error for the least cost, or max_cost for the least error."
        )
    return limits
