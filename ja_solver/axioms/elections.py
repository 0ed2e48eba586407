"""What an axiom sees: ballots and winners, as arrays of numbers or of symbols.

The last axis of every array runs over scenes, and an axiom leaves it alone. The axes named here come before it.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import add

import numpy as np

from ja_solver.axioms.shapes import Array, Scene
from ja_solver.logic.integers import Bits

# From this many symbolic voters on, shared adders beat comparing their ballots directly.
_WORTH_ADDERS = 4


class Votes:
    """One profile of a scene. The literals are the issues, then their complements."""

    def __init__(self, scene: Scene, names: Sequence[str]) -> None:
        self._scene, self._names = scene, names
        self.issues = scene.ballots[names[0]].shape[1] // 2

    @cached_property
    def ballots(self) -> Array:
        """By row and literal. A row stands for any number of voters, even none: ask `everyone` or `someone`."""
        return join([self._scene.ballots[name] for name in self._names])

    @cached_property
    def counts(self) -> Array:
        """The number of voters of each row."""
        return join([self._scene.counts[name[0]] for name in self._names])

    @cached_property
    def size(self) -> Array:
        """The number of voters."""
        return self.counts.sum(0)

    @cached_property
    def support(self) -> Array:
        """The number of voters who hold each literal."""
        return reduce(add, map(self._support_in, self._names))

    def _support_in(self, name: str) -> Array:
        ballots, counts = self._scene.ballots[name], self._scene.counts[name[0]]
        if not isinstance(ballots, Bits) or len(ballots) < _WORTH_ADDERS:
            return (ballots * counts[:, None]).sum(0)
        accept = (ballots[:, : self.issues] * counts[:, None]).sum(0).in_binary()
        return np.concatenate([accept, counts.sum(0) - accept])

    @cached_property
    def unanimous(self) -> Array:
        """Whether everyone holds each literal."""
        return self.everyone(self.ballots)

    @cached_property
    def majority(self) -> Array:
        """Whether each literal has more support than its complement."""
        return self.support > self.opposite(self.support)

    def ballot(self, voter: str) -> Array:
        """The literals of a voter whom the axiom names, such as `x` or `x'`."""
        return self._scene.ballots[voter][0]

    def someone(self, condition: Array) -> Array:
        """Whether a condition, whose first axis is that of `ballots`, holds for some voter."""
        return exists(self.counts > 0, condition)

    def everyone(self, condition: Array) -> Array:
        """Likewise, for every voter."""
        return ~self.someone(~condition)

    def same_supporters(self, other: "Votes") -> Array:
        """By a literal here and one in another profile of the same voters: whether the same voters hold them."""
        both = join([self.ballots.swapaxes(0, 1), other.ballots.swapaxes(0, 1)])
        if (
            isinstance(both, np.ndarray)
            and isinstance(self.counts, np.ndarray)
            and both.shape[2] == self.counts.shape[1] == 1
        ):
            # One large scene has too many triples of a voter and two literals to compare.
            kinds = np.unique(np.packbits(both[:, self.counts[:, 0] > 0, 0], axis=1), axis=0, return_inverse=True)[1]
            return kinds.ravel()[: 2 * self.issues, None, None] == kinds.ravel()[2 * self.issues :, None]
        return self.everyone(self.ballots[:, :, None] == other.ballots[:, None])

    def opposite(self, values: Array) -> Array:
        """An array whose last axis is the literals, with each literal and its complement exchanged."""
        return values[..., np.roll(np.arange(2 * self.issues), self.issues), :]


class Election(Votes):
    """A profile and what a rule makes of it.

    Attributes:
        outcomes: Candidates, by candidate and literal. Not all of them win: ask `some` or `every`.
        wins: Whether each candidate is a winner.
        conflicts: From judgment sets by literal to the ways in which each is inconsistent; none holds if it is not.
    """

    outcomes: Array
    wins: Array
    conflicts: Callable[[Array], Array]

    def some(self, condition: Array) -> Array:
        """Whether a condition, whose first axis is that of `outcomes`, holds for some winner."""
        return exists(self.wins, condition)

    def every(self, condition: Array) -> Array:
        """Likewise, for every winner."""
        return ~self.some(~condition)

    @cached_property
    def in_some(self) -> Array:
        """Whether some winner holds each literal."""
        return self.some(self.outcomes)

    @cached_property
    def in_all(self) -> Array:
        """Whether every winner holds each literal."""
        return self.every(self.outcomes)

    def distances(self, ballot: Array) -> Array:
        """For each candidate, the number of the ballot's literals that it lacks."""
        return (ballot & ~self.outcomes).sum(1)

    def elects(self, outcomes: Array) -> Array:
        """Whether each candidate of another election is a winner here."""
        if outcomes is self.outcomes:
            return self.wins
        return self.some((self.outcomes[:, None] == outcomes).all(2))


def join(arrays: Sequence[Array]) -> Array:
    """The arrays one below the other. One that is the same in all scenes is repeated."""
    width = max(array.shape[-1] for array in arrays)
    return np.concatenate([np.broadcast_to(array, (*array.shape[:-1], width)) for array in arrays])


def exists(present: Array, condition: Array) -> Array:
    """Whether a condition holds somewhere on its first axis, at a place that is present in the scene."""
    middle = (None,) * (len(condition.shape) - 2)
    if (
        isinstance(present, np.ndarray)
        and isinstance(condition, np.ndarray)
        and condition.shape[-1] == 1 < len(present)
    ):
        # The same candidates in every scene make this a product of matrices, which is far faster.
        flat = condition.reshape(len(present), -1).astype(np.float32)
        return (flat.T @ present.astype(np.float32) > 0).reshape(*condition.shape[1:-1], -1)
    return (present[(slice(None), *middle)] & condition).any(0)
