"""The results of a batch of files, as one table."""

import re
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from ja_solver.batch.jobs import Answer, Failure, Keys, worst
from ja_solver.errors import plural
from ja_solver.model.result import exit_status_of
from ja_solver.report import Report, Reportable, Table

_OUTCOME_WIDTH = 40
_MOST_NOTES = 10


class FileResult(NamedTuple):
    """What one rule made of one file."""

    file: str
    rule: str
    answer: Answer

    def to_dict(self) -> Keys:
        """The keys of `aggregate`, with `file`, `written` and `error`."""
        if not isinstance(answer := self.answer, Failure):
            return {"file": self.file, **answer, "error": None}
        keys = {"file": self.file, "rule": self.rule, "status": answer.status, "stopped": answer.stopped}
        unknown = dict.fromkeys(("score", "bound", "score_exact", "consistent"))
        return keys | unknown | {"complete": False, "written": [], "notes": [], "error": answer.message}

    @property
    def exit_status(self) -> int:
        if isinstance(self.answer, Failure):
            return self.answer.exit_status
        return exit_status_of(self.answer["status"], self.answer["stopped"])


@dataclass(frozen=True, repr=False)
class Batch(Reportable):
    """A result for each file and rule, in the order given. `reused` of them came from the journal."""

    results: tuple[FileResult, ...]
    reused: int
    notes: tuple[str, ...]

    @property
    def exit_status(self) -> int:
        return worst({result.exit_status for result in self.results})

    def to_dict(self) -> dict[str, Any]:
        results = [result.to_dict() for result in self.results]
        counts = dict(Counter(keys["status"] for keys in results))
        return {"results": results, "counts": counts, "reused": self.reused, "notes": list(self.notes)}

    def table(self) -> Table:
        facts = ("bound", "complete", "stopped", "consistent", "tie_break")
        rows = [
            [
                *(keys["file"], keys["rule"], keys["status"], _score(keys), *map(keys.get, facts), *outcome),
                keys["error"] or " ".join(keys["notes"]) or None,
            ]
            for keys in map(FileResult.to_dict, self.results)
            for outcome in (enumerate(keys["written"], 1) if keys["written"] else [(None, None)])
        ]
        return Table(["file", "rule", "status", "score", *facts, "outcome", "written", "notes"], rows)

    def report(self) -> Report:
        results = [result.to_dict() for result in self.results]
        rows = [
            [keys["file"], keys["rule"], _status(keys), _score(keys), _count(keys), _first(keys)] for keys in results
        ]
        counts = ", ".join(f"{count:,} {status}" for status, count in Counter(r["status"] for r in results).items())
        summary = [f"{plural(len(results), 'result')}: {counts}."]
        if self.reused:
            summary.append(f"{self.reused:,} came from the journal of an earlier run.")
        if any(keys["written"] and not keys["complete"] for keys in results):
            summary.append("+ marks a list of ties that may be longer (--limit N, --all).")
        if tie_break := next(filter(None, (keys.get("tie_break") for keys in results)), None):
            summary.append(f"Any ties were broken by {tie_break}.")
        table = Table(["file", "rule", "status", "score", "outcomes", "first outcome"], rows)
        return Report([table, *map("\n".join, (summary, _problems(results), [*_readings(results), *self.notes]))])


def _score(keys: Keys) -> Fraction | None:
    return None if keys["score_exact"] is None else Fraction(keys["score_exact"])


def _status(keys: Keys) -> str:
    return f"{keys['status']}{', inconsistent' if keys['consistent'] is False else ''}"


def _count(keys: Keys) -> str:
    return "" if keys["error"] else f"{len(keys['written']):,}{'' if keys['complete'] else '+'}"


def _first(keys: Keys) -> str:
    text = next(iter(keys["written"]), "")
    return text if len(text) <= _OUTCOME_WIDTH else text[: _OUTCOME_WIDTH - 1] + "…"


def _problems(results: list[Keys]) -> list[str]:
    """A line for each bad file, and one for all the jobs that were left unfinished in the same way."""
    left = Counter(keys["error"] for keys in results if keys["error"] and keys["status"] == "unfinished")
    bad = (keys for keys in results if keys["status"] in ("error", "failed"))
    lines = dict.fromkeys(f"{keys['file']}: {keys['error'].removeprefix(keys['file'] + ': ')}" for keys in bad)
    return [*lines, *(f"{plural(count, 'job')}: {why}" for why, count in left.items())]


def _readings(results: list[Keys]) -> list[str]:
    """The files' own notes, merged where they differ only in a closing count."""
    pairs = {(keys["file"], re.sub(r"( \([^()]*\))?\.$", "", note)): 1 for keys in results for note in keys["notes"]}
    notes = Counter(note for _, note in pairs)
    lines = [f"{note} ({plural(count, 'file')})." for note, count in notes.most_common(_MOST_NOTES)]
    return lines + ["-o FILE.csv or --json gives the other notes."] * (len(notes) > _MOST_NOTES)
