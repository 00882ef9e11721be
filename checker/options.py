"""How a check is to be run."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Literal

from checker.model.reductions import Reduction
from checker.model.results import Stats


class Tuning(Enum):
    """Departures from the engine's defaults. The last two are approximations."""

    MINIMAL = "minimal"
    NO_SHARING = "no-sharing"
    ALL_CLOCKS = "all-clocks"
    NO_UNIONS = "no-unions"
    LOOP_ENTRIES = "loop-entries"
    COVERING_SET = "covering-set"
    CONVEX_HULL = "convex-hull"
    BITSTATE = "bitstate"


@dataclass(frozen=True)
class Options:
    """`timeout` is in seconds and `memory` in bytes, both for the whole check.

    `reductions` are those that `reduce` may use, and `observer` names a process for observer
    slicing to follow. `workers` is the number of threads in a search: by default one per core, once
    the search proves large.

    `on_progress` is called several times a second during a search. `on_compile` is called before
    the engine compiles its kernels, which it does once per installation.
    """

    reduce: bool = True
    reductions: frozenset[Reduction] = frozenset(Reduction)
    observer: str | None = None
    workers: int | None = None
    tuning: frozenset[Tuning] = frozenset()
    order: Literal["bfs", "dfs", "random"] | None = None
    trace: Literal["some", "shortest", "fastest"] = "some"
    timeout: float | None = None
    memory: int | None = None
    on_progress: Callable[[Stats], None] | None = None
    on_compile: Callable[[], None] | None = None
