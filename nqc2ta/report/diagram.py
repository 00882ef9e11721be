"""A timing diagram for the terminal.

SENSOR_1  ___________________######################
OUT_A     ______________|forward===================
main      |22===|24=====|26===|15~~~~~~~~~~~~~~~~~~
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby, islice

from nqc2ta.report import Story
from nqc2ta.report.lines import Line
from nqc2ta.report.timeline import Activity, Kind, Lane, lanes_of, times_of

COLUMNS = 72
MAX_LANES = 10  # of one brick
MAX_NAME = 20
WAITS_SHOWN = 6  # a missed deadline takes at least this share of the width
_FILLS = {Activity.RESTING: "_", Activity.ASLEEP: "~", Activity.ACTIVE: "="}
_COLOURS = {Kind.SENSOR: "yellow", Kind.MOTOR: "green", Kind.TASK: "cyan", Kind.MESSAGE: "magenta"}


def diagram(story: Story, unit: str) -> Iterator[Line]:
    """Nothing if the run takes no time, or has too little to compare."""
    end, since = story.trace.end_time, story.trace.waiting_since
    lanes, times = lanes_of(story), times_of(story)
    if not end or len(lanes) < 2:
        return
    start = (
        Fraction(0) if since in (None, end) else max(Fraction(0), end - WAITS_SHOWN * (end - since))
    )

    def column(time: Fraction) -> int:
        return min(math.floor((time - start) / (end - start) * COLUMNS), COLUMNS - 1)

    by_brick = groupby(lanes, lambda lane: lane.brick)
    rows = [
        (lane.name[:MAX_NAME], _draw(lane, times, column), _COLOURS.get(lane.kind))
        for _, own in by_brick
        for lane in islice(own, MAX_LANES)
    ]
    hidden = len(lanes) - len(rows)
    if since is not None:
        rows.append(
            ("the wait", " " * column(since) + "[".ljust(COLUMNS - column(since), "."), "red")
        )
    rows.append((unit or "time", _ruler(start, end, column), None))
    width = max(len(name) for name, _, _ in rows)
    yield from (Line(f"  {name:<{width}}  {cells}", colour) for name, cells, colour in rows)
    if hidden:
        yield Line(f"  {'':<{width}}  ({hidden} more; --html shows all)")


def _draw(lane: Lane, times: Sequence[Fraction], column: Callable[[Fraction], int]) -> str:
    """A `|` stands where a value starts, or where one is too brief to have a column."""
    starts = [max(column(times[mark.position]), 0) for mark in lane.marks]
    cells, is_crowded = "", False
    for mark, start, stop in zip(lane.marks, starts, [*starts[1:], COLUMNS], strict=True):
        width = stop - start
        if width:
            fill = "#" if lane.is_binary and mark.activity else _FILLS[mark.activity]
            label = "|" * is_crowded
            if mark.activity and not lane.is_binary:
                label = f"|{mark.text}" if len(mark.text) < width else "|"
            is_lost = lane.kind is Kind.MESSAGE and mark.activity is Activity.ASLEEP
            cells += "x" * width if is_lost else label.ljust(width, fill)
        is_crowded = not width and start > 0
    return cells


def _ruler(start: Fraction, end: Fraction, column: Callable[[Fraction], int]) -> str:
    roughly = (end - start) / 7
    power = Fraction(10) ** math.floor(math.log10(roughly))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= roughly)
    ruler = ""
    for number in range(math.ceil(start / step), math.floor(end / step) + 1):
        if len(ruler) <= column(number * step):
            ruler = f"{ruler:<{column(number * step)}}{float(number * step):.10g} "
    return ruler
