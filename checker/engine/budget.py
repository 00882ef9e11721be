"""The time and memory that a check may use."""

import time
from typing import Protocol
from weakref import WeakKeyDictionary

from checker.model.results import Stats
from checker.options import Options


class LimitReached(Exception):
    """The message says which, as the reason for an undecided result."""


class Holder(Protocol):
    @property
    def bytes_held(self) -> int: ...


class Budget:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.spent = Stats()  # by all searches, which may take turns
        self._held: WeakKeyDictionary[Holder, int] = WeakKeyDictionary()
        self._start = time.monotonic()

    def check(self, holder: Holder) -> None:
        """Called between slices of a search. What other searches still hold counts too."""
        self._held[holder] = holder.bytes_held
        timeout, memory = self.options.timeout, self.options.memory
        if timeout is not None and time.monotonic() - self._start > timeout:
            raise LimitReached(f"the time limit of {timeout:g} s was reached")
        # An array is held twice while it grows.
        if memory is not None and sum(self._held.values()) * 3 // 2 > memory:
            raise LimitReached(f"the memory limit of {memory / 10**6:g} MB was reached")
        if self.options.on_progress:
            self.options.on_progress(self.spent)
