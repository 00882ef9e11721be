"""The time that an analysis may take, which it shares out among its searches."""

import time
from dataclasses import replace

import checker
from checker.engine.budget import Budget
from checker.model.results import Result, Stats
from checker.options import Options
from checker.parametric.instances import Question

DEFAULT_SECONDS = 100  # for each query: a symbolic search need not end


class Allowance:
    """`stats` adds up the searches that have ended."""

    def __init__(self, options: Options) -> None:
        self.stats = Stats()
        seconds = round(options.timeout or DEFAULT_SECONDS, 1) or 0.1
        self.options = replace(options, timeout=seconds)
        self._end = time.monotonic() + seconds
        self._whole = Budget(self.options)

    @property
    def seconds_left(self) -> float:
        return max(self._end - time.monotonic(), 0.001)

    def spend(self) -> None:
        self._whole.spend(self.stats, 0)

    def share(self, fraction: float) -> Options:
        return replace(self.options, timeout=self.seconds_left * fraction)

    def check(self, question: Question, fraction: float) -> Result:
        """Asks the engine."""
        options = self.share(fraction)
        (result,) = checker.check(question.network, [question.query], options, question.world)
        self.stats += result.stats
        if "interrupted" in (result.reason or ""):
            raise KeyboardInterrupt
        return result
