"""Asking the model checker, within an effort that is counted in states and not in seconds."""

import time
from collections.abc import Sequence
from dataclasses import replace

import checker
from checker.engine.budget import LimitReached
from checker.model.network import Process
from checker.model.results import Result, Stats
from checker.options import Options
from nqc2ta.extract import Extraction

STATES_PER_SEARCH, STATES_IN_ALL = 250_000, 600_000
PROCESSOR_SECONDS = 5.5  # only for a slow machine, or for states that are unusually dear
TOO_MANY = "the program has too many runs for a quick check (--timeout 60 searches for a minute)"


class Effort:
    """A timeout in the options takes the place of both limits."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._visited = 0
        self._started: float | None = None
        self._begun = time.monotonic()

    def check(
        self, model: Extraction, share: float = 1.0, world: Sequence[Process] = ()
    ) -> list[Result]:
        """A search with a `share` below 1 keeps to that even with a timeout."""
        options, last = self._options, 0
        is_open_ended = options.timeout is not None
        most = self._visited + STATES_PER_SEARCH * share

        def spend(stats: Stats) -> None:
            nonlocal last
            # Each rung of a check counts from 0.
            self._visited += stats.visited - (last if stats.visited >= last else 0)
            last = stats.visited
            # Compiling the engine, before the first call, is not the program's fault.
            self._started = self._started or time.process_time()
            is_slow = time.process_time() - self._started > PROCESSOR_SECONDS
            if self._visited > most and (share < 1 or not is_open_ended):
                raise LimitReached(TOO_MANY)
            if (self._visited > STATES_IN_ALL or is_slow) and not is_open_ended:
                raise LimitReached(TOO_MANY)
            if options.on_progress:
                options.on_progress(stats)

        limited = replace(options, on_progress=spend, timeout=self._time_left())
        return checker.check(model.network, model.queries, limited, world)

    def _time_left(self) -> float | None:
        timeout = self._options.timeout
        if timeout is None:
            return None
        return round(max(timeout - (time.monotonic() - self._begun), 0), 1)
