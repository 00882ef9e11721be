"""Checks on a Dask cluster, whose scheduler hands those of a lost worker to another."""

import logging
import threading
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

import distributed

from checker.source import error
from nqc2ta.jobs.failures import reporting_failures
from nqc2ta.jobs.parallel.task import CRASHED, Task
from nqc2ta.report import Report, Status

CONNECT_SECONDS = 10
_IN_FLIGHT = 2000
_one_at_a_time = threading.Lock()  # a worker's threads would share the parsers


def on_cluster(tasks: Sequence[Task], address: str) -> Generator[tuple[int, Report], None, None]:
    waiting = iter(enumerate(tasks))
    numbers = {}
    with _without_tracebacks(), _connect(address) as client:
        running = distributed.as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for number, task in islice(waiting, count):
                future = client.submit(_run, task, pure=False)
                numbers[future.key] = number
                running.add(future)

        submit(_IN_FLIGHT)
        for future in running:
            yield numbers.pop(future.key), reporting_failures(partial(_result, future))
            if client.status == "running":
                submit(1)


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask logs one if the scheduler goes away. The report says what that has cost."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    logger = logging.getLogger("distributed.client")
    logger.addFilter(is_plain)
    try:
        yield
    finally:
        logger.removeFilter(is_plain)


def _connect(address: str) -> Any:
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as failure:
        hint = "give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786"
        raise error("--scheduler", f"cannot reach '{address}': {failure}", hint) from None


def _run(task: Task) -> Report:
    with _one_at_a_time:
        return task.run()


def _result(future: Any) -> Report:
    try:
        report: Report = future.result()
    except distributed.KilledWorker:
        return CRASHED
    except CancelledError:
        return Report.failed(Status.UNDECIDED, "the cluster gave up this check")
    return report
