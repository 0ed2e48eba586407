"""The issues to be judged, and the logic that connects them."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ja_solver.errors import InputError, excerpt, listing, located, plural, suggestion, unknown, within_limit
from ja_solver.exact import fraction, spell, to_integers
from ja_solver.logic import Atom, Circuit, Formula, as_formula, encode, linear_row, parse
from ja_solver.logic.formula import atom, is_name
from ja_solver.model.judgments import BOTH
from ja_solver.model.names import Names
from ja_solver.model.quota import Quota
from ja_solver.model.theory import Scope, Theory, normal_clauses
from ja_solver.solve import Constraints, Family, Rows, Signs, effort, explain, satisfiable

if TYPE_CHECKING:
    from ja_solver.model.pairs import PartitionAgenda, RankingAgenda

MAX_VARIABLES = 5_000_000
SCOPES: tuple[Scope, ...] = ("constraints", "outcome_constraints", "ballot_constraints")
KEYS = ("issues", "alternatives", "elements", *SCOPES, "premises", "helpers", "quotas", "costs", "budget")
# Constraints that take longer than this to decide are left for the rule to find infeasible.
_SATISFIABILITY_EFFORT = 300_000


class Conflict(NamedTuple):
    """Judgments that cannot all hold, and the constraints that forbid it. Neither list can shrink."""

    judgments: tuple[str, ...]
    constraints: tuple[str, ...]

    def __str__(self) -> str:
        judgments, constraints = listing(self.judgments, 30), "; ".join(self.constraints)
        verb = {1: "cannot hold", 2: "cannot both hold"}.get(len(self.judgments), "cannot all hold")
        return f"{judgments} {verb}" + (f" under {constraints}" if constraints else "")


class Agenda:
    """Issues, each a formula, under integrity constraints. It is compiled once and never changes.

    Issue i is the variable i + 1 of `rational`, which binds ballots, and of `feasible`, which binds outcomes.

    Args:
        issues: Formulas as text or sympy expressions, or a mapping from names to formulas.
        constraints: Formulas that bind the ballots and the outcome.
        outcome_constraints: Formulas that bind the outcome only.
        ballot_constraints: Formulas that bind the ballots only.
        premises: The issues that `premise-based` votes on.
        helpers: Atoms that occur in constraints only.
        quotas: A threshold for each issue, for the rule `quota` with no parameter.
        costs: What accepting each issue costs.
        budget: The most that the issues accepted by an outcome may cost.
    """

    family: Family | None = None
    issues: Sequence[str]

    def __init__(
        self,
        issues: Iterable[Any] | Mapping[str, Any],
        constraints: Iterable[Any] = (),
        *,
        outcome_constraints: Iterable[Any] = (),
        ballot_constraints: Iterable[Any] = (),
        premises: Iterable[Any] = (),
        helpers: Iterable[Any] = (),
        quotas: Mapping[Any, Any] | None = None,
        costs: Mapping[Any, Any] | None = None,
        budget: Any = None,
        _clauses: Rows | None = None,
    ) -> None:
        self._variables: dict[Atom, int] = {}
        with located("issues"):
            self._keys, definitions = self._declare(issues)
        with located("helpers"):
            declared = [_as_atom(helper) for helper in _several(helpers)]
        self._keys["helpers"] = declared
        hidden = [name for formula in definitions.values() for name in formula.atoms()] + declared
        hidden = [name for name in dict.fromkeys(hidden) if name not in self._variables]
        self._variables.update(zip(hidden, range(len(self) + 1, len(self) + len(hidden) + 1), strict=True))
        self._theory = Theory(len(self) + len(hidden), self.literal, self.family, _clauses)
        self._formulas = {str(formula): name for name, formula in definitions.items()}
        for name, formula in definitions.items():
            self._theory.define(Formula("iff", atom(name), formula))
        for scope, sources in zip(SCOPES, (constraints, outcome_constraints, ballot_constraints), strict=True):
            self._constrain(scope, sources)
        self._limit_cost(costs, budget)
        with located("premises"):
            self.premises = tuple(sorted({self.index(name) for name in _several(premises)}))
        with located("quotas"):
            self.quotas = {self.index(name): Quota.of(quota) for name, quota in _table(quotas).items()}
        self._rational, self._feasible = self._theory.compile()
        self._refuse_contradictions()

    @staticmethod
    def ranking(alternatives: Iterable[Any], constraints: Iterable[Any] = (), **keys: Any) -> "RankingAgenda":
        """The agenda whose judgment sets are rankings: an issue `above(a, b)` for each pair."""
        from ja_solver.model.pairs import RankingAgenda

        return RankingAgenda(alternatives, constraints, **keys)

    @staticmethod
    def partition(elements: Iterable[Any], constraints: Iterable[Any] = (), **keys: Any) -> "PartitionAgenda":
        """The agenda whose judgment sets are partitions: an issue `same(a, b)` for each pair."""
        from ja_solver.model.pairs import PartitionAgenda

        return PartitionAgenda(elements, constraints, **keys)

    @staticmethod
    def from_cnf(clauses: Iterable[Iterable[int]], issues: int | Iterable[str] | None = None, **keys: Any) -> "Agenda":
        """An agenda under DIMACS clauses, whose first variables are the issues and whose others are helpers.

        `issues` is their number or their names. Variable 7 is called `x7` unless it is given a name.
        """
        try:
            rows = normal_clauses(clauses)
        except (TypeError, ValueError, OverflowError):
            rows = Rows.of_units([0])
        if not rows.literals.all():
            raise InputError("a clause must be a list of variables' numbers, from 1 up, or their negatives.")
        highest = int(np.abs(rows.literals.astype(np.int64)).max(initial=0))
        count = highest if issues is None else issues
        within_limit(max(highest, count if isinstance(count, int | np.integer) else 0), MAX_VARIABLES, "variables")
        names = [f"x{number + 1}" for number in range(count)] if isinstance(count, int | np.integer) else list(count)
        helpers = [_as_atom(helper) for helper in _several(keys.pop("helpers", ()))]
        helpers += [Atom(f"x{number + 1}") for number in range(len(names) + len(helpers), highest)]
        Names("variable", [*names, *map(_label, helpers)])
        return Agenda(map(_as_atom, names), helpers=helpers, _clauses=rows, **keys)

    @staticmethod
    def from_keys(keys: Mapping[str, Any]) -> "Agenda":
        """The agenda that a scenario's keys describe. This is the inverse of `keys`."""
        for key in keys:
            if key not in KEYS:
                raise unknown("key", key, KEYS)
        kinds: dict[str, Any] = {"issues": Agenda, "alternatives": Agenda.ranking, "elements": Agenda.partition}
        if len(given := [key for key in kinds if key in keys]) != 1:
            raise InputError("give exactly one of the keys issues, alternatives and elements.")
        others = dict(keys)
        agenda: Agenda = kinds[given[0]](others.pop(given[0]), **others)
        return agenda

    def keys(self) -> dict[str, Any]:
        """The keys of a scenario with this agenda."""
        clauses = map(self._spell_clause, self._theory.clauses.literal_lists())
        keys = self._keys | {
            "helpers": [str(helper) for helper in self._keys["helpers"]],
            "constraints": [*clauses, *self._keys["constraints"]],
            "premises": [self.issues[index] for index in self.premises],
            "quotas": {self.issues[index]: str(quota) for index, quota in self.quotas.items()},
        }
        return {key: keys[key] for key in KEYS if keys.get(key)}

    def __len__(self) -> int:
        return len(self.issues)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {plural(len(self), 'issue')}: {listing(self.issues, 6)}>"

    @property
    def rational(self) -> Constraints:
        """What a ballot must obey."""
        return self._rational.constraints

    @property
    def feasible(self) -> Constraints:
        """What an outcome must obey. It is the object `rational` where no constraint binds one side only."""
        return self._feasible.constraints

    def literal(self, name: Atom) -> int:
        """The literal that an atom stands for."""
        if name not in self._variables:
            hint = suggestion(name, self._variables)
            raise InputError(f"{excerpt(name)} occurs in no issue. {hint} An atom of its own belongs in helpers.")
        return self._variables[name]

    def find(self, name: object) -> int | None:
        """The literal of the issue that has this name or this formula, if there is one."""
        if (index := self._names.find(name)) is not None:
            return index + 1
        try:
            literal = self.issue_literal(as_formula(name))
        except InputError:
            return None
        return literal

    def signed(self, name: object) -> int:
        """Like `find`, with an error where there is none."""
        if (literal := self.find(name)) is None:
            raise unknown("issue", name, self.issues)
        return literal

    def index(self, name: object) -> int:
        """The position of an issue."""
        return abs(self.signed(name)) - 1

    def issue_literal(self, formula: Formula) -> int | None:
        """The literal of the issue that this very formula is, if it is one."""
        if isinstance(formula.detail, Atom) and abs(literal := self.literal(formula.detail)) <= len(self):
            return literal
        name = self._formulas.get(str(formula)) if self._formulas else None
        return None if name is None else self.literal(name)

    def formula(self, source: Any) -> Formula:
        """A formula over the agenda's atoms. An issue's name will do, even one that needs quotes."""
        if isinstance(source, str) and (index := self._names.find(source)) is not None:
            return atom(self._atoms[index + 1])
        formula = as_formula(source)
        for name in formula.atoms():
            self.literal(name)
        return formula

    def encode(self, circuit: Circuit, formula: Any) -> int:
        """The literal of any formula over the agenda's atoms, in a circuit that began after its variables."""
        return encode(circuit, as_formula(formula), self.literal)

    def spell(self, literal: int) -> str:
        """An issue or its complement, in the user's words."""
        name = self.issues[abs(literal) - 1]
        if literal > 0:
            return name
        return f"~{name}" if is_name(name) or abs(literal) in self._bare else f"~({name})"

    def conflict(self, signs: Signs, *, ballot: bool = False) -> Conflict | None:
        """Why no outcome (or no rational ballot) has these judgments, or None if one has."""
        if (signs == BOTH).any():
            issue = int((signs == BOTH).argmax()) + 1
            return Conflict((self.spell(issue), self.spell(-issue)), ())
        clash = explain(*(self._rational if ballot else self._feasible), signs)
        if clash is None:
            return None
        texts = [self._theory.text(label, self._spell_clause) for label in clash.labels]
        return Conflict(tuple(map(self.spell, sorted(clash.literals, key=abs))), tuple(texts))

    def _declare(self, issues: Iterable[Any] | Mapping[str, Any]) -> tuple[dict[str, Any], dict[Atom, Formula]]:
        """Name the issues' variables. Returns the scenario's key, and the formulas of issues that are no atoms."""
        names: list[str] = []
        written: list[str] = []
        definitions: dict[Atom, Formula] = {}
        labels = list(issues) if isinstance(issues, Mapping) else None
        for number, source in enumerate(issues.values() if isinstance(issues, Mapping) else _several(issues), 1):
            formula = None if isinstance(source, Atom) else as_formula(source)
            itself = source if formula is None else formula.detail if formula.connective == "atom" else None
            written.append(source.strip() if isinstance(source, str) else str(formula or source))
            if labels:
                name = Atom(str(labels[number - 1]))
            else:
                name = itself if isinstance(itself, Atom) else Atom(written[-1])
            if formula is not None and name != itself:
                definitions[name] = formula
            names.append(_label(name))
            self._variables[name] = number
        if not names:
            raise InputError("there must be at least one.")
        self._names = Names("issue", names)
        self.issues = self._names.names
        try:
            TopologicalSorter({name: formula.atoms() for name, formula in definitions.items()}).prepare()
        except CycleError as error:
            name = error.args[1][0]
            raise InputError(f"{excerpt(name)} is defined by itself. Give the issue another name.") from None
        return {"issues": dict(zip(names, written, strict=True)) if labels else written}, definitions

    @cached_property
    def _bare(self) -> set[int]:
        """The variables whose names need no brackets."""
        return {variable for name, variable in self._variables.items() if name.arguments}

    @cached_property
    def _atoms(self) -> dict[int, Atom]:
        return {variable: name for name, variable in self._variables.items()}

    def _spell_clause(self, clause: Sequence[int]) -> str:
        return " | ".join("~" * (literal < 0) + str(self._atoms[abs(literal)]) for literal in clause) or "false"

    def _constrain(self, scope: Scope, sources: Iterable[Any]) -> None:
        self._keys[scope] = []
        with located(scope):
            for source in _several(sources):
                formula = as_formula(source)
                self._keys[scope].append(text := source.strip() if isinstance(source, str) else str(formula))
                with located(excerpt(text)):
                    self._theory.state(scope, text, formula)

    def _limit_cost(self, costs: Mapping[Any, Any] | None, budget: Any) -> None:
        self.costs: dict[int, Fraction] = {}
        self.budget: Fraction | None = None
        if (costs is None) != (budget is None):
            raise InputError("costs and budget go together. Give both.")
        if costs is None:
            return
        with located("budget"):
            self.budget = fraction(budget)
        with located("costs"):
            self.costs = {self.index(name): fraction(cost) for name, cost in _table(costs).items()}
            if missing := [name for index, name in enumerate(self.issues) if index not in self.costs]:
                raise InputError(f"there is none for {listing(missing)}. Write 0 for an issue that is free.")
            *prices, most = to_integers([*self.costs.values(), self.budget])[0].tolist()
            if sum(map(abs, prices)) + abs(most) >= 2**53:
                raise InputError("scaled to integers, they must total less than 2^53. Round them.")
        terms = [(-price, index + 1) for price, index in zip(prices, self.costs, strict=True)]
        self._theory.state("outcome_constraints", f"the budget of {spell(self.budget)}", linear_row(terms, -most))
        self._keys["costs"] = {self.issues[index]: spell(cost) for index, cost in self.costs.items()}
        self._keys["budget"] = spell(self.budget)

    def _refuse_contradictions(self) -> None:
        for ballot in (False, True) if self.rational is not self.feasible else (False,):
            constraints = self.rational if ballot else self.feasible
            with effort(_SATISFIABILITY_EFFORT + 10 * constraints.rows.size):
                if constraints.rows.size and not satisfiable(constraints):
                    conflict = self.conflict(np.zeros(len(self), np.int8), ballot=ballot)
                    assert conflict is not None
                    texts = "".join(f"\n  {text}" for text in conflict.constraints)
                    raise InputError(f"these constraints cannot all hold. Drop or mend one of them:{texts}")


def _several(values: Any) -> Iterable[Any]:
    """The values of a list, or a lone formula as one."""
    if isinstance(values, Mapping):
        raise InputError("this must be a list, not a table.")
    if isinstance(values, set | frozenset):
        return sorted(values, key=str)
    return values if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _table(values: Any) -> Mapping[Any, Any]:
    if values is not None and not hasattr(values, "items"):
        raise InputError("this must be a table from issues to numbers.")
    return {} if values is None else dict(values.items())


def _as_atom(source: Any) -> Atom:
    """The atom that the text spells, or else the one that it names."""
    if isinstance(source, Atom):
        return source
    try:
        detail = (parse(source) if isinstance(source, str) else as_formula(source)).detail
    except InputError:
        detail = None
    return detail if isinstance(detail, Atom) else Atom(str(source))


def _label(name: Atom) -> str:
    return str(name) if name.arguments else name.name
