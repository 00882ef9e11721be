"""How a check is to be run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from checker.model.reductions import Reduction
from checker.model.results import Stats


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
    order: Literal["bfs", "dfs", "random"] | None = None
    trace: Literal["some", "shortest", "fastest"] = "some"
    timeout: float | None = None
    memory: int | None = None
    on_progress: Callable[[Stats], None] | None = None
    on_compile: Callable[[], None] | None = None
