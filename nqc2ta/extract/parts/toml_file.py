"""Reads a TOML file, and finds where each table and key stands, which `tomllib` does not tell."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from checker.source import InputError, Source, Span, error

MAX_LINES, MAX_CHARACTERS = 500, 30_000
Address = tuple[str | int, ...]  # ("button", 0, "min_press"): a lone [button] is number 0 too

_POSITION = re.compile(r"(?P<cause>.*) \(at (?:line (?P<line>\d+), column (?P<column>\d+)|end.*)\)")
_BARE_VALUE = re.compile(r"\s*(?P<key>[\w-]+)\s*=\s*(?P<value>\w[\w. ]*?)\s*(#.*)?")


class TomlFile:
    def __init__(self, source: Source) -> None:
        self.source = source
        if len(source.text) > MAX_CHARACTERS or source.text.count("\n") > MAX_LINES:
            limits = f"{MAX_LINES} lines and {MAX_CHARACTERS:,} characters"
            raise error(source.name, f"a world of parts can have at most {limits}")
        try:
            self.content = tomllib.loads(source.text)
        except tomllib.TOMLDecodeError as failure:
            raise self._syntax_error(str(failure)) from None
        except (RecursionError, ValueError):
            raise error(source.name, "a value is nested too deeply, or is too long") from None
        self._lines: dict[Address, int] = {}
        self._locate()

    def span(self, *address: str | int) -> Span:
        """That of the line, or else of the nearest table around it."""
        while address and address not in self._lines:
            address = address[:-1]
        number = self._lines.get(address, 1)
        line = self.source.line(number)
        start, end = len(line) - len(line.lstrip()), len(line.rstrip())
        return Span(self.source, number, start + 1, number, end + 1)

    def _locate(self) -> None:
        opened: Counter[str] = Counter()
        header: list[str] = []
        for number, is_header, parsed in self._statements():
            names = _first_names(parsed)
            if is_header:
                header = names
                opened[names[0]] += len(names) == 1
            kind, *keys = header if is_header else header + names
            address: Address = (kind, max(opened[kind] - 1, 0), *keys)
            for length in range(1, len(address) + 1):
                self._lines.setdefault(address[:length], number)

    def _statements(self) -> Iterator[tuple[int, bool, dict[str, Any]]]:
        """A statement ends at the first line with which it is TOML by itself."""
        first, text = 1, ""
        for number, line in enumerate(self.source.text.split("\n"), 1):
            may_end = not text or any(mark in line for mark in "]}\"'")
            text += f"{line}\n"
            try:
                parsed = tomllib.loads(text) if may_end else None
            except tomllib.TOMLDecodeError:
                continue
            if parsed:
                yield first, text.lstrip().startswith("["), parsed
            if parsed is not None:
                first, text = number + 1, ""

    def _syntax_error(self, message: str) -> InputError:
        found = _POSITION.fullmatch(message)
        if found is None:
            return error(self.source.name, f"this is not TOML: {message}")
        number = int(found["line"] or self.source.text.rstrip().count("\n") + 1)
        column, cause = int(found["column"] or 1), found["cause"]
        span = Span(self.source, number, column, number, column + 1)
        hint = _syntax_hint(self.source.line(number))
        return error(span, f"this is not TOML: {cause[:1].lower()}{cause[1:]}", hint)


def _first_names(parsed: Any) -> list[str]:
    names = []
    while isinstance(parsed, dict) and parsed:
        name, parsed = next(iter(parsed.items()))
        names.append(name)
    return names


def _syntax_hint(line: str) -> str:
    if header := re.match(r"\s*\[+(\w+)\]", line):
        return f"for several parts of one kind, start each with [[{header[1]}]]"
    bare = _BARE_VALUE.fullmatch(line[:200])
    if bare and bare["value"].lower() in ("true", "false"):
        return f"write {bare['key']} = {bare['value'].lower()}, once"
    if bare and not bare["value"].isdecimal():
        return f'times and names go in quotes: {bare["key"]} = "{bare["value"]}"'
    return 'a line is [[a_part]], key = "value" with each key once, or a # comment'
