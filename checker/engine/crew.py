"""The threads of one search. They work in rounds, and read each other's letters in between."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from checker.engine import workspace
from checker.engine.kernels import layout
from checker.engine.kernels.explore import explore
from checker.engine.kernels.layout import NONE, Work
from checker.engine.kernels.letters import Box, Mail, clear
from checker.engine.kernels.store import Store, find_owners, rehash
from checker.engine.kernels.struct import zeros
from checker.engine.storage import Storage
from checker.engine.tables import Compiled

# Rounds pay only while each thread has many nodes to expand.
_VISITS_BEFORE_THREADS = 20_000
_WAITING_TO_SPLIT, _WAITING_TO_JOIN = 1024, 64  # for each thread


@dataclass
class Worker:
    work: Work
    store: Store
    mail: Mail
    sent: Box  # in the last round
    is_cramped: bool = False
    has_fault: bool = False

    @property
    def waiting(self) -> int:
        store = self.store
        unfinished = store.current != NONE or not store.started
        letters = self.mail.near.count + self.sent.count
        return store.ahead.count + store.behind.count + letters + unfinished


class Crew:
    """`settings` are those of every thread's `Work`."""

    def __init__(self, compiled: Compiled, storage: Storage, threads: int, **settings: int) -> None:
        self._settings = settings
        self._compiled, self._storage, self._threads = compiled, storage, threads
        self._bell = zeros((1,), bool)
        self.workers = [self._new_worker(storage.stores[0])]
        self._active = self.workers[:1]
        self._pool = ThreadPoolExecutor(max(threads - 1, 1))
        self._waiting_to_split = _WAITING_TO_SPLIT * threads

    def _new_worker(self, store: Store) -> Worker:
        near, far, sent = (workspace.new_box(self._compiled.tables) for _ in range(3))
        mail = Mail(near=near, far=far, bell=self._bell)
        return Worker(workspace.new_work(self._compiled, **self._settings), store, mail, sent)

    @property
    def waiting(self) -> int:
        return sum(worker.waiting for worker in self._active)

    @property
    def is_split(self) -> bool:
        return len(self._active) > 1

    def work(self, moves: int) -> None:
        """One round, in which each thread tries up to so many moves."""
        may_split = self._threads > 1 and self.workers[0].store.visited > _VISITS_BEFORE_THREADS
        if self.is_split and self.waiting < _WAITING_TO_JOIN * self._threads:
            self._regroup(1)
        elif may_split and not self.is_split and self.waiting > self._waiting_to_split:
            self._waiting_to_split *= 2  # regrouping takes time in proportion to the store
            self._regroup(self._threads)
        self._round(moves)

    def _round(self, moves: int) -> None:
        for worker in self._active:
            self._make_room(worker)
        stale = self._storage.renew_table()
        self._bell[0] = False
        self._in_parallel(lambda worker: self._take_turn(worker, stale, moves))
        for worker in self._active:
            worker.sent, worker.mail.far = worker.mail.far, worker.sent
            clear(worker.mail.far)

    def _in_parallel(self, task: Callable[[Worker], None]) -> None:
        others = [self._pool.submit(task, worker) for worker in self._active[1:]]
        task(self._active[0])
        for other in others:
            other.result()

    def _inboxes(self, worker: Worker) -> list[Box]:
        return [worker.mail.near, *(each.sent for each in self._active if each is not worker)]

    def _make_room(self, worker: Worker) -> None:
        tables, inboxes = self._compiled.tables, self._inboxes(worker)
        if worker.is_cramped:
            workspace.grow_work(worker.work, tables)
            workspace.grow_box(worker.mail.near, tables)
            workspace.grow_box(worker.sent, tables)
            worker.is_cramped = False
        letters, blocks = (sum(getattr(b, n) for b in inboxes) for n in ("count", "block_count"))
        self._storage.make_room(worker.store, letters + 1, blocks + 1)

    def _take_turn(self, worker: Worker, stale: list[tuple[int, int]], moves: int) -> None:
        tables, work, store, mail = self._compiled.tables, worker.work, worker.store, worker.mail
        for begin, end in stale:
            rehash(store, begin, end)
        for inbox in self._inboxes(worker) if self.is_split or not moves else ():
            explore(tables, work, store, mail, inbox, 0)
        try:
            explore(tables, work, store, mail, mail.near, moves)
        except layout.OutOfRoom:
            self._bell[0] = worker.is_cramped = True
        except layout.Fault:
            self._bell[0] = worker.has_fault = True

    def _regroup(self, threads: int) -> None:
        """Deals out the waiting nodes to their new owners, once no letter is under way."""
        self._round(0)
        while len(self.workers) < threads:
            self.workers.append(self._new_worker(self._storage.add_store()))
        stores = [worker.store for worker in self.workers]
        unfinished = np.array([each.current for each in stores if each.current != NONE], np.int32)
        for store in stores:
            store.threads, store.current = threads, NONE
        for name, firsts in (("ahead", [unfinished]), ("behind", [])):
            queues = [getattr(store, name) for store in stores]
            nodes = np.concatenate([*firsts, *map(workspace.waiting_in, queues)])
            owners = stores[0].nodes["state"][nodes]
            find_owners(stores[0], owners)
            for thread, queue in enumerate(queues):
                workspace.refill(queue, nodes[owners == thread])
        self._storage.stop_counting_uses()
        self._active = self.workers[:threads]
