"""Shares effort among several ways to an answer, since none can tell which will be quickest."""

from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
Work = Generator[None, None, T]  # pauses whenever it has spent a little effort


def finish(work: Work[T]) -> T:
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: T = end.value
            return result


class Race:
    """Each step goes to the work that has spent least. Work may enter while the race is on."""

    def __init__(self, effort: Callable[[], int]) -> None:
        self._effort = effort
        self._spent: dict[Work[Any], int] = {}
        self._handicaps: dict[Work[Any], tuple[int, int]] = {}  # from when on, and how large
        self._running: Work[Any] | None = None
        self._now = 0  # what that work has spent

    def enter(self, work: Work[Any], lead: int = 0, handicap: int = 1) -> None:
        """With a `lead` it spends that much before the others go on, and if negative they do.
        After that and its first step, its effort counts `handicap` times."""
        self._handicaps[work] = self._now - min(lead, 0), handicap
        self._spent[work] = self._now - lead

    def leave(self, work: Work[Any]) -> None:
        self._spent.pop(work, None)
        self._handicaps.pop(work, None)

    def hold_back(self, lag: int) -> None:
        """Ends the lead of the work in progress, and gives the others one."""
        others = (spent for work, spent in self._spent.items() if work is not self._running)
        self._now = max(self._now, min(others, default=self._now)) + lag

    def __iter__(self) -> Iterator[Any]:
        """For each step None, or what a work returns as it ends."""
        while self._spent:
            work = self._running = min(self._spent, key=self._spent.__getitem__)
            self._now, before, result = self._spent[work], self._effort(), None
            try:
                next(work)
                since, handicap = self._handicaps[work]
                cost = max(self._effort() - before, 1) * (handicap if self._now > since else 1)
                self._spent[work] = self._now + cost
            except StopIteration as end:
                self.leave(work)
                result = end.value
            yield result
