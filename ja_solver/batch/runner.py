"""The one loop that gets jobs done, wherever they run."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ja_solver.batch.jobs import Answer, Failure, Job, Keys
from ja_solver.batch.journal import Journal, journal_of
from ja_solver.batch.processes import Reply, Request
from ja_solver.batch.workers import Cores, Workers
from ja_solver.errors import InputError, plural
from ja_solver.formats import save
from ja_solver.formats.saving import check_output
from ja_solver.report import Reportable
from ja_solver.solve import Stopped, checkpoint, progress, running

_SECONDS_BETWEEN_SAVES = 1.0
_Result = TypeVar("_Result", bound=Reportable)


@dataclass
class Run:
    """The answers so far, by their jobs' numbers. `missing` is why the others have none."""

    answers: dict[int, Answer] = field(default_factory=dict)
    missing: Failure = field(default=Failure("unfinished", "not done yet."))
    reused: int = 0
    notes: list[str] = field(default_factory=list)
    on_answer: Callable[[int, Answer], None] | None = None

    def __setitem__(self, number: int, answer: Answer) -> None:
        self.answers[number] = answer
        if self.on_answer:
            self.on_answer(number, answer)

    def __getitem__(self, number: int) -> Answer:
        return self.answers.get(number, self.missing)


@dataclass(frozen=True)
class Runner:
    """How many jobs to run at once, where, and where to keep their results."""

    jobs: int | None
    scheduler: Any
    output: Path | None

    def __post_init__(self) -> None:
        if self.jobs is not None and not (hasattr(self.jobs, "__index__") and self.jobs > 0):
            raise InputError(f"the number of jobs must be a positive whole number, not {self.jobs!r}.")
        if self.output:
            check_output(self.output)

    def run(
        self,
        jobs: Iterable[Job | Keys],
        count: int,
        present: Callable[[Run], _Result],
        on_answer: Callable[[int, Answer], None] | None = None,
    ) -> _Result:
        """Do the `count` jobs, or as many as Ctrl-C allows. What `present` makes of them is saved as it grows.

        Jobs are taken one by one as there is room, and one whose answer is known by then may be that answer.
        """
        run, journal = Run(on_answer=on_answer), Journal(journal_of(self.output)) if self.output else None
        save_at = time.monotonic() + _SECONDS_BETWEEN_SAVES
        with closing(self._workers()) as workers, running():
            if self.output and journal:
                journal.claim(self.output)
            try:
                for news in _advance(run, jobs, workers, journal):
                    progress(f"{len(run.answers):,} of {plural(count, 'job')} done")
                    if news and self.output and (start := time.monotonic()) > save_at:
                        # The last save reports whatever is wrong, and meanwhile the journal keeps the answers.
                        with suppress(InputError):
                            save(present(run), self.output)
                        save_at = start + _SECONDS_BETWEEN_SAVES + 50 * (time.monotonic() - start)
            except Stopped as stop:
                run.missing = Failure("unfinished", "interrupted.", "time" if stop.reason == "time" else "interrupt")
            except ConnectionError as error:
                run.missing = Failure("unfinished", str(error))
        run.notes += workers.notes
        result = present(run)
        if self.output:
            save(result, self.output)
        return result

    def _workers(self) -> Workers:
        if self.scheduler is None:
            return Cores(self.jobs)
        from ja_solver.batch.cluster import Cluster

        return Cluster(self.scheduler, self.jobs)


def _advance(run: Run, jobs: Iterable[Job | Keys], workers: Workers, journal: Journal | None) -> Iterator[bool]:
    """Fill in the answers. Yields several times a second whether a worker has answered yet."""
    # Jobs are made only as there is room for them, since each holds the content of its files.
    waiting, worked = _still_to_do(run, jobs, journal), False
    handed_out: dict[Future[Reply], tuple[int, Job, str]] = {}
    upcoming = next(waiting, None)
    while upcoming or handed_out:
        checkpoint()
        room = workers.room()
        while upcoming and len(handed_out) < room:
            handed_out[workers.submit(Request.of(upcoming[1]))] = upcoming
            upcoming = next(waiting, None)
        if not handed_out:
            time.sleep(0.1)
        for future in wait(handed_out, 0.1, FIRST_COMPLETED).done:
            number, job, fingerprint = handed_out.pop(future)
            answer, retried = _reply(future)
            if retried:
                run.notes.append(f"A worker died on {job.title}, which was then run again.")
            if journal and not isinstance(answer, Failure):
                journal.add(fingerprint, job.time_limit, answer)
            run[number], worked = answer, True
        yield worked


def _still_to_do(run: Run, jobs: Iterable[Job | Keys], journal: Journal | None) -> Iterator[tuple[int, Job, str]]:
    """The jobs that need a worker, each with its number and fingerprint. The others get their answers here."""
    for number, job in enumerate(jobs):
        checkpoint()
        if not isinstance(job, Job):
            run[number] = job
            continue
        fingerprint = job.fingerprint() if journal else ""
        if journal and (earlier := journal.find(fingerprint, job.time_limit)) is not None:
            run[number] = earlier
            run.reused += 1
        else:
            yield number, job, fingerprint


def _reply(future: Future[Reply]) -> Reply:
    try:
        return future.result()
    except CancelledError:
        return Reply(Failure("unfinished", "the scheduler dropped the job."))
    except Exception as error:
        return Reply(Failure("failed", f"its worker could not run it: {type(error).__name__}: {error}"))
