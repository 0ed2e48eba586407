"""Every scene of a case, numbered so that any batch of them is made at once. Those with few ballots come first."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from ja_solver.axioms.shapes import Array, Case, Scene, with_complements
from ja_solver.solve import Point, checkpoint
from ja_solver.solve.rows import Longs

MAX_SCENES = 10**15


class _Fillings(NamedTuple):
    """Ways to give a bloc's voters their kinds. `at` turns numbers into kinds and counts, by row and scene."""

    size: int
    rows: int
    at: Callable[[Longs], tuple[Longs, Longs]]
    preview: bool = False


class Stage(NamedTuple):
    """Some scenes of a case. `at` makes those with the given numbers, which are below `size`."""

    size: int
    rows: int
    at: Callable[[Longs], Scene]
    # Whether it only repeats the simplest scenes of other stages.
    preview: bool


def scene_count(case: Case, ballots: int) -> int:
    """How many scenes there are with so many rational ballots, or some number above `MAX_SCENES`."""
    total = 1
    for bloc, voters in case.sizes.items():
        kinds = ballots ** len(case.free(bloc))
        if case.ordered or bloc in case.given.counts:
            total *= kinds ** min(voters, 64)
        else:
            total *= math.comb(voters + kinds - 1, min(voters, kinds - 1, 64))
    return total


def stages(case: Case, ballots: Point, *, simple_first: bool = False) -> Iterator[Stage]:
    """Stages that together have every scene, though a stage may be larger than `MAX_SCENES`.

    With `simple_first`, there are also previews, on which most proofs rest: a bloc has two or three kinds of voter,
    or is two halves and two voters between them.
    """
    literals = with_complements(ballots)
    blocs = [bloc for bloc in case.sizes if case.free(bloc)]
    options = []
    for bloc in blocs:
        kinds, voters = len(ballots) ** len(case.free(bloc)), case.sizes[bloc]
        if case.ordered or bloc in case.given.counts or not voters:
            few = [_lists_of(kinds, voters, k) for k in (2, 3) if simple_first and k < min(kinds, voters - 1)]
            few = [filling for filling in few if 4 * filling.size < kinds**voters]
            options.append([*few, _Fillings(kinds**voters, voters, partial(_lists, kinds, voters))])
        else:
            few = [_halves(kinds, voters)] if simple_first and voters > 8 and kinds <= 8 else []
            options.append([*few, *(_multisets_of(kinds, voters, k) for k in range(1, min(kinds, voters, 64) + 1))])

    def scenes(fillings: tuple[_Fillings, ...], numbers: Longs) -> Scene:
        scene = Scene({}, {})
        for bloc in case.sizes:
            case.start(bloc, scene)
        for bloc, filling in zip(blocs, fillings, strict=True):
            numbers, own = np.divmod(numbers, filling.size)
            kinds, scene.counts[bloc] = filling.at(own)
            for name in case.free(bloc):
                kinds, ballot = np.divmod(kinds, len(ballots))
                scene.ballots[name] = np.ascontiguousarray(literals.T[:, ballot].swapaxes(0, 1))
        return scene

    given = sum(map(len, case.given.counts.values()))
    for fillings in product(*options):
        rows = given + sum(filling.rows for filling in fillings)
        size, preview = math.prod(own.size for own in fillings), any(own.preview for own in fillings)
        yield Stage(size, rows, partial(scenes, fillings), preview)


def every_scene(case: Case, ballots: Point, batch: Callable[[int], int]) -> Iterator[Scene]:
    """The scenes in batches, whose size follows from the number of rows."""
    for stage in stages(case, ballots):
        for start in range(0, stage.size, step := batch(stage.rows)):
            checkpoint(100)
            yield stage.at(np.arange(start, min(start + step, stage.size)))


def _lists(kinds: int, voters: int, numbers: Longs) -> tuple[Longs, Longs]:
    digits = numbers // kinds ** np.arange(voters - 1, -1, -1)[:, None] % kinds
    return digits, np.ones((voters, 1), np.int64)


def _lists_of(kinds: int, voters: int, distinct: int) -> _Fillings:
    def at(numbers: Longs) -> tuple[Longs, Longs]:
        choice, pattern = np.divmod(numbers, distinct**voters)
        digits, counts = _lists(distinct, voters, pattern)
        return np.take_along_axis(subsets(kinds, distinct, choice), digits, 0), counts

    return _Fillings(math.comb(kinds, distinct) * distinct**voters, voters, at, preview=True)


def _halves(kinds: int, voters: int) -> _Fillings:
    counts = np.array([[voters // 2], [1], [1], [voters - voters // 2 - 2]])
    return _Fillings(kinds**4, 4, lambda numbers: (_lists(kinds, 4, numbers)[0], counts), preview=True)


def _multisets_of(kinds: int, voters: int, distinct: int) -> _Fillings:
    def at(numbers: Longs) -> tuple[Longs, Longs]:
        choice, shares = np.divmod(numbers, math.comb(voters - 1, distinct - 1))
        cuts = subsets(voters - 1, distinct - 1, shares) + 1
        return subsets(kinds, distinct, choice), np.diff(cuts, axis=0, prepend=0, append=voters)

    return _Fillings(math.comb(kinds, distinct) * math.comb(voters - 1, distinct - 1), distinct, at)


def subsets(among: int, size: int, numbers: Longs) -> Longs:
    """The subsets with these numbers in the combinatorial number system, each rising along the first axis."""
    members = np.empty((size, len(numbers)), np.int64)
    for place in range(size, 0, -1):
        table = binomials(among, place)
        members[place - 1] = np.searchsorted(table, numbers, "right") - 1
        numbers = numbers - table[members[place - 1]]
    return members


@lru_cache(maxsize=128)
def binomials(among: int, size: int) -> Array:
    """How many subsets of this size each number of things below `among` has, capped to fit."""
    return np.array([min(math.comb(top, size), 2**62) for top in range(among)], np.int64)
