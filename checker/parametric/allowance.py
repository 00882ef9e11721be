"""The time and memory that an analysis may take, over all of its searches."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import checker
from checker.engine.budget import Budget, LimitReached
from checker.model.results import Result, Stats
from checker.options import Options
from checker.parametric.instances import Question
from checker.parametric.search import Search

DEFAULT_SECONDS = 100  # for each query: a symbolic search need not end
_NODE_BYTES = 4000
_BETWEEN_REPORTS = 0.1  # seconds


class Allowance:
    def __init__(self, options: Options) -> None:
        self.seconds = max(round(options.timeout or DEFAULT_SECONDS, 1), 0.1)
        self.options = options
        self.searches: list[Search] = []
        self._began, self._budget = time.monotonic(), Budget(replace(options, timeout=None))
        self._of_engine, self._next_report = Stats(), 0.0

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    @property
    def stats(self) -> Stats:
        total = sum((search.stats for search in self.searches), self._of_engine)
        return replace(total, search_seconds=self.elapsed)

    @contextmanager
    def share(self, part: float) -> Iterator[None]:
        """Meanwhile, the time ends when this part of it has gone."""
        whole, self.seconds = self.seconds, part * self.seconds
        try:
            yield
        finally:
            self.seconds = whole

    def spend(self) -> None:
        """Raises `LimitReached` when nothing is left."""
        now = self.elapsed
        if now > self.seconds:
            raise LimitReached(f"the time limit of {self.seconds:g} s was reached")
        if now > self._next_report:
            self._next_report = now + _BETWEEN_REPORTS
            stored = sum(search.stats.stored for search in self.searches)
            self._budget.spend(self.stats, stored * _NODE_BYTES)

    def warm_up(self) -> None:
        """The time that the engine takes to compile, on its first run ever, does not count."""
        from checker.engine.warm_up import warm_up

        began = time.monotonic()
        warm_up(self.options.on_compile)
        self._began += time.monotonic() - began

    def check(self, question: Question, most_seconds: float = math.inf) -> Result:
        """Asks the engine."""
        seconds = max(min(most_seconds, self.seconds - self.elapsed), 0.05)
        options = replace(self.options, timeout=seconds)
        (result,) = checker.check(question.network, [question.query], options, question.world)
        self._of_engine += result.stats
        if "interrupted" in (result.reason or ""):
            raise KeyboardInterrupt
        return result
