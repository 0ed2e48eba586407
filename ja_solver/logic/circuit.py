"""Gates over integer literals, defined by clauses (the Tseitin encoding)."""

from collections.abc import Iterable

# Constants fold away as gates are built, so they never reach a clause.
TRUE = 2**31 - 1
FALSE = -TRUE


class Circuit:
    """A growing set of clauses. A gate equals its definition both ways, and equal gates are built once."""

    def __init__(self, variables: int = 0) -> None:
        self.variables = variables
        self.clauses: list[list[int]] = []
        self._gates: dict[tuple[object, ...], int] = {}

    def copy(self) -> "Circuit":
        """A circuit that can grow without changing this one."""
        other = Circuit(self.variables)
        other.clauses, other._gates = list(self.clauses), dict(self._gates)
        return other

    def variable(self) -> int:
        """A new variable."""
        self.variables += 1
        return self.variables

    def add(self, clause: Iterable[int]) -> None:
        """Require one of the literals."""
        literals = [literal for literal in clause if literal != FALSE]
        if TRUE not in literals:
            self.clauses.append(literals)

    def _gate(self, *key: object) -> tuple[int, bool]:
        """The gate's variable, and whether it has yet to be defined."""
        if key in self._gates:
            return self._gates[key], False
        self._gates[key] = self.variable()
        return self.variables, True

    def all(self, literals: Iterable[int]) -> int:
        """The literal that is true when all of them are."""
        inputs = set(literals) - {TRUE}
        if FALSE in inputs or any(-literal in inputs for literal in inputs):
            return FALSE
        if len(inputs) < 2:
            return inputs.pop() if inputs else TRUE
        ordered = sorted(inputs)
        gate, new = self._gate("and", *ordered)
        if new:
            self.clauses += [[-gate, literal] for literal in ordered]
            self.clauses.append([gate, *(-literal for literal in ordered)])
        return gate

    def any(self, literals: Iterable[int]) -> int:
        """The literal that is true when one of them is."""
        return -self.all(-literal for literal in literals)

    def xor(self, first: int, second: int) -> int:
        """The literal that is true when exactly one of the two is."""
        sign = 1 if (first > 0) == (second > 0) else -1
        a, b = sorted((abs(first), abs(second)))
        if a == b:
            return sign * FALSE
        if b == TRUE:
            return sign * -a
        gate, new = self._gate("xor", a, b)
        if new:
            self.clauses += [[-gate, a, b], [-gate, -a, -b], [gate, -a, b], [gate, a, -b]]
        return sign * gate

    def majority(self, a: int, b: int, c: int) -> int:
        """The literal that is true when two of the three are: an adder's carry."""
        if len({abs(a), abs(b), abs(c)} - {TRUE}) < 3:
            return self.any([self.all([a, b]), self.all([a, c]), self.all([b, c])])
        gate, new = self._gate("majority", *sorted((a, b, c)))
        if new:
            for x, y in ((a, b), (a, c), (b, c)):
                self.clauses += [[gate, -x, -y], [-gate, x, y]]
        return gate
