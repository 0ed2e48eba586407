"""Finding a name as a user typed it."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from ja_solver.errors import InputError, excerpt, unknown


def loose(name: object) -> str:
    """The name without what people vary: letter case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


class Names:
    """Distinct names of one kind. Case and spacing matter only where they tell two of them apart."""

    def __init__(self, kind: str, names: Iterable[object]) -> None:
        self.kind, self.names = kind, tuple(map(str, names))
        self.positions = dict(zip(self.names, range(len(self.names)), strict=True))
        if len(self.positions) < len(self.names):
            repeated = Counter(self.names).most_common(1)[0][0]
            raise InputError(f"the {kind} {excerpt(repeated)} is listed twice. Remove or rename one.")

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        indices: dict[str, int | None] = {}
        for index, key in enumerate(map(loose, self.names)):
            indices[key] = None if key in indices else index
        return indices

    def find(self, name: object) -> int | None:
        """The name's position, if it has one."""
        index = self.positions.get(str(name))
        return self._loose.get(loose(name)) if index is None else index

    def index(self, name: object) -> int:
        """The name's position, or an error with a suggestion."""
        if (index := self.find(name)) is None:
            raise unknown(self.kind, name, self.names)
        return index
