"""The time and memory that a check may use."""

import time
from weakref import WeakKeyDictionary

from checker.model.results import Stats
from checker.options import Options


class LimitReached(Exception):
    """The message says which, as the reason for an undecided result."""


class Budget:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.spent = Stats()  # by all searches, which may take turns
        self._held: WeakKeyDictionary[object, int] = WeakKeyDictionary()
        self._start = time.monotonic()

    def held_by_all(self, holder: object, bytes_held: int) -> int:
        """With what other searches still hold."""
        self._held[holder] = bytes_held
        return sum(self._held.values())

    def spend(self, stats: Stats, bytes_held: int) -> None:
        """Called between slices of a search."""
        timeout, memory = self.options.timeout, self.options.memory
        if timeout is not None and time.monotonic() - self._start > timeout:
            raise LimitReached(f"the time limit of {timeout:g} s was reached")
        # An array is held twice while it grows.
        if memory is not None and bytes_held * 3 // 2 > memory:
            raise LimitReached(f"the memory limit of {memory / 10**6:g} MB was reached")
        if self.options.on_progress:
            self.options.on_progress(stats)
