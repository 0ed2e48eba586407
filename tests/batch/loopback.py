"""A real `dask scheduler` and its workers, which listen on 127.0.0.1 only and run in a folder of their own."""

import json
import subprocess
import sys
from contextlib import suppress

import psutil

from tests.batch.helpers import until

# Even without a dashboard, Dask serves HTTP, and on every interface unless it is told otherwise.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Loopback:
    def __init__(self, folder):
        self.folder, self.workers = folder, []
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        try:
            self.address = until(self._address)
        except BaseException:
            kill(self.scheduler)
            raise

    def _start(self, *arguments):
        with (self.folder / "log.txt").open("a") as log:
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            return subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)

    def _address(self):
        with suppress(OSError, ValueError):
            return json.loads((self.folder / "scheduler.json").read_text())["address"]

    def add_worker(self, *options):
        """Start a worker with one thread, without waiting for it."""
        self.workers.append(self._start("worker", self.address, "--nthreads", "1", "--local-directory", ".", *options))
        return self.workers[-1]

    def client(self):
        from distributed import Client

        return Client(self.address, set_as_default=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in (*self.workers, self.scheduler):
            kill(process)


def family(process):
    """A process that was started here, and its descendants."""
    return [] if process.poll() is not None else [own := psutil.Process(process.pid), *own.children(recursive=True)]


def kill(process):
    for member in family(process):
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()
