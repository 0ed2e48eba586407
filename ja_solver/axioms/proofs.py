"""A refutation in words, with the profiles that it uses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ja_solver.axioms.counterexamples import tables
from ja_solver.axioms.engine import Instance
from ja_solver.axioms.refutation import Refutation, Step
from ja_solver.axioms.tables import Layout
from ja_solver.errors import listing
from ja_solver.model import Agenda, as_text
from ja_solver.report import Table
from ja_solver.solve import Signs, to_signs

_MOST_LINES = 150
_MOST_TABLES = 4
_MOST_CELLS_NAMED = 8


class Shown(NamedTuple):
    """A profile of a proof. What its ballots say on other issues does not matter, and is left open."""

    name: str
    ballots: Signs


@dataclass(frozen=True, eq=False)
class Proof:
    """Numbered lines that end in a contradiction. A line's depth is the number of suppositions that it is under.

    Attributes:
        core: How many axiom instances it uses beside its lemmas, none of which can be left out.
    """

    agenda: Agenda
    lines: tuple[tuple[int, str], ...]
    profiles: tuple[Shown, ...] = ()
    core: int | None = None

    def to_dict(self) -> dict[str, Any]:
        """The keys of `--json`."""
        return {
            "steps": [{"depth": depth, "text": text} for depth, text in self.lines],
            "profiles": {name: list(map(as_text, ballots)) for name, ballots in self.profiles},
            "core": self.core,
        }

    def parts(self) -> list[str | Table]:
        """The profiles, then the lines."""
        numbered = [f"{n}. {'    ' * depth}{text}" for n, (depth, text) in enumerate(self.lines[:_MOST_LINES], 1)]
        if len(self.lines) > _MOST_LINES:
            numbered.append(f"Shown: {_MOST_LINES} of {len(self.lines):,} lines; --json has them all.")
        if len(self.profiles) > _MOST_TABLES:
            rows = [[name, ", ".join(_runs(ballots))] for name, ballots in self.profiles[:_MOST_LINES]]
            return [Table(["profile", f"ballots on {listing(self.agenda.issues)}"], rows), "\n".join(numbered)]
        parts: list[str | Table] = []
        for name, ballots in self.profiles:
            judged = np.flatnonzero(ballots[0]).tolist()
            parts.append(tables(self.agenda, [(f"Profile {name}", _rows(ballots), [])], judged, only=True)[0])
        return [*parts, "\n".join(numbered)]


def _runs(ballots: Signs) -> list[str]:
    counted = ((text, len(list(run))) for text, run in groupby(map(as_text, ballots)))
    return [f"{count} × {text}" if count > 1 else text for text, count in counted]


def _rows(ballots: Signs) -> list[tuple[str, Signs]]:
    if len(ballots) <= 9:
        return [(f"Voter {number}", ballot) for number, ballot in enumerate(ballots, 1)]
    runs = (list(run) for _, run in groupby(ballots, key=as_text))
    return [(f"{len(run):,} voter{'s' * (len(run) > 1)}", run[0]) for run in runs]


def _joined(names: Sequence[object], word: str = "and") -> str:
    if len(names) > _MOST_CELLS_NAMED:
        return listing(names, _MOST_CELLS_NAMED - 2)
    return f" {word} ".join(filter(None, [", ".join(map(str, names[:-1])), str(names[-1])]))


class Narrator:
    """Puts a refutation into words."""

    def __init__(self, agenda: Agenda, layout: Layout, refutation: Refutation) -> None:
        self._agenda, self._layout, self._refutation = agenda, layout, refutation
        self._lines: list[tuple[int, str]] = []
        self._profiles: dict[bytes, Shown] = {}
        # For a literal of the steps, the line that states it and the cells that it names there.
        self._stated: dict[int, tuple[int, set[int]]] = {}
        self._lemma: dict[int, int] = {}

    def proof(self) -> Proof:
        """The whole proof."""
        self._say(0, self._notation())
        links = sorted(self._refutation.links, key=lambda link: self._leader(link.clause[1]))
        for leader, own in groupby(links, key=lambda link: self._leader(link.clause[1])):
            self._lemma[leader] = self._say(0, self._equality(list(own)))
        self._tell(self._refutation.steps, 0)
        return Proof(self._agenda, tuple(self._lines), tuple(self._profiles.values()), len(self._refutation.core))

    def _say(self, depth: int, text: str) -> int:
        self._lines.append((depth, text))
        return len(self._lines)

    def _leader(self, literal: int) -> int:
        return self._refutation.leader.get(abs(literal), abs(literal)) * (1 if literal > 0 else -1)

    def _notation(self) -> str:
        layout = self._layout
        if not layout.independent:
            order = "By anonymity, the order of the ballots does not matter. " * layout.anonymous
            return f"{order}Write φ@A for: the outcome of profile A holds φ."
        by = ["systematicity" if layout.systematic else "independence", *["anonymity"] * layout.anonymous]
        on, example = ("how many", "2") if layout.anonymous else ("which", "{1,2}")
        who = "2 voters" if layout.anonymous else "voters 1 and 2"
        return (
            f"By {_joined(by)}, whether the outcome holds a judgment φ depends only on {on} voters hold it"
            f"{', and not on φ' * layout.systematic}. Write φ@{example} for: φ is accepted when exactly {who} hold it."
        )

    def _equality(self, links: list[Instance]) -> str:
        cells = self._cells(sorted({abs(literal) for link in links for literal in link.clause}))
        why = ", since some profile gives two at a time the same supporters" * self._layout.independent
        axioms = list(dict.fromkeys(link.axiom for link in links))
        why *= all("neutrality" in axiom for axiom in axioms)
        return f"By {_joined(axioms)}, {listing(cells, len(cells))} hold or fail together{why}."

    def _profile(self, ballots: Signs) -> str:
        number = len(self._profiles)
        name = chr(ord("A") + number % 26) + (str(number // 26) if number >= 26 else "")
        return self._profiles.setdefault(ballots.tobytes(), Shown(name, ballots)).name

    def _cells(self, literals: Iterable[int]) -> list[str]:
        layout, names = self._layout, []
        for variable in literals:
            size, row, literal = layout.read(variable)
            judgment = "φ" if literal is None else self._agenda.spell(literal)
            if " " in judgment and not judgment.endswith(")"):
                judgment = f"({judgment})"
            if not layout.independent:
                names.append(f"{judgment}@{self._profile(to_signs(layout.profile(size, row)))}")
                continue
            supporters = row if layout.anonymous else "{" + ",".join(map(str, layout.coalition(size, row))) + "}"
            names.append(f"{judgment}@{supporters}" + f"/{size}" * (len(layout.sizes) > 1))
        return names

    def _demand(self, instance: Instance) -> str:
        """What an instance asks for."""
        origin, where = instance.about, ""
        if instance.axiom == "non-dictatorship":
            return f"By non-dictatorship, the outcome is not always the ballot of voter {origin.voter}"
        if (self._layout.independent and len(origin.issues) > 1) or not instance.clause:
            whole = np.zeros((len(origin.profiles[0]), len(self._agenda)), np.int8)
            whole[:, origin.issues] = origin.profiles[0]
            where = f" in profile {self._profile(whole)}"
        true, false = (self._cells(sorted(abs(x) for x in instance.clause if x * side > 0)) for side in (1, -1))
        if true and false:
            asks = f"{_joined(false)} {'imply' if len(false) > 1 else 'implies'} {_joined(true, 'or')}"
        elif false:
            asks = f"{_joined(false)} {({1: 'fails', 2: 'cannot both hold'}).get(len(false), 'cannot all hold')}"
        else:
            asks = f"{_joined(true, 'or')} holds" if true else "no outcome will do"
        return f"By {instance.axiom}{where}, {asks}"

    def _claim(self, literal: int, cells: set[int]) -> str:
        if len(cells) > 1:
            return f"{_joined(self._cells(sorted(cells)))} {'hold' if literal > 0 else 'fail'}"
        return f"{self._cells(cells)[0]} {'holds' if literal > 0 else 'fails'}"

    def _tell(self, steps: Sequence[Step], depth: int) -> None:
        for step in steps:
            if step.instance is None:
                used = (x for instance in self._refutation.core for x in instance.clause)
                cells = {abs(next(x for x in used if abs(self._leader(x)) == abs(step.literal)))}
                line = self._say(depth + 1, f"Suppose that {self._claim(-step.literal, cells)}.")
                self._stated[-step.literal] = line, cells
                self._tell(step.refutation, depth + 1)
                text = f"So {line} is wrong, and {self._claim(step.literal, cells)}."
            else:
                text, cells = self._deduction(step, self._refutation.core[step.instance])
            self._stated[step.literal] = self._say(depth, text), cells

    def _deduction(self, step: Step, instance: Instance) -> tuple[str, set[int]]:
        cells = {abs(x) for x in instance.clause if self._leader(x) == step.literal}
        lines, lemmas = {self._stated[premise][0] for premise in step.premises}, set()
        for x in instance.clause:
            if len(cells) > 1 if self._leader(x) == step.literal else abs(x) not in self._stated[-self._leader(x)][1]:
                lemmas.add(self._lemma[abs(self._leader(x))])
        demand, cited = self._demand(instance), _joined(sorted(lines | lemmas)) if lines | lemmas else ""
        if not step.literal:
            given = f", given {_joined(sorted(lemmas))}" if lemmas else ""
            return f"{demand}. This contradicts {_joined(sorted(lines))}{given}." if lines else f"{demand}.", cells
        if len(cells) == len(instance.clause) > 1:
            return f"{demand}. By {cited}, they all {'hold' if step.literal > 0 else 'fail'}.", cells
        return f"{demand}. By {cited}, {self._claim(step.literal, cells)}." if cited else f"{demand}.", cells
