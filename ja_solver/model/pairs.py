"""Agendas with an issue for each pair of things: rankings and partitions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar

import numpy as np

from ja_solver.errors import InputError, excerpt, suggestion, unknown, within_limit
from ja_solver.exact import fraction
from ja_solver.logic import Atom
from ja_solver.model.agenda import Agenda
from ja_solver.model.ballots import ABSENT, Groups, Labels, Ranks
from ja_solver.model.issues import Issues, several
from ja_solver.model.names import Names
from ja_solver.solve import Family, Partitions, Rankings, Signs
from ja_solver.solve.rows import Indices

MAX_ELEMENTS = 10_000
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_GROUP = (list, tuple, set, frozenset, np.ndarray)
# The signs between the names of a written ranking, and whether each is a tie.
_TIES = {">": False, "≻": False, "=": True, "~": True}


def _is_gap(value: object) -> bool:
    """Whether this is what a frame or a padded list has in an empty place."""
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>"))


def _grouped(names: Sequence[Any], labels: Indices) -> list[list[Any]]:
    groups: dict[int, list[Any]] = {}
    for name, label in zip(names, labels.tolist(), strict=True):
        groups.setdefault(label, []).append(name)
    return [groups[label] for label in sorted(groups) if label != ABSENT]


def are_numbered(ballot: Any, size: int) -> bool:
    """Whether the ballot is a flat list of this many whole numbers."""
    if not isinstance(ballot, list | tuple | np.ndarray) or len(ballot) != size:
        return False
    return all(issubclass(kind, int | np.integer) and kind is not bool for kind in set(map(type, ballot)))


def strict_order(ranking: Any) -> Any:
    """Text such as `a > b > c` as a list of names, which is far quicker to read; any other ranking as it is."""
    if not isinstance(ranking, str) or re.search('["=~≻]', ranking):
        return ranking
    names = list(map(str.strip, ranking.split(">")))
    return names if all(names) else ranking


class PairAgenda(Agenda, ABC):
    """Issues are indices into the pairs of `elements`, and are named only on demand."""

    family: Family
    elements: tuple[Any, ...]
    # The atom's name, and the word for one result.
    relation: ClassVar[str]
    noun: ClassVar[str]
    family_type: ClassVar[type[Family]]
    ballot_type: ClassVar[type[Labels]]
    # A name, or one of the signs between names, in a written ballot.
    _token: ClassVar[re.Pattern[str]]

    def _declare(self, issues: Any) -> Issues:
        if isinstance(issues, str | bytes | Mapping) or not isinstance(issues, Iterable):
            raise InputError("they must be a list of names.")
        within_limit(len(issues) if isinstance(issues, Sized) else 0, MAX_ELEMENTS, self.key)
        given = islice(several(issues), MAX_ELEMENTS + 1)
        self.elements = tuple(name.item() if isinstance(name, np.generic) else name for name in given)
        within_limit(len(self.elements), MAX_ELEMENTS, self.key)
        if not self.elements:
            raise InputError("there must be at least one.")
        for name in self.elements:
            if isinstance(name, (*_GROUP, Mapping)) or _is_gap(name) or str(name).strip() == "":
                raise InputError(f"{excerpt(name)} is no name. Give text or a number for each.")
        self.names = Names(self.key[:-1], self.elements)
        self.family = self.family_type(len(self.elements))
        self.issues = _PairNames(self)
        return Issues(Names("issue", ()), {}, list(self.names.names))

    def _lookup(self, name: Atom) -> int | None:
        if name.name.lower() != self.relation or len(name.arguments) != 2:
            return super()._lookup(name)
        first, second = map(self.names.find, name.arguments)
        return None if first is None or second is None or first == second else self.family.literal(first, second)

    def _unknown(self, name: Atom) -> InputError:
        if name.name.lower() != self.relation or len(name.arguments) != 2:
            hint = f" {suggestion(name, self._hidden)}" if self._hidden else ""
            return InputError(f"{excerpt(name)} is neither {self.relation}(a, b) nor listed in helpers.{hint}")
        for argument in name.arguments:
            if self.names.find(argument) is None:
                return unknown(self.names.kind, argument, self.names.names)
        return InputError(f"{excerpt(name)} needs two different {self.key}.")

    def spell(self, literal: int) -> str:
        return "~" * (literal < 0) + self.issues[abs(literal) - 1]

    def _pair_name(self, first: int, second: int) -> str:
        return str(Atom(self.relation, (self.names.names[first], self.names.names[second])))

    def read(self, ballot: Any) -> Indices:
        """Each element's place or group in one ballot, or `ABSENT`."""
        labels = np.full(len(self.elements), ABSENT, np.int16)
        ballot = self._unpacked(ballot)
        if isinstance(ballot, list | tuple | np.ndarray) and (order := self._plain_order(ballot)):
            labels[order] = np.arange(len(order))
            return labels
        for label, group in enumerate(self.groups_in(ballot)):
            for name in group:
                index = self.names.index(name)
                if labels[index] != ABSENT:
                    raise InputError(f"{excerpt(name)} occurs twice.")
                labels[index] = label
        return labels

    @abstractmethod
    def _unpacked(self, ballot: Any) -> Any:
        """A ballot in one of this agenda's short forms as a list or a mapping, and any other as it is."""

    def _plain_order(self, names: Any) -> list[int] | None:
        """The positions of a flat list of distinct, exactly spelt names, with no work for each in Python."""
        listed = names.tolist() if isinstance(names, np.ndarray) else names
        order: list[Any] = list(map(self.names.positions.get, map(str, listed)))
        distinct = set(order)
        return order if None not in distinct and len(distinct) == len(order) else None

    @classmethod
    def groups_in(cls, ballot: Any) -> list[list[Any]]:
        """The names of one ballot, by place or by group."""
        if isinstance(ballot, str):
            return cls._split([token.strip() for token in cls._token.findall(ballot) if token.strip()])
        if hasattr(ballot, "items"):
            return cls._by_label({name: label for name, label in ballot.items() if not _is_gap(label)})
        if isinstance(ballot, bytes) or not isinstance(ballot, Iterable):
            raise InputError(f"{excerpt(ballot)} is no {cls.noun}. Give a list of names.")
        if isinstance(ballot, set | frozenset) and cls.ballot_type is Ranks:
            raise InputError("a set has no order. Give a list of names, best first.")
        groups = (several(part) if isinstance(part, _GROUP) else [part] for part in several(ballot))
        return [names for group in groups if (names := [name for name in group if not _is_gap(name)])]

    def write(self, labels: Indices) -> str:
        """The text that `read` turns into these labels."""
        return self._join(_grouped(self._written_names, labels))

    @cached_property
    def _written_names(self) -> list[str]:
        return list(map(self._quoted, self.elements))

    def arrange(self, signs: Signs) -> list[Any] | None:
        """The judgment set as a ranking or a partition, if it is one."""
        if not (np.abs(signs) == 1).all() or not self.family.holds(signs > 0):
            return None
        return self._arranged(self.family.labels(signs > 0))

    def _arranged(self, labels: Indices) -> list[Any]:
        return _grouped(self.elements, labels)

    def _quoted(self, name: object) -> str:
        text = str(name)
        plain = self._token.findall(text) == [text.strip()] == [text] and not re.search(r'[">=~|,≻]', text)
        return text if plain else '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'

    @staticmethod
    def _unquoted(token: str) -> str:
        return re.sub(r"\\(.)", r"\1", token[1:-1]) if re.fullmatch(_QUOTED, token) else token

    @classmethod
    @abstractmethod
    def _split(cls, tokens: list[str]) -> list[list[Any]]: ...

    @classmethod
    @abstractmethod
    def _by_label(cls, labels: Mapping[Any, Any]) -> list[list[Any]]: ...

    @abstractmethod
    def _join(self, groups: list[list[str]]) -> str: ...


class _PairNames(Sequence[str]):
    def __init__(self, agenda: PairAgenda) -> None:
        self._agenda = agenda

    def __len__(self) -> int:
        return self._agenda.family.variables

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[column] for column in chosen]
        return self._agenda._pair_name(*self._agenda.family.pair(chosen))

    def __iter__(self) -> Iterator[str]:
        count = len(self._agenda.elements)
        return (self._agenda._pair_name(a, b) for a in range(count) for b in range(a + 1, count))


class RankingAgenda(PairAgenda):
    """Ballots are written `a > b = c`, or as lists of names with a list for each tie, or as ranks by name."""

    key, relation, noun, family_type, ballot_type = "alternatives", "above", "ranking", Rankings, Ranks
    _token = re.compile(rf"\s*+{_QUOTED}\s*+(?![^>=~≻])|[>=~≻]|[^>=~≻]+")

    @property
    def alternatives(self) -> tuple[Any, ...]:
        """What is ranked."""
        return self.elements

    def spell(self, literal: int) -> str:
        first, second = self.family.pair(abs(literal) - 1)
        return self._pair_name(first, second) if literal > 0 else self._pair_name(second, first)

    def _unpacked(self, ballot: Any) -> Any:
        return strict_order(ballot)

    def _arranged(self, labels: Indices) -> list[Any]:
        return [self.elements[index] for index in labels.argsort().tolist()]

    @classmethod
    def _split(cls, tokens: list[str]) -> list[list[Any]]:
        names, signs = tokens[::2], tokens[1::2]
        if tokens and (len(names) == len(signs) or _TIES.keys() & names or {*signs} - _TIES.keys()):
            raise InputError(f"{excerpt(' '.join(tokens))} is no ranking. Write it like a > b = c.")
        groups: list[list[Any]] = []
        for name, sign in zip(names, [">", *signs], strict=False):
            if not _TIES[sign]:
                groups.append([])
            groups[-1].append(cls._unquoted(name))
        return groups

    @classmethod
    def _by_label(cls, labels: Mapping[Any, Any]) -> list[list[Any]]:
        groups: dict[Any, list[Any]] = {}
        for name, rank in labels.items():
            groups.setdefault(fraction(rank), []).append(name)
        return [groups[rank] for rank in sorted(groups)]

    def _join(self, groups: list[list[str]]) -> str:
        return " > ".join(map(" = ".join, groups))


class PartitionAgenda(PairAgenda):
    """Ballots are written `a b | c`, as lists of groups, or as labels: by name, or a number for each element."""

    key, relation, noun, family_type, ballot_type = "elements", "same", "partition", Partitions, Groups
    _token = re.compile(rf"{_QUOTED}|\||[^\s|,]+")

    def _unpacked(self, ballot: Any) -> Any:
        if not are_numbered(ballot, len(self.elements)):
            return ballot
        if min(ballot) < 0:
            raise InputError("a negative label often marks noise. Give each such element a label of its own.")
        return dict(zip(self.elements, ballot, strict=True))

    @classmethod
    def _split(cls, tokens: list[str]) -> list[list[Any]]:
        groups: list[list[Any]] = [[]]
        for token in tokens:
            if token == "|":
                groups.append([])
            else:
                groups[-1].append(cls._unquoted(token))
        return [group for group in groups if group]

    @classmethod
    def _by_label(cls, labels: Mapping[Any, Any]) -> list[list[Any]]:
        groups: dict[Any, list[Any]] = {}
        for name, label in labels.items():
            if not isinstance(label, Hashable) or isinstance(label, _GROUP):
                raise InputError(f"{excerpt(label)} is no label of a group. Give each element a word or a number.")
            groups.setdefault(label, []).append(name)
        return list(groups.values())

    def _join(self, groups: list[list[str]]) -> str:
        return " | ".join(map(" ".join, groups))
