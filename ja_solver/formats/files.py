"""Reading a file as text, and writing one whole or not at all."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from ja_solver.errors import InputError, excerpt, within_limit

FilePath = str | os.PathLike[str]
MAX_BYTES = 2_000_000_000
# What spreadsheets and editors save in. Among all encodings, a file with few accents is often taken for Thai.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "cp949", "gb18030"),
)
# A few Western accents fit other code pages about as well, and Western files are far more common.
_PRIOR: dict[str | None, float] = {"Windows-1252": 1.6}
_inputs: ContextVar[set[Path] | None] = ContextVar("inputs", default=None)
_supplied: ContextVar[Mapping[str, bytes | InputError] | None] = ContextVar("supplied", default=None)
# What surrounds a file that was copied from a chat or a README.
_FENCED = re.compile(r"```[\w-]*(\n.*\n)```\s*", re.DOTALL)


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Inside, `writing` refuses any file that has been read."""
    token = _inputs.set(set())
    try:
        yield
    finally:
        _inputs.reset(token)


@contextmanager
def supplying(contents: Mapping[str, bytes | InputError]) -> Iterator[None]:
    """Inside, readers get each file's unpacked content, or its error, by its POSIX path and never from the disk."""
    token = _supplied.set(contents)
    try:
        yield
    finally:
        _supplied.reset(token)


def place(source: object) -> str:
    """What messages call a file or a frame. Read it inside `located(place(source))`."""
    return str(source) if isinstance(source, str | os.PathLike) else "the table"


def suffix(path: FilePath) -> str:
    """The extension that tells the format, in lower case and without `.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_bytes(path: FilePath, *, protect: bool = True) -> bytes:
    """The content of a file, unpacked if its name ends in `.gz`. Without `protect`, it may be rewritten."""
    import gzip
    import zlib

    path = Path(path)
    if (supplied := _supplied.get()) is not None:
        content = supplied.get(path.as_posix(), InputError("cannot read it: there is no such file."))
        if isinstance(content, InputError):
            raise InputError(str(content))
        return content
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            within_limit(path.stat().st_size, MAX_BYTES, "bytes")
            pieces, size = [], 0
            while piece := file.read(max(1 << 26, path.stat().st_size)):
                pieces.append(piece)
                within_limit(size := size + len(piece), MAX_BYTES, "bytes")
    except InputError:
        raise
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"cannot read it: {getattr(error, 'strerror', None) or error}.") from None
    if protect and (inputs := _inputs.get()) is not None:
        inputs.add(path.resolve())
    return b"".join(pieces)


def read_text(path: FilePath, *, protect: bool = True) -> str:
    """The text of a file, whatever its encoding, line ends and form of accents."""
    import chardet

    data = read_bytes(path, protect=protect)
    guesses = chardet.detect_all(data, ignore_threshold=True, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    encoding = max(guesses, key=lambda guess: guess["confidence"] * _PRIOR.get(guess["encoding"], 1))["encoding"]
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        raise InputError("this is not text in a known encoding. Save it as UTF-8.") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    return unicodedata.normalize("NFC", fenced[1] if (fenced := _FENCED.fullmatch(text)) else text)


def read_toml(path: FilePath) -> dict[str, Any]:
    """The keys of a TOML file, the top ones in lower case with underscores. Decimals stay exact."""
    import tomllib
    from decimal import Decimal

    text = read_text(path)
    try:
        keys = tomllib.loads(text, parse_float=Decimal)
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"this is not valid TOML: {error}.{_toml_hint(text, str(error))}") from None
    except RecursionError:
        raise InputError("its lists are nested too deep.") from None
    plain = {re.sub(r"[\s-]", "_", key.strip().lower()): value for key, value in keys.items()}
    if len(plain) < len(keys):
        raise InputError("a key occurs twice, in different spellings. Keep one.")
    return plain


def _toml_hint(text: str, complaint: str) -> str:
    if not (found := re.search(r"at line (\d+)", complaint)):
        return ""
    line = text.split("\n")[int(found[1]) - 1]
    if "overwrite" in complaint or "twice" in complaint:
        mend = "Each name may occur once"
    elif odd := re.search("[“”‘’\xa0]", line):
        mend = f"Replace the typographic {odd[0]!r} by a plain quote or space"
    else:
        mend = 'Put text, and any name with spaces, in "quotes"'
    return f" {mend}: {excerpt(line.strip())}."


def check_writable(path: FilePath) -> None:
    """Refuse a path that `writing` would refuse. Call it before long work."""
    path = Path(path)
    if "\0" in str(path):
        raise InputError(f"{excerpt(path)} is not the name of a file.")
    try:
        if path.exists() and any(source.exists() and path.samefile(source) for source in _inputs.get() or ()):
            raise InputError(f"{path} is an input. Choose another name for the output.")
        if path.is_dir() or not path.parent.is_dir():
            cause = "it is a folder" if path.is_dir() else "there is no such folder"
            raise InputError(f"cannot write {path}: {cause}.")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def writing(path: FilePath) -> Iterator[Path]:
    """A temporary file with the same extension, which replaces `path` once the block has ended well."""
    check_writable(path)
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file.")
    draft = target.with_name(f".{os.urandom(4).hex()}{Path(path).suffix}")
    try:
        draft.touch(target.stat().st_mode if target.exists() else 0o666, exist_ok=False)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_bytes(path: FilePath, data: bytes) -> None:
    """Write a file, packed if its name ends in `.gz`."""
    import gzip

    with writing(path) as draft:
        draft.write_bytes(gzip.compress(data, 6, mtime=0) if draft.suffix.lower() == ".gz" else data)


def write_text(path: FilePath, text: str) -> None:
    """Like `write_bytes`, for text in UTF-8."""
    write_bytes(path, text.encode(errors="backslashreplace"))
