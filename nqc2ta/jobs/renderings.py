"""The files in which a report can be kept."""

from collections.abc import Callable
from pathlib import Path

from nqc2ta.jobs.output import require_suffix
from nqc2ta.jobs.request import Request
from nqc2ta.report import Report
from nqc2ta.report.gradebook import as_csv
from nqc2ta.report.junit import as_junit


def renderings(request: Request) -> dict[Path, Callable[[Report], str]]:
    """The suffix must fit, or `--csv *.nqc` would overwrite the first program."""
    kinds = [
        (request.html, [".html", ".htm"], _as_html),
        (request.csv, [".csv"], as_csv),
        (request.junit, [".xml"], as_junit),
    ]
    for path, suffixes, _ in kinds:
        if path:
            require_suffix(path, suffixes)
    return {path: render for path, _, render in kinds if path}


def _as_html(report: Report) -> str:
    from nqc2ta.report.html import as_html  # slow to import

    return as_html(report)
