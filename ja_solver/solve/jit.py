"""The one way to compile a loop with numba. Import it only where a kernel is about to run."""

import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.runtime import rtsys

from ja_solver.solve.control import COMPILER_THREAD, checkpoint, progress

_Function = TypeVar("_Function", bound=Callable[..., Any])
# Inside a kernel, this keeps numba from compiling a callee again for a literal or a narrower integer.
long = cast(Callable[[Any], int], np.int64)


def kernel(function: _Function, **options: object) -> _Function:
    """Compile the function at its first call, and keep the result on disk. That call can raise `Stopped`."""
    compiled = numba.njit(error_model="numpy", nogil=True, no_cfunc_wrapper=True, **options)(function)
    with suppress(RuntimeError):  # numba found no folder to write to
        compiled.enable_caching()
        # numba watches a kernel's own file only, but its code includes that of the kernels that it calls.
        compiled._cache._cache_file._source_stamp = _checksum(Path(function.__code__.co_filename).parent)
        compiled._cache.load_overload = partial(_load, compiled._cache)
    compiled._compile_for_args = partial(_interruptibly, compiled._compile_for_args)
    return cast(_Function, compiled)


def float_kernel(function: _Function) -> _Function:
    """A kernel that may reorder floating-point sums, and that never meets an infinity or a NaN."""
    return kernel(function, fastmath=True)


@cache
def _checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))


def _load(stored: Any, signature: Any, context: Any) -> Any:
    """Load machine code. numba would first import its whole compiler, which takes longer than most searches."""
    rtsys.initialize(context)
    with stored._guard_against_spurious_io_errors():
        return stored._load_overload(signature, context)


def _interruptibly(compile_for: Callable[..., Any], *arguments: Any) -> Any:
    """Compile in a thread, which goes on to fill the cache even if the time limit ends the wait."""
    pool = ThreadPoolExecutor(1, COMPILER_THREAD)
    compiling = pool.submit(copy_context().run, compile_for, *arguments)
    pool.shutdown(wait=False)
    while not wait([compiling], 0.05).done:
        checkpoint()
    return compiling.result()


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        progress("Compiling the fast routines; later runs skip this.", announce=True)

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Announcer())
