"""Checks in processes of their own, so that one which crashes or hangs takes no other with it."""

import gc
import math
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from multiprocessing import resource_tracker

import loky
import psutil

from nqc2ta.jobs.checking import with_memory_limit
from nqc2ta.jobs.failures import reporting_failures
from nqc2ta.jobs.parallel.task import CRASHED, Task
from nqc2ta.report import Report, Status

GRACE_SECONDS = 10.0  # past a check's own timeout, which covers only its searches
LONGEST_INSPECTION_SECONDS = 300.0
_POLL_SECONDS = 0.2
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONFAULTHANDLER": ""}


def in_processes(
    tasks: Sequence[Task], jobs: int | None, on_compile: Callable[[], None] | None
) -> Generator[tuple[int, Report], None, None]:
    waiting = deque(enumerate(tasks))
    count = min(jobs or loky.cpu_count(), len(tasks))
    workers = [_Worker(count, on_compile) for _ in range(count)]
    try:
        while waiting or any(worker.future for worker in workers):
            for worker in workers:
                if waiting and not worker.future:
                    worker.start(*waiting.popleft())
            futures = [worker.future for worker in workers if worker.future]
            wait(futures, _POLL_SECONDS, FIRST_COMPLETED)
            yield from filter(None, (worker.collect() for worker in workers))
    finally:
        for worker in workers:
            worker.kill()


class _Worker:
    """A pool of one process: the death of one in a larger pool would break all its tasks."""

    def __init__(self, peers: int, on_compile: Callable[[], None] | None) -> None:
        self.future: Future[Report] | None = None
        self._peers = peers
        self._on_compile = on_compile
        self._pool: loky.ProcessPoolExecutor | None = None

    def start(self, number: int, task: Task) -> None:
        options = with_memory_limit(task.request.options, self._peers)
        task = replace(task, request=replace(task.request, options=options))
        self._number, self._deadline = number, math.inf
        self._patience = (options.timeout or LONGEST_INSPECTION_SECONDS) + GRACE_SECONDS
        try:
            if self._pool is None:
                self._pool = loky.ProcessPoolExecutor(
                    1, initializer=_serve, initargs=(os.getpid(),), env=_ENVIRONMENT
                )
                with _ctrl_c_held():
                    self._ready = self._pool.submit(_prepare, self._on_compile)
            self.future = self._pool.submit(_run, task)
        except loky.BrokenProcessPool as failure:
            self.future = Future()
            self.future.set_exception(failure)

    def collect(self) -> tuple[int, Report] | None:
        """The task's number and report, once it has ended or is overdue."""
        future = self.future
        if future is None:
            return None
        if not future.done():
            if self._ready.done():  # compiling the engine is on nobody's time
                self._deadline = min(self._deadline, time.monotonic() + self._patience)
            if time.monotonic() < self._deadline:
                return None
            self.kill()
            report = Report.failed(Status.UNDECIDED, f"stopped after {self._patience:g} s")
        elif isinstance(future.exception(), loky.BrokenProcessPool):
            self.kill()
            report = CRASHED
        else:
            report = reporting_failures(future.result)
        self.future = None
        return self._number, report

    def kill(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        self._pool = None


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A process started meanwhile inherits this, and so cannot be interrupted as it starts up."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it later would let the signal through
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
    """Ctrl-C is for the parent to handle. Collecting garbage often would slow numba's import."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(1_000_000)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _prepare(on_compile: Callable[[], None] | None) -> None:
    from checker.engine.warm_up import warm_up

    warm_up(on_compile)
    gc.freeze()


def _run(task: Task) -> Report:
    gc.collect(1)  # what the last task has left may be few objects, but large ones
    return task.run()


def _end_with(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    psutil.Process().kill()
