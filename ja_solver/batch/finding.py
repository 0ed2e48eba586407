"""Which files a batch is about."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ja_solver.batch.journal import is_output
from ja_solver.errors import InputError, listing
from ja_solver.formats.files import FilePath, suffix
from ja_solver.formats.loading import SUFFIXES, named_files


def find_files(
    paths: Iterable[FilePath], shared: list[Path], output: Path | None
) -> tuple[dict[Path, list[Path]], list[str]]:
    """The files to solve, each once and with the files that it names; and notes on what was left out.

    `shared` are read with every file. No input may be the `output`.
    """
    given = dict.fromkeys(map(Path, paths))
    distinct: dict[str, Path] = {}
    for path in given:
        for file in sorted(_within(path)) if path.is_dir() else [path]:
            distinct.setdefault(os.path.realpath(file), file)
    found = {file: named_files(file) if _is_readable(file) else [] for file in distinct.values() if not is_output(file)}
    parts = {os.path.realpath(part): part for named in (shared, *found.values()) for part in named}
    within_folders = [file for file in found if file not in given]
    left_out = {
        "as tables that other files use": [file for file in within_folders if os.path.realpath(file) in parts],
        "as of no known format": [file for file in within_folders if not _is_readable(file)],
    }
    for files in left_out.values():
        for file in files:
            found.pop(file, None)
    if output and output.exists() and any(p.exists() and p.samefile(output) for p in (*found, *parts.values())):
        raise InputError(f"{output} is an input. Choose another name for the output.")
    if not found:
        where = f" in {listing(list(given))}" if given else ""
        raise InputError(f"there is no file to solve{where}. The known extensions are {', '.join(SUFFIXES)}.")
    return found, [f"Left out {why}: {listing(files, 6)}." for why, files in left_out.items() if files]


def _is_readable(file: Path) -> bool:
    """A broken link counts, so that it is reported. A pipe does not: it could block for ever."""
    return suffix(file) in SUFFIXES and (file.is_file() or not file.exists())


def _within(folder: Path) -> Iterator[Path]:
    """The files in and below a folder, but for hidden ones and the locks of spreadsheet programs."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot list {error.filename}: {error.strerror}.")

    seen = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(f for f in folders if f[0] != "." and os.path.realpath(Path(parent, f)) not in seen)
        yield from (Path(parent, name) for name in files if not name.startswith((".", "~$")))
