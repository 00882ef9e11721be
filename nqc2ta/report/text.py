"""A report as lines for people to read."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import PurePath

from checker.source import Span
from nqc2ta.report import Report, Row, Setting, Story, Verdict

WIDTH = 100
STEP_WIDTH = 44
FIRST_ROWS, LAST_ROWS = 30, 90  # of a trace too long to show whole
VERDICTS = {
    True: ("satisfied", "green"),
    False: ("NOT SATISFIED", "red"),
    None: ("undecided", "yellow"),
}


@dataclass
class Line:
    """All text passes through here, so that none of a user's can steer the terminal."""

    text: str = ""
    colour: str | None = None

    def __post_init__(self) -> None:
        text = self.text.expandtabs(4).rstrip(" ")
        self.text = "".join(each if each.isprintable() else "?" for each in text)


def report_lines(report: Report) -> Iterator[Line]:
    setting = report.setting
    if setting is None:
        return
    yield from map(Line, (report.listing or "").splitlines())
    yield from (Line(f"wrote {path}") for path in report.written)
    yield from _labelled("note:", setting.remarks)
    if not (report.simulation or report.verdicts):
        return
    yield Line(_heading(setting))
    yield Line()
    repeats = []
    if report.simulation:
        yield from _table(report.simulation.story, setting.unit)
        yield Line()
        repeats.append(report.simulation.repeat)
    for verdict in report.verdicts:
        yield from _verdict(verdict, setting.unit)
        yield Line()
        if verdict.result.satisfied is False:
            repeats.append(verdict.repeat)
    yield from _labelled("assumed:", report.assumptions)
    yield from (Line(f"repeat:  {command}") for command in repeats)


def fault_lines(report: Report) -> Iterator[Line]:
    for fault in report.faults:
        diagnostic = fault.diagnostic
        yield Line(f"{diagnostic.where or 'nqc2ta'}: error: {diagnostic.message}", "red")
        if isinstance(diagnostic.where, Span):
            yield from _excerpt(diagnostic.where)
        for number, line in enumerate((diagnostic.hint or "").splitlines()):
            yield Line(f"    {line}" if number else f"  hint: {line}")
        if fault.story and report.setting:
            yield Line()
            yield from _table(fault.story, report.setting.unit)


def _heading(setting: Setting) -> str:
    if setting.firmware is None:
        return str(setting.file)
    world = f"in the world {setting.world}" if setting.world else "with no world"
    return f"{setting.file} on firmware {setting.firmware}, {world}"


def _verdict(verdict: Verdict, unit: str) -> Iterator[Line]:
    word, colour = VERDICTS[verdict.result.satisfied]
    yield Line(f"{word}: {' '.join(verdict.result.query.text.split())}", colour)
    if verdict.story and verdict.detailed:
        yield Line()
        yield from _table(verdict.story, unit)
        yield Line()
    yield Line(f"  {verdict.explanation[:1].upper()}{verdict.explanation[1:]}.")


def _labelled(label: str, paragraphs: Iterable[str]) -> Iterator[Line]:
    margin = " " * (len(label) + 1)
    for number, paragraph in enumerate(paragraphs):
        first = margin if number else f"{label} "
        lines = textwrap.wrap(
            paragraph, WIDTH, initial_indent=first, subsequent_indent=f"{margin}  "
        )
        yield from map(Line, lines)


def _table(story: Story, unit: str) -> Iterator[Line]:
    rows = story.rows
    if len(rows) > FIRST_ROWS + LAST_ROWS + 1:
        hidden = rows[FIRST_ROWS:-LAST_ROWS]
        gap = Row(hidden[0].time, "", f"{len(hidden)} steps are left out here; --json lists them")
        rows = (*rows[:FIRST_ROWS], gap, *rows[-LAST_ROWS:])
    header = (unit or "time", "who", "where", "step", "changes")
    cells = [_cells(row) for row in rows]
    acted = [header, *(each for row, each in zip(rows, cells, strict=True) if row.who)]
    widths = [max(len(each[column]) for each in acted) for column in range(len(header))]
    time_width = max(len(each[0]) for each in (header, *cells))
    yield Line(f"  {header[0]:>{time_width}}  {_padded(header[1:], widths[1:])}")
    for row, (time, *rest) in zip(rows, cells, strict=True):
        text = _padded(rest, widths[1:]) if row.who else f"-- {'  '.join(rest[2:])}"
        yield Line(f"  {time:>{time_width}}  {text}", None if row.who else "cyan")


def _cells(row: Row) -> tuple[str, ...]:
    where = f"{PurePath(row.span.source.name).name}:{row.span.line}" if row.span else ""
    too_long = row.who and len(row.step) > STEP_WIDTH
    step = f"{row.step[: STEP_WIDTH - 3]}..." if too_long else row.step
    asides = "; ".join(_asides(row))
    effects = f"{', '.join(row.changes)} {asides and f'({asides})'}".strip()
    return _time(row.time), row.who, where, step, effects


def _asides(row: Row) -> Iterator[str]:
    if row.note:
        yield row.note
    if row.until is not None:
        place = f"on lines {min(row.lines)}-{max(row.lines)}" if len(row.lines) > 1 else "here"
        yield f"{place} until {_time(row.until)}"


def _time(time: Fraction) -> str:
    return f"{float(time):.2f}"


def _padded(cells: Sequence[str], widths: Sequence[int]) -> str:
    return "  ".join(map(str.ljust, cells, widths))


def _excerpt(span: Span) -> Iterator[Line]:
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
