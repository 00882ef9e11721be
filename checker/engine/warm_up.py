"""Compiles every kernel at once, so that only the first run ever has to wait."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

import numba
import numpy as np
from numba.core import event

from checker.engine.kernels import explore, graphs, paths, store
from checker.engine.kernels.disk_cache import cache_folder
from checker.engine.kernels.layout import BOUND, Tables, Work
from checker.engine.kernels.letters import Box, Mail

_IN_EVERY_SEARCH = 2  # of the entries. The others are loaded when they are needed.


class _Announcer(event.Listener):  # type: ignore[misc]
    def __init__(self, announce: Callable[[], None] | None) -> None:
        self.compiled = False
        self._announce = announce

    def on_start(self, _: Any) -> None:
        if self._announce and not self.compiled:
            self._announce()
        self.compiled = True

    def on_end(self, _: Any) -> None:
        pass


def warm_up(announce: Callable[[], None] | None) -> None:
    """`announce` is called first if the kernels are not on disk yet. Of several processes that
    start at once, one compiles them and the others wait."""
    ready = cache_folder() / "ready"
    if os.path.exists(ready):  # noqa: PTH110 (it is false, too, if the folder is forbidden)
        _compile_all(announce)
        return
    from filelock import FileLock

    with ExitStack() as turn:
        with suppress(OSError):
            turn.enter_context(FileLock(cache_folder() / "lock"))
        _compile_all(announce)
        with suppress(OSError):
            ready.touch()


def _compile_all(announce: Callable[[], None] | None) -> None:
    short, long = np.zeros(0, np.int32), np.zeros(0, np.int64)
    examples: list[tuple[Any, ...]] = [
        (explore.explore, Tables(), Work(), store.Store(), Mail(), Box(), 0),
        (store.rehash, store.Store(), 0, 0),
        (store.find_owners, store.Store(), short),
        (paths.ancestry, store.Store(), 0, short),
        (paths.replay, Tables(), Work(), store.Store(), paths.Walk()),
        (paths.push_later, np.zeros(0, BOUND), long, 0),
        (graphs.group_by_source, short, long, long),
        (graphs.find_components, long, short, short, np.zeros((0, 0), np.int32)),
        (graphs.spread, long, short, short, 0, long),
    ]
    announcer = _Announcer(announce)
    with event.install_listener("numba:compile", announcer):
        for position, (entry, *arguments) in enumerate(examples, 1):
            entry.compile(tuple(map(numba.typeof, arguments)))
            if position >= _IN_EVERY_SEARCH and not announcer.compiled:
                return
