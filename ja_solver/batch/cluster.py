"""The workers of a Dask cluster. The client only connects; it listens on no address."""

import time
import warnings
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from ja_solver.batch.processes import Reply, Request, attempt, end_idle
from ja_solver.batch.workers import Workers
from ja_solver.errors import InputError, excerpt, import_extra
from ja_solver.solve import progress

CONNECT_SECONDS = 10.0
_SECONDS_BETWEEN_COUNTS = 0.5


class Cluster(Workers):
    """Every thread of every worker, or `jobs` of them. `scheduler` is an address or a `distributed.Client`."""

    def __init__(self, scheduler: Any, jobs: int | None) -> None:
        super().__init__()
        distributed = import_extra("distributed", "cluster")
        self._borrowed = isinstance(scheduler, distributed.Client)
        self._client = scheduler if self._borrowed else _connect(distributed, scheduler)
        self._executor = self._client.get_executor(pure=False)
        self._jobs, self._threads, self._lost = jobs, dict[str, int](), False
        self._next_count = 0.0

    def room(self) -> int:
        if time.monotonic() >= self._next_count:
            self._count_threads()
        if not self._threads:
            progress("Waiting for a worker to join the cluster.", announce=True)
        # Spare jobs wait at the scheduler, which hides the time that messages take.
        return self._jobs or 8 * sum(self._threads.values())

    def _count_threads(self) -> None:
        try:
            threads = self._ask(self._client.nthreads)
        except Exception as error:
            self._lost = True
            raise ConnectionError("the scheduler stopped answering.") from error
        gone = sorted(self._threads.keys() - threads.keys())
        self.notes += [f"The worker {address} died or left. Its jobs went back to the scheduler." for address in gone]
        self._threads, self._next_count = threads, time.monotonic() + _SECONDS_BETWEEN_COUNTS

    def _ask(self, method: Any, *arguments: Any, **options: Any) -> Any:
        """Call a method of the client, without waiting long for a scheduler that is gone."""

        async def call() -> Any:
            return await method(*arguments, **options)

        return self._client.sync(call, callback_timeout=3 * CONNECT_SECONDS)

    def submit(self, request: Request) -> Future[Reply]:
        # A nested function travels by value, so the scheduler can read the task without having this package.
        def ja_solver(*fields: Any) -> Reply:
            from ja_solver.batch import cluster

            return cluster.work(*fields)

        ja_solver.__annotations__.clear()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            try:
                future: Future[Reply] = self._executor.submit(ja_solver, *request)
            except Exception as error:
                self._lost = True
                raise ConnectionError("the scheduler stopped answering.") from error
        return future

    def close(self) -> None:
        with suppress(Exception):
            if not self._lost:
                self._count_threads()
                self._executor.shutdown(wait=False)
                self._ask(self._client.run, end_idle, on_error="ignore")
        if not self._borrowed:
            with suppress(Exception):
                self._client.close(timeout=CONNECT_SECONDS)


def _connect(distributed: Any, address: Any) -> Any:
    # Given no address, Dask would start a cluster of its own.
    if not isinstance(address, str) or not address.strip():
        raise InputError(f"{excerpt(address)} is no scheduler. Give an address such as tcp://127.0.0.1:8786.")
    try:
        return distributed.Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        cause = str(error).rstrip(".")
        raise InputError(f"cannot reach a Dask scheduler at {excerpt(address)}: {cause}. Is one running?") from None


def work(*fields: Any) -> Reply:
    """What a worker's thread runs. Dask cannot stop a running task, so this looks out for its own cancellation."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return attempt(Request(*fields), lambda: task.state == "cancelled" or worker.status.name in ("closing", "closed"))
