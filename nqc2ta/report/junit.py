"""A report as JUnit XML: a suite for each file, and a case for each property."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from xml.etree import ElementTree

from nqc2ta.report import Report, Status
from nqc2ta.report.lines import printable
from nqc2ta.report.text import fault_lines, report_lines


class _Case(NamedTuple):
    name: str
    report: Report


def as_junit(report: Report) -> str:
    """What is undecided counts as an error, since a skipped test would pass for a success."""
    root = ElementTree.Element("testsuites", name="nqc2ta")
    for submission in report.by_file:
        file = printable(str(submission.file))
        suite = ElementTree.SubElement(root, "testsuite", name=file)
        suite.extend([_element(case, file) for case in _cases(submission.report)])
    for parent in (root, *root):
        for counter, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            parent.set(counter, str(len(parent.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _cases(report: Report) -> Iterator[_Case]:
    blank = Report(report.setting, assumptions=report.assumptions)
    for verdict in report.verdicts:
        yield _Case(verdict.query, replace(blank, verdicts=(verdict,)))
    if report.inspection:
        yield _Case("built-in checks", replace(blank, inspection=report.inspection))
    if report.sweep:
        yield _Case("a setting passes", replace(blank, sweep=report.sweep))
    if report.faults:
        yield _Case("can be checked", replace(blank, faults=report.faults))


def _element(case: _Case, file: str) -> ElementTree.Element:
    report, status = case.report, case.report.status
    seconds = sum(verdict.result.stats.search_seconds for verdict in report.verdicts)
    element = ElementTree.Element(
        "testcase", classname=file, name=printable(case.name), file=file, time=f"{seconds:.3f}"
    )
    if status is not Status.SATISFIED:
        message = report.verdicts[0].explanation if report.verdicts else report.reason
        tag = "failure" if status is Status.NOT_SATISFIED else "error"
        child = ElementTree.SubElement(element, tag, type=status.words, message=printable(message))
        child.text = "\n".join(line.text for line in (*report_lines(report), *fault_lines(report)))
    return element
