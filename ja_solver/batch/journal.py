"""The journal: answers appended to a file as they come, a line of JSON each, so that a rerun can skip their jobs."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ja_solver.batch.jobs import Keys
from ja_solver.errors import InputError

SUFFIX = ".journal"
VERSION = 1


def journal_of(output: Path) -> Path:
    """The journal beside an output. `results.csv` and `results.tex` share `results.journal`."""
    return (output.with_suffix("") if output.suffix.lower() == ".gz" else output).with_suffix(SUFFIX)


class Journal:
    """What has been answered, by the jobs' fingerprints, and the names of the outputs that were made from it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._entries: dict[str, Keys] = {}
        self.outputs: set[str] = set()
        try:
            data = path.read_bytes() if path.exists() else b""
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}.") from None
        lines = _objects(data)
        if data and (version := next(lines, {}).get("journal")) != VERSION:
            cause = "is no journal of this program" if version is None else f"has the later format version {version}"
            raise InputError(f"{path} {cause}. Move it away, or choose another name for the output.")
        for line in lines:
            if isinstance(line.get("answer"), dict) and "job" in line:
                self._entries[str(line["job"])] = line
            elif "output" in line:
                self.outputs.add(str(line["output"]))
        # A run that was killed while it wrote leaves half a line.
        self._lead_in = "\n" * (not data.endswith(b"\n")) if data else json.dumps({"journal": VERSION}) + "\n"

    def find(self, fingerprint: str, time_limit: float | None) -> Keys | None:
        """The earlier answer, unless it was cut short by a lower time limit than this."""
        if (entry := self._entries.get(fingerprint)) is None:
            return None
        answer: Keys = entry["answer"]
        more_time = (math.inf if time_limit is None else time_limit) > (entry.get("time_limit") or 0)
        return None if more_time and answer.get("stopped") == "time" else answer

    def add(self, fingerprint: str, time_limit: float | None, answer: Keys) -> None:
        """Keep an answer."""
        self._append({"job": fingerprint, "time_limit": time_limit, "answer": answer})

    def claim(self, output: Path) -> None:
        """Mark a file as an output, which a batch over its folder then leaves out."""
        if output.name not in self.outputs:
            self._append({"output": output.name})

    def _append(self, line: Keys) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(f"{self._lead_in}{json.dumps(line)}\n".encode())
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}.") from None
        self._lead_in = ""


def _objects(data: bytes) -> Iterator[Keys]:
    for text in data.splitlines():
        with suppress(ValueError, RecursionError):
            if isinstance(line := json.loads(text), dict):
                yield line


def is_output(path: Path) -> bool:
    """Whether an earlier batch or sweep wrote this file."""
    with suppress(InputError):
        return path.suffix == SUFFIX or path.name in Journal(journal_of(path)).outputs
    return False
