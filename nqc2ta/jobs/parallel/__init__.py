"""Many checks at once, on this machine's cores or on a Dask cluster."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace

from checker import extras
from checker.source import Files
from nqc2ta.jobs.parallel.task import Task
from nqc2ta.jobs.request import Request
from nqc2ta.jobs.subject import inspects
from nqc2ta.report import Report

TIMEOUT_SECONDS = 60.0  # for each check by default, so that a slow one cannot starve the rest


def share_out(
    whole: Request, parts: Sequence[tuple[Request, Files]]
) -> Generator[tuple[int, Report], None, None]:
    """Yields the number and the report of each part as it finishes. Closing ends the others."""
    tasks = [Task(_portable(part), files) for part, files in parts]
    if whole.scheduler:
        extras.require("distributed", extra="dask")
        from nqc2ta.jobs.parallel.cluster import on_cluster

        finished = on_cluster(tasks, whole.scheduler)
    else:
        from nqc2ta.jobs.parallel.processes import in_processes

        finished = in_processes(tasks, whole.jobs, whole.options.on_compile)
    tell = whole.on_finished or (lambda *_: None)
    tell(0, len(tasks))
    with closing(finished):
        for count, each in enumerate(finished, start=1):
            yield each
            tell(count, len(tasks))


def _portable(request: Request) -> Request:
    """The built-in checks limit their own effort, so they get no default timeout."""
    options = replace(
        request.options,
        timeout=request.options.timeout or (None if inspects(request) else TIMEOUT_SECONDS),
        workers=request.options.workers or 1,
        on_progress=None,
        on_compile=None,
    )
    return replace(request, options=options, on_finished=None)
