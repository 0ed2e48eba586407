"""Ids that differ only in letter case. They may be a slip, but generated ids rely on case, so they stay apart."""

from collections.abc import Sequence
from typing import Any

from ja_solver.errors import excerpt, listing

# Nobody types more ids than this.
_MOST_TYPED = 2_000


def case_twins(what: str, names: Sequence[Any]) -> list[str]:
    """A note on such ids among these distinct ones, if there are any."""
    if not 0 < len(names) <= _MOST_TYPED or not isinstance(names[0], str):
        return []
    last = dict(zip(map(str.casefold, names), names, strict=True))
    if len(last) == len(names):
        return []
    twins = [f"{excerpt(name)} and {excerpt(twin)}" for name in names if (twin := last[name.casefold()]) != name]
    return [f"These count as different {what}: {listing(twins, 3)}. If they are one, spell them alike."]
