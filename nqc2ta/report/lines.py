"""The pieces that text for a terminal is made of."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from checker.source import Span
from nqc2ta.report import Status

WIDTH = 100
COLOURS = {
    Status.SATISFIED: "green",
    Status.NOT_SATISFIED: "red",
    Status.BAD_INPUT: "magenta",
    Status.UNDECIDED: "yellow",
    Status.INTERNAL_FAULT: "magenta",
}


@dataclass
class Line:
    """All text passes through here, so that none of a user's can steer the terminal."""

    text: str = ""
    colour: str | None = None

    def __post_init__(self) -> None:
        self.text = printable(self.text.expandtabs(4).rstrip(" "))


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else "?" for each in text)


def status_word(status: Status) -> str:
    return status.words.upper() if status is Status.NOT_SATISFIED else status.words


def status_line(status: Status, text: str) -> Line:
    return Line(f"{status_word(status)}: {text}", COLOURS[status])


def sentence(phrase: str) -> str:
    return f"{phrase[:1].upper()}{phrase[1:].removesuffix('.')}."


def counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'' if count == 1 else 's'}"


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return ["  ".join(map(str.ljust, row, widths)) for row in rows]


def labelled(label: str, paragraphs: Iterable[str], hanging: int = 2) -> Iterator[Line]:
    margin = " " * (len(label) + 1)
    for number, paragraph in enumerate(paragraphs):
        first = margin if number else f"{label} "
        lines = textwrap.wrap(
            paragraph,
            WIDTH,
            initial_indent=first,
            subsequent_indent=margin + " " * hanging,
            break_long_words=False,
            break_on_hyphens=False,
        )
        yield from map(Line, lines)


def hint_lines(hint: str | None) -> Iterator[Line]:
    """A sentence, and perhaps some lines to copy."""
    lines = (hint or "").splitlines()
    yield from labelled("  hint:", lines[:1], hanging=0)
    yield from (Line(f"    {line}") for line in lines[1:])


def excerpt(span: Span) -> Iterator[Line]:
    """The line with carets under the span, cut to the part around it if it is very long."""
    line = span.source.line(span.line)
    start = span.column - 1
    end = span.end_column - 1 if span.end_line == span.line else len(line)
    left = start - WIDTH // 2 if start > WIDTH else 0
    shown = line[left : left + 2 * WIDTH]
    before, through = (len(shown[: stop - left].expandtabs(4)) for stop in (start, end))
    number = str(span.line)
    yield Line(f"  {number} | {shown.expandtabs(4)}")
    yield Line(f"  {' ' * len(number)} | {' ' * before}{'^' * max(through - before, 1)}", "red")
