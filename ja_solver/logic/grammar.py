"""Text to formulas. The text is parsed, never evaluated."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from ja_solver.errors import InputError, excerpt
from ja_solver.exact import fraction
from ja_solver.logic.formula import NAME_PATTERN, Atom, Connective, Formula, Terms, comparison, is_name

if TYPE_CHECKING:
    from lark import Lark

_GRAMMAR = r"""
?start: implication | implication ("<->" | "<=>" | "↔" | "⇔" | "iff"i) start -> iff
?implication: LOOSEST | LOOSEST ("->" | "=>" | "→" | "⇒" | "implies"i) implication -> implies
?disjunction: BELOW_OR (_OR BELOW_OR)*
?parity: BELOW_XOR (_XOR BELOW_XOR)*
?conjunction: BELOW_AND (_AND BELOW_AND)*
?comparison: total | total RELATION total -> compare
?total: SIGN? product (SIGN product)*
?product: unary | product _TIMES unary -> multiply
?unary: _NOT unary -> negate
    | "not"i unary -> negate
    | "(" start ")"
    | NUMBER -> number
    | ("true"i | "⊤") -> true
    | ("false"i | "⊥") -> false
    | (NAME | QUOTED) ("(" argument ("," argument)* ")")? -> atom
?argument: NAME | QUOTED | NUMBER
_OR: /\|\|?|∨|or\b/i
_XOR: /\^|⊕|xor\b/i
_AND: /&&?|∧|and\b/i
_NOT: /[~!¬]/
_TIMES: /[*·×]/
SIGN: /[+−]|-(?!>)/
RELATION: /<=(?!>)|>=|==|!=|=(?!>)|<(?![-=])|[>≤≥≠]/
NUMBER: /[0-9]+\/[0-9]+|([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
QUOTED: /"([^"\\]|\\.)+"|'([^'\\]|\\.)+'|“[^”]+”|‘[^’]+’/
%ignore /\s+/
"""
_USUAL = {"LOOSEST": "disjunction", "BELOW_OR": "parity", "BELOW_XOR": "conjunction", "BELOW_AND": "comparison"}
_OR_FIRST = {"LOOSEST": "conjunction", "BELOW_AND": "parity", "BELOW_XOR": "disjunction", "BELOW_OR": "comparison"}
_RELATIONS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!="}

_Node = Formula | Terms


def _terms(node: _Node) -> Terms:
    return [(1, node)] if isinstance(node, Formula) else node


def _formula(node: _Node) -> Formula:
    if not isinstance(node, Formula):
        raise InputError("a number or a sum is not a formula. Compare it, as in a + b <= 1.")
    return node


def _name(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] in "\"'“‘" else str(token)


def _connective(connective: Connective) -> Any:
    return staticmethod(lambda operands: Formula(connective, *map(_formula, operands)))


class _Builder:
    """Lark calls the method named after each rule of the grammar as it parses."""

    iff, implies, negate = _connective("iff"), _connective("implies"), _connective("not")
    disjunction, parity, conjunction = _connective("or"), _connective("xor"), _connective("and")
    true, false = _connective("true"), _connective("false")

    def atom(self, tokens: Sequence[str]) -> Formula:
        return Formula("atom", detail=Atom(_name(tokens[0]), tuple(map(_name, tokens[1:]))))

    def number(self, tokens: Sequence[str]) -> Terms:
        text = tokens[0]
        return [(int(text) if text.isdigit() and len(text) < 20 else fraction(text), None)]

    def multiply(self, factors: Sequence[_Node]) -> Terms:
        for constant, other in (factors, reversed(factors)):
            if not any(operand for _, operand in _terms(constant)):
                factor = sum(weight for weight, _ in _terms(constant))
                return [(factor * weight, operand) for weight, operand in _terms(other)]
        raise InputError("only a number can multiply a formula. For a conjunction, write &.")

    def total(self, parts: Sequence[_Node | str]) -> Terms:
        terms: Terms = []
        sign = 1
        for part in parts:
            if isinstance(part, str):
                sign = 1 if part == "+" else -1
            else:
                terms += [(sign * weight, operand) for weight, operand in _terms(part)]
        return terms

    def compare(self, parts: tuple[_Node, str, _Node]) -> Formula:
        left, relation, right = parts
        return comparison(self.total([left, "-", right]), _RELATIONS.get(relation, str(relation)))


@cache
def _parser(or_first: bool) -> "Lark":
    from lark import Lark

    levels = _OR_FIRST if or_first else _USUAL
    grammar = re.sub("|".join(levels), lambda found: levels[found[0]], _GRAMMAR)
    builder: Any = _Builder()
    return Lark(f"{grammar}NAME: /{NAME_PATTERN}/", parser="lalr", transformer=builder)


def parse(text: str, *, or_first: bool = False) -> Formula:
    """Read a formula. With `or_first`, `|` binds tighter than `&`, as it does in `.jagg` files."""
    text = unicodedata.normalize("NFC", text).strip()
    if is_name(text):
        return Formula("atom", detail=Atom(text))
    from lark import UnexpectedInput

    try:
        tree: Any = _parser(or_first).parse(text)
        return _formula(tree)
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        cause = _cause(text, len(text) if ended else error.pos_in_stream or 0)
    except InputError as error:
        cause = str(error)
    raise InputError(f"cannot read the formula {excerpt(text)}: {cause}")


def _cause(text: str, position: int) -> str:
    if position == len(text):
        return "a bracket is not closed." if text.count("(") > text.count(")") else "it ends too early."
    found = re.match(r"\w+|.", text[position:], re.DOTALL)
    word = found[0] if found else ""
    cause = f"unexpected {excerpt(word)} at character {position + 1}."
    if word[-1:].isalnum() and text[:position].rstrip()[-1:].isalnum():
        return f'{cause} Put an operator before it, or quote a name with spaces: "like this".'
    return cause


def as_formula(source: object) -> Formula:
    """A formula from text, from a sympy expression, or as it is."""
    if isinstance(source, Formula):
        return source
    if isinstance(source, str):
        return parse(source)
    if isinstance(source, bool):
        return Formula("true" if source else "false")
    if not hasattr(source, "free_symbols"):
        raise InputError(f"{excerpt(source)} is not a formula. Give text or a sympy expression.")
    from ja_solver.logic.sympy_bridge import from_sympy

    return from_sympy(source)
