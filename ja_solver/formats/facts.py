"""Logic programs of facts, with their ranges and pools expanded. Nothing is run."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ja_solver.errors import InputError, excerpt, within_limit

MAX_FACTS = 5_000_000
_MAX_DEPTH = 100
_TOKEN = re.compile(r"%\*.*?\*%|%(?!\*)[^\n]*|(%\*|\.\.|:-|[\w']+|\S)", re.DOTALL)


class Fact(NamedTuple):
    """A predicate over terms, each written without spaces."""

    line: int
    predicate: str
    terms: tuple[str, ...]


def facts(text: str) -> Iterator[Fact]:
    """Every fact that the program's statements stand for."""
    statement: list[str] = []
    line, position, count = 1, 0, 0
    for found in _TOKEN.finditer(text):
        if not statement:
            line, position = line + text.count("\n", position, found.start()), found.start()
        if found[1] == "%*":
            raise InputError(f"line {line}: a comment opens with %* and never closes with *%.")
        if found[1] == ".":
            try:
                expanded = _Statement(statement).expand() if statement[:2] != ["#", "show"] else []
                within_limit(count := count + len(expanded), MAX_FACTS, "facts")
            except InputError as error:
                raise InputError(f"line {line}: {error}") from None
            yield from (Fact(line, statement[0], terms) for terms in expanded)
            statement = []
        elif found[1]:
            statement.append(found[1])
    if statement:
        raise InputError(f"line {line}: the statement does not end in a full stop.")


class _Statement:
    """A recursive descent in which each part gives the list of all that it stands for."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self._tokens, self._at = [*tokens, "."], 0

    def expand(self) -> list[tuple[str, ...]]:
        if {":-", "{", "#", ":"} & set(self._tokens):
            raise InputError("this is a rule, and only facts are read. Ground the program with clingo --text first.")
        self._name()
        arguments: list[tuple[str, ...]] = self._arguments(1) if self._take("(") else [()]
        self._expect(".")
        return arguments

    def _take(self, token: str) -> bool:
        taken = self._tokens[self._at] == token
        self._at += taken
        return taken

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise InputError(f"expected {excerpt(token)}, not {excerpt(self._tokens[self._at])}.")

    def _name(self) -> str:
        if not re.fullmatch(r"_*[a-z][\w']*", token := self._tokens[self._at]):
            raise InputError(f"expected a name that starts in lower case, or a number, not {excerpt(token)}.")
        self._at += 1
        return token

    def _arguments(self, depth: int) -> list[tuple[str, ...]]:
        within_limit(depth, _MAX_DEPTH, "levels of brackets")
        pooled: list[tuple[str, ...]] = []
        while True:
            terms = [self._range(depth)]
            size = len(terms[0])
            while self._take(","):
                terms.append(self._range(depth))
                within_limit(size := size * max(1, len(terms[-1])), MAX_FACTS, "facts")
            within_limit(len(pooled) + math.prod(map(len, terms)), MAX_FACTS, "facts")
            pooled += product(*terms)
            if not self._take(";"):
                self._expect(")")
                return pooled

    def _range(self, depth: int) -> list[str]:
        first = self._term(depth)
        if not self._take(".."):
            return first
        ends = [*first, *self._term(depth)]
        if len(ends) != 2 or not all(re.fullmatch("-?[0-9]{1,18}", end) for end in ends):
            raise InputError("a range needs a whole number at each end.")
        numbers = range(int(ends[0]), int(ends[1]) + 1)
        within_limit(len(numbers), MAX_FACTS, "facts")
        return list(map(str, numbers))

    def _term(self, depth: int) -> list[str]:
        negative = False
        while self._take("-"):
            negative = not negative
        if re.fullmatch("[0-9]+", token := self._tokens[self._at]):
            self._at += 1
            terms = [token]
        elif self._take("("):
            terms = [parts[0] if len(parts) == 1 else f"({','.join(parts)})" for parts in self._arguments(depth + 1)]
        else:
            name = self._name()
            terms = (
                [f"{name}({','.join(parts)})" for parts in self._arguments(depth + 1)] if self._take("(") else [name]
            )
        return [term[1:] if term[0] == "-" else f"-{term}" for term in terms] if negative else terms
