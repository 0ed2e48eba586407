"""The program that does jobs: it reads them from standard input, and writes their answers to standard output."""

import os
import pickle
import queue
import sys
import threading
import traceback
from contextlib import suppress
from typing import BinaryIO

from ja_solver.batch.jobs import OUT_OF_TIME, Answer, Failure, Job, program_version
from ja_solver.errors import InputError
from ja_solver.rules import RULES
from ja_solver.solve import Stopped, listening


def serve() -> None:
    """Do jobs until the parent closes the pipe or dies."""
    # Whatever a user's rule or a solver prints goes to standard error, and it cannot read the next job either.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    inbox: queue.SimpleQueue[tuple[str, bytes]] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(requests, inbox), daemon=True).start()
    announced = False

    def send(reply: Answer | str) -> None:
        pickle.dump(reply, replies)
        replies.flush()

    def listen(message: str, announce: bool) -> None:
        nonlocal announced
        if announce:
            announced = True
            send(message)

    with listening(listen), suppress(BrokenPipeError):
        while True:
            request, announced = inbox.get(), False
            answer = _do(*request)
            # What gets announced is the first run's compilation, which must not use up a job's time.
            if announced and (answer.stopped if isinstance(answer, Failure) else answer.get("stopped")) == "time":
                answer = _do(*request)
            send(answer)
    os._exit(0)


def _receive(requests: BinaryIO, inbox: queue.SimpleQueue[tuple[str, bytes]]) -> None:
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def _do(version: str, pickled: bytes) -> Answer:
    if version != program_version():
        return Failure("failed", f"a worker has ja-solver {program_version()}. Install {version} there.")
    rules = dict(RULES)
    try:
        job: Job = pickle.loads(pickled)
        return job.task(**job.arguments, **job.incidental, time_limit=job.time_limit)
    except InputError as error:
        return Failure("error", str(error))
    except Stopped:
        return OUT_OF_TIME
    except MemoryError:
        return Failure("failed", "it needs more memory than there is.")
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return Failure("failed", f"{error!r} in {frame.name}, line {frame.lineno}.")
    finally:
        # The next job may be another user's.
        RULES.clear()
        RULES.update(rules)
