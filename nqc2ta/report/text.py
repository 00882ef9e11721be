"""A report as lines for people to read."""

from collections.abc import Iterator, Sequence

from checker.model.reductions import Removal
from checker.source import Span
from nqc2ta.report import Report, Setting, Status, Sweep, Verdict
from nqc2ta.report.findings_text import inspection_lines
from nqc2ta.report.gradebook import class_lines
from nqc2ta.report.grid import point_box
from nqc2ta.report.lines import Line, excerpt, hint_lines, labelled, sentence, status_line
from nqc2ta.report.pulses import pulse_hint
from nqc2ta.report.story_text import story_lines
from nqc2ta.report.sweep_text import sweep_lines

MOST_EDGES = 4


def report_lines(report: Report) -> Iterator[Line]:
    yield from map(Line, (report.listing or "").splitlines())
    if report.submissions:
        yield from class_lines(report.submissions)
    elif report.setting:
        yield from labelled("note:", report.setting.remarks)
        if report.simulation or report.verdicts or report.inspection or report.sweep:
            yield from _answers(report, report.setting)
    yield from (Line(f"wrote {path}") for path in report.written)
    yield from map(Line, report.advice.splitlines())


def fault_lines(report: Report) -> Iterator[Line]:
    for fault in report.faults:
        diagnostic = fault.diagnostic
        yield Line(f"{diagnostic.where or 'nqc2ta'}: error: {diagnostic.message}", "red")
        if isinstance(diagnostic.where, Span):
            yield from excerpt(diagnostic.where)
        yield from hint_lines(diagnostic.hint)
        if fault.story and report.setting:
            yield Line()
            yield from story_lines(fault.story, report.setting.unit)


def _answers(report: Report, setting: Setting) -> Iterator[Line]:
    yield Line(f"{setting.file} {setting.circumstances}")
    yield Line()
    if report.removals is not None:
        yield from _removals(report.removals)
    repeats = []
    if report.simulation:
        yield from story_lines(report.simulation.story, setting.unit)
        yield Line()
        repeats.append(report.simulation.repeat)
    for verdict in report.verdicts:
        yield from _verdict(verdict, setting)
        if verdict.result.satisfied is False:
            repeats.append(verdict.repeat)
    if report.inspection:
        yield from inspection_lines(report.inspection, setting)
    if report.sweep:
        yield from _edges(report.sweep, setting)
        yield from sweep_lines(report.sweep)
    yield from labelled("assumed:", report.assumptions)
    yield from (Line(f"repeat:  {command}") for command in repeats)


def _removals(removals: Sequence[Removal]) -> Iterator[Line]:
    yield Line("Left out of the search:" if removals else "Nothing is left out of the search.")
    for each in removals:
        yield Line(f"{each.span}: {each.what}: {each.why} ({each.reduction.value})")
    yield Line()


def _verdict(verdict: Verdict, setting: Setting) -> Iterator[Line]:
    status, constraint = Status.of(verdict.result.satisfied), verdict.constraint
    if constraint and status is Status.NOT_SATISFIED and constraint.holds != "False":
        yield Line(f"satisfied ONLY FOR SOME VALUES: {verdict.query}", "yellow")
    else:
        yield status_line(status, verdict.query)
    if verdict.story and verdict.detailed:
        yield Line()
        if constraint and constraint.example:
            values = ", ".join(f"{name} = {value}" for name, value in constraint.example.items())
            yield Line(f"  For example, with {values}:")
        yield from story_lines(verdict.story, setting.unit)
        yield Line()
    yield Line(f"  {sentence(verdict.explanation)}")
    yield from (Line(f"  {remark}") for remark in verdict.remarks)
    if verdict.story and verdict.result.satisfied is False:
        yield from hint_lines(pulse_hint(verdict.story, setting))
    yield Line()


def _edges(sweep: Sweep, setting: Setting) -> Iterator[Line]:
    for values, report in list(sweep.edges.items())[:MOST_EDGES]:
        yield Line(f"With {sweep.grid.describe(point_box(values))}:")
        yield Line()
        failed = [each for each in report.verdicts if each.result.satisfied is False]
        for verdict in failed[:1]:
            yield from _verdict(verdict, setting)
            yield Line(f"repeat:  {verdict.repeat}")
        if report.inspection:
            yield from inspection_lines(report.inspection, setting)
        yield from fault_lines(report)
        yield Line()
    if len(sweep.edges) > MOST_EDGES:
        yield Line(f"--json has the failures at {len(sweep.edges) - MOST_EDGES} more edges.")
        yield Line()
