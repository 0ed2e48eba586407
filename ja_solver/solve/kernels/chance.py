"""Random numbers from a state that the caller owns, so that every run repeats."""

import numpy as np
from numpy.typing import NDArray

from ja_solver.solve.jit import kernel, long

State = NDArray[np.int64]


def new_state() -> State:
    """The state that every search starts from."""
    return np.ones(1, np.int64)


@kernel
def below(state: State, bound: int) -> int:
    """A number from 0 to bound - 1, by Knuth's linear congruential generator."""
    state[0] = state[0] * 6364136223846793005 + 1442695040888963407
    number: int = (state[0] >> 33 & 0x7FFFFFFF) * bound >> 31
    return number


@kernel
def uniform(state: State, count: int) -> NDArray[np.float64]:
    """Numbers from 0 to 1."""
    numbers = np.empty(count)
    for index in range(count):
        numbers[index] = below(state, long(1 << 30)) / (1 << 30)
    return numbers
