"""sympy expressions to formulas and back. Text never passes through sympy, which would execute it."""

from itertools import pairwise
from typing import Any

import sympy
from sympy.logic.boolalg import BooleanFunction

from ja_solver.errors import InputError, excerpt
from ja_solver.exact import fraction
from ja_solver.logic.formula import Atom, Comparison, Connective, Formula, Terms, comparison

_CONNECTIVES: dict[Connective, Any] = {
    "not": sympy.Not,
    "and": sympy.And,
    "or": sympy.Or,
    "xor": sympy.Xor,
    "implies": sympy.Implies,
    "iff": sympy.Equivalent,
}
_BY_CLASS = {kind: connective for connective, kind in _CONNECTIVES.items()}


def from_sympy(expression: Any) -> Formula:
    """The formula of a Boolean expression. In a linear relation, a symbol counts as 1 when true."""
    formulas: dict[Any, Formula] = {}
    stack = [expression]
    while stack:
        node = stack[-1]
        operands = node.args if isinstance(node, BooleanFunction) else ()
        if waiting := [operand for operand in operands if operand not in formulas]:
            stack += waiting
        else:
            formulas[stack.pop()] = _convert(node, [formulas[operand] for operand in operands])
    return formulas[expression]


def _convert(node: Any, operands: list[Formula]) -> Formula:
    if isinstance(node, sympy.Symbol):
        return Formula("atom", detail=Atom(node.name))
    if node is sympy.true or node is sympy.false:
        return Formula("true" if node else "false")
    if isinstance(node, sympy.Equivalent) and len(operands) > 2:
        return Formula("and", *(Formula("iff", *pair) for pair in pairwise(operands)))
    if isinstance(node, sympy.ITE):
        test, then, otherwise = operands
        return Formula("and", Formula("implies", test, then), Formula("or", test, otherwise))
    if type(node) in _BY_CLASS:
        return Formula(_BY_CLASS[type(node)], *operands)
    if node.is_Relational and not all(isinstance(side, sympy.Expr) for side in node.args):
        # Eq and Ne also compare two Boolean expressions.
        return Formula("iff" if node.rel_op == "==" else "xor", *map(from_sympy, node.args))
    if node.is_Relational:
        parts = sympy.expand(node.lhs - node.rhs).as_coefficients_dict().items()
        if all(part == 1 or part.is_Symbol for part, _ in parts):
            terms: Terms = [
                (fraction(weight), None if part == 1 else _convert(part, [])) for part, weight in sorted(parts, key=str)
            ]
            return comparison(terms, node.rel_op.replace("==", "="))
    raise InputError(f"the sympy expression {excerpt(node)} is neither Boolean nor a linear comparison.")


def to_sympy(formula: Formula) -> Any:
    """The formula as a sympy expression, which sympy may simplify as it builds it."""

    def build(node: Formula, operands: list[Any]) -> Any:
        if isinstance(node.detail, Atom):
            return sympy.Symbol(str(node.detail) if node.detail.arguments else node.detail.name)
        if isinstance(node.detail, Comparison):
            counted = (o if o.is_Symbol else sympy.Piecewise((1, o), (0, True)) for o in operands)
            total = sum(weight * term for weight, term in zip(node.detail.weights, counted, strict=True))
            return sympy.Rel(total, node.detail.bound, "==" if node.detail.relation == "=" else node.detail.relation)
        return _CONNECTIVES[node.connective](*operands) if operands else sympy.S(node.connective == "true")

    return formula.fold(build)
