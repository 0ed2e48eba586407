"""Formulas to literals and rows, in size linear in the formula."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

from ja_solver.logic.circuit import FALSE, Circuit
from ja_solver.logic.formula import Atom, Comparison, Formula
from ja_solver.logic.linear import Row, at_least, linear_row

_OPPOSITE = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}


def encode(circuit: Circuit, formula: Formula, literal_of: Callable[[Atom], int]) -> int:
    """The literal that is true exactly when the formula is."""
    if isinstance(formula.detail, Atom):
        return literal_of(formula.detail)

    def gate(node: Formula, inputs: list[int]) -> int:
        if isinstance(node.detail, Atom):
            return literal_of(node.detail)
        if isinstance(node.detail, Comparison):
            differs = node.detail.relation == "!="
            rows = _rows(node.detail._replace(relation="=") if differs else node.detail, inputs)
            holds = circuit.all([at_least(circuit, row) for row in rows])
            return -holds if differs else holds
        match node.connective:
            case "and" | "true":
                return circuit.all(inputs)
            case "or" | "false":
                return circuit.any(inputs)
            case "not":
                return -inputs[0]
            case "implies":
                return circuit.any([-inputs[0], inputs[1]])
            case "iff":
                return -circuit.xor(*inputs)
            case _:
                return reduce(circuit.xor, inputs, FALSE)

    return formula.fold(gate)


def demands(circuit: Circuit, formula: Formula, literal_of: Callable[[Atom], int]) -> list[Row]:
    """Rows that all hold exactly when the formula does.

    Clauses and comparisons at the top stay as they are, without gates, which is what an optimiser needs.
    """
    rows: list[Row] = []

    def require(*choices: tuple[Formula, int]) -> None:
        parts = [part for node, sign in choices for part in _split(node, sign, -1)]
        rows.append(linear_row([(1, sign * encode(circuit, node, literal_of)) for node, sign in parts], 1))

    for node, sign in _split(formula, 1, 1):
        if isinstance(node.detail, Comparison):
            relation = node.detail.relation if sign > 0 else _OPPOSITE[node.detail.relation]
            if relation != "!=":
                inputs = [encode(circuit, operand, literal_of) for operand in node.operands]
                rows += _rows(node.detail._replace(relation=relation), inputs)
                continue
        if node.connective == "iff":
            left, right = node.operands
            require((left, -1), (right, sign))
            require((left, 1), (right, -sign))
        else:
            require((node, sign))
    return [row for row in rows if row.degree > 0]


def _split(formula: Formula, sign: int, kind: int) -> Iterator[tuple[Formula, int]]:
    """The signed conjuncts (kind 1) or disjuncts (kind -1) of a signed formula."""
    stack = [(formula, sign)]
    while stack:
        node, sign = stack.pop()
        if node.connective == "not":
            stack.append((node.operands[0], -sign))
        elif node.connective == ("and" if sign == kind else "or"):
            stack += [(operand, sign) for operand in reversed(node.operands)]
        elif node.connective == "implies" and sign != kind:
            stack += [(node.operands[1], sign), (node.operands[0], -sign)]
        else:
            yield node, sign


def _rows(comparison: Comparison, inputs: Sequence[int]) -> list[Row]:
    weights, relation, bound = comparison
    strict = "=" not in relation
    return [
        linear_row(zip([side * weight for weight in weights], inputs, strict=True), side * bound + strict)
        for side, excluded in ((1, "<"), (-1, ">"))
        if excluded not in relation
    ]
