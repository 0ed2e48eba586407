"""Random scenes: plain ones, and pointed ones in which an axiom is likely to fail."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from ja_solver.axioms.judging import Question
from ja_solver.axioms.shapes import Array, Case, Scene, with_complements
from ja_solver.solve import Point, checkpoint, extendable, to_signs

_MOST_ROWS = 12
_LARGEST_CONFLICT = 64


def uniform_scenes(question: Question, case: Case, width: int, generator: np.random.Generator) -> Scene:
    """Scenes in which every ballot is drawn by itself."""
    scene = Scene({}, {bloc: np.ones((voters, 1), np.int64) for bloc, voters in case.sizes.items()})
    for bloc, voters in case.sizes.items():
        for name in case.free(bloc):
            drawn = question.ballots.sample(voters * width, generator).reshape(voters, width, len(question.agenda))
            scene.ballots[name] = with_complements(drawn.swapaxes(1, 2))
    return scene


def pointed_scenes(question: Question, case: Case, seed: int) -> Iterator[Scene]:
    """Batches without end, the same on every run. They start small, since an early one often serves."""
    generator = np.random.default_rng(seed)
    rows = sum(min(voters, _MOST_ROWS) if case.free(bloc) else voters for bloc, voters in case.sizes.items())
    most = question.batch(sum(case.sizes.values()) if case.given.counts else rows)
    for number, pool in enumerate(_pools(question, generator)):
        width = min(most, (64 << min(number, 5)) if question.vectorised else 8)
        yield _draw(question, case, pool, width, generator)


def _pools(question: Question, generator: np.random.Generator) -> Iterator[Point]:
    """Few ballots at a time. Paradoxes gather around minimal inconsistent sets, which random ballots may miss."""
    domain = question.ballots
    conflicts = domain.some_conflicts(generator)
    for number in count():
        checkpoint(200)
        if number % 2 and 2 < len(conflict := next(conflicts)) <= _LARGEST_CONFLICT:
            yield domain.around(conflict, generator)
        elif domain.listed is not None and number % 4 != 2:
            yield domain.listed
        else:
            yield domain.sample(int(generator.integers(3, 9)), generator)


def _draw(question: Question, case: Case, pool: Point, width: int, generator: np.random.Generator) -> Scene:
    scene = Scene({}, {})
    opposed = pool[:4][extendable(question.agenda.rational, to_signs(~pool[:4]))]
    for bloc, voters in case.sizes.items():
        case.start(bloc, scene)
        if not case.free(bloc):
            continue
        cancelling = False
        if bloc not in scene.counts:
            cancelling = voters > 3 and len(opposed) > 0 and generator.random() < 0.5
            scene.counts[bloc] = _counts(voters, width, cancelling, generator)
        rows = len(scene.counts[bloc])
        for name in case.free(bloc):
            ballots = with_complements(pool[generator.integers(len(pool), size=(rows, width))].swapaxes(1, 2))
            if cancelling:
                ballots[-2:] = with_complements(np.stack([opposed[0], ~opposed[0]]))[..., None]
            if bloc.isupper() and bloc in scene.ballots:
                # Two profiles agree on some judgment's supporters far more often if most voters keep their ballots.
                changes = generator.random((rows, 1, width)) < generator.choice([1 / max(rows, 1), 0.5])
                ballots = np.where(changes, ballots, scene.ballots[bloc])
            scene.ballots[name] = ballots
    return scene


def _counts(voters: int, width: int, cancelling: bool, generator: np.random.Generator) -> Array:
    """How many voters each row stands for. If `cancelling`, the last two rows pad a small electorate."""
    if cancelling:
        few = min(voters - 2, 2 * int(generator.integers(1, 4)) + voters % 2)
        return np.array([1] * few + [(voters - few) // 2] * 2)[:, None]
    if voters <= _MOST_ROWS:
        return np.ones((voters, 1), np.int64)
    rows = int(generator.choice([2, 3, 4, 6, _MOST_ROWS]))
    shares = generator.dirichlet(np.full(rows, generator.choice([1, 1000])), width)
    return generator.multinomial(voters, shares).T
