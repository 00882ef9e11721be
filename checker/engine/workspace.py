"""Allocates, and enlarges on demand, the scratch space of one thread."""

import math

import numpy as np

from checker.engine.kernels import dbm, folding, layout
from checker.engine.kernels.goals import NO_SCORE
from checker.engine.kernels.lanes import LANES, padded
from checker.engine.kernels.layout import BOUND, FINDING, NONE, Work
from checker.engine.kernels.letters import Box
from checker.engine.kernels.lookahead import BATCH
from checker.engine.kernels.packing import most_blocks
from checker.engine.kernels.queues import Queue
from checker.engine.kernels.struct import Array, Struct
from checker.engine.tables import Compiled

_FIRST_ROWS = 256
_CHEAP_BYTES = 2**29


def new_work(compiled: Compiled, **settings: int) -> Work:
    tables, memory = compiled.tables, compiled.memory
    clocks, goals = tables.clock_count, len(tables.goals)
    paced = tables.pace != NONE
    work = Work(
        stack=np.zeros((0, dbm.room(clocks))),
        finding_bounds=np.zeros((goals, clocks**2), BOUND),
        idle_memo=np.zeros((folding.MEMO_ROWS * paced, 2), np.int64),
        fault_move=NONE,
        **settings,
    )
    contents = {
        "memory": np.array(memory.values),
        "reset_to": np.full(padded(clocks), NONE),
        "first_offer": np.full(len(tables.ports), NONE),
        "findings": np.array([(NO_SCORE, NONE, 0, 0)] * goals, FINDING),
        "alias": np.arange(clocks),
    }
    for name, values in contents.items():
        work.enlarge(name, len(values))
        getattr(work, name)[:] = values
    rows = {
        **dict.fromkeys(("source_key", "key", "other_key"), len(tables.initial_key)),
        **dict.fromkeys(("written", "writes"), memory.meta_end),
        **dict.fromkeys(("origin", "ceilings"), clocks + LANES),
        **dict.fromkeys(("guarded", "piece"), dbm.room(clocks)),
        **dict.fromkeys(("bounds", "offers", "parts", "moves"), _FIRST_ROWS),
        "ahead": BATCH,
        "partners": tables.processes + 1,
        "idle_walk": folding.LONGEST_CYCLE * paced,
        "pace_ceilings": len(tables.paced_bits),
    }
    for name, count in rows.items():
        work.enlarge(name, count)
    for frame in (work.source, work.target):
        for name in ("clocks", "places", "lower", "upper"):
            frame.enlarge(name, clocks + LANES)
        frame.enlarge("zone", dbm.room(clocks))
    return work


def new_box(tables: layout.Tables) -> Box:
    box = Box(keys=np.zeros((0, len(tables.initial_key))), blocks=np.zeros((0, LANES)))
    grow_box(box, tables)
    return box


def make_room(struct: Struct, name: str, needed: int) -> None:
    """Growing means copying, while rows that are never written cost only addresses. So arrays grow
    fast, as long as that is cheap."""
    held = getattr(struct, name)
    if needed > len(held):
        cheap = _CHEAP_BYTES // (held.itemsize * math.prod(held.shape[1:]))
        struct.enlarge(name, needed + max(needed // 2, min(7 * needed, cheap)))


def grow_work(work: Work, tables: layout.Tables) -> None:
    """After `OutOfRoom`, which may have left a state half expanded."""
    work.first_offer[:], work.fault_move = NONE, NONE
    for name in ("bound", "offer", "part", "move"):
        make_room(work, f"{name}s", getattr(work, f"{name}_count") + tables.processes + 1)
    make_room(work, "levels", work.stack_count + 1)
    work.enlarge("stack", len(work.levels))


def grow_box(box: Box, tables: layout.Tables) -> None:
    make_room(box, "letters", box.count + _FIRST_ROWS)
    box.enlarge("keys", len(box.letters))
    make_room(box, "blocks", box.block_count + 2 * most_blocks(tables.clock_count) + _FIRST_ROWS)


def waiting_in(queue: Queue) -> Array:
    return np.take(queue.ring, np.arange(queue.start, queue.start + queue.count), mode="wrap")


def refill(queue: Queue, nodes: Array, room: int = 0) -> None:
    ring = np.zeros(1 << (len(nodes) + room).bit_length(), np.int32)
    ring[: len(nodes)] = nodes
    queue.ring, queue.start, queue.count = ring, 0, len(nodes)
