"""The job of --find: the same check with each setting of some constants."""

import math
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import product

from checker.source import Files, InputError, error
from nqc2ta.jobs.parallel import share_out
from nqc2ta.jobs.request import Request
from nqc2ta.jobs.single import nothing_to_check
from nqc2ta.jobs.subject import Subject, inspects, load
from nqc2ta.report import INTERRUPTED, Point, Report, Status, Sweep
from nqc2ta.report.grid import Grid, Values

MAX_SETTINGS = 100_000
_ATTEMPTS = 5


def find(request: Request, files: Files) -> Report:
    """`files` are those being remembered, so each is read once for all the settings."""
    count = math.prod(map(len, request.ranges.values()))
    if count > MAX_SETTINGS:
        message = f"these are {count:,} settings, and the most is {MAX_SETTINGS:,}"
        raise error("--find", message, "take larger steps, as in N=0..1000:50")
    grid = Grid(tuple(request.ranges), tuple(map(tuple, request.ranges.values())))
    settings = list(product(*grid.axes))
    requests = [
        replace(request, constants={**request.constants, **grid.named(each)}) for each in settings
    ]
    subject = _first_to_load(requests, files)
    outcomes = _Outcomes(grid)
    parts = [(each, files) for each in requests]
    with suppress(KeyboardInterrupt), closing(share_out(request, parts)) as finished:
        for number, report in finished:
            outcomes.add(settings[number], report)

    points = {each: outcomes.points.get(each) or _point(INTERRUPTED) for each in settings}
    queries = tuple(" ".join(query.text.split()) for query in subject.searched.queries)
    sweep = Sweep(grid, queries, points, outcomes.edges())
    if sweep.status is Status.BAD_INPUT:
        return next(iter(sweep.edges.values()))
    assumptions = tuple(outcomes.assumptions)
    return Report(subject.setting, subject.searched, sweep=sweep, assumptions=assumptions)


def _first_to_load(requests: list[Request], files: Files) -> Subject:
    """A fault in the input is told once. One that only some values cause is told with those."""
    failures = []
    step = max((len(requests) - 1) // (_ATTEMPTS - 1), 1)
    for request in [*requests[::step], requests[-1]]:
        try:
            subject = load(request, files)
            if not subject.searched.queries and not inspects(request):
                raise nothing_to_check(subject)
        except InputError as failure:
            failures.append(failure)
        else:
            return subject
    raise failures[0]


class _Outcomes:
    """A report is large, so one is kept only while its setting may yet lie beside a safe one."""

    def __init__(self, grid: Grid) -> None:
        self.points: dict[Values, Point] = {}
        self.assumptions: dict[str, None] = {}
        self._grid = grid
        self._failures: dict[Values, Report] = {}
        self._least_failure: dict[Values, Report] = {}

    def add(self, values: Values, report: Report) -> None:
        self.points[values] = _point(report)
        self.assumptions |= dict.fromkeys(report.assumptions)
        if report.status in (Status.NOT_SATISFIED, Status.BAD_INPUT):
            self._failures[values] = report
            if all(values < other for other in self._least_failure):
                self._least_failure = {values: report}
        for each in (values, *self._grid.neighbours(values)):
            if not any(map(self._may_be_safe, self._grid.neighbours(each))):
                self._failures.pop(each, None)

    def _may_be_safe(self, values: Values) -> bool:
        return values not in self.points or self.points[values].status is Status.SATISFIED

    def edges(self) -> dict[Values, Report]:
        """A failure from just outside each side of each safe range, or else any one."""
        edges = {each: self._failures[each] for each in sorted(self._just_outside())}
        return edges or self._least_failure

    def _just_outside(self) -> Iterator[Values]:
        safe = [each for each, point in self.points.items() if point.status is Status.SATISFIED]
        for box in self._grid.boxes(safe):
            for side in self._grid.sides(box):
                if failing := [each for each in side if each in self._failures]:
                    yield failing[len(failing) // 2]


def _point(report: Report) -> Point:
    answers = tuple(verdict.result.satisfied for verdict in report.verdicts)
    return Point(report.status, answers, report.reason)
