"""One check, as it is sent to another process."""

from dataclasses import dataclass

from checker.source import Files, remembering
from nqc2ta.jobs.failures import reporting_failures
from nqc2ta.jobs.request import Request
from nqc2ta.jobs.single import perform
from nqc2ta.report import Report, Status

CRASHED = Report.failed(Status.UNDECIDED, "the process of this check died, perhaps out of memory")


@dataclass(frozen=True)
class Task:
    """It carries the `files` that it reads, so the process needs no access to them."""

    request: Request
    files: Files

    def run(self) -> Report:
        files = dict(self.files)
        with remembering(files):
            return reporting_failures(lambda: perform(self.request, files))
