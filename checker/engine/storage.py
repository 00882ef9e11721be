"""Grows the arrays that the threads of a search have in common, and deals out ranges of them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from checker.engine import workspace
from checker.engine.budget import LimitReached
from checker.engine.kernels.lanes import LANES
from checker.engine.kernels.layout import NONE, Tables
from checker.engine.kernels.packing import most_blocks
from checker.engine.kernels.pool import FOR_EVER, RECENT, Pool
from checker.engine.kernels.store import PAGE, PAGE_KINDS, Store
from checker.engine.kernels.struct import Struct

_LEAST_RANGE = 2048
_MOST_RECENT = 2**20
_MOST_ROWS = 2**31 - 1


class Storage:
    """`settings` are those of every store."""

    def __init__(self, tables: Tables, settings: Mapping[str, Any], sharing: bool) -> None:
        self.stores: list[Store] = []
        self.tops = {"state_": 0, "node_": 0, "": 0}  # by the prefix of the range's fields
        self._tables, self._settings = tables, settings
        self._most_recent = _MOST_RECENT if sharing else 1
        self._gaps: list[tuple[int, int]] = []  # ranges of states that were left unused
        first = self.add_store()
        first.keys = np.zeros((0, len(tables.initial_key) + 1))
        first.pool.blocks = np.zeros((0, LANES))

    def add_store(self) -> Store:
        pool = Pool()
        pool.enlarge("spare", most_blocks(self._tables.clock_count))
        pool.spare[:] = NONE
        store = Store(pool=pool, current=NONE, retiring=NONE, spare_node=NONE, **self._settings)
        store.thread, store.threads, store.started = len(self.stores), 1, bool(self.stores)
        self.stores.append(store)
        self._spread()
        return store

    @property
    def bytes_held(self) -> int:
        first = self.stores[0]
        rows = {"state_": first.keys, "node_": first.nodes, "": first.pool.blocks}
        common = sum(top * rows[name].strides[0] for name, top in self.tops.items())
        own = [a for s in self.stores for a in (s.ahead.ring, s.behind.ring, s.arcs, s.pool.recent)]
        return int(common + sum(each.nbytes for each in (first.table, first.seen, *own)))

    def make_room(self, store: Store, letters: int, blocks: int) -> None:
        """For admitting so many letters, if the table is then brought up to `table_size`."""
        left = store.state_end, store.state_count
        if self._reserve(store, "state_", letters, "keys") and store.state_count != left[1]:
            self._gaps.append((left[1], left[0]))
        self._reserve(store, "node_", letters, "nodes")
        self._reserve(store.pool, "", blocks, "blocks", "uses")
        workspace.make_room(store, "arcs", store.arc_count + letters)
        for queue in (store.ahead, store.behind):
            if queue.count + letters > len(queue.ring):
                workspace.refill(queue, workspace.waiting_in(queue), letters)
        recent = min(1 << self.tops["node_"].bit_length() >> 2, self._most_recent)
        if len(store.pool.recent) < recent:  # a digest's new row is a copy of its old one
            store.pool.recent = np.resize(store.pool.recent, recent)

    def _reserve(self, holder: Struct, prefix: str, needed: int, *arrays: str) -> bool:
        """Whether that took a new or longer range."""
        count, end = getattr(holder, f"{prefix}count"), getattr(holder, f"{prefix}end")
        if end - count >= needed:
            return False
        start = count if end == self.tops[prefix] else self.tops[prefix]
        top = start + 2 * needed + max(start // (8 * self.stores[0].threads), _LEAST_RANGE)
        if top > _MOST_ROWS // 2:
            raise LimitReached("the search has more states than the engine can number")
        first = self.stores[0].pool if isinstance(holder, Pool) else self.stores[0]
        for name in arrays:
            workspace.make_room(first, name, top + 1)  # lanes may reach past the last block
        self._spread()
        self.tops[prefix] = top
        setattr(holder, f"{prefix}count", start)
        setattr(holder, f"{prefix}end", top)
        return True

    def _spread(self) -> None:
        first = self.stores[0]
        for store in self.stores[1:]:
            store.table, store.keys, store.nodes = first.table, first.keys, first.nodes
            store.pool.blocks, store.pool.uses = first.pool.blocks, first.pool.uses

    def renew_table(self) -> list[tuple[int, int]]:
        """If the table could get too full, replaces it and returns the states to `rehash`."""
        first = self.stores[0]
        needed = max(self.tops["state_"] * 3 // 2, PAGE * (PAGE_KINDS if first.threads > 1 else 1))
        if len(first.seen):
            needed = PAGE
        if len(first.table) >= needed:
            return []
        first.table = np.zeros(1 << (needed - 1).bit_length(), np.uint32)
        self._spread()
        gaps = sorted([*self._gaps, *((s.state_count, s.state_end) for s in self.stores)])
        ends = [0, *(end for _, end in gaps)]
        return [(end, begin) for end, (begin, _) in zip(ends, gaps, strict=False) if end < begin]

    def stop_counting_uses(self) -> None:
        """Before threads take over nodes whose outlines may be shared among them."""
        uses = self.stores[0].pool.uses[: self.tops[""]]
        uses[uses != 0] = FOR_EVER
        for store in self.stores:
            store.pool.recent = np.zeros(len(store.pool.recent), RECENT)
