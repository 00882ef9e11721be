"""Sizes past which a program is refused. An RCX has room for about 6,000 bytes of code."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from checker.source import Span, error

MAX_CHARACTERS = 1_000_000  # in the program and its includes
MAX_TOKENS = 200_000  # read from files and produced by macros
MAX_INLINED_NODES = 100_000  # statements and terms, once every function call is expanded
MAX_NESTING = 500  # statements, calls and operators inside one another
MAX_INCLUDE_DEPTH = 15  # this and the next are nqc's own, which ignores an #include beyond them
MAX_INCLUDES = 250
MAX_ROUTINE_BYTES = 32_767  # the reach of the longest jump

_FRAMES_PER_LEVEL = 12  # Python frames for one level of a statement and one of an expression


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """So that `MAX_NESTING` is the limit that a program meets, and not Python's."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(usual + _FRAMES_PER_LEVEL * MAX_NESTING)
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)


def check_nesting(depth: int, span: Span) -> None:
    if depth > MAX_NESTING:
        raise error(span, f"the program is nested more than {MAX_NESTING} levels deep")


class Budget:
    """Counts things that a short program can multiply without end."""

    def __init__(self, limit: int, what: str) -> None:
        self._left = limit
        self._message = f"the program has more than {limit:,} {what}"

    def spend(self, span: Span | str, amount: int = 1) -> None:
        self._left -= amount
        if self._left < 0:
            raise error(span, self._message)
