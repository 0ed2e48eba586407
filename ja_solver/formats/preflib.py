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
from ja_solver.solve.rows import Indices, offsets

_ENTRY = r"(?:\d{1,9}+|\{\d{1,9}+(?:,\d{1,9}+)*+\})"
_ORDER = re.compile(rf"(?:{_ENTRY}(?:,{_ENTRY})*+)?", re.ASCII)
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
    counts, compact = [], []
    for number, count, order in orders:
        try:
            counts.append(whole(count))
            compact.append(_compact(order))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    numbers = np.array(sorted(names))
    matrix = _ranks(compact, numbers, [number for number, _, _ in orders])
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
        key = " ".join(key.upper().split())
        try:
            if key.startswith("ALTERNATIVE NAME"):
                names[whole(key[16:])] = " ".join(value.split()) or key[16:].strip()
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
            if whole(key) in names:
                raise InputError(f"two alternatives have the number {key}.")
            names[whole(key)] = " ".join(name.split()) or key
    with located(f"line {cells[count][0]}"):
        return names, whole(cells[count][1]), cells[count + 1 :]


def _compact(order: str) -> str:
    """A well-formed order, with no space and no empty entry."""
    compact = order.strip()
    if _ORDER.fullmatch(compact):
        return compact
    compact = re.sub(r" ?([{},]) ?", r"\1", " ".join(compact.split()))
    compact = re.sub(r",?\{\}", "", compact).removeprefix(",").removesuffix(",")
    if not _ORDER.fullmatch(compact):
        raise InputError(f"{excerpt(order.strip())} is no order. Write numbers, with ties in braces: 1,{{2,3}},4.")
    return compact


def _ranks(orders: list[str], numbers: Indices, lines: list[int]) -> Indices:
    """The ranks in all the orders at once."""
    matrix = np.full((len(orders), len(numbers)), ABSENT, np.int16)
    lengths = np.array([order.count(",") + bool(order) for order in orders], np.int64)
    if not (text := ",".join(filter(None, orders))):
        return matrix
    listed = np.fromstring(text.replace("{", "").replace("}", ""), np.int64, sep=",")
    places = np.arange(len(listed))
    if "{" in text:
        characters = np.frombuffer(text.encode(), np.uint8)
        inside = np.logical_xor.accumulate(characters >= ord("{"))
        places[1:] = np.cumsum(~inside[characters == ord(",")])
    voters = np.repeat(np.arange(len(orders)), lengths)
    consecutive = numbers[-1] - numbers[0] == len(numbers) - 1
    positions = (listed - numbers[0] if consecutive else numbers.searchsorted(listed)).clip(0, len(numbers) - 1)
    for entry in np.flatnonzero(numbers[positions] != listed)[:1].tolist():
        raise InputError(f"line {lines[voters[entry]]}: the header has no alternative {listed[entry]}.")
    matrix[voters, positions] = places - places[offsets(lengths)[voters]]
    for voter in np.flatnonzero((matrix != ABSENT).sum(1) < lengths)[:1].tolist():
        repeated = numbers[np.bincount(positions[voters == voter]).argmax()]
        raise InputError(f"line {lines[voter]}: alternative {repeated} is ranked twice.")
    return matrix
