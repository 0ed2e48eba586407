"""The cases in which a user's profile is one of an axiom's profiles."""

from collections.abc import Iterator
from itertools import chain, product

import numpy as np

from ja_solver.axioms.arguments import MAX_JUDGMENTS, MAX_VOTERS
from ja_solver.axioms.judging import Question
from ja_solver.axioms.shapes import Array, Case, Scene, Shape, as_literals
from ja_solver.errors import InputError, within_limit
from ja_solver.model import Profile
from ja_solver.solve import Signs, checkpoint

_BITS_OF_FEW_SPLITS, _RANDOM_SPLITS = 12, 1_000


def voters_of(profile: Profile) -> tuple[Signs, list[str]]:
    """A ballot and a name for each voter, a weight of k being k voters."""
    if profile.unit != 1:
        raise InputError("axioms count voters, so the weights must be whole numbers. Scale them up.")
    if not (total := int(profile.counts.sum())):
        raise InputError("there are no ballots that have weight.")
    within_limit(total, MAX_VOTERS, "voters")
    within_limit(total * len(profile.agenda), MAX_JUDGMENTS, "judgments to check an axiom on")
    counts = profile.counts.astype(np.int64)
    named = zip(profile.voters, counts.tolist(), strict=True)
    names = [name if count == 1 else f"{name} #{at + 1}" for name, count in named for at in range(count)]
    return profile.ballots.signs().repeat(counts, 0), names


def anchor(shape: Shape) -> int:
    """The profile that a user gives: the first that has every voter."""
    having_all = (at for at, names in enumerate(shape.profiles) if sorted(n[0] for n in names) == sorted(shape.names))
    if (found := next(having_all, None)) is None:
        raise InputError("no profile of this axiom has every voter once, so it cannot be checked on a given one.")
    return found


def cases_at(question: Question, signs: Signs) -> Iterator[Case]:
    """Each way for these voters to fill the anchor."""
    shape, literals = question.shape, as_literals(signs)
    names = shape.profiles[anchor(shape)]
    if question.ordered:
        for sizes in shape.layouts(len(signs)):
            parts = np.split(literals[..., None], np.cumsum([sizes[name[0]] for name in names])[:-1])
            ones = {bloc: np.ones((size, 1), np.int64) for bloc, size in sizes.items()}
            yield Case(shape, sizes, True, Scene(dict(zip(names, parts, strict=True)), ones))
        return
    _, firsts, counts = np.unique(literals, axis=0, return_index=True, return_counts=True)
    kinds, counts = literals[np.sort(firsts)], counts[firsts.argsort()]
    for shares in _shares(counts, sorted(names, key=str.isupper)):
        checkpoint(50)
        sizes = {name[0]: int(share.sum()) for name, share in shares.items()}
        if all(shape.sizes(sizes)):
            ballots = {name: kinds[share > 0, :, None] for name, share in shares.items()}
            yield Case(shape, sizes, False, Scene(ballots, {n[0]: s[s > 0, None] for n, s in shares.items()}))


def _shares(counts: Array, names: list[str]) -> Iterator[dict[str, Array]]:
    """Each way to deal voters of these kinds to the names, single voters first."""
    if not names:
        yield from [] if counts.any() else [{}]
        return
    name, *others = names
    takes: Iterator[Array] = iter([counts])
    if name.islower():
        takes = ((np.arange(len(counts)) == kind) * 1 for kind in np.flatnonzero(counts))
    elif others:
        takes = map(np.array, product(*(range(count + 1) for count in counts)))
        if np.log2(counts + 1).sum() > _BITS_OF_FEW_SPLITS:
            # In order, the first kinds of voter would stay together for ages.
            generator = np.random.default_rng(0)
            takes = chain((generator.binomial(counts, generator.random()) for _ in range(_RANDOM_SPLITS)), takes)
    for taken in takes:
        yield from ({name: taken, **rest} for rest in _shares(counts - taken, others))
