"""Keeping linear algebra on one thread."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    """Numpy and scipy each keep a pool of spinning threads, which slows many small products down several times."""
    with _pools(with_scipy="scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"):
        yield


@cache
def _pools(with_scipy: bool) -> ThreadpoolController:
    """Finding the loaded libraries is slow, so it is repeated only once scipy has brought its own."""
    return ThreadpoolController()
