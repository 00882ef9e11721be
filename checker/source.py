"""Reading files, positions in their text, and the errors that point at them."""

import difflib
import io
import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

MAX_FILE_BYTES = 50_000_000

Files = dict[str, bytes | None]  # by path; None for a file that was looked for and is not there
_remembered: ContextVar[Files | None] = ContextVar("remembered", default=None)


@dataclass(frozen=True)
class Source:
    """A file, or a text that stands in for one, such as a query on the command line."""

    name: str
    text: str = field(repr=False)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def line(self, number: int) -> str:
        return self._lines[number - 1] if 0 < number <= len(self._lines) else ""


@dataclass(frozen=True, slots=True)
class Span:
    """Lines and columns count from 1, and `end_column` is just past the last character."""

    source: Source
    line: int
    column: int
    end_line: int
    end_column: int

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Diagnostic:
    """One fault in the input. `where` is a bare file name when no line is to blame."""

    where: Span | str
    message: str
    hint: str | None = None


class InputError(Exception):
    """The input is wrong or cannot be modelled."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__("\n".join(f"{each.where}: {each.message}" for each in diagnostics))
        self.diagnostics = diagnostics


def error(where: Span | str, message: str, hint: str | None = None) -> InputError:
    return InputError(Diagnostic(where, message, _odd_character(where) or hint))


def _odd_character(where: Span | str) -> str | None:
    """No language here has any but ASCII outside comments, and many others look just like it."""
    if isinstance(where, str):
        return None
    character = where.source.line(where.line)[where.column - 1 : where.column]
    if character in ("\0", "\N{REPLACEMENT CHARACTER}"):
        return "the file is not UTF-8: save it as plain text in that encoding"
    if character.isascii():
        return None
    name = unicodedata.name(character, "unknown").lower()
    return f"this is U+{ord(character):04X} ({name}): outside comments, type only plain ASCII"


def suggest(name: str, known: Iterable[str]) -> str | None:
    """A hint that names the closest known spelling, if any is close."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    closest = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return f"did you mean '{by_lower_case[closest[0]]}'?" if closest else None


@contextmanager
def remembering(files: Files) -> Iterator[None]:
    """Files are taken from `files` if they are there, and else from the disk and put there."""
    token = _remembered.set(files)
    try:
        yield
    finally:
        _remembered.reset(token)


def _files() -> Files:
    files = _remembered.get()
    return {} if files is None else files


def is_file(path: Path) -> bool:
    files = _files()
    # Unlike Path.is_file, this says no to a name that is too long or otherwise impossible.
    if str(path) not in files and not os.path.isfile(path):  # noqa: PTH113
        files[str(path)] = None
    return files.get(str(path), b"") is not None


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    files = _files()
    data = files.get(str(path))
    if data is None:
        try:
            with path.open("rb") as file:
                data = files[str(path)] = file.read(limit + 1)
        except OSError as failure:
            raise error(str(path), f"cannot read the file: {failure.strerror}") from None
    if len(data) > limit:
        raise error(str(path), f"the file is larger than {limit // 10**6} MB")
    return data


def read_source(path: Path) -> Source:
    stream = io.BytesIO(read_bytes(path))
    return Source(str(path), io.TextIOWrapper(stream, "utf-8-sig", errors="replace").read())
