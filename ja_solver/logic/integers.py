"""Arrays of symbolic bits and integers, with the operators of numpy, so that one function runs on either."""

import math
import operator
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ja_solver.logic.circuit import FALSE, TRUE, Circuit
from ja_solver.logic.linear import Row, at_least, binary_sum, linear_row

# The weight of each variable of a sum. The variable `TRUE` carries its constant.
Sum = dict[int, int]
# What a function raises when it does something that has no symbolic meaning.
NOT_SYMBOLIC = (TypeError, AttributeError)
_FEW_VALUES = 4
_MOST_IN_UNARY = 100


class Gates(Circuit):
    """A circuit that compares sums, and remembers what each gate is made of. It tells `spend` of its work."""

    def __init__(self, variables: int = 0, spend: Callable[[int], None] = lambda _: None) -> None:
        super().__init__(variables)
        self.spend = spend
        self.definitions: dict[int, tuple[Any, ...]] = {}
        self._comparisons: dict[frozenset[tuple[int, int]], int] = {}
        self._counters: dict[tuple[int, ...], list[int]] = {}

    def _gate(self, *key: object) -> tuple[int, bool]:
        gate, new = super()._gate(*key)
        if new:
            self.definitions[gate] = key
            if gate % 256 == 0:
                self.spend(2000)
        return gate, new

    def fresh(self, *shape: int) -> "Bits":
        """New variables."""
        first, self.variables = self.variables + 1, self.variables + int(np.prod(shape))
        return Bits(self, np.arange(first, self.variables + 1).reshape(shape))

    def nonnegative(self, terms: Sum) -> int:
        """The literal that is true when the sum is 0 or more."""
        if (key := frozenset(terms.items())) not in self._comparisons:
            self._comparisons[key] = self._holds(linear_row(((w, variable) for variable, w in terms.items()), 0))
        return self._comparisons[key]

    def _holds(self, row: Row) -> int:
        size = len(row.literals)
        if not (1 < row.degree < size <= _MOST_IN_UNARY and max(row.weights) == 1):
            return at_least(self, row)
        # A distance is compared with every threshold, from both sides, so one counter serves them all.
        literals = sorted(row.literals, key=abs)
        if literals[0] < 0:
            return -self._unary(tuple(-literal for literal in literals))[size - row.degree + 1]
        return self._unary(tuple(literals))[row.degree]

    def _unary(self, literals: tuple[int, ...]) -> list[int]:
        """For each number from 0 up, the literal that is true when at least so many of these are."""
        if literals not in self._counters:
            reached = [TRUE]
            for literal in literals:
                steps = pairwise([*reached, FALSE])
                reached = [TRUE, *(self.any([same, self.all([literal, fewer])]) for fewer, same in steps)]
            self._counters[literals] = reached
        return self._counters[literals]

    def times(self, first: int, second: int) -> int:
        """The product of two variables of sums."""
        return self.all([first, second])

    def ways(self, literal: int) -> list[list[int]] | None:
        """The conjunctions of a gate's inputs of which one holds exactly when the literal does; None for no gate."""
        if (definition := self.definitions.get(abs(literal))) is None:
            return None
        (kind, *inputs), sign = definition, 1 if literal > 0 else -1
        if kind == "and":
            return [inputs] if literal > 0 else [[-one] for one in inputs]
        if kind == "xor":
            return [[inputs[0], -sign * inputs[1]], [-inputs[0], sign * inputs[1]]]
        return [[sign * inputs[at], sign * inputs[at - 1]] for at in range(3)]

    def evaluator(self, inputs: NDArray[np.bool_]) -> Callable[[int], bool]:
        """Whether a literal holds, given the values of the variables before the first gate."""
        values = dict(enumerate(inputs.tolist(), 1)) | {TRUE: True}

        def holds(literal: int) -> bool:
            return bool(values[abs(literal)] == (literal > 0))

        for gate in self.definitions:
            values[gate] = any(all(map(holds, way)) for way in self.ways(gate) or ())
        return holds

    def reasons(self, literal: int, holds: Callable[[int], bool]) -> list[int]:
        """Literals of variables that are no gates, which hold and which make this one hold."""
        seen, pending, leaves = {literal, TRUE}, [literal] * (literal != TRUE), []
        while pending:
            if (ways := self.ways(literal := pending.pop())) is None:
                leaves.append(literal)
                continue
            way = next((way for way in ways if seen.issuperset(way)), None) or next(
                w for w in ways if all(map(holds, w))
            )
            pending += (one for one in way if one not in seen)
            seen.update(way)
        return leaves


class _Symbolic:
    # This makes numpy's arrays leave mixed operations to the reflected operators here.
    __array_ufunc__ = None

    def __init__(self, gates: Gates, values: Any) -> None:
        self.gates, self.values = gates, np.asarray(values)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.values.shape)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.gates, self.values[index])

    def reshape(self, *shape: int) -> Self:
        return type(self)(self.gates, self.values.reshape(shape))

    def swapaxes(self, first: int, second: int) -> Self:
        return type(self)(self.gates, self.values.swapaxes(first, second))

    def __bool__(self) -> bool:
        raise TypeError("a symbolic value is neither true nor false")

    def __array__(self, *_: Any, **__: Any) -> Any:
        raise TypeError("a symbolic array holds no numbers")

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if function in (np.concatenate, np.stack):
            parts = [self._lift(part) for part in arguments[0]]
            return type(self)(self.gates, function(parts, *arguments[1:], **options))
        if function is np.broadcast_to:
            return type(self)(self.gates, np.broadcast_to(self.values, arguments[1]))
        if function is np.where and len(arguments) == 3:
            return arguments[0] * arguments[1] + ~arguments[0] * arguments[2]
        return NotImplemented

    def _lift(self, other: Any) -> NDArray[Any]:
        raise NotImplementedError

    def _sums(self, other: Any) -> NDArray[Any]:
        if isinstance(other, Integers):
            return other.values
        if isinstance(other, Bits):
            return _each(_sum_of, other.values)
        return _each(lambda number: {TRUE: operator.index(number)}, np.asarray(other).astype(object))

    def _combine(self, other: Any, function: Callable[[Sum, Sum], Any]) -> NDArray[Any]:
        def spending(first: Sum, second: Sum) -> Any:
            self.gates.spend(3 + (len(first) + len(second)) // 4)
            return function(first, second)

        return _each(spending, self._sums(self), self._sums(other))

    def __add__(self, other: Any) -> "Integers":
        return Integers(self.gates, self._combine(other, lambda a, b: _total([a, b])))

    def __sub__(self, other: Any) -> "Integers":
        return Integers(self.gates, self._combine(other, _difference))

    def __rsub__(self, other: Any) -> "Integers":
        return Integers(self.gates, self._combine(other, lambda a, b: _difference(b, a)))

    def __mul__(self, other: Any) -> "Integers":
        return Integers(self.gates, self._combine(other, self._product))

    def __neg__(self) -> "Integers":
        return self * -1

    __radd__, __rmul__ = __add__, __mul__

    def _product(self, first: Sum, second: Sum) -> Sum:
        for number, terms in ((first, second), (second, first)):
            if number.keys() <= {TRUE}:
                factor = number.get(TRUE, 0)
                return {variable: factor * weight for variable, weight in terms.items()} if factor else {}
        times = self.gates.times
        return _total(_sum_of(times(a, b), v * w) for a, v in first.items() for b, w in second.items())

    def _exceeds(self, other: Any, sign: int, margin: int) -> "Bits":
        def compare(first: Sum, second: Sum) -> int:
            terms = _difference(first, second) if sign > 0 else _difference(second, first)
            terms[TRUE] = terms.get(TRUE, 0) - margin
            return self.gates.nonnegative(terms)

        return Bits(self.gates, self._combine(other, compare).astype(np.int64))

    def __ge__(self, other: Any) -> "Bits":
        return self._exceeds(other, 1, 0)

    def __gt__(self, other: Any) -> "Bits":
        return self._exceeds(other, 1, 1)

    def __le__(self, other: Any) -> "Bits":
        return self._exceeds(other, -1, 0)

    def __lt__(self, other: Any) -> "Bits":
        return self._exceeds(other, -1, 1)

    def __eq__(self, other: Any) -> "Bits":  # type: ignore[override]
        return self._exceeds(other, 1, 0) & self._exceeds(other, -1, 0)

    def __ne__(self, other: Any) -> "Bits":  # type: ignore[override]
        return ~self.__eq__(other)

    def sum(self, axis: int | None = None) -> "Integers":
        sums = self._sums(self)
        self.gates.spend(2 * sums.size)
        return Integers(self.gates, _along(_total, sums.ravel() if axis is None else sums, axis or 0))


class Bits(_Symbolic):
    """An array of literals."""

    @classmethod
    def of(cls, gates: Gates, value: Any) -> "Bits":
        """Bits as they are, or truth values as constants."""
        if isinstance(value, Bits):
            return value
        if np.asarray(value).dtype != bool:
            raise TypeError("expected truth values")
        return cls(gates, np.where(value, TRUE, FALSE))

    def _lift(self, other: Any) -> NDArray[Any]:
        return Bits.of(self.gates, other).values

    def __invert__(self) -> "Bits":
        return Bits(self.gates, -self.values)

    def __and__(self, other: Any) -> "Bits":
        return Bits(self.gates, np.stack(np.broadcast_arrays(self.values, self._lift(other)))).all(0)

    def __or__(self, other: Any) -> "Bits":
        return ~(~self & ~Bits.of(self.gates, other))

    def __xor__(self, other: Any) -> "Bits":
        first, second = np.broadcast_arrays(self.values, self._lift(other))
        if not isinstance(other, Bits):
            return Bits(self.gates, np.where(other, -first, first))
        self.gates.spend(10 + first.size)
        return Bits(self.gates, _each(self.gates.xor, first, second).astype(np.int64))

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __eq__(self, other: Any) -> "Bits":  # type: ignore[override]
        return ~self.__xor__(other)

    def all(self, axis: int | None = None) -> "Bits":
        values = self.values.ravel() if axis is None else np.moveaxis(self.values, axis, -1)
        least = np.array(values.min(-1, initial=TRUE))
        # Only conjunctions of several unknowns need a gate, and the least literal settles the others.
        gated = (least != FALSE) & ((values != TRUE).sum(-1) > 1)
        self.gates.spend(20 + values.size // 50 + 3 * int(gated.sum()))
        least[gated] = [self.gates.all(literals) for literals in values[gated].tolist()]
        return Bits(self.gates, least)

    def any(self, axis: int | None = None) -> "Bits":
        return ~(~self).all(axis)

    def require(self) -> None:
        """Make them all true in every model."""
        for literal in self.values.ravel().tolist():
            self.gates.add([literal])

    def at(self, point: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The truth values, given one for each variable."""
        variables = np.abs(self.values)
        true: NDArray[np.bool_] = np.append(point, True)[np.minimum(variables, len(point) + 1) - 1]
        return np.asarray(true == (self.values > 0))


class Integers(_Symbolic):
    """An array of weighted sums of variables."""

    def _lift(self, other: Any) -> NDArray[Any]:
        return self._sums(other)

    def __pow__(self, exponent: int) -> "Integers":
        if operator.index(exponent) < 1:
            raise TypeError("only positive powers are sums")
        return self if exponent == 1 else self * self ** (exponent - 1)

    def sides(self) -> tuple["Integers", "Integers"]:
        """Two arrays whose difference this is. Where the values are few, both are from 0 up and one is 0."""

        def positive(terms: Sum) -> Sum | None:
            weights = [weight for variable, weight in terms.items() if variable != TRUE]
            least = terms.get(TRUE, 0) + sum(weight for weight in weights if weight < 0)
            values = range(least, least + sum(map(abs, weights)) + 1, math.gcd(*weights) or 1)
            if len(values) > _FEW_VALUES:
                return None
            steps = pairwise([0, *(value for value in values if value > 0)])
            return _total(_sum_of(self.gates.nonnegative(_difference(terms, {TRUE: b})), b - a) for a, b in steps)

        above, below = (_each(positive, side.values) for side in (self, -self))
        if any(terms is None for terms in above.ravel()):
            return self, self * 0
        return Integers(self.gates, above), Integers(self.gates, below)

    def in_binary(self) -> "Integers":
        """The same numbers, each as a sum of a few digits, on which all comparisons then share the adders."""

        def digits(terms: Sum) -> Sum:
            constant = sum(weight for variable, weight in terms.items() if weight < 0 and variable != TRUE)
            signed = [(abs(w), variable if w > 0 else -variable) for variable, w in terms.items() if variable != TRUE]
            places = (_sum_of(bit, 1 << place) for place, bit in enumerate(binary_sum(self.gates, signed)))
            return _total([{TRUE: constant + terms.get(TRUE, 0)}, *places])

        return Integers(self.gates, _each(digits, self.values))


def _each(function: Callable[..., Any], *arrays: Any) -> NDArray[Any]:
    results = np.empty(np.broadcast_shapes(*map(np.shape, arrays)), object)
    np.frompyfunc(function, len(arrays), 1)(*arrays, out=results)
    return results


def _along(function: Callable[[list[Any]], Any], array: NDArray[Any], axis: int) -> NDArray[Any]:
    moved = np.moveaxis(array, axis, -1)
    results = np.empty(moved.shape[:-1], object)
    results.ravel()[:] = [function(line) for line in moved.reshape(results.size, moved.shape[-1]).tolist()]
    return results


def _sum_of(literal: int, weight: int = 1) -> Sum:
    if literal > 0:
        return {literal: weight}
    return {} if literal == FALSE else {TRUE: weight, -literal: -weight}


def _total(sums: Iterable[Sum]) -> Sum:
    total: Sum = {}
    for terms in sums:
        for variable, weight in terms.items():
            total[variable] = total.get(variable, 0) + weight
    return {variable: weight for variable, weight in total.items() if weight}


def _difference(first: Sum, second: Sum) -> Sum:
    terms = dict(first)
    for variable, weight in second.items():
        terms[variable] = terms.get(variable, 0) - weight
    return {variable: weight for variable, weight in terms.items() if weight}
