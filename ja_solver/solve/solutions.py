"""Sets of points that can be listed, searched and tie-broken without being written down."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from ja_solver.solve.constraints import Constraints
from ja_solver.solve.rows import Point, Rows, to_signs


class Solutions(ABC):
    """Some of the points that obey `constraints`. Two that agree on the first `shown` variables are one."""

    constraints: Constraints
    shown: int
    # One member, or None if there is none.
    point: Point | None

    @abstractmethod
    def __iter__(self) -> Iterator[Point]:
        """Each member once, `point` first. At least the shown variables are given."""

    @abstractmethod
    def find(self, extra: Constraints) -> Point | None:
        """A member that obeys the rows of `extra` too, whose new variables come after this set's own."""

    def largest(self) -> Point:
        """The member whose shown variables are lexicographically largest."""
        assert self.point is not None
        return largest(self.point, self.shown, lambda units: self.find(Constraints(0, units)))


def distinct(points: Iterable[Point], shown: int) -> Iterator[Point]:
    """The points whose first `shown` variables have values not seen before."""
    seen = set()
    for point in points:
        if (key := np.packbits(point[:shown]).tobytes()) not in seen:
            seen.add(key)
            yield point


def largest(point: Point, shown: int, find: Callable[[Rows], Point | None]) -> Point:
    """Raise a member to the lexicographically largest, given a search for members with some unit literals."""
    settled, stride = 0, 1
    while len(zeros := settled + np.flatnonzero(~point[settled:shown])):
        # Where ties abound, long runs of variables can all be true; the stride finds them in few queries.
        raised = zeros[:stride]
        wanted = to_signs(point[: raised[-1] + 1]).astype(np.int32)
        wanted[raised] = 1
        found = find(Rows.of_units(wanted * np.arange(1, len(wanted) + 1)))
        if found is not None:
            point, settled, stride = found, len(wanted), 2 * len(raised)
        elif len(raised) == 1:
            settled = len(wanted)
        else:
            stride = len(raised) // 2
    return point
