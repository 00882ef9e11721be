"""Whatever goes wrong in a job, as a report."""

import os
from collections.abc import Callable

from checker.engine.budget import LimitReached
from checker.source import InputError
from nqc2ta.report import Fault, Report, Status


def reporting_failures(job: Callable[[], Report]) -> Report:
    try:
        return job()
    except InputError as failure:
        return Report(faults=tuple(map(Fault, failure.diagnostics)))
    except LimitReached as limit:
        return Report.failed(Status.UNDECIDED, str(limit))
    except MemoryError:
        return Report.failed(Status.UNDECIDED, "the machine ran out of memory")
    except Exception as failure:
        if os.environ.get("NQC2TA_TRACEBACK"):
            raise
        hint = "this is a bug in nqc2ta; set NQC2TA_TRACEBACK=1 to see where"
        return Report.failed(Status.INTERNAL_FAULT, f"internal fault: {failure!r}", hint)
