"""How a check is to be run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from checker.model.results import Stats


@dataclass(frozen=True)
class Options:
    """`timeout` is in seconds and `memory` in bytes, both for the whole check.

    `on_progress` is called several times a second during a search. `on_compile` is called before
    the engine compiles its kernels, which it does once per installation.
    """

    reduce: bool = True
    order: Literal["bfs", "dfs", "random"] | None = None
    trace: Literal["some", "shortest", "fastest"] = "some"
    timeout: float | None = None
    memory: int | None = None
    on_progress: Callable[[Stats], None] | None = None
    on_compile: Callable[[], None] | None = None
