"""Text to formulas, by operator precedence. The text is parsed, never evaluated, and nothing recurses."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from ja_solver.errors import InputError, excerpt
from ja_solver.exact import fraction
from ja_solver.logic.formula import (
    MAX_DEPTH,
    NAME_PATTERN,
    TOO_DEEP,
    Atom,
    Formula,
    Terms,
    atom,
    comparison,
    is_name,
)

_SPELLINGS = {
    "not": "not ~ ! ¬",
    "and": "and & && ∧",
    "xor": "xor ^ ⊕",
    "or": "or | || ∨",
    "implies": "implies -> => → ⇒",
    "iff": "iff <-> <=> ↔ ⇔",
    "true": "true ⊤",
    "false": "false ⊥",
    "times": "* · ×",
    "sum": "+ - −",
    "compare": "< <= = == != >= > ≤ ≥ ≠",
    "(": "(",
    ")": ")",
}
_KINDS = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_RELATIONS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!="}
# How tightly each operator binds. Nothing but its own end closes a bracket.
_USUAL = {"(": 0, "iff": 1, "implies": 2, "or": 3, "xor": 4, "and": 5, "compare": 6, "sum": 7, "times": 8, "not": 9}
_OR_FIRST = _USUAL | {"and": 3, "or": 5}
# A run of one of these is a single node, so that a long clause or sum is not deep.
_FLAT = ("and", "or", "xor", "sum", "times")
_TOKEN = re.compile(
    rf"({NAME_PATTERN})"
    r"""|("(?:[^"\\]|\\.)++"|'(?:[^'\\]|\\.)++'|“[^“”]+”|‘[^‘’]+’)"""
    r"|([0-9]+/[0-9]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    r"|(<[-=]>?|[-=]>|[>=!]=|&&|\|\||\S)",
    re.DOTALL,
)
# Past this size a product could never be compared, and each further factor would cost more time.
_MOST_BITS = 2000

# The groups of `_TOKEN`, of which one is filled: a word, a quoted name, a number or a sign.
_Token = tuple[str, str, str, str]
_END: _Token = ("", "", "", "")
_Node = Formula | Terms


class _Unexpected(Exception):
    """The token in this position cannot stand there."""


class _Parser:
    """Each operator waits on a stack, with its operands so far, until a looser one or a bracket ends it."""

    def __init__(self, text: str, levels: dict[str, int]) -> None:
        self._tokens: list[_Token] = [*_TOKEN.findall(text), _END]
        self._levels = levels
        self._at = -1
        self._brackets = 0
        self._waiting: list[tuple[str, list[Any]]] = []

    def formula(self) -> Formula:
        node: _Node = self._operand()
        while True:
            token, kind = self._next()
            if kind == ")" and self._brackets:
                node = self._close(node, 0)
                self._waiting.pop()
                self._brackets -= 1
            elif kind in self._levels and kind not in ("(", "not"):
                self._wait(kind, node, token[3])
                node = self._operand()
            elif token is _END and not self._brackets:
                return _formula(self._close(node, 0))
            else:
                raise _Unexpected(self._at)

    def _next(self) -> tuple[_Token, str]:
        self._at += 1
        token = self._tokens[self._at]
        return token, _KINDS.get(token[3] or token[0].lower(), "")

    def _operand(self) -> _Node:
        token, kind = self._next()
        while kind in ("(", "not", "sum"):
            self._brackets += kind == "("
            if self._brackets > MAX_DEPTH:
                raise InputError(TOO_DEEP)
            self._waiting.append((kind, []) if kind != "sum" else ("times", [[(1 if token[3] == "+" else -1, None)]]))
            token, kind = self._next()
        if kind in ("true", "false"):
            return Formula("true" if kind == "true" else "false")
        if number := token[2]:
            return [(int(number) if number.isdigit() and len(number) < 20 else fraction(number), None)]
        if kind:
            raise _Unexpected(self._at)
        return atom(Atom(self._name(token), self._arguments() if self._tokens[self._at + 1][3] == "(" else ()))

    def _name(self, token: _Token) -> str:
        word, quoted, number, _ = token
        if not (word or quoted or number):
            raise _Unexpected(self._at)
        return word or number or re.sub(r"(?s)\\(.)", r"\1", quoted[1:-1])

    def _arguments(self) -> tuple[str, ...]:
        arguments: list[str] = []
        while (sign := self._next()[0][3]) == ("," if arguments else "("):
            arguments.append(self._name(self._next()[0]))
        if sign != ")":
            raise _Unexpected(self._at)
        return tuple(arguments)

    def _wait(self, kind: str, left: _Node, sign: str) -> None:
        """Take in a binary operator. Sums and comparisons keep their signs between their operands."""
        parts: list[Any] = [self._close(left, self._levels[kind]), *([sign] if kind in ("sum", "compare") else [])]
        repeated = self._waiting and self._waiting[-1][0] == kind
        if repeated and kind == "compare":
            raise InputError("comparisons do not chain. Join them with &, as in 1 <= a + b & a + b <= 2.")
        if repeated and kind in _FLAT:
            self._waiting[-1][1].extend(parts)
        else:
            self._waiting.append((kind, parts))

    def _close(self, node: _Node, level: int) -> _Node:
        """Give the waiting operators that bind tighter than `level` their last operands."""
        while self._waiting and self._levels[self._waiting[-1][0]] > level:
            kind, parts = self._waiting.pop()
            node = _build(kind, [*parts, node])
        return node


def _build(kind: Any, parts: list[Any]) -> _Node:
    if kind == "times":
        return _product(parts)
    if kind == "sum":
        return _sum(parts)
    if kind == "compare":
        left, relation, right = parts
        return comparison(_sum([left, "-", right]), _RELATIONS.get(relation, relation))
    return Formula(kind, *map(_formula, parts))


def _terms(node: _Node) -> Terms:
    return [(1, node)] if isinstance(node, Formula) else node


def _formula(node: _Node) -> Formula:
    if not isinstance(node, Formula):
        raise InputError(
            "a number or a sum is not a formula. Compare it, as in a + b <= 1; "
            'write ~ for not; and quote a name such as "a-b" or "7".'
        )
    return node


def _sum(parts: Sequence[Any]) -> Terms:
    signed = zip(["+", *parts[1::2]], parts[::2], strict=True)
    return [(weight if sign == "+" else -weight, operand) for sign, part in signed for weight, operand in _terms(part)]


def _product(factors: Sequence[_Node]) -> Terms:
    scale: Any = 1
    variable: list[Terms] = []
    for terms in map(_terms, factors):
        if any(operand for _, operand in terms):
            variable.append(terms)
        elif max(map(int.bit_length, (scale := scale * sum(w for w, _ in terms)).as_integer_ratio())) > _MOST_BITS:
            raise InputError("a product of numbers is too long.")
    if len(variable) > 1:
        raise InputError("only a number can multiply a formula. For a conjunction, write &.")
    return [(scale * weight, operand) for weight, operand in variable[0]] if variable else [(scale, None)]


def parse(text: str, *, or_first: bool = False) -> Formula:
    """Read a formula. With `or_first`, `|` binds tighter than `&`, as it does in `.jagg` files."""
    text = unicodedata.normalize("NFC", text).strip()
    if is_name(text):
        return atom(Atom(text))
    try:
        return _Parser(text, _OR_FIRST if or_first else _USUAL).formula()
    except _Unexpected as error:
        cause = _cause(text, error.args[0])
    except InputError as error:
        cause = str(error)
    raise InputError(f"cannot read the formula {excerpt(text)}: {cause}")


def _cause(text: str, position: int) -> str:
    tokens = list(_TOKEN.finditer(text))
    if position == len(tokens):
        unclosed = text.count("(") > text.count(")")
        return "a bracket is not closed." if unclosed else "it ends too early." if text else "it is empty."
    token = tokens[position]
    cause = f"unexpected {excerpt(token[0])} at character {token.start() + 1}."
    if position and not token[4] and token[0].lower() not in _KINDS:
        return f'{cause} Put an operator before it, or quote a name with spaces: "like this".'
    return f"{cause} Close the quote." if token[0] in "\"'“‘" else cause


def as_formula(source: object) -> Formula:
    """A formula from text, from a sympy expression, or as it is."""
    if isinstance(source, Formula):
        return source
    if isinstance(source, str):
        return parse(source)
    if isinstance(source, bool):
        return Formula("true" if source else "false")
    if not hasattr(source, "free_symbols") or isinstance(source, type) or not hasattr(source, "is_Relational"):
        raise InputError(f"{excerpt(source)} is not a formula. Give text or a sympy expression.")
    from ja_solver.logic.sympy_bridge import from_sympy

    return from_sympy(source)
