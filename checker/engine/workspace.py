"""Allocates, and enlarges on demand, the arrays that kernels fill."""

import numpy as np

from checker.engine.kernels import folding, layout
from checker.engine.kernels.layout import NONE, Frame, Work
from checker.engine.kernels.store import FINDING, NO_SCORE, Store, rehash
from checker.engine.kernels.struct import Struct
from checker.engine.tables import Compiled

_FIRST_ROWS = 256


def new_work(compiled: Compiled) -> Work:
    tables, memory = compiled.tables, compiled.memory
    work = Work()
    work.memory = np.array(memory.values)
    work.source_key, work.key = tables.initial_key.copy(), tables.initial_key.copy()
    work.reset_to = np.full(memory.clock_count, NONE)
    work.first_offer = np.full(len(tables.ports), NONE)
    work.stack = np.zeros((0, memory.clock_count**2))
    work.fault_move = NONE
    paced = tables.pace != NONE
    work.idle_memo = np.zeros((folding.MEMO_ROWS * paced, 2))
    rows = {
        "written": memory.meta_end,
        "writes": memory.meta_end,
        "partners": tables.processes + 1,
        "origin": memory.clock_count,
        "offset": memory.clock_count,
        **dict.fromkeys(("guarded", "piece", "demands"), memory.clock_count**2),
        "idle_walk": folding.LONGEST_CYCLE * paced,
        **dict.fromkeys(("bounds", "offers", "parts", "moves"), _FIRST_ROWS),
    }
    for name, count in rows.items():
        work.enlarge(name, count)
    return work


def new_frame(compiled: Compiled) -> Frame:
    frame = Frame()
    for name in ("clocks", "places", "lower", "upper"):
        frame.enlarge(name, compiled.memory.clock_count)
    frame.enlarge("zone", compiled.memory.clock_count**2)
    return frame


def new_store(compiled: Compiled) -> Store:
    clocks, goals = compiled.memory.clock_count, len(compiled.tables.goals)
    store = Store()
    store.keys = np.zeros((0, len(compiled.tables.initial_key)))
    store.spare = np.full(clocks + 1, NONE)
    store.findings = np.array([(NO_SCORE, NONE, 0, 0)] * goals, FINDING)
    store.finding_zones = np.zeros((goals, clocks**2))
    store.finding_clocks = np.zeros((goals, clocks))
    store.queue = np.zeros(_FIRST_ROWS)
    store.current = NONE
    store.keeps_parents = compiled.tables.consults_zone
    grow_store(store)
    return store


def make_room(struct: Struct, name: str, used: int, slack: int = _FIRST_ROWS) -> None:
    """Enlarges an array that is nearly full by a quarter, which keeps unused memory small."""
    if used + slack > len(getattr(struct, name)) * 15 // 16:
        struct.enlarge(name, used + used // 4 + 4 * slack)


def grow_work(work: Work, tables: layout.Tables) -> None:
    work.first_offer[:] = NONE
    for name in ("bound", "offer", "part", "move"):
        used = getattr(work, f"{name}_count")
        make_room(work, f"{name}s", 2 * used, tables.processes)
    if tables.needs_deadlocks:
        make_room(work, "levels", 2 * work.stack_count, 2)
        work.enlarge("stack", len(work.levels))


def grow_store(store: Store) -> None:
    make_room(store, "nodes", store.node_count)
    make_room(store, "pool", store.pool_count, max(len(store.spare) ** 2, 16 * _FIRST_ROWS))
    make_room(store, "arcs", store.arc_count)
    make_room(store, "heads", store.state_count)
    store.enlarge("keys", len(store.heads))
    if len(store.table) < len(store.heads) * 3 // 2:
        store.table = np.full(1 << (len(store.heads) * 2).bit_length(), NONE, np.int32)
        rehash(store)
    if store.queue_count == len(store.queue):
        store.queue[:], store.queue_start = np.roll(store.queue, -store.queue_start), 0
        store.enlarge("queue", 2 * len(store.queue))
