"""What the command shows while it works."""

import sys
import time
from typing import TYPE_CHECKING, Self, TextIO

from checker.model.results import Stats

if TYPE_CHECKING:
    from rich.status import Status

PATIENCE_SECONDS = 2
COMPILING = "nqc2ta: compiling the search engine. This takes a while, but only the first time."


def announce_compiling() -> None:
    print(COMPILING, file=sys.stderr, flush=True)


class Progress:
    """A line on a terminal that counts states or checks, and then vanishes."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._started = time.monotonic()
        self._status: Status | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._status:
            self._status.stop()

    def searching(self, stats: Stats) -> None:
        elapsed = time.monotonic() - self._started
        if elapsed >= PATIENCE_SECONDS:
            self._show(f"searching: {stats.stored:,} states in {elapsed:.0f} s (Ctrl-C gives up)")

    def finished(self, count: int, total: int) -> None:
        self._show(f"checked {count:,} of {total:,} (Ctrl-C stops, and keeps those)")

    def _show(self, text: str) -> None:
        if not self._stream.isatty():
            return
        if self._status is None:
            from rich.console import Console

            self._status = Console(file=self._stream).status(text, spinner="line")
            self._status.start()
        self._status.update(text)
