"""The one error that bad input raises, and the helpers that word it."""

import importlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from types import ModuleType


class InputError(ValueError):
    """Bad input. The message gives the place, the cause and the mend."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise


def excerpt(text: object, width: int = 80) -> str:
    """Quote a user's text, cut to a length that fits in a message."""
    shown = str(text)
    return repr(shown if len(shown) <= width else shown[: width - 1] + "…")


def listing(names: Sequence[object], most: int = 12) -> str:
    """The first names, and the number of the others."""
    shown = ", ".join(str(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def plural(count: int, noun: str) -> str:
    """`1 voter`, `1,200 voters`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the known name nearest to `name`, or else lists them."""
    from difflib import get_close_matches

    spellings = {str(option).casefold(): str(option) for option in islice(known, 50_000)}
    if nearest := get_close_matches(str(name).casefold()[:200], spellings, n=1):
        return f"Did you mean {excerpt(spellings[nearest[0]])}?"
    return f"Choose from: {listing(list(spellings.values()), 24)}." if spellings else "There are none."


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among the known ones."""
    return InputError(f"unknown {kind} {excerpt(name)}. {suggestion(name, known)}")


def within_limit(amount: int, limit: int, what: str) -> None:
    """Refuse more of something than the manual allows."""
    if amount > limit:
        raise InputError(f"{amount:,} {what} are more than the limit of {limit:,}.")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say in one line which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f'this needs {module.partition(".")[0]}: in the project\'s folder, run pip install ".[{extra}]"'
        ) from None
