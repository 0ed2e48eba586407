"""The ways in which people and programs spell one thing."""

import re
from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

from ja_solver.errors import excerpt, listing
from ja_solver.model.names import loose

# What R, Weka, pandas and spreadsheets write among numbers where there is none.
NONE_MARKS = ("na", "n/a", "#n/a", "nan", "null", "none", "?")
_TRUTH_VALUES = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}
# pandas saves 2 as 2.0 in a column that has a blank. Three zeros may be thousands.
_WHOLE = re.compile(r"(-?\d+)[.,]00?")
# Nobody types more ids than this.
_MOST_TYPED = 2_000


def as_word(name: str) -> str:
    """A label without its letter case, its width, a full stop after a word, and the .0 of a whole number."""
    word = normalize("NFKC", name).casefold()
    if word[-1:] == "0" and (whole := _WHOLE.fullmatch(word)):
        return whole[1]
    return word[:-1] if word[-1:] == "." and word[-3:-1].isalpha() else word


def truth_value(name: Any) -> bool | None:
    """Whether a label means yes or no, if it means either."""
    return _TRUTH_VALUES.get(bare(name))


def bare(name: Any) -> str:
    """Like `as_word`, for a name of any type and spacing."""
    return as_word(loose(name))


def case_twins(what: str, names: Sequence[Any]) -> list[str]:
    """A note on any ids that differ only in letter case. They stay apart, since generated ids rely on case."""
    if not 0 < len(names) <= _MOST_TYPED or not isinstance(names[0], str):
        return []
    last = dict(zip(map(str.casefold, names), names, strict=True))
    if len(last) == len(names):
        return []
    twins = [f"{excerpt(name)} and {excerpt(twin)}" for name in names if (twin := last[name.casefold()]) != name]
    return [f"These count as different {what}: {listing(twins, 3)}. If they are one, spell them alike."]
