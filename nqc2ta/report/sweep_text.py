"""The outcome of a sweep, as ranges and a small map."""

from collections import defaultdict
from collections.abc import Iterator

from nqc2ta.report import Status, Sweep
from nqc2ta.report.grid import Box, Values
from nqc2ta.report.lines import COLOURS, WIDTH, Line, columns, counted, status_line, status_word

MARKS = {
    Status.SATISFIED: "#",
    Status.NOT_SATISFIED: ".",
    Status.BAD_INPUT: "E",
    Status.UNDECIDED: "?",
    Status.INTERNAL_FAULT: "!",
}
TALLEST_MAP = 50


def sweep_lines(sweep: Sweep) -> Iterator[Line]:
    ranges = list(_ranges(sweep))
    rows = [(sweep.grid.describe(box), status_word(status), why) for box, status, why in ranges]
    for text, (_, status, _) in zip(columns(rows), ranges, strict=True):
        yield Line(f"  {text}", COLOURS[status])
    if ranges:
        yield Line()
    if len(sweep.grid.axes) == 2:
        yield from _map(sweep)
    safe, unknown = sweep.settings(Status.SATISFIED), sweep.settings(Status.UNDECIDED)
    passing = f"{len(safe) or 'none'} of {counted(len(sweep.points), 'setting')}"
    open_ = f", and {len(unknown)} undecided" if unknown else ""
    yield status_line(sweep.status, f"{passing} {'passes' if len(safe) < 2 else 'pass'}{open_}")
    yield from (Line(f"  {sweep.grid.describe(box)}") for box in sweep.grid.boxes(safe))
    yield Line()


def _ranges(sweep: Sweep) -> Iterator[tuple[Box, Status, str]]:
    """For one name all of them, and for more only those that were not decided."""
    alike: defaultdict[tuple[Status, str], list[Values]] = defaultdict(list)
    for values, point in sweep.points.items():
        decided = point.status in (Status.SATISFIED, Status.NOT_SATISFIED)
        if len(values) == 1 or not decided:
            alike[point.status, point.reason].append(values)
    yield from sorted(
        (box, *outcome) for outcome, each in alike.items() for box in sweep.grid.boxes(each)
    )


def _map(sweep: Sweep) -> Iterator[Line]:
    (down, across), (rows, cells) = sweep.grid.names, sweep.grid.axes
    heading = f"{down} \\ {across}"
    margin = max(len(heading), *(len(str(row)) for row in rows))
    width = max(len(str(cell)) for cell in cells) + 1
    labels = "".join(f"{cell:>{width}}" for cell in cells)
    if margin + len(labels) > WIDTH:
        width, labels = 1, f"{cells[0]} to {cells[-1]}"
    if margin + len(cells) > WIDTH or len(rows) > TALLEST_MAP:
        return
    yield Line(f"  {heading:>{margin}} {labels}")
    for row in rows:
        marks = "".join(f"{MARKS[sweep.points[row, cell].status]:>{width}}" for cell in cells)
        yield Line(f"  {row:>{margin}} {marks}")
    shown = sorted({point.status for point in sweep.points.values()})
    yield Line(f"  {'':{margin}}  {'   '.join(f'{MARKS[each]} {each.words}' for each in shown)}")
    yield Line()
