"""PrefLib's ordinal formats (soc, soi, toc, toi), as they are now and as they were before 2022."""

import re
from collections import Counter

import numpy as np

from ja_solver.errors import InputError, excerpt, located, within_limit
from ja_solver.exact import whole
from ja_solver.formats.draft import Draft
from ja_solver.model import RankingAgenda, Ranks
from ja_solver.model.ballots import ABSENT, MAX_CELLS
from ja_solver.model.pairs import MAX_ELEMENTS
from ja_solver.solve.rows import Indices

SUFFIXES = (".soc", ".soi", ".toc", ".toi")
_ENTRY = r"(?:\d{1,9}+|\{(?:\d{1,9}+(?:,\d{1,9}+)*+)?\})"
_ORDER = re.compile(rf"(?:{_ENTRY}(?:,{_ENTRY})*+,?)?", re.ASCII)
_Line = tuple[int, str]


def read(text: str) -> Draft:
    """The election in a file."""
    lines = [(number, line) for number, raw in enumerate(text.split("\n"), 1) if (line := raw.strip())]
    body = [(number, line) for number, line in lines if not line.startswith("#")]
    voters: int | None
    if body and body[0][1].isdecimal():
        names, voters, orders = _before_2022(body)
    else:
        names, voters = _header([line for line in lines if line[1].startswith("#")])
        orders = [(number, *line.partition(":")[::2]) for number, line in body]
    within_limit(len(orders) * len(names), MAX_CELLS, "places in ballots")
    numbers = np.array(sorted(names))
    matrix, counts = np.full((len(orders), len(names)), ABSENT, np.int16), []
    for ranks, (number, count, order) in zip(matrix, orders, strict=True):
        try:
            counts.append(whole(count))
            _place(order, numbers, ranks)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    if voters is not None and voters != sum(counts):
        raise InputError(f"the header has {voters:,} voters, but the rows have {sum(counts):,}. Mend one of them.")
    repeated = Counter(names.values())
    labels = [names[key] if repeated[names[key]] == 1 else f"{names[key]} ({key})" for key in numbers.tolist()]
    return Draft(RankingAgenda(labels), Ranks(matrix), np.array(counts, np.int64))


def _header(lines: list[_Line]) -> tuple[dict[int, str], int | None]:
    """The alternatives' names by number, and the number of voters if it is stated."""
    names, stated = {}, {}
    for number, line in lines:
        key, _, value = line[1:].partition(":")
        key = key.strip().upper()
        try:
            if key.startswith("ALTERNATIVE NAME"):
                names[whole(key[16:])] = value.strip() or key[16:].strip()
            elif key in ("NUMBER ALTERNATIVES", "NUMBER VOTERS"):
                stated[key] = whole(value)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    count = stated.get("NUMBER ALTERNATIVES", len(names))
    within_limit(count, MAX_ELEMENTS, "alternatives")
    if not count:
        raise InputError("there is no line '# NUMBER ALTERNATIVES: n'. Is this a PrefLib file?")
    if names and len(names) != count:
        raise InputError(f"the header has {count:,} alternatives, but names {len(names):,}.")
    return names or {number: str(number) for number in range(1, count + 1)}, stated.get("NUMBER VOTERS")


def _before_2022(lines: list[_Line]) -> tuple[dict[int, str], int, list[tuple[int, str, str]]]:
    count = whole(lines[0][1])
    within_limit(count, MAX_ELEMENTS, "alternatives")
    if len(lines) < count + 2 or not count:
        raise InputError(f"it must have {count:,} lines of names, then the number of voters, then the orders.")
    cells = [(number, *line.partition(",")[::2]) for number, line in lines[1:]]
    names = {}
    for number, key, name in cells[:count]:
        with located(f"line {number}"):
            names[whole(key)] = name.strip() or key
    with located(f"line {cells[count][0]}"):
        return names, whole(cells[count][1]), cells[count + 1 :]


def _place(order: str, numbers: Indices, ranks: Indices) -> None:
    """Fill in the ranks of one order."""
    compact = re.sub(r"\s*([{},])\s*", r"\1", order.strip()) if " " in order.strip() else order.strip()
    if not _ORDER.fullmatch(compact):
        raise InputError(f"{excerpt(order)} is no order. Write numbers, with ties in braces: 1,{{2,3}},4.")
    if "{" in compact:
        groups = [group.strip("{}").split(",") for group in re.findall(r"\{[^}]+\}|\d+", compact.replace("{}", ""))]
        listed = np.array([key for group in groups for key in group], np.int64)
        places = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    else:
        listed = np.fromstring(compact.rstrip(","), np.int64, sep=",") if compact else np.zeros(0, np.int64)
        places = np.arange(len(listed))
    positions = numbers.searchsorted(listed) % len(numbers)
    if (strangers := numbers[positions] != listed).any():
        raise InputError(f"the header has no alternative {listed[strangers][0]}.")
    ranks[positions] = places
    if np.count_nonzero(ranks != ABSENT) < len(listed):
        raise InputError(f"alternative {numbers[np.bincount(positions).argmax()]} is ranked twice.")
