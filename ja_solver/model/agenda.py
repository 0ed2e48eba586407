"""The issues to be judged, and the logic that connects them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import numpy as np

from ja_solver.errors import InputError, excerpt, listing, located, plural, suggestion, unknown, within_limit
from ja_solver.exact import fraction, spell, to_integers
from ja_solver.logic import Atom, Circuit, Formula, as_formula, encode, linear_row
from ja_solver.logic.formula import MAX_TOTAL, atom
from ja_solver.model.ballots import Ballots
from ja_solver.model.issues import Issues, as_written, declare, is_atom, label, label_of, several, spelt
from ja_solver.model.judgments import BOTH
from ja_solver.model.names import Names
from ja_solver.model.quota import Quota
from ja_solver.model.theory import Scope, Theory, normal_clauses
from ja_solver.solve import Constraints, Family, Point, Rows, Signs, effort, explain, satisfiable

if TYPE_CHECKING:
    from ja_solver.model.pairs import PartitionAgenda, RankingAgenda

_T = TypeVar("_T")
MAX_VARIABLES = 5_000_000
SCOPES: tuple[Scope, ...] = ("constraints", "outcome_constraints", "ballot_constraints")
KEYS = ("issues", "alternatives", "elements", *SCOPES, "premises", "helpers", "quotas", "costs", "budget")
# Constraints that take longer than this to decide are left for the rule to find infeasible.
_SATISFIABILITY_EFFORT = 300_000
# More DIMACS clauses than this are decided on first use, since one rational ballot spares the search.
_DECIDED_AT_ONCE = 200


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
        costs: What accepting each issue costs: a mapping from issues, or a list in their order.
        budget: The most that the issues accepted by an outcome may cost.
    """

    family: Family | None = None
    issues: Sequence[str]
    # The scenario's key for what is judged.
    key = "issues"

    def __init__(
        self,
        issues: Iterable[Any] | Mapping[str, Any] | Names,
        constraints: Iterable[Any] = (),
        *,
        outcome_constraints: Iterable[Any] = (),
        ballot_constraints: Iterable[Any] = (),
        premises: Iterable[Any] = (),
        helpers: Iterable[Any] = (),
        quotas: Mapping[Any, Any] | None = None,
        costs: Mapping[Any, Any] | Iterable[Any] | None = None,
        budget: Any = None,
        _clauses: Rows | None = None,
    ) -> None:
        with located(self.key):
            self._issues = self._declare(issues)
        with located("helpers"):
            self._helpers = [label_of(helper) for helper in several(helpers)]
        definitions = self._issues.definitions
        hidden = [label(name) for formula in definitions.values() for name in formula.atoms()] + self._helpers
        hidden = [name for name in dict.fromkeys(hidden) if name not in self._issues.names.positions]
        # The variables of the atoms that are no issues.
        self._hidden = {name: variable for variable, name in enumerate(hidden, len(self) + 1)}
        self._theory = Theory(len(self) + len(hidden), self.literal, self.family, _clauses)
        for name, formula in definitions.items():
            self._theory.define(Formula("iff", atom(Atom(name)), formula))
        self._written: dict[Scope, list[str]] = {}
        for scope, sources in zip(SCOPES, (constraints, outcome_constraints, ballot_constraints), strict=True):
            self._constrain(scope, sources)
        self._limit_cost(costs, budget)
        with located("premises"):
            self.premises = tuple(sorted({self.index(name) for name in several(premises)}))
        with located("quotas"):
            self.quotas = self._by_issue({} if quotas is None else quotas, Quota.of)
        self._compile()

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
        rows = normal_clauses(clauses)
        highest = max(int(rows.literals.max(initial=0)), -int(rows.literals.min(initial=0)))
        within_limit(highest, MAX_VARIABLES, "variables")
        issues = highest if issues is None else issues
        if isinstance(issues, int | np.integer):
            within_limit(int(issues), MAX_VARIABLES, "variables")
            names = [f"x{number}" for number in range(1, issues + 1)]
        elif isinstance(issues, Iterable):
            names = list(map(label_of, several(issues)))
        else:
            raise InputError(f"issues must be a whole number or a list of names, not {excerpt(issues)}.")
        helpers = list(map(label_of, several(keys.pop("helpers", ()))))
        if helpers or highest > len(names):
            taken = Names("variable", names + helpers).positions
            for number in range(len(taken) + 1, highest + 1):
                name = f"x{number}"
                while name in taken:
                    name += "'"
                helpers.append(name)
        return Agenda(Names("issue", names), helpers=map(spelt, helpers), _clauses=rows, **keys)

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
        keys: dict[str, Any] = {
            self.key: self._issues.written or list(map(spelt, self.issues)),
            "constraints": [*clauses, *self._written["constraints"]],
            "outcome_constraints": self._written["outcome_constraints"],
            "ballot_constraints": self._written["ballot_constraints"],
            "premises": [self.issues[index] for index in self.premises],
            "helpers": list(map(spelt, self._helpers)),
            "quotas": {self.issues[index]: str(quota) for index, quota in self.quotas.items()},
            "costs": {self.issues[index]: spell(cost) for index, cost in self.costs.items()},
            "budget": self.budget is not None and spell(self.budget),
        }
        return {key: copy(value) for key, value in keys.items() if value}

    def requiring(self, outcome_constraints: Iterable[Any]) -> Self:
        """The same agenda, with more constraints on the outcome."""
        agenda = copy(self)
        agenda._theory, agenda._written = self._theory.copy(), dict(self._written)
        agenda._constrain("outcome_constraints", outcome_constraints)
        agenda._compile()
        return agenda

    def __len__(self) -> int:
        return len(self.issues)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {plural(len(self), 'issue')}: {listing(self.issues, 6)}>"

    @property
    def rational(self) -> Constraints:
        """What a ballot must obey."""
        self._refuse_contradictions()
        return self._rational.constraints

    @property
    def feasible(self) -> Constraints:
        """What an outcome must obey. It is the object `rational` where no constraint binds one side only."""
        self._refuse_contradictions()
        return self._feasible.constraints

    def screen(self, ballots: Ballots) -> Point:
        """Which of the ballots are rational."""
        rational = ballots.obey(self._rational.constraints)
        self._refuse_contradictions(witnessed=bool(rational.any()))
        return rational

    def literal(self, name: Atom) -> int:
        """The literal that an atom stands for."""
        if (literal := self._lookup(name)) is None:
            raise self._unknown(name)
        return literal

    def find(self, name: object) -> int | None:
        """The literal of the issue that has this name or this formula, if there is one."""
        if (index := self._issues.names.find(name)) is not None:
            return index + 1
        try:
            return self.issue_literal(as_formula(name))
        except InputError:
            return None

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
        if isinstance(formula.detail, Atom) and (literal := self._lookup(formula.detail)) and abs(literal) <= len(self):
            return literal
        return self._defined.get(str(formula)) if self._defined else None

    def formula(self, source: Any) -> Formula:
        """A formula over the agenda's atoms. An issue's name will do, even one that needs quotes."""
        if isinstance(source, str) and (index := self._issues.names.find(source)) is not None:
            return atom(Atom(self.issues[index]))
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
        return f"~{name}" if is_atom(name) else f"~({name})"

    def conflict(self, signs: Signs, *, ballot: bool = False) -> Conflict | None:
        """Why no outcome (or no rational ballot) has these judgments, or None if one has."""
        if (signs == BOTH).any():
            issue = int((signs == BOTH).argmax()) + 1
            return Conflict((self.spell(issue), self.spell(-issue)), ())
        clash = explain(*(self._rational if ballot else self._feasible), signs)
        if clash is None:
            return None
        texts = [self._theory.text(statement, self._spell_clause) for statement in clash.labels]
        return Conflict(tuple(map(self.spell, sorted(clash.literals, key=abs))), tuple(texts))

    def _declare(self, issues: Any) -> Issues:
        """Name the issues' variables."""
        declared = declare(issues)
        self.issues = declared.names.names
        return declared

    def _lookup(self, name: Atom) -> int | None:
        index = self._issues.names.positions.get(text := label(name))
        return self._hidden.get(text) if index is None else index + 1

    def _unknown(self, name: Atom) -> InputError:
        hint = suggestion(label(name), [*self.issues, *self._hidden])
        return InputError(f"{excerpt(name)} occurs in no issue. {hint} An atom of its own belongs in helpers.")

    @cached_property
    def _defined(self) -> dict[str, int]:
        """The variable of the first issue that has each formula."""
        definitions = reversed(self._issues.definitions.items())
        return {str(formula): self.literal(Atom(name)) for name, formula in definitions}

    @cached_property
    def _spellings(self) -> list[str]:
        return list(map(spelt, [*self.issues, *self._hidden]))

    def _spell_clause(self, clause: Sequence[int]) -> str:
        return " | ".join("~" * (literal < 0) + self._spellings[abs(literal) - 1] for literal in clause) or "false"

    def _constrain(self, scope: Scope, sources: Iterable[Any]) -> None:
        written = self._written[scope] = list(self._written.get(scope, ()))
        with located(scope):
            for source in several(sources):
                formula = as_formula(source)
                written.append(as_written(source, formula))
                try:
                    self._theory.state(scope, written[-1], formula)
                except InputError as error:
                    raise InputError(f"{excerpt(written[-1])}: {error}") from None

    def _by_issue(self, values: Any, read: Callable[[Any], _T]) -> dict[int, _T]:
        """A mapping from the issues' names, as one from their positions."""
        if not hasattr(values, "items"):
            raise InputError("this must be a table from issues to numbers.")
        by_issue: dict[int, _T] = {}
        for name, value in values.items():
            if (index := self.index(name)) in by_issue:
                raise InputError(f"{excerpt(name)} occurs twice.")
            try:
                by_issue[index] = read(value)
            except InputError as error:
                raise InputError(f"{excerpt(name)}: {error}") from None
        return by_issue

    def _limit_cost(self, costs: Any, budget: Any) -> None:
        self.budget: Fraction | None = None
        self._prices: list[int] = []
        if (costs is None) != (budget is None):
            raise InputError("costs and budget go together. Give both.")
        if costs is None:
            return
        with located("budget"):
            self.budget = fraction(budget)
        with located("costs"):
            scaled, self._price_unit = to_integers([*self._in_order(costs), budget])
            *self._prices, most = scaled.tolist()
            if sum(map(abs, self._prices)) + abs(most) >= MAX_TOTAL:
                raise InputError("scaled to integers, they must total less than 2^53. Round them.")
        terms = [(-price, variable) for variable, price in enumerate(self._prices, 1)]
        self._theory.state("outcome_constraints", f"the budget of {spell(self.budget)}", linear_row(terms, -most))

    def _in_order(self, costs: Any) -> list[Any]:
        if isinstance(costs, list | tuple | np.ndarray):
            if len(costs) != len(self):
                raise InputError(f"there are {len(costs):,} for {plural(len(self), 'issue')}.")
            return list(costs)
        given = self._by_issue(costs, lambda cost: cost if type(cost) is int else fraction(cost))
        if len(given) < len(self):
            missing = [name for index, name in enumerate(self.issues) if index not in given]
            raise InputError(f"there is none for {listing(missing)}. Write 0 for an issue that is free.")
        return [given[index] for index in range(len(self))]

    @cached_property
    def costs(self) -> dict[int, Fraction]:
        """What each issue costs, by its position; nothing where there is no budget."""
        return {index: price * self._price_unit for index, price in enumerate(self._prices)}

    def _compile(self) -> None:
        self._rational, self._feasible = self._theory.compile()
        self._decided = False
        if self._theory.clauses.size <= _DECIDED_AT_ONCE:
            self._refuse_contradictions()

    def _refuse_contradictions(self, witnessed: bool = False) -> None:
        """Make sure, once, that there is a rational ballot (unless one has been `witnessed`) and a feasible outcome."""
        if self._decided:
            return
        for side in [self._feasible] * (self._feasible is not self._rational) + [self._rational] * (not witnessed):
            constraints = side.constraints
            if not constraints.rows.size or constraints.hold(np.zeros(constraints.variables, bool)):
                continue
            with effort(_SATISFIABILITY_EFFORT + 10 * constraints.rows.size):
                if not satisfiable(constraints):
                    conflict = self.conflict(np.zeros(len(self), np.int8), ballot=side is self._rational)
                    assert conflict is not None
                    texts = "".join(f"\n  {text}" for text in conflict.constraints)
                    raise InputError(f"these constraints cannot all hold. Drop or mend one of them:{texts}")
        self._decided = True
