"""jaggpy's scenario files, in which `|` binds tighter than `&`."""

import re
from collections import Counter, deque

import numpy as np

from ja_solver.errors import InputError, excerpt, located, unknown, within_limit
from ja_solver.exact import whole
from ja_solver.formats.draft import Draft
from ja_solver.logic import Formula, parse
from ja_solver.model import Agenda
from ja_solver.model.ballots import MAX_CELLS


class _Reader:
    """Hands out the lines in order, each split at its first comma."""

    def __init__(self, text: str) -> None:
        stripped = (line.partition("#")[0].strip() for line in text.split("\n"))
        self.lines = deque((number, line) for number, line in enumerate(stripped, 1) if line)
        self.number = 0
        self.notes: list[str] = []
        self.variables: dict[str, None] = {}

    def next(self, expected: str) -> tuple[str, str]:
        if not self.lines:
            raise InputError(f"the file ends where {expected} should follow.")
        self.number, line = self.lines.popleft()
        head, _, rest = line.partition(",")
        return head.strip(), rest.strip()

    def scope(self) -> str:
        """`in` or `out` if a constraint comes next."""
        head = self.lines[0][1].partition(",")[0].strip().lower() if self.lines else ""
        return head if head in ("in", "out") else ""

    def formula(self, text: str) -> tuple[str, Formula]:
        """The formula, and text that means the same under the usual precedence."""
        quoted = re.sub(r"\w+", lambda found: f'"{found[0]}"', text) or "true"
        formula = parse(quoted, or_first=True)
        for name in formula.atoms():
            if name.name not in self.variables:
                raise unknown("variable", name.name, self.variables)
        if _chains_arrows(text):
            raise InputError(f"{excerpt(text)} has a chain of arrows, which jaggpy misreads. Add brackets.")
        if str(parse(quoted)) != str(formula):
            self.notes.append(f"Line {self.number}: in .jagg files | binds tighter than &, so this is {formula}.")
        try:
            return text if str(parse(text)) == str(formula) else str(formula), formula
        except InputError:
            return str(formula), formula


def _chains_arrows(text: str) -> bool:
    arrows = [0]
    for sign in re.findall(r"[()]|->", text):
        if sign == "(":
            arrows.append(0)
        elif sign == ")":
            arrows.pop()
        elif arrows[-1]:
            return True
        else:
            arrows[-1] = 1
    return False


def read(text: str) -> Draft:
    """The agenda and ballots of a file."""
    reader = _Reader(text)
    try:
        reader.variables = dict.fromkeys(filter(None, map(str.strip, ",".join(reader.next("variables")).split(","))))
        issues = _issues(reader)
        constraints: dict[str, list[str]] = {"in": [], "out": []}
        while scope := reader.scope():
            constraints[scope].append(reader.formula(reader.next("a constraint")[1])[0])
        ballots, counts = _ballots(reader, list(issues))
    except InputError:
        with located(f"line {reader.number or 1}"):
            raise
    if reader.lines:
        reader.notes.append(f"Line {reader.lines[0][0]} and those after it are past the stated ballots, and ignored.")
    shared = [formula for formula in constraints["in"] if formula in constraints["out"]]
    repeated = Counter(issues.values())
    named = {text if repeated[text] == 1 else f"{text} ({label})": text for label, text in issues.items()}
    agenda = Agenda(
        named if len(repeated) < len(issues) else list(named),
        shared,
        ballot_constraints=[formula for formula in constraints["in"] if formula not in shared],
        outcome_constraints=[formula for formula in constraints["out"] if formula not in shared],
        helpers=[f'"{name}"' for name in reader.variables],
    )
    return Draft(agenda, ballots, counts, notes=tuple(reader.notes))


def _issues(reader: _Reader) -> dict[int, str]:
    issues: dict[int, str] = {}
    for _ in range(whole(reader.next("the number of issues")[0])):
        label, text = reader.next("an issue")
        if whole(label) in issues:
            raise InputError(f"two issues have the label {label}.")
        if not text:
            raise InputError("an issue is written as its label, a comma and its formula.")
        issues[whole(label)] = reader.formula(text)[0]
    return issues


def _ballots(reader: _Reader, labels: list[int]) -> tuple[object, list[int]]:
    voters, lines = map(whole, reader.next("the numbers of voters and of ballots"))
    within_limit(min(lines, len(reader.lines)) * len(labels), MAX_CELLS, "judgments")
    column = {label: position for position, label in enumerate(labels)}
    ballots, counts = np.zeros((min(lines, len(reader.lines)), len(labels)), bool), []
    for row in range(lines):
        count, accepted = reader.next("a ballot")
        counts.append(whole(count))
        for label in map(whole, filter(None, map(str.strip, accepted.split(";")))):
            if label not in column:
                raise unknown("issue label", label, labels)
            ballots[row, column[label]] = True
    if voters != sum(counts):
        raise InputError(f"the header has {voters:,} voters, but the rows have {sum(counts):,}. Mend one of them.")
    return ballots, counts
