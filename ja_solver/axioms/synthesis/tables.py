"""A rule as a table. Independence, anonymity and systematicity are built into what a row stands for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from ja_solver.axioms.agendas.conflicts import literal_at
from ja_solver.axioms.elections import Votes
from ja_solver.axioms.enumeration import binomials, subsets
from ja_solver.axioms.shapes import Array, with_complements
from ja_solver.axioms.synthesis.engine import MAX_CELLS
from ja_solver.solve import Point


@dataclass(frozen=True, eq=False)
class Layout:
    """Where a table keeps whether the outcome holds a literal.

    A row is a profile, or under independence the literal's supporters; under anonymity only the numbers of voters
    count. A column is a literal, and under systematicity there is only one.

    Attributes:
        sizes: The numbers of voters, each with rows of its own.
        ballots: The rational ballots. A table that is independent does without them.
    """

    issues: int
    sizes: range
    ballots: Point | None
    independent: bool
    anonymous: bool
    systematic: bool

    @property
    def columns(self) -> int:
        return 1 if self.systematic else 2 * self.issues

    @cached_property
    def starts(self) -> list[int]:
        """The first row for each size, and the number of rows. Beyond the limit they are only known to be so."""
        kinds = 2 if self.independent else MAX_CELLS + 1 if self.ballots is None else len(self.ballots)
        if self.anonymous:
            rows = (math.comb(size + kinds - 1, min(size, kinds - 1, 64)) for size in self.sizes)
        else:
            rows = (kinds ** min(size, 64) for size in self.sizes)
        return [0, *accumulate(rows)]

    @property
    def fits(self) -> bool:
        """Whether the table is small enough to search for."""
        return self.starts[-1] * self.columns <= MAX_CELLS

    def variables(self, votes: Votes, size: int, issues: Array) -> Array:
        """The cell of each literal in each scene, from 1 up. The ballots are on `issues`, by issue and scene."""
        rows = self._supporters(votes) if self.independent else self._profiles(votes, size)[None]
        places = np.concatenate([issues, issues + self.issues]) * (not self.systematic)
        return (self.starts[self.sizes.index(size)] + rows) * self.columns + places + 1

    def _supporters(self, votes: Votes) -> Array:
        if self.anonymous:
            return votes.support
        return sum(ballot.astype(np.int64) << voter for voter, ballot in enumerate(votes.ballots))

    def _profiles(self, votes: Votes, size: int) -> Array:
        assert self.ballots is not None
        kinds = len(self.ballots)
        cast = (with_complements(self.ballots).astype(np.float32) @ votes.ballots).argmax(1)
        if not self.anonymous:
            return (cast * kinds ** np.arange(size)[:, None]).sum(0)
        bars = (((cast <= kind) * votes.counts).sum(0) + kind for kind in range(kinds - 1))
        return sum((binomials(size + kinds, at + 1)[bar] for at, bar in enumerate(bars)), np.zeros(1, np.int64))

    def read(self, variable: int) -> tuple[int, int, int | None]:
        """A cell's number of voters, its row among those for that number, and its literal unless it is any."""
        row, place = divmod(abs(variable) - 1, self.columns)
        at = int(np.searchsorted(self.starts, row, "right")) - 1
        return self.sizes[at], row - self.starts[at], None if self.systematic else literal_at(place, self.issues)

    def coalition(self, size: int, row: int) -> Sequence[int]:
        """The voters, from 1 up, that a row of an independent table stands for, unless it is anonymous."""
        return [voter + 1 for voter in range(size) if row >> voter & 1]

    def profile(self, size: int, row: int) -> Point:
        """The ballots that a row of a table that is not independent stands for."""
        assert self.ballots is not None
        kinds = len(self.ballots)
        if not self.anonymous:
            return self.ballots[row // kinds ** np.arange(size) % kinds]
        bars = subsets(size + kinds - 1, kinds - 1, np.array([row]))[:, 0]
        return self.ballots.repeat(np.diff(bars, prepend=-1, append=size + kinds - 1) - 1, 0)
