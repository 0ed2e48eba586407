"""Rules by axioms by numbers of voters: a job for each verdict, and one for each estimate."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ja_solver.axioms import AXIOMS, Axiom, Question, agenda_of, read_voters, verify
from ja_solver.batch.jobs import Answer, Failure, Job, Keys, check_options
from ja_solver.batch.journal import journal_of
from ja_solver.batch.portable import Packed, pack_axioms, pack_rules, unpack_axiom, unpack_rule
from ja_solver.batch.rates import NEVER, estimate
from ja_solver.batch.runner import Run, Runner
from ja_solver.batch.sweeps_result import Cell, Sweep, Voters
from ja_solver.errors import InputError, within_limit
from ja_solver.formats import scenario
from ja_solver.formats.files import FilePath, write_text
from ja_solver.model import Agenda, Profile
from ja_solver.rules import RULES
from ja_solver.rules.aggregation import AnyRule
from ja_solver.solve import running

MAX_CELLS = 200_000
MAX_SAMPLES = 1_000_000_000
_Place = tuple[str, str, Voters]


def sweep(
    agenda: Agenda | Profile,
    rules: AnyRule | Iterable[AnyRule],
    axioms: str | Axiom | Iterable[str | Axiom],
    voters: Any = None,
    tie_break: str | None = None,
    time_limit: float | None = None,
    *,
    samples: int = 0,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: Any = None,
    output: FilePath | None = None,
    counterexamples: FilePath | None = None,
) -> Sweep:
    """Like `verify`, for each rule, each axiom and each number of voters.

    Args:
        agenda: The agenda, or a profile on it, whose ballots are not used.
        rules: A list, names with commas, or `"all"` that can run on this agenda.
        axioms: Likewise.
        voters: Numbers, as in `"2-7"` or a list. `"odd"`, or None for any, makes one question of them all.
        tie_break: `"lex"` checks the rules that keep only the largest outcome.
        time_limit: Seconds for each verdict and each estimate.
        samples: Also estimate how often each axiom fails, from so many random profiles.
        seed: The seed of those profiles.
        jobs: How many to run at once; by default, as many as there are cores.
        scheduler: The address of a Dask scheduler, or a `distributed.Client`, in place of this machine's cores.
        output: Where to save the results as they grow. A journal beside it lets a rerun skip what is done.
        counterexamples: A folder for the counterexamples, as scenarios; by default, one beside the output.
    """
    every_rule = rules == "all"
    packed_rules = pack_rules(list(RULES) if every_rule else rules)
    packed_axioms = pack_axioms([name for name in AXIOMS if ":" not in name] if axioms == "all" else axioms)
    numbers = _numbers(voters, samples, seed)
    within_limit(len(packed_rules) * len(packed_axioms) * len(numbers), MAX_CELLS, "cells in a sweep")
    check_options(1, tie_break, time_limit)
    runner = Runner(jobs, scheduler, None if output is None else Path(output))
    folder = _folder(counterexamples, runner.output)
    common = {"agenda": agenda_of(agenda).keys(), "tie_break": tie_break}
    cells = list(product(packed_rules, packed_axioms, numbers))
    # It takes all profiles together to make a dictator, so that has no rate.
    rated = {name for name, packed in packed_axioms.items() if samples and not unpack_axiom(packed).throughout}
    # The most voters go first, so that no long job is left to run alone at the end.
    ordered = sorted(cells, key=lambda cell: -cell[2] if isinstance(cell[2], int) else 0)
    plan = [(cell, _verify) for cell in ordered] + [(cell, _estimate) for cell in ordered if cell[1] in rated]
    files: dict[_Place, tuple[str, ...]] = {}
    proven: set[_Place] = set()

    def job(rule: str, axiom: str, number: Voters, task: Any) -> Job | Keys:
        if (rule, axiom, number) in proven:
            return NEVER
        arguments = common | {"rule": packed_rules[rule], "axiom": packed_axioms[axiom], "voters": number}
        if task is _estimate:
            arguments |= {"samples": int(samples), "seed": int(seed)}
        elif not isinstance(number, int):
            arguments["timed"] = time_limit is not None
        return Job(f"{rule} and {axiom} (voters: {number or 'any'})", task, arguments, time_limit)

    def take_note(at: int, answer: Answer) -> None:
        cell, task = plan[at]
        if isinstance(answer, Failure) or task is _estimate:
            return
        if answer["verdict"].startswith("holds"):
            proven.add(cell)
        if folder and answer["scenarios"]:
            files[cell] = _save(answer, folder)

    def present(run: Run) -> Sweep:
        # An estimate that began before its proof came gives way to it, so that the results do not depend on timing.
        answers = {
            (c, task): NEVER if task is _estimate and c in proven else run[at] for at, (c, task) in enumerate(plan)
        }
        results = [Cell(*c, answers[c, _verify], answers.get((c, _estimate)), files.get(c, ())) for c in cells]
        results, notes = _applicable(results) if every_rule else (results, [])
        return Sweep(tuple(results), tie_break, run.reused, (*notes, *run.notes))

    return runner.run((job(*cell, task) for cell, task in plan), len(plan), present, take_note)


def _numbers(voters: Any, samples: int, seed: int) -> list[Voters]:
    for name, value in (("number of samples", samples), ("seed", seed)):
        if not (hasattr(value, "__index__") and value >= 0):
            raise InputError(f"the {name} must be a whole number, 0 or more, not {value!r}.")
    within_limit(samples, MAX_SAMPLES, "samples")
    if not isinstance(numbers := read_voters(voters), range):
        return list(numbers)
    if samples:
        raise InputError("random profiles need their numbers of voters. Give them, as in --voters 3,5,7.")
    return ["odd" if numbers.step == 2 else None]


def _folder(given: FilePath | None, output: Path | None) -> Path | None:
    if given is None and output:
        given = output.with_name(f"{journal_of(output).stem}-counterexamples")
    if given is None:
        return None
    if not ((folder := Path(given)).is_dir() or (folder.parent.is_dir() and not folder.exists())):
        raise InputError(f"cannot keep counterexamples in {folder}: it must be a folder, or a new name in one.")
    return folder


def _save(answer: Keys, folder: Path) -> tuple[str, ...]:
    """Write a scenario for each profile of a counterexample, and return the files' names."""
    parts = [answer["rule"], answer["tie_break"], answer["axiom"], answer["voters"]]
    stem = "_".join(quote(str(part).replace(":", "="), safe="=") for part in parts if part)
    texts = answer["scenarios"]
    paths = [folder / f"{stem}{f'_profile{at + 1}' * (len(texts) > 1)}.toml" for at in range(len(texts))]
    # If this fails, writing says why.
    with suppress(OSError):
        folder.mkdir()
    for path, text in zip(paths, texts, strict=True):
        write_text(path, text)
    return tuple(map(str, paths))


def _applicable(cells: list[Cell]) -> tuple[list[Cell], list[str]]:
    """The cells without the rules that refuse this agenda, and a note on each of those."""
    runs = {cell.rule for cell in cells if not (isinstance(cell.answer, Failure) and cell.answer.status == "error")}
    refused = {cell.rule: cell.to_dict()["error"] for cell in cells if runs and cell.rule not in runs}
    return [cell for cell in cells if cell.rule not in refused], [f"Left out {r}: {why}" for r, why in refused.items()]


def _verify(agenda: Keys, rule: Packed, axiom: Packed, timed: bool = False, **options: Any) -> Keys:
    """`timed` is here for the fingerprint: over all numbers of voters, `verify` tries harder under a time limit."""
    result = verify(Agenda.from_keys(agenda), unpack_rule(rule), unpack_axiom(axiom), **options)
    rule_name = f"{result.rule} with --tie-break {result.tie_break}" if result.tie_break else result.rule
    scenarios = [
        scenario.write(
            profile, f"{rule_name} breaks {result.axiom}. {example.sentence}" + f" ({vote.title})" * bool(vote.title)
        )
        for example in result.examples
        for vote, profile in zip(example.votes, example.profiles(), strict=True)
    ]
    return result.to_dict() | {"scenarios": scenarios}


def _estimate(
    agenda: Keys, rule: Packed, axiom: Packed, tie_break: str | None, time_limit: float | None, **options: Any
) -> Keys:
    question = Question(Agenda.from_keys(agenda), unpack_rule(rule), unpack_axiom(axiom), tie_break)
    with running(time_limit):
        return estimate(question, **options)
