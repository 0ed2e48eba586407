"""The formula tree. Nothing here recurses, so depth costs no stack."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple, TypeVar

from ja_solver.errors import InputError

MAX_DEPTH = 1000
# Solvers that compute in floating point are exact below this.
MAX_TOTAL = 2**53
TOO_DEEP = f"the formula is nested more than {MAX_DEPTH:,} deep. Name a part as a helper."

_T = TypeVar("_T")
Connective = Literal["atom", "true", "false", "not", "and", "or", "xor", "implies", "iff", "linear"]

_FOREIGN = r"[^\x00-\x7f\s¬∧∨⊕→↔⇒⇔≤≥≠·×−⊤⊥“”‘’]"
NAME_PATTERN = rf"(?:[A-Za-z_]|{_FOREIGN})(?:[A-Za-z_0-9.']++|{_FOREIGN})*+"
_NAME = re.compile(NAME_PATTERN)
KEYWORDS = frozenset({"not", "and", "xor", "or", "implies", "iff", "true", "false"})
COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_SIGNS = {"and": " & ", "or": " | ", "xor": " ^ ", "implies": " -> ", "iff": " <-> "}


def is_name(text: str) -> bool:
    """Whether the text can stand in a formula without quotes."""
    return _NAME.fullmatch(text) is not None and text.lower() not in KEYWORDS


def quote(name: str) -> str:
    """The name as a formula must spell it."""
    return name if is_name(name) else '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


class Atom(NamedTuple):
    """A name such as `valid`, or one with arguments such as `above(a, b)`."""

    name: str
    arguments: tuple[str, ...] = ()

    def __str__(self) -> str:
        arguments = (text if text.isascii() and text.isdigit() else quote(text) for text in self.arguments)
        return quote(self.name) + (f"({', '.join(arguments)})" if self.arguments else "")


class Comparison(NamedTuple):
    """The weighted number of true operands stands in `relation` to `bound`."""

    weights: tuple[int, ...]
    relation: str
    bound: int


class Formula:
    """A connective over operands. An atom or a linear comparison has its particulars in `detail`."""

    __slots__ = ("connective", "depth", "detail", "operands")

    def __init__(self, connective: Connective, *operands: "Formula", detail: Atom | Comparison | None = None) -> None:
        self.connective = connective
        self.operands = operands
        self.detail = detail
        self.depth: int = 1 + max([operand.depth for operand in operands]) if operands else 1
        if self.depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)

    def nodes(self) -> Iterator["Formula"]:
        """Every distinct subformula, operands first, from left to right."""
        seen: set[Formula] = set()
        stack = [(self, False)]
        while stack:
            node, expanded = stack.pop()
            if expanded:
                yield node
            elif node not in seen:
                seen.add(node)
                stack.append((node, True))
                stack.extend((operand, False) for operand in reversed(node.operands))

    def fold(self, combine: Callable[["Formula", list[_T]], _T]) -> _T:
        """Compute a value for each node from its operands' values, and return the root's."""
        if not self.operands:
            return combine(self, [])
        values: dict[Formula, _T] = {}
        for node in self.nodes():
            values[node] = combine(node, [values[operand] for operand in node.operands])
        return values[self]

    def atoms(self) -> list[Atom]:
        """The distinct atoms, in the order written."""
        return list(dict.fromkeys(node.detail for node in self.nodes() if isinstance(node.detail, Atom)))

    def __str__(self) -> str:
        return self.fold(_write)

    def __repr__(self) -> str:
        return f"parse({str(self)!r})"


def atom(name: Atom) -> Formula:
    """The formula that is just this atom."""
    return Formula("atom", detail=name)


# A sum on its way into a comparison: a term without a formula is a constant.
Terms = list[tuple[Fraction | int, Formula | None]]


def comparison(terms: Terms, relation: str) -> Formula:
    """The formula that compares a sum with zero, its coefficients scaled to integers."""
    scale = math.lcm(*(weight.denominator for weight, _ in terms))
    weights = tuple(int(weight * scale) for weight, operand in terms if operand)
    bound = -sum(int(weight * scale) for weight, operand in terms if not operand)
    if sum(map(abs, weights)) + abs(bound) >= MAX_TOTAL:
        raise InputError("the numbers of a comparison, scaled to integers, must total less than 2^53.")
    operands = (operand for _, operand in terms if operand)
    return Formula("linear", *operands, detail=Comparison(weights, relation, bound))


def _write(node: Formula, texts: list[str]) -> str:
    parts = [
        text if operand.connective in ("not", "atom", "true", "false") else f"({text})"
        for operand, text in zip(node.operands, texts, strict=True)
    ]
    if isinstance(node.detail, Atom):
        return str(node.detail)
    if isinstance(node.detail, Comparison):
        terms = (
            f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight)}*'}{part}"
            for weight, part in zip(node.detail.weights, parts, strict=True)
        )
        return f"{' '.join(terms).removeprefix('+ ') or 0} {node.detail.relation} {node.detail.bound}"
    if node.connective == "not":
        return "~" + parts[0]
    return _SIGNS[node.connective].join(parts) if parts else node.connective


def evaluate(formula: Formula, truth: Callable[[Atom], bool | None]) -> bool | None:
    """The formula's value, or None where it hangs on an atom whose truth is None."""

    def value(node: Formula, operands: Sequence[bool | None]) -> bool | None:
        if isinstance(node.detail, Atom):
            return truth(node.detail)
        if node.connective in ("and", "true") and False in operands:
            return False
        if node.connective == "or" and True in operands:
            return True
        if node.connective == "implies" and (operands[0] is False or operands[1]):
            return True
        if None in operands:
            return None
        if isinstance(node.detail, Comparison):
            total = sum(weight for weight, holds in zip(node.detail.weights, operands, strict=True) if holds)
            return COMPARISONS[node.detail.relation](total, node.detail.bound)
        odd = operands.count(True) % 2 == 1
        return {"true": True, "and": True, "xor": odd, "not": not odd, "iff": not odd}.get(node.connective, False)

    return formula.fold(value)
