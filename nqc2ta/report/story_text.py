"""A story as a table, with its timing diagram."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import PurePath

from nqc2ta.report import Row, Story
from nqc2ta.report.diagram import diagram
from nqc2ta.report.lines import Line
from nqc2ta.report.messages import lifelines

STEP_WIDTH = 44
FIRST_ROWS, LAST_ROWS = 30, 90  # of a trace too long to show whole


def story_lines(story: Story, unit: str) -> Iterator[Line]:
    yield from _table(story, unit)
    if lanes := list(diagram(story, unit)):
        yield from (Line(), *lanes)


def _table(story: Story, unit: str) -> Iterator[Line]:
    rows = story.rows
    if len(rows) > FIRST_ROWS + LAST_ROWS + 1:
        hidden = rows[FIRST_ROWS:-LAST_ROWS]
        text = f"{len(hidden)} steps are left out here; --json lists them"
        gap = Row(hidden[0].time, "", text, hidden[-1].position)
        rows = (*rows[:FIRST_ROWS], gap, *rows[-LAST_ROWS:])
    header = (unit or "time", "who", "where", "step", "changes")
    cells = [_cells(row) for row in rows]
    acted = [header, *(each for row, each in zip(rows, cells, strict=True) if row.who)]
    widths = [max(len(each[column]) for each in acted) for column in range(len(header))]
    time_width = max(len(each[0]) for each in (header, *cells))
    bricks, *lines = lifelines(story, rows)
    yield Line(f"  {header[0]:>{time_width}}  {bricks}{_padded(header[1:], widths[1:])}")
    for row, (time, *rest), line in zip(rows, cells, lines, strict=True):
        text = _padded(rest, widths[1:]) if row.who else f"-- {'  '.join(rest[2:])}"
        yield Line(f"  {time:>{time_width}}  {line}{text}", None if row.who else "cyan")


def _cells(row: Row) -> tuple[str, ...]:
    where = f"{PurePath(row.span.source.name).name}:{row.span.line}" if row.span else ""
    too_long = row.who and len(row.step) > STEP_WIDTH
    step = f"{row.step[: STEP_WIDTH - 3]}..." if too_long else row.step
    aside = "; ".join(asides(row))
    effects = f"{', '.join(row.changes)} {aside and f'({aside})'}".strip()
    return _time(row.time), row.who, where, step, effects


def asides(row: Row) -> Iterator[str]:
    if row.note:
        yield row.note
    if row.until is not None:
        place = f"on lines {min(row.lines)}-{max(row.lines)}" if len(row.lines) > 1 else "here"
        yield f"{place} until {_time(row.until)}"


def _time(time: Fraction) -> str:
    return f"{float(time):.2f}"


def _padded(cells: Sequence[str], widths: Sequence[int]) -> str:
    return "  ".join(map(str.ljust, cells, widths))
