"""Putting a refutation into words."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ja_solver.axioms.synthesis.engine import Instance
from ja_solver.axioms.synthesis.proofs import Proof, Shown
from ja_solver.axioms.synthesis.refutation import Refutation, Step
from ja_solver.axioms.synthesis.tables import Layout
from ja_solver.axioms.wording import in_runs, joined
from ja_solver.model import Agenda
from ja_solver.solve import Signs, to_signs


def _cited(lines: Collection[int]) -> str:
    return f"line{'s' * (len(lines) > 1)} {in_runs(sorted(lines))}"


@dataclass
class _Line:
    """A sentence, and the cells that one axiom then settles at a glance, by round, axiom and whether they hold."""

    depth: int
    text: str
    further: dict[tuple[int, str, bool], set[int]] = field(default_factory=dict)


class _Stated(NamedTuple):
    """The line that states a literal of the steps, the cells that it names for it, and in which round."""

    line: int
    cells: set[int]
    round: int = 0


class Narrator:
    """Puts a refutation into words."""

    def __init__(self, agenda: Agenda, layout: Layout, refutation: Refutation) -> None:
        self._agenda, self._layout, self._refutation = agenda, layout, refutation
        self._lines: list[_Line] = []
        self._profiles: dict[bytes, Shown] = {}
        self._stated: dict[int, _Stated] = {}
        self._lemma: dict[int, int] = {}
        self._outright: dict[str, int] = {}

    def proof(self, is_part: bool = False) -> Proof:
        """The whole proof. It says so if the agenda is only a part of the user's."""
        self._say(0, self._notation() + f" Only {joined(self._agenda.issues)} are needed here." * is_part)
        links = sorted(self._refutation.links, key=lambda link: self._leader(link.clause[1]))
        for leader, own in groupby(links, key=lambda link: self._leader(link.clause[1])):
            self._lemma[leader] = self._say(0, self._equality(list(own)))
        self._tell(self._refutation.steps, 0)
        lines = tuple((line.depth, self._worded(line)) for line in self._lines)
        return Proof(self._agenda, lines, tuple(self._profiles.values()), len(self._refutation.core))

    def _say(self, depth: int, text: str) -> int:
        self._lines.append(_Line(depth, text))
        return len(self._lines)

    def _worded(self, line: _Line) -> str:
        sentences = [line.text] if line.text else []
        for (_, axiom, hold), cells in sorted(line.further.items()):
            sentences.append(f"{'Then by' if sentences else 'By'} {axiom}, {self._claim(hold, cells)}.")
        return " ".join(sentences)

    def _leader(self, literal: int) -> int:
        return self._refutation.leader.get(abs(literal), abs(literal)) * (1 if literal > 0 else -1)

    def _notation(self) -> str:
        layout = self._layout
        among = " A number after a slash is that of all the voters." * (len(layout.sizes) > 1)
        if not layout.independent:
            order = "By anonymity, the order of the ballots does not matter. " * layout.anonymous
            return f"{order}Write φ@A for: the outcome of profile A holds φ."
        by = ["systematicity" if layout.systematic else "independence", *["anonymity"] * layout.anonymous]
        on, example = ("how many", "2") if layout.anonymous else ("which", "{1,2}")
        who = "2 voters" if layout.anonymous else "voters 1 and 2"
        return (
            f"By {joined(by)}, whether the outcome holds a judgment φ depends only on {on} voters hold it"
            f"{', and not on φ' * layout.systematic}. Write φ@{example} for: φ is accepted when exactly {who} hold it."
            + among
        )

    def _equality(self, links: list[Instance]) -> str:
        cells = self._cells(sorted({abs(literal) for link in links for literal in link.clause}))
        why = ", as profiles in which two of them have the same supporters link them all" * self._layout.independent
        axioms = list(dict.fromkeys(link.axiom for link in links))
        why *= all("neutrality" in axiom for axiom in axioms)
        return f"By {joined(axioms)}, {joined(cells)} hold or fail together{why}."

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

    def _needs_profile(self, instance: Instance) -> bool:
        """Whether its cells alone do not show why the axiom asks for it."""
        return (self._layout.independent and len(instance.about.issues) > 1) or not instance.clause

    def _demand(self, instance: Instance) -> str:
        """What an instance asks for."""
        origin, names = instance.about, []
        for ballots in origin.profiles if self._needs_profile(instance) else ():
            whole = np.zeros((len(ballots), len(self._agenda)), np.int8)
            whole[:, origin.issues] = ballots
            names.append(self._profile(whole))
        where = f" in profile{'s' * (len(names) > 1)} {joined(names)}" if names else ""
        true, false = (self._cells(sorted(abs(x) for x in instance.clause if x * side > 0)) for side in (1, -1))
        if true and false:
            asks = f"{joined(false)} {'imply' if len(false) > 1 else 'implies'} {joined(true, 'or')}"
        elif false:
            asks = f"{joined(false)} {({1: 'fails', 2: 'cannot both hold'}).get(len(false), 'cannot all hold')}"
        else:
            asks = f"{joined(true, 'or')} holds" if true else "no outcome will do"
        return f"By {instance.axiom}{where}, {asks}"

    def _claim(self, hold: bool, cells: set[int]) -> str:
        return f"{joined(self._cells(sorted(cells)))} {'hold' if hold else 'fail'}{'s' * (len(cells) == 1)}"

    def _tell(self, steps: Sequence[Step], depth: int) -> None:
        for step in steps:
            if step.instance is not None:
                self._deduce(step, self._refutation.core[step.instance], depth)
                continue
            used = (x for instance in self._refutation.core for x in instance.clause)
            cells = {abs(next(x for x in used if abs(self._leader(x)) == abs(step.literal)))}
            line = self._say(depth + 1, f"Suppose that {self._claim(step.literal < 0, cells)}.")
            self._stated[-step.literal] = _Stated(line, cells)
            self._tell(step.refutation, depth + 1)
            text = f"So what line {line} supposes is wrong, and {self._claim(step.literal > 0, cells)}."
            self._stated[step.literal] = _Stated(self._say(depth, text), cells)

    def _deduce(self, step: Step, instance: Instance, depth: int) -> None:
        cells = {abs(x) for x in instance.clause if self._leader(x) == step.literal}
        premises, lemmas = [self._stated[premise] for premise in step.premises], set()
        for x in instance.clause:
            if (
                len(cells) > 1
                if self._leader(x) == step.literal
                else abs(x) not in self._stated[-self._leader(x)].cells
            ):
                lemmas.add(self._lemma[abs(self._leader(x))])
        obvious = 0 if self._needs_profile(instance) else 1 + self._layout.independent
        if step.literal and not lemmas and len(instance.clause) <= obvious and (premises or not depth):
            # What follows from one cell or none, and needs no profile, is not worth a line of its own.
            if not premises and instance.axiom not in self._outright:
                self._outright[instance.axiom] = self._say(depth, "")
            line, _, before = premises[0] if premises else _Stated(self._outright[instance.axiom], set())
            self._lines[line - 1].further.setdefault((before + 1, instance.axiom, step.literal > 0), set()).update(
                cells
            )
            self._stated[step.literal] = _Stated(line, cells, before + 1)
        else:
            text = self._deduction(step, instance, cells, {premise.line for premise in premises}, lemmas)
            self._stated[step.literal] = _Stated(self._say(depth, text), cells)

    def _deduction(self, step: Step, instance: Instance, cells: set[int], lines: set[int], lemmas: set[int]) -> str:
        cited = _cited(lines | lemmas) if lines | lemmas else ""
        if instance.axiom == "non-dictatorship":
            unless = f", unless {self._claim(step.literal > 0, cells)}" if step.literal else ""
            dictates = f"the outcome is always the ballot of voter {instance.about.voter}{unless}"
            ending = "So non-dictatorship asks for that." if step.literal else "This contradicts non-dictatorship."
            return f"By {cited}, {dictates}. {ending}" if cited else f"Here {dictates}. {ending}"
        demand = self._demand(instance)
        if not step.literal:
            given = f", given {_cited(lemmas)}" if lemmas else ""
            return f"{demand}. This contradicts {_cited(lines)}{given}." if lines else f"{demand}."
        if len(cells) == len(instance.clause) > 1:
            every = "both" if len(cells) == 2 else "all"
            return f"{demand}. By {cited}, they {every} {'hold' if step.literal > 0 else 'fail'}."
        return f"{demand}. By {cited}, {self._claim(step.literal > 0, cells)}." if cited else f"{demand}."
