"""Exact numbers: reading them as users write them, and scaling them to integers."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ja_solver.errors import InputError, excerpt

# int64 wherever sums are sure to fit, and otherwise Python's own integers in an object array.
Integers = NDArray[Any]

INT64_ROOM = 2**62
# The lengths are capped because 1e999999999 would take minutes to write out.
_NUMBER = re.compile(r"[+-]?((\d{1,60}\.?\d{0,60}|\.\d{1,60})([eE][+-]?\d{1,2})?|\d{1,60}/0*[1-9]\d{0,60})")


def fraction(value: object) -> Fraction:
    """The number as written: the float 0.1 is one tenth. Text may be a decimal, `2/3` or `60%`."""
    if isinstance(value, Fraction | int) and not isinstance(value, bool):
        return Fraction(value)
    text = str(value).strip()
    if text.endswith("%"):
        return fraction(text.rstrip("% ")) / 100
    if not _NUMBER.fullmatch(text):
        raise InputError(f"{excerpt(value)} is not a number. Write it like 3, 0.25 or 2/3.")
    return Fraction(text)


def whole(text: str) -> int:
    """The count that the text spells."""
    if not re.fullmatch(r"\s*[0-9]{1,18}\s*", text):
        raise InputError(f"expected a whole number, not {excerpt(text)}.")
    return int(text)


def to_integers(values: Iterable[object]) -> tuple[Integers, Fraction]:
    """Integers and a unit whose product is exactly `values`. The unit is 1 for whole numbers."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "biu":
        return narrow(values), Fraction(1)
    written = values.tolist() if isinstance(values, np.ndarray) else list(values)
    exact = {value: fraction(value) for value in set(written)}
    denominator = math.lcm(*(number.denominator for number in exact.values()))
    if denominator.bit_length() > 800:
        raise InputError("the numbers have too many different denominators. Round them to decimals.")
    scaled = {value: int(number * denominator) for value, number in exact.items()}
    return narrow(np.array([scaled[value] for value in written], object)), Fraction(1, denominator)


def narrow(values: Integers, headroom: int = 1) -> Integers:
    """The values as int64 if their sum times `headroom` cannot overflow, else as Python integers."""
    largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
    fits = largest * max(values.size, 1) * headroom < INT64_ROOM
    return values.astype(np.int64 if fits else object, copy=False)


def plain(number: Fraction) -> int | float:
    """The number as JSON can hold it."""
    return int(number) if number.denominator == 1 else float(number)


def spell(number: Fraction | int) -> str:
    """The number written exactly: as a decimal where it has a short one, else as a fraction."""
    if number.denominator != 1 and "e" not in (decimal := repr(float(number))):
        return decimal if Fraction(decimal) == number else str(number)
    return str(number)
