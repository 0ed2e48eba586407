"""A judgment set as signs, one for each issue, and as text."""

import re
from collections.abc import Iterable

import numpy as np

from ja_solver.errors import InputError, excerpt
from ja_solver.solve import Point, Signs

# Beside 1 (accepted), -1 (rejected) and 0 (neither).
BOTH = 2
UNREADABLE = 3
WORDS = {1: "yes", -1: "no", 0: "-", BOTH: "both"}
ANSWERS = (
    dict.fromkeys(["yes", "y", "true", "t", "1", "accept", "accepted"], 1)
    | dict.fromkeys(["no", "n", "false", "f", "0", "reject", "rejected"], -1)
    | dict.fromkeys(["", "-", "–", "—", "abstain", "na", "n/a", "#n/a", "nan", "none", "null", "<na>"], 0)
)
_NUMERAL = re.compile(r"([01])(?:[.,]0*)?(?:e[+-]?0+)?")
_CHARACTERS = np.frombuffer(b"-1*0", np.uint8)
_SIGNS = np.full(256, UNREADABLE, np.int8)
_SIGNS[_CHARACTERS] = 0, 1, BOTH, -1


def as_text(signs: Signs) -> str:
    """One character an issue: `1` accepted, `0` rejected, `-` neither, `*` both."""
    return _CHARACTERS[signs].tobytes().decode()


def as_signs(text: str) -> Signs:
    """The inverse of `as_text`. Any other character becomes `UNREADABLE`."""
    return _SIGNS[np.frombuffer(text.encode("ascii", "replace"), np.uint8)]


def from_literals(accepted: Point, rejected: Point) -> Signs:
    """The signs of a set that holds these issues, and the complements of those."""
    return np.where(accepted & rejected, np.int8(BOTH), accepted.view(np.int8) - rejected.view(np.int8))


def sign_of(value: object) -> int:
    """The sign of one cell, such as `yes`, `False` or a blank; `UNREADABLE` if it has none."""
    if (sign := ANSWERS.get(text := str(value).strip().lower())) is not None:
        return sign
    number = _NUMERAL.fullmatch(text)
    return UNREADABLE if number is None else 1 if number[1] == "1" else -1


def answer(value: object) -> int:
    """Like `sign_of`, with an error for what cannot be read."""
    if (sign := sign_of(value)) == UNREADABLE:
        raise InputError(f"{excerpt(value)} is no judgment. Write yes or no, or leave it blank to abstain.")
    return sign


def are_answers(values: Iterable[object]) -> bool:
    """Whether `answer` can read them all."""
    return UNREADABLE not in map(sign_of, values)
