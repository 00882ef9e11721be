"""What the command shows while it works."""

import time
from typing import TYPE_CHECKING, Self, TextIO

from checker.model.results import Stats

if TYPE_CHECKING:
    from rich.status import Status

PATIENCE_SECONDS = 2
COMPILING = "nqc2ta: compiling the search engine. This takes a while, but only the first time."


class Progress:
    """A line on a terminal that counts states and then vanishes. Quick checks never show it."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._started = time.monotonic()
        self._status: Status | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._status:
            self._status.stop()

    def compiling(self) -> None:
        print(COMPILING, file=self._stream, flush=True)

    def searching(self, stats: Stats) -> None:
        elapsed = time.monotonic() - self._started
        if elapsed < PATIENCE_SECONDS or not self._stream.isatty():
            return
        text = f"searching: {stats.stored:,} states in {elapsed:.0f} s (Ctrl-C gives up)"
        if self._status is None:
            from rich.console import Console

            self._status = Console(file=self._stream).status(text)
            self._status.start()
        self._status.update(text)
