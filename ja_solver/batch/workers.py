"""Where jobs run, as the runner sees it; and the usual place, this machine's cores."""

import os
import threading
from abc import ABC, abstractmethod
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context

from ja_solver.batch.processes import Reply, Request, attempt, end_idle


class Workers(ABC):
    """Threads that call `attempt`. What befalls them is told in `notes`."""

    def __init__(self) -> None:
        self.notes: list[str] = []

    @abstractmethod
    def room(self) -> int:
        """How many jobs to keep handed out. Raises `ConnectionError` if no more can be done."""

    @abstractmethod
    def submit(self, request: Request) -> Future[Reply]:
        """Hand out a job."""

    @abstractmethod
    def close(self) -> None:
        """Stop the jobs that are still running, and end the child processes."""


class Cores(Workers):
    """A worker for each core that this process may use, unless told how many."""

    def __init__(self, jobs: int | None) -> None:
        super().__init__()
        self._count = min(jobs, 4 * (os.cpu_count() or 1)) if jobs else _usable_cores()
        self._threads = ThreadPoolExecutor(self._count)
        self._closed = threading.Event()

    def room(self) -> int:
        return 4 * self._count

    def submit(self, request: Request) -> Future[Reply]:
        context = copy_context()
        return self._threads.submit(lambda: context.run(attempt, request, self._closed.is_set))

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown(cancel_futures=True)
        end_idle()


def _usable_cores() -> int:
    """Unlike the standard library, joblib knows a container's share of the machine."""
    from joblib import cpu_count

    return int(cpu_count())
