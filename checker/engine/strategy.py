"""How one search goes about its problem."""

from dataclasses import dataclass
from typing import Any

import numba
import numpy as np

from checker.engine.kernels import store
from checker.engine.kernels.layout import NONE
from checker.engine.kernels.struct import Array
from checker.engine.tables import Compiled
from checker.options import Options, Tuning

_ORDERS = {
    None: store.COVERING_FIRST,
    "bfs": store.BREADTH_FIRST,
    "calm": store.CALM_FIRST,
    "dfs": store.DEPTH_FIRST,
    "random": store.RANDOM,
    "stroll": store.STROLL,
}
_MOST_THREADS_BY_DEFAULT = 8
_BITSTATE_BYTES = 2**25
_FORGETFUL = {Tuning.LOOP_ENTRIES, Tuning.COVERING_SET}
_FOR_ANY_SEARCH = {Tuning.MINIMAL, Tuning.NO_SHARING, Tuning.ALL_CLOCKS}


@dataclass(frozen=True)
class Strategy:
    """`patience` is how many silent steps come before an idle cycle is folded; None never folds.
    `merges` joins zones that touch, which over-approximates; `unites` those whose union is a zone.
    A search that merges may also guess where a cycle leads, if it `accelerates`.

    The order "calm" puts off the edges that nothing forces, and so finds runs with few inputs.
    A "stroll" does that in a random order.

    The other fields are described in `kernels.store.Store`.
    """

    order: str | None = None
    patience: int | None = None
    expand_covered: bool = False
    confined: bool = False
    covers_in_region: bool = False
    merges: bool = False
    accelerates: bool = False
    unites: bool = True
    mirrors: bool = True
    trail: Array | None = None
    recall: int = 2**31
    seed: int = 0


def _is_special(compiled: Compiled, strategy: Strategy) -> bool:
    """Cycles, scripts, simulations and shortest traces need every node as it was found."""
    problem = compiled.problem
    guided = problem.script_length or problem.duration
    return bool(problem.region is not None or guided or strategy.expand_covered)


def tuning_for(compiled: Compiled, strategy: Strategy, options: Options) -> frozenset[Tuning]:
    if _is_special(compiled, strategy) or strategy.merges or strategy.trail is not None:
        return options.tuning & _FOR_ANY_SEARCH | {Tuning.NO_UNIONS}
    if Tuning.BITSTATE in options.tuning:
        return options.tuning & _FOR_ANY_SEARCH | {Tuning.BITSTATE, Tuning.NO_UNIONS}
    is_deep = _ORDERS[strategy.order] >= store.DEPTH_FIRST
    if not strategy.unites or is_deep or options.tuning & _FORGETFUL:
        return options.tuning | {Tuning.NO_UNIONS}
    return options.tuning


def threads_for(compiled: Compiled, strategy: Strategy, options: Options) -> int:
    """Threads change the order, so by default they are used only if none is asked for."""
    needs_one = compiled.problem.script_length or strategy.expand_covered
    if (
        needs_one
        or (strategy.covers_in_region and strategy.merges)
        or Tuning.BITSTATE in options.tuning
    ):
        return 1
    cores: int = numba.config.NUMBA_DEFAULT_NUM_THREADS
    return options.workers or (1 if strategy.order else min(cores, _MOST_THREADS_BY_DEFAULT))


def store_settings(
    compiled: Compiled, strategy: Strategy, tuning: frozenset[Tuning]
) -> dict[str, Any]:
    merging = store.NOTHING if Tuning.NO_UNIONS in tuning else store.UNIONS
    if strategy.merges or Tuning.CONVEX_HULL in tuning:
        merging = store.NEIGHBOURS if strategy.merges else store.EVERYTHING
    mirrors = strategy.mirrors and not _is_special(compiled, strategy)
    folds = strategy.patience is not None and compiled.problem.network.pace is not None
    return {
        "order": _ORDERS[strategy.order],
        "patience": strategy.patience if folds else NONE,
        "expand_covered": strategy.expand_covered,
        "confined": strategy.confined,
        "covers_in_region": strategy.covers_in_region,
        "recall": strategy.recall,
        "mirrors": mirrors and len(compiled.tables.groups) > 0,
        "trail": np.zeros((0, 0)) if strategy.trail is None else strategy.trail,
        "merging": merging,
        "batches": not tuning & {*_FORGETFUL, Tuning.BITSTATE},
        "accelerates": strategy.accelerates,
        "keeps_zones": merging > store.UNIONS,
        "keeps_parents": strategy.accelerates
        or bool(compiled.tables.consults_zone or compiled.problem.duration),
        "forgets": bool(tuning & _FORGETFUL) and merging == store.NOTHING,
        "minimal": Tuning.MINIMAL in tuning,
        "seen": np.zeros(_BITSTATE_BYTES * (Tuning.BITSTATE in tuning), np.uint8),
    }
