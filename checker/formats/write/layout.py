"""Places a template's locations and labels for UPPAAL's editor.

Locations stand in rows, by their distance from the initial one. Below each row is a band in which
every edge that leaves the row has a column of its own, so that no two labels overlap.
"""

from collections.abc import Sequence
from typing import NamedTuple

Point = tuple[int, int]
LINE_HEIGHT = 17
_CHARACTER_WIDTH = 8
_GAP = 2 * LINE_HEIGHT
_MAX_ROW_WIDTH = 2400


class Arrow(NamedTuple):
    source: int
    target: int
    lines: Sequence[str]


class Route(NamedTuple):
    nails: list[Point]
    label: Point


class Layout(NamedTuple):
    """A location's own labels start at `caption`."""

    centres: dict[int, Point]
    routes: dict[int, Route]

    def caption(self, location: int) -> Point:
        x, y = self.centres[location]
        return x + LINE_HEIGHT, y - _GAP


def _width(lines: Sequence[str]) -> int:
    return max(map(len, lines), default=0) * _CHARACTER_WIDTH + 2 * _GAP


def _rows(leaving: list[list[int]], arrows: Sequence[Arrow], initial: int) -> list[list[int]]:
    rows, row, seen = [], [initial], {initial}
    while row:
        rows.append(row)
        targets = dict.fromkeys(arrows[each].target for source in row for each in leaving[source])
        row = [each for each in targets if each not in seen]
        seen.update(row)
    return [*rows, [each for each in range(len(leaving)) if each not in seen]]


def lay_out(captions: Sequence[Sequence[str]], arrows: Sequence[Arrow], initial: int) -> Layout:
    leaving: list[list[int]] = [[] for _ in captions]
    for number, arrow in enumerate(arrows):
        leaving[arrow.source].append(number)
    layout = Layout({}, {})
    top = 0
    for row in _rows(leaving, arrows, initial):
        left = height = 0
        for location in row:
            if left > _MAX_ROW_WIDTH:
                left, top, height = 0, top + height + 4 * _GAP, 0
            layout.centres[location] = (left, top)
            x = left
            for number in leaving[location]:
                arrow = arrows[number]
                tall = max(len(arrow.lines), 1) * LINE_HEIGHT
                # An edge that turns back does so through a side step, clear of the way down.
                turns_back = arrow.target in layout.centres
                x += LINE_HEIGHT * turns_back
                nails = [(x, top + _GAP), (x, top + _GAP + tall)]
                if turns_back:
                    nails.append((x - _GAP - LINE_HEIGHT, top + _GAP + tall))
                layout.routes[number] = Route(nails, (x + _CHARACTER_WIDTH, top + _GAP))
                x, height = x + _width(arrow.lines), max(height, tall)
            left = max(x, left + _width(captions[location]))
        top += height + 4 * _GAP
    return layout
