"""A report as lines for people to read."""

from collections.abc import Iterator

from checker.source import Span
from nqc2ta.report import Report, Setting, Verdict
from nqc2ta.report.lines import Line, excerpt, labelled
from nqc2ta.report.story_text import story_lines

VERDICTS = {
    True: ("satisfied", "green"),
    False: ("NOT SATISFIED", "red"),
    None: ("undecided", "yellow"),
}


def report_lines(report: Report) -> Iterator[Line]:
    setting = report.setting
    if setting is None:
        return
    yield from map(Line, (report.listing or "").splitlines())
    yield from (Line(f"wrote {path}") for path in report.written)
    yield from labelled("note:", setting.remarks)
    if not (report.simulation or report.verdicts):
        return
    yield Line(_heading(setting))
    yield Line()
    repeats = []
    if report.simulation:
        yield from story_lines(report.simulation.story, setting.unit)
        yield Line()
        repeats.append(report.simulation.repeat)
    for verdict in report.verdicts:
        yield from _verdict(verdict, setting.unit)
        yield Line()
        if verdict.result.satisfied is False:
            repeats.append(verdict.repeat)
    yield from labelled("assumed:", report.assumptions)
    yield from (Line(f"repeat:  {command}") for command in repeats)


def fault_lines(report: Report) -> Iterator[Line]:
    for fault in report.faults:
        diagnostic = fault.diagnostic
        yield Line(f"{diagnostic.where or 'nqc2ta'}: error: {diagnostic.message}", "red")
        if isinstance(diagnostic.where, Span):
            yield from excerpt(diagnostic.where)
        for number, line in enumerate((diagnostic.hint or "").splitlines()):
            yield Line(f"    {line}" if number else f"  hint: {line}")
        if fault.story and report.setting:
            yield Line()
            yield from story_lines(fault.story, report.setting.unit)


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
        yield from story_lines(verdict.story, unit)
        yield Line()
    yield Line(f"  {verdict.explanation[:1].upper()}{verdict.explanation[1:]}.")
