"""Names that people typed into a table which has no list of the right ones."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from ja_solver.errors import excerpt, listing
from ja_solver.model.names import loose
from ja_solver.solve.rows import Indices

_MOST_DOUBTS = 5
# Each name that only one voter has is compared with all the others.
_MOST_COMPARISONS = 20_000


def spelling(name: str) -> str:
    """The name without its case, its spacing and a final stop."""
    return loose(name).rstrip(".,;") or name


def unify(names: Sequence[str], mentions: Indices, owners: Indices) -> tuple[list[str], Indices, list[str]]:
    """The distinct names, the position of each spelling among them, and a note on those that were merged.

    Mention i is `owners[i]` using `names[mentions[i]]`. Names that differ in case, spacing or a final stop are one,
    under its commonest spelling, unless some owner uses two of them.
    """
    keys: dict[str, int] = {}
    alike = np.array([keys.setdefault(spelling(name), len(keys)) for name in names])
    if len(keys) == len(names):
        return list(names), alike, []
    uses = np.unique(owners.astype(np.int64) * len(names) + mentions)
    pairs = np.sort(uses - uses % len(names) + alike[uses % len(names)])
    told_apart = set((pairs[1:][pairs[1:] == pairs[:-1]] % len(names)).tolist())
    commonest: dict[int, int] = {}
    usual = np.arange(len(names))
    for index in np.argsort(-np.bincount(mentions, minlength=len(names)), kind="stable").tolist():
        if (key := int(alike[index])) not in told_apart:
            usual[index] = commonest.setdefault(key, index)
    merged = [
        f"{excerpt(names[index])} as {excerpt(names[best])}"
        for index, best in enumerate(usual.tolist())
        if index != best
    ]
    kept, positions = np.unique(usual, return_inverse=True)
    return [names[index] for index in kept.tolist()], positions, [f"Read {listing(merged)}."] if merged else []


def doubts(names: list[str], mentions: Indices, voters: Indices) -> list[str]:
    """Notes on names that one voter has in place of a similar one that several others have."""
    counts, notes = np.bincount(mentions, minlength=len(names)), list[str]()
    for lone in np.flatnonzero(counts == 1)[: _MOST_COMPARISONS // max(1, len(names))].tolist():
        missed = counts > 1
        missed[mentions[voters == voters[mentions == lone]]] = False
        digits = _digits(names[lone])
        others = {
            names[at][:200].casefold(): names[at] for at in np.flatnonzero(missed) if _digits(names[at]) == digits
        }
        for near in get_close_matches(names[lone][:200].casefold(), others, n=1, cutoff=0.75):
            notes.append(
                f"Only one voter names {excerpt(names[lone])}, which is read apart from {excerpt(others[near])}. "
                "Is it misspelt?"
            )
    return notes[:_MOST_DOUBTS]


def _digits(name: str) -> str:
    return "".join(filter(str.isdigit, name))
