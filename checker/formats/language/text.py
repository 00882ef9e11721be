"""Pieces of a file that remember where they came from."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from checker.source import InputError, Source, Span, error

Extent = tuple[int, int]


@dataclass(slots=True)
class Text:
    """Each anchor pairs an offset in `content` with one in the file. There are several where the
    file spells the text differently, as XML does with `&lt;`."""

    content: str
    source: Source
    line_starts: list[int]
    anchors: list[tuple[int, int]]

    @staticmethod
    def of(source: Source) -> "Text":
        lengths = (len(line) + 1 for line in source.text.split("\n"))
        return Text(source.text, source, [0, *accumulate(lengths)], [(0, 0)])

    def part(self, start: int, end: int) -> "Text":
        anchors = [(0, self._in_file(start))]
        if len(self.anchors) > 1:
            inside = self.anchors[self._anchors_until(start) : self._anchors_until(end)]
            anchors += [(here - start, there) for here, there in inside]
        return Text(self.content[start:end], self.source, self.line_starts, anchors)

    def group(self, match: re.Match[str], name: int | str) -> "Text":
        return self.part(*match.span(name))

    def span(self, extent: Extent | None = None) -> Span:
        start, end = extent or (0, len(self.content))
        return Span(self.source, *self._position(start), *self._position(end))

    def error(self, extent: Extent | None, message: str, hint: str | None = None) -> InputError:
        return error(self.span(extent), message, hint)

    def _anchors_until(self, offset: int) -> int:
        return bisect_right(self.anchors, (offset + 1,))

    def _in_file(self, offset: int) -> int:
        here, there = self.anchors[self._anchors_until(offset) - 1]
        return there + offset - here

    def _position(self, offset: int) -> tuple[int, int]:
        in_file = self._in_file(offset)
        line = bisect_right(self.line_starts, in_file)
        return line, in_file - self.line_starts[line - 1] + 1
