"""How the profiles of an axiom are made of the same voters.

A profile is written as its voters in order. A capital letter is a bloc of any size, a small letter is one voter,
and a prime marks other ballots of the same voters: `"A x B"` and `"A x' B"` differ in one voter's ballot.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ja_solver.errors import InputError, excerpt

# Numbers or symbolic values. The last axis runs over scenes, so that many are judged at once.
Array = Any


@dataclass(frozen=True)
class Shape:
    """The names that make up each profile."""

    profiles: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, *written: str) -> "Shape":
        """From the profiles as text."""
        for text in written or [""]:
            if not isinstance(text, str) or not re.fullmatch(r"\s*([A-Za-z]'?(\s+|$))+", text):
                raise InputError(f"{excerpt(text)} is no profile. Write blocs and voters with spaces, as in A x' B.")
        return cls(tuple(tuple(text.split()) for text in written))

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """For each bloc or voter, the names of its ballots."""
        names: dict[str, list[str]] = {}
        for name in dict.fromkeys(name for profile in self.profiles for name in profile):
            names.setdefault(name[0], []).append(name)
        return names

    @property
    def varies(self) -> bool:
        """Whether the profiles differ in their number of voters."""
        return len({tuple(sorted(name[0] for name in profile)) for profile in self.profiles}) > 1

    def unordered(self) -> "Shape":
        """The shape for an anonymous rule, to which blocs that always vote together are one."""
        kinds: dict[object, str] = {}
        for bloc, names in self.names.items():
            uses = tuple(profile.count(bloc + prime) for profile in self.profiles for prime in ("", "'"))
            kinds.setdefault(uses if bloc.isupper() else names[0], bloc)
        return Shape(tuple(tuple(name for name in profile if name[0] in kinds.values()) for profile in self.profiles))

    def layouts(self, voters: int) -> Iterator[dict[str, int]]:
        """Each way to share so many voters among the blocs, that leaves no profile empty."""
        blocs = [bloc for bloc in self.names if bloc.isupper()]
        singles = {name: 1 for name in self.names if name.islower()}
        spare = voters - len(singles)
        for sizes in product(range(spare, -1, -1), repeat=max(len(blocs) - 1, 0)):
            rest = spare - sum(sizes)
            layout = singles | dict(zip(blocs, [*sizes, rest], strict=False))
            if (rest >= 0 if blocs else rest == 0) and all(self.sizes(layout)):
                yield layout

    def sizes(self, layout: Mapping[str, int]) -> list[int]:
        """The number of voters in each profile."""
        return [sum(layout[name[0]] for name in profile) for profile in self.profiles]


class Scene(NamedTuple):
    """Ballots for the names of a shape.

    Attributes:
        ballots: For each name, an array by row, literal and scene. The literals are the issues, then their complements.
        counts: For each bloc, how many voters each row stands for, by row and scene.
    """

    ballots: dict[str, Array]
    counts: dict[str, Array]

    @property
    def width(self) -> int:
        """The number of scenes."""
        return int(max(array.shape[-1] for array in (*self.ballots.values(), *self.counts.values())))

    @property
    def abstains(self) -> bool:
        """Whether a ballot leaves an issue open, as one that a user gave may."""
        return any(2 * np.count_nonzero(ballots) != ballots.size for ballots in self.ballots.values())

    def take(self, scenes: Any) -> "Scene":
        """Some of the scenes."""
        return Scene(*({k: v if v.shape[-1] == 1 else v[..., scenes] for k, v in part.items()} for part in self))


@dataclass(frozen=True, eq=False)
class Case:
    """The scenes of one layout, in which some names may have their ballots `given`.

    Unless `ordered`, scenes that differ only in the order within blocs count as one.
    """

    shape: Shape
    sizes: Mapping[str, int]
    ordered: bool
    given: Scene = field(default_factory=lambda: Scene({}, {}))

    def free(self, bloc: str) -> list[str]:
        """The names of a bloc that have no ballots yet."""
        return [name for name in self.shape.names[bloc] if name not in self.given.ballots]

    def start(self, bloc: str, scene: Scene) -> None:
        """Put a bloc's given ballots into a scene: a row for each voter, if they have free ones too."""
        if bloc in self.given.counts:
            counts = self.given.counts[bloc]
            rows = np.repeat(np.arange(len(counts)), counts[:, 0] if self.free(bloc) else 1)
            scene.counts[bloc] = np.ones((len(rows), 1), np.int64) if self.free(bloc) else counts
            given = self.given.ballots
            scene.ballots.update({name: given[name][rows] for name in self.shape.names[bloc] if name in given})


def with_complements(accepted: Array, axis: int = 1) -> Array:
    """Complete judgment sets as literals, from the issues that they accept."""
    return np.concatenate([accepted, ~accepted], axis)


def as_literals(signs: Array) -> Array:
    """Judgment sets, by set and issue, as an array by set and literal."""
    return np.concatenate([signs > 0, (signs < 0) | (signs > 1)], 1)
