"""The results of a sweep, as the tables of a paper."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from ja_solver.axioms import numbers_of_voters
from ja_solver.batch.jobs import Answer, Failure, Keys, worst
from ja_solver.errors import plural
from ja_solver.report import Report, Reportable, Table

# A number, "odd", or None for any number.
Voters = int | str | None
_RULES_IN_A_TABLE = 6
_ESTIMATE_COLUMNS = ("samples", "failures", "undecided", "rate", "low", "high")


class Cell(NamedTuple):
    """One rule, axiom and number of voters: the verdict, the estimate if there is one, and the saved scenarios."""

    rule: str
    axiom: str
    voters: Voters
    answer: Answer
    estimate: Answer | None
    files: tuple[str, ...]

    @property
    def verdict(self) -> str:
        """As in `verify`."""
        return "unknown" if isinstance(self.answer, Failure) else str(self.answer["verdict"])

    @property
    def failure(self) -> Failure | None:
        """Why the verdict or the estimate is missing."""
        return next((answer for answer in (self.answer, self.estimate) if isinstance(answer, Failure)), None)

    @property
    def rate(self) -> Keys | None:
        """The estimate's keys."""
        return None if isinstance(self.estimate, Failure) else self.estimate

    @property
    def exit_status(self) -> int:
        if self.failure:
            return self.failure.exit_status
        return 3 if self.verdict == "unknown" or (self.rate and self.rate["stopped"]) else 0

    def to_dict(self) -> Keys:
        """The keys of `verify`, with `files`, `error` and `estimate`."""
        keys: Keys = {"rule": self.rule, "axiom": self.axiom, "voters": self.voters, "verdict": self.verdict}
        keys |= {"stopped": self.answer.stopped} if isinstance(self.answer, Failure) else self.answer
        keys.pop("scenarios", None)
        return keys | {"files": list(self.files), "error": self.failure and self.failure.message, "estimate": self.rate}


@dataclass(frozen=True, repr=False)
class Sweep(Reportable):
    """A cell for each rule, axiom and number of voters. The answers of `reused` jobs came from the journal."""

    results: tuple[Cell, ...]
    tie_break: str | None
    reused: int
    notes: tuple[str, ...]

    @property
    def exit_status(self) -> int:
        return worst({cell.exit_status for cell in self.results})

    def to_dict(self) -> dict[str, Any]:
        results = [cell.to_dict() for cell in self.results]
        counts = dict(Counter(cell.verdict for cell in self.results))
        return {"results": results, "counts": counts, "reused": self.reused, "notes": list(self.notes)}

    def table(self) -> Table:
        facts = ("rule", "axiom", "voters", "verdict", "tie_break", "stopped")
        columns = _ESTIMATE_COLUMNS if any(cell.estimate for cell in self.results) else ()
        rows = []
        for cell in self.results:
            keys = cell.to_dict()
            rate = cell.rate | dict(zip(("low", "high"), cell.rate["interval"], strict=True)) if cell.rate else {}
            why = keys["error"] or keys.get("explanation") or keys.get("reason") or " ".join(keys.get("notes", ()))
            rows.append([*map(keys.get, facts), *map(rate.get, columns), why or None, "; ".join(cell.files) or None])
        return Table([*facts, *columns, "notes", "files"], rows)

    def report(self) -> Report:
        grid: dict[str, dict[str, list[Cell]]] = {}
        for cell in self.results:
            grid.setdefault(cell.rule, {}).setdefault(cell.axiom, []).append(cell)
        rules = list(grid)
        parts = [
            {r: grid[r] for r in rules[at : at + _RULES_IN_A_TABLE]} for at in range(0, len(rules), _RULES_IN_A_TABLE)
        ]
        rates: list[str | Table] = (
            [*map(_rate_table, parts), self._about_rates()] if any(cell.rate for cell in self.results) else []
        )
        return Report([*map(_verdict_table, parts), self._legend(), *rates, "\n".join(self._remarks())])

    def _legend(self) -> str:
        asked = self.results[0].voters
        if isinstance(asked, int):
            scope = numbers_of_voters(sorted({cell.voters for cell in self.results if isinstance(cell.voters, int)}))
            lines = [f"On this agenda, for {scope}. Where a number is not listed, the axiom is proven to hold."]
        else:
            scope = f"every {'odd ' * bool(asked)}number of voters"
            lines = [f"On this agenda. holds: proven for {scope}. fails: the fewest voters found to break it."]
        if any(cell.verdict == "unknown" for cell in self.results):
            lines.append("open: neither a proof nor a counterexample was found.")
        return "\n".join(lines + [f"Ties were broken by {self.tie_break}."] * bool(self.tie_break))

    def _about_rates(self) -> str:
        rates = [cell.rate for cell in self.results if cell.rate and cell.rate["samples"]]
        proven = "never: the axiom is proven to hold, so no profile was drawn."
        if not rates:
            return proven
        drawn = "uniformly" if rates[0]["uniform"] else "at random, but on this agenda not uniformly,"
        lines = [
            f"Percent of {plural(max(rate['samples'] for rate in rates), 'random profile')} at which the axiom fails, "
            f"with an exact {rates[0]['confidence']:.0%} confidence interval.",
            f"Each ballot was drawn {drawn} from the rational ones (seed {rates[0]['seed']}).",
        ]
        if any(cell.rate and not cell.rate["samples"] for cell in self.results):
            lines.append(proven)
        if any(rate["undecided"] for rate in rates):
            lines.append("*: some profiles stayed undecided or the time ran out, and the interval allows for that.")
        return "\n".join(lines)

    def _remarks(self) -> Iterator[str]:
        failures: dict[str, list[Cell]] = {}
        for cell in self.results:
            if cell.failure:
                failures.setdefault(cell.failure.message, []).append(cell)
        for message, cells in failures.items():
            yield f"{plural(len(cells), 'cell')} of {', '.join(dict.fromkeys(cell.rule for cell in cells))}: {message}"
        if saved := [cell.files[0] for cell in self.results if cell.files]:
            yield f"Saved {plural(len(saved), 'counterexample')} in {Path(saved[0]).parent}."
        elif any(cell.verdict == "violated" for cell in self.results):
            yield "-o FILE or --counterexamples FOLDER saves the counterexamples."
        if self.reused:
            yield f"{plural(self.reused, 'answer')} came from the journal of an earlier run."
        yield from self.notes


def _verdict_table(rules: dict[str, dict[str, list[Cell]]]) -> Table:
    axioms = next(iter(rules.values()))
    return Table(
        ["axiom", *rules], [[axiom, *(_summary(cells[axiom]) for cells in rules.values())] for axiom in axioms]
    )


def _summary(cells: Sequence[Cell]) -> str:
    """`holds`, or the numbers of voters for which that is not shown."""
    numbers: dict[str, list[Any]] = {"fails": [], "open": [], "error": []}
    for cell in cells:
        if isinstance(cell.answer, Failure):
            numbers["open" if cell.answer.status == "unfinished" else "error"].append(cell.voters)
        elif cell.verdict in ("violated", "unknown"):
            numbers["fails" if cell.verdict == "violated" else "open"].append(cell.answer["voters"])
    return "; ".join(f"{word} {_ranges(some)}".strip() for word, some in numbers.items() if some) or "holds"


def _ranges(numbers: Sequence[Voters]) -> str:
    """`3, 5-7`."""
    counted = enumerate(number for number in numbers if isinstance(number, int))
    runs = ([number for _, number in run] for _, run in groupby(counted, lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _rate_table(rules: dict[str, dict[str, list[Cell]]]) -> Table:
    rows: list[list[object]] = []
    breaks = []
    for axiom in next(iter(rules.values())):
        breaks.append(len(rows))
        for cells in zip(*(its[axiom] for its in rules.values()), strict=True):
            if cells[0].estimate:
                rows.append([axiom, cells[0].voters, *(cell.rate and _percentages(cell.rate) for cell in cells)])
    return Table(["axiom", "voters", *rules], rows, breaks=breaks[1:])


def _percentages(rate: Keys) -> str:
    """To three digits, the interval rounded outwards."""
    if rate["rate"] is None or not rate["samples"]:
        return "open" if rate["samples"] else "never"
    shares = zip((rate["rate"], *rate["interval"]), (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING), strict=True)
    share, low, high = (
        f"{Context(3, rounding).create_decimal(100 * value).normalize():f}" for value, rounding in shares
    )
    return f"{share} ({low} to {high}){'*' * bool(rate['undecided'])}"
