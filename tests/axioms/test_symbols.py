"""Symbolic integers, and the arithmetic over counts, against plain numbers."""

from itertools import product

import numpy as np
import pytest

from ja_solver.axioms.verifying.arithmetic import whole_solution
from ja_solver.logic.integers import Bits, Gates


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.sum(0) >= np.arange(8),
        lambda x: (~x).sum(0) > np.arange(8),
        lambda x: (x[:3] * 1).sum(0) - x[3:].sum(0) == np.arange(-3, 4),
        lambda x: (x * np.array([5, -3, 2, 7, -1, 4])).sum(0) < np.arange(-5, 19),
        lambda x: (x[:3].sum(0) ** 2 + x[3:].sum(0) * x[0]) != np.arange(12),
        lambda x: np.where(x[:3], x[3:] * 2, 1) <= 1,
        lambda x: np.stack([(x[:2] ^ x[2:4]).all(0), (x[:3] | ~x[3:]).any(0)]),
    ],
)
def test_a_function_gives_on_symbols_what_it_gives_on_numbers(function):
    gates = Gates()
    symbolic = Bits.of(gates, function(gates.fresh(6)))
    for point in map(np.array, product([False, True], repeat=6)):
        holds = gates.evaluator(point)
        assert list(map(holds, symbolic.values.tolist())) == function(point).tolist()


def test_a_symbol_is_neither_true_nor_false():
    with pytest.raises(TypeError):
        bool(Gates().fresh(1))


def test_whole_solutions_are_found_or_refuted():
    generator, box = np.random.default_rng(0), np.array([[*x, 1] for x in product(range(5), repeat=3)])
    bounds, refuted = np.hstack([-np.eye(3, dtype=int), np.full((3, 1), 4)]), 0
    for _ in range(200):
        rows = generator.integers(-6, 7, (3, 4))
        rows = np.vstack([rows, -rows[:1] + [0, 0, 0, generator.integers(2)], bounds])
        values, blamed = whole_solution(rows.astype(object))
        if values is None:
            assert not (box @ rows[blamed].T >= 0).all(1).any()
            refuted += 1
        else:
            assert min(*values, *(rows @ [*values, 1])) >= 0
    assert 20 < refuted < 180
