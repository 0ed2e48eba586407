"""Exact numbers: reading them as users write them, and scaling them to integers."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ja_solver.errors import InputError, excerpt

# int64 wherever sums are sure to fit, and otherwise Python's own integers in an object array.
Integers = NDArray[Any]

INT64_ROOM = 2**62
_MOST_DENOMINATOR_BITS = 800
# The lengths are capped because 1e999999999 would take minutes to write out.
_NUMBER = re.compile(r"[+-]?((\d{1,60}\.?\d{0,60}|\.\d{1,60})([eE][+-]?\d{1,2})?|\d{1,60}/0*[1-9]\d{0,60})")


class Scaled(NamedTuple):
    """Exact numbers: each is its count times the unit."""

    counts: Integers
    unit: Fraction


def fraction(value: object) -> Fraction:
    """The number as written: the float 0.1 is one tenth. Text may be a decimal, `2/3` or `60%`."""
    if isinstance(value, Fraction | int) and not isinstance(value, bool):
        return Fraction(value)
    text = str(value).strip()
    number = text.removesuffix("%").rstrip()
    if not _NUMBER.fullmatch(number):
        too_long = re.fullmatch(r"[+-]?\d[\d.]*+([eE][+-]?\d+)?", number) and number.count(".") < 2
        cause = "has too many digits. Round it." if too_long else "is not a number. Write it like 3, 0.25 or 2/3."
        raise InputError(f"{excerpt(value)} {cause}")
    return Fraction(number) if number == text else Fraction(number) / 100


def whole(text: str) -> int:
    """The count that the text spells."""
    if not (text.strip().isdecimal() and len(text.strip()) <= 18):
        raise InputError(f"expected a whole number, not {excerpt(text)}.")
    return int(text.strip())


def to_integers(values: Iterable[object]) -> Scaled:
    """Integers and a unit whose product is exactly `values`. The unit is 1 for whole numbers."""
    if isinstance(values, Scaled):
        return values
    if isinstance(values, np.ndarray) and values.dtype.kind in "biu":
        return Scaled(narrow(values), Fraction(1))
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        distinct, kinds = np.unique(values, return_inverse=True)
        counts, unit = to_integers(list(distinct))
        return Scaled(narrow(counts[kinds]), unit)
    written: list[Any] = np.ravel(values).tolist() if isinstance(values, np.ndarray) else list(values)
    if all(issubclass(kind, int | np.integer) and kind is not bool for kind in set(map(type, written))):
        return Scaled(narrow(np.array(list(map(int, written)), object)), Fraction(1))
    texts = list(map(str, written))
    exact = {text: fraction(value) for text, value in dict(zip(texts, written, strict=True)).items()}
    denominator = 1
    for number in exact.values():
        if (denominator := math.lcm(denominator, number.denominator)).bit_length() > _MOST_DENOMINATOR_BITS:
            raise InputError("the numbers have too many different denominators. Round them to decimals.")
    scaled = {text: number.numerator * (denominator // number.denominator) for text, number in exact.items()}
    return Scaled(narrow(np.array([scaled[text] for text in texts], object)), Fraction(1, denominator))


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
