"""The reports of a class as one table, with a row for each program and a column for a property."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from nqc2ta.report import Report, Setting, Status, Submission, Verdict
from nqc2ta.report.explain import decimal
from nqc2ta.report.findings_text import headline
from nqc2ta.report.lines import COLOURS, Line, columns, counted, labelled, printable, status_word

_CELLS = {True: "yes", False: "NO", None: "?"}


def class_lines(submissions: Sequence[Submission]) -> Iterator[Line]:
    reports = [each.report for each in submissions]
    queries = queries_of(reports)
    settings = [report.setting for report in reports if report.setting]
    alike = len({setting.world for setting in settings}) == 1
    yield Line(f"{counted(len(reports), 'file')} {_circumstances(settings, alike)}")
    yield Line()
    yield from (Line(f"  [{number}] {query}") for number, query in enumerate(queries, start=1))
    yield from [Line()] * bool(queries)

    rows = [["file", "verdict", *(f"[{number + 1}]" for number in range(len(queries)))]]
    for each in submissions:
        report = each.report
        cells = [cell_text(verdict, report) for verdict in verdicts_for(report, queries)]
        world = report.setting.world if report.setting and not alike else None
        notes = [*fault_codes(report), *[f"in the world {world}"] * bool(world)]
        rows.append([str(each.file), status_word(report.status), *cells, ", ".join(notes)])
    colours = [None, *(COLOURS[report.status] for report in reports)]
    yield from map(Line, (f"  {text}" for text in columns(rows)), colours)
    yield Line()

    diagnostics = [Line(text) for each in submissions for text in diagnostics_of(each)]
    yield from [*diagnostics, Line()] * bool(diagnostics)
    counts = sorted(Counter(report.status for report in reports).items())
    yield Line(", ".join(f"{count} {status.words}" for status, count in counts))
    yield from labelled("assumed:", _assumptions(reports))
    repeats = (v.repeat for each in reports for v in each.verdicts if v.result.satisfied is False)
    if repeat := next(repeats, None):
        yield Line(f"a file alone shows why it fails:  {repeat}")


def _circumstances(settings: Sequence[Setting], alike: bool) -> str:
    for setting in settings:
        if setting.firmware:
            return setting.circumstances if alike else f"on firmware {setting.firmware}"
    return ""


def _assumptions(reports: Sequence[Report]) -> Iterator[str]:
    stated = [report.assumptions for report in reports if report.assumptions]
    for text, count in Counter(chain(*stated)).most_common():
        yield text if count == len(stated) else f"{text} (for {count} of them)"


def as_csv(report: Report) -> str:
    rows = _sweep_rows(report) if report.sweep else _class_rows(report.by_file)
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _class_rows(submissions: Sequence[Submission]) -> Iterator[list[str | int]]:
    reports = [each.report for each in submissions]
    queries = queries_of(reports)
    timed = queries_of(reports, timed=True)
    yield ["file", "verdict", *queries, *(f"worst: {each}" for each in timed), "findings", "notes"]
    for each in submissions:
        report = each.report
        answers = (_word(v.result.satisfied) if v else "" for v in verdicts_for(report, queries))
        worst = (v.result.worst if v else None for v in verdicts_for(report, timed))
        yield [
            *(str(each.file), report.status.words, *answers),
            *("" if time is None else decimal(time) for time in worst),
            *(" ".join(fault_codes(report)), "; ".join(diagnostics_of(each))),
        ]


def _sweep_rows(report: Report) -> Iterator[list[str | int]]:
    assert report.sweep
    sweep = report.sweep
    yield [*sweep.grid.names, "verdict", *sweep.queries, "notes"]
    for values, point in sweep.points.items():
        answers = list(map(_word, point.answers)) or [""] * len(sweep.queries)
        yield [*values, point.status.words, *answers, point.reason]


def _inert(cell: str | int) -> str | int:
    """A spreadsheet would run a text that starts like a formula."""
    if isinstance(cell, int):
        return cell
    return printable(f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell)


def _word(satisfied: bool | None) -> str:
    return Status.of(satisfied).words


def queries_of(reports: Sequence[Report], *, timed: bool = False) -> list[str]:
    verdicts = (verdict for report in reports for verdict in report.verdicts)
    return list(dict.fromkeys(each.query for each in verdicts if each.is_timed or not timed))


def verdicts_for(report: Report, queries: Sequence[str]) -> Iterator[Verdict | None]:
    return map({verdict.query: verdict for verdict in report.verdicts}.get, queries)


def cell_text(verdict: Verdict | None, report: Report) -> str:
    if verdict is None or report.setting is None:
        return "-"
    result = verdict.result
    if result.satisfied and result.worst is not None:
        return f"yes, {decimal(result.worst)} {report.setting.unit}".strip()
    if result.satisfied and result.values:
        return ", ".join("none" if each is None else decimal(each) for each in result.values)
    return _CELLS[result.satisfied]


def fault_codes(report: Report) -> list[str]:
    findings = report.inspection.findings if report.inspection else ()
    return list(dict.fromkeys(finding.code for finding in findings if finding.is_fault))


def diagnostics_of(submission: Submission) -> Iterator[str]:
    """Each starts with file:line:column where there is one, and else with the submission."""
    report, file = submission.report, str(submission.file)
    for fault in report.faults:
        where, message = str(fault.diagnostic.where or file), fault.diagnostic.message
        kind = "undecided" if fault.status is Status.UNDECIDED else "error"
        yield f"{where}: {kind}: {message}" + ("" if where.startswith(file) else f" (for {file})")
    if report.inspection:
        yield from (headline(each) for each in report.inspection.findings if each.is_fault)
    if report.status is Status.UNDECIDED and not report.faults:
        yield f"{file}: undecided: {report.reason}"
