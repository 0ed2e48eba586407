"""Rules over many files. The client only reads their bytes; workers parse them, and need no file of their own."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ja_solver.batch.files_result import Batch, FileResult
from ja_solver.batch.finding import find_files
from ja_solver.batch.jobs import Job, Keys, check_options
from ja_solver.batch.portable import Packed, pack_rules, unpack_rule
from ja_solver.batch.runner import Run, Runner
from ja_solver.errors import InputError
from ja_solver.formats.files import FilePath, read_bytes, suffix, supplying
from ja_solver.formats.loading import load
from ja_solver.model import PairAgenda, as_text
from ja_solver.rules import aggregate
from ja_solver.rules.aggregation import AnyRule


def aggregate_files(
    paths: FilePath | Iterable[FilePath],
    rule: AnyRule | Iterable[AnyRule] = "kemeny",
    limit: int | None = 10,
    tie_break: str | None = None,
    time_limit: float | None = None,
    *,
    jobs: int | None = None,
    scheduler: Any = None,
    output: FilePath | None = None,
    **reading: Any,
) -> Batch:
    """Like `aggregate`, for each file and each rule. A bad file becomes a result with the status `error`.

    Args:
        paths: Files and folders. A folder stands for the files in it and below it.
        rule: One rule, or a list of them.
        limit: The most tied outcomes to list for a file. None lists them all.
        tie_break: `"lex"` keeps only the outcome whose judgment string is largest.
        time_limit: Seconds for each file and rule.
        jobs: How many to run at once; by default, as many as there are cores.
        scheduler: The address of a Dask scheduler, or a `distributed.Client`, in place of this machine's cores.
        output: Where to save the table as it grows. A journal beside it lets a rerun skip what is done.
        reading: The options of `load`, for every file.
    """
    rules = pack_rules(rule)
    reading = _portable(reading)
    options = {"limit": limit, "tie_break": tie_break}
    check_options(limit, tie_break, time_limit)
    runner = Runner(jobs, scheduler, None if output is None else Path(output))
    shared = [Path(reading["profile"])] if "profile" in reading else []
    files, notes = find_files([paths] if isinstance(paths, str | os.PathLike) else paths, shared, runner.output)

    def each_job() -> Iterator[Job]:
        common = {path: _content(path) for path in shared}
        for file, named in files.items():
            read = {path: _content(path) for path in (file, *named)} | common
            arguments = {"contents": [(suffix(path), content) for path, content in read.items()], "reading": reading}
            names = {"paths": [path.as_posix() for path in read]}
            for name, packed in rules.items():
                yield Job(f"{file} ({name})", _aggregate, arguments | options | {"rule": packed}, time_limit, names)

    def present(run: Run) -> Batch:
        pairs = ((str(file), name) for file in files for name in rules)
        results = tuple(FileResult(file, name, run[number]) for number, (file, name) in enumerate(pairs))
        return Batch(results, run.reused, (*notes, *run.notes))

    return runner.run(each_job(), len(files) * len(rules), present)


def _portable(reading: Keys) -> Keys:
    """The options of `load` that were given, as plain values. An unknown one is a `TypeError`, as it is there."""
    from inspect import signature

    signature(load).bind(None, **reading)
    if (profile := reading.get("profile")) is not None:
        if not isinstance(profile, str | os.PathLike):
            raise InputError("in a batch, the profile must be a file.")
        reading = reading | {"profile": Path(profile).as_posix()}
    return {name: value for name, value in sorted(reading.items()) if value}


def _content(path: Path) -> bytes | InputError:
    try:
        return read_bytes(path)
    except InputError as error:
        return error


def _aggregate(paths: list[str], contents: list[Any], reading: Keys, rule: Packed, **options: Any) -> Keys:
    with supplying({path: content for path, (_, content) in zip(paths, contents, strict=True)}):
        profile = load(paths[0], **reading)
    result, agenda = aggregate(profile, unpack_rule(rule), **options), profile.agenda
    written = [
        agenda.write(agenda.family.labels(signs > 0))
        if isinstance(agenda, PairAgenda) and agenda.arrange(signs) is not None
        else as_text(signs)
        for signs in result.signs
    ]
    return result.to_dict() | {"written": written}
