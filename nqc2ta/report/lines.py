"""The pieces that text for a terminal is made of."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from checker.source import Span

WIDTH = 100


@dataclass
class Line:
    """All text passes through here, so that none of a user's can steer the terminal."""

    text: str = ""
    colour: str | None = None

    def __post_init__(self) -> None:
        text = self.text.expandtabs(4).rstrip(" ")
        self.text = "".join(each if each.isprintable() else "?" for each in text)


def labelled(label: str, paragraphs: Iterable[str]) -> Iterator[Line]:
    margin = " " * (len(label) + 1)
    for number, paragraph in enumerate(paragraphs):
        first = margin if number else f"{label} "
        lines = textwrap.wrap(
            paragraph, WIDTH, initial_indent=first, subsequent_indent=f"{margin}  "
        )
        yield from map(Line, lines)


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
