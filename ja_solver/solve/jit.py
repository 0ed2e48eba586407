"""The one way to compile a loop with numba. Import it only where a kernel is about to run."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from ja_solver.solve.control import progress

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function, **options: object) -> _Function:
    """Compile the function at its first call, and keep the result on disk."""
    try:
        return cast(_Function, numba.njit(cache=True, error_model="numpy", nogil=True, **options)(function))
    except RuntimeError:  # numba found no folder to write to
        return cast(_Function, numba.njit(error_model="numpy", nogil=True, **options)(function))


def float_kernel(function: _Function) -> _Function:
    """A kernel that may reorder floating-point sums, and that never meets an infinity or a NaN."""
    return kernel(function, fastmath=True)


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        progress("Compiling the fast routines; later runs skip this.", announce=True)

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Announcer())
