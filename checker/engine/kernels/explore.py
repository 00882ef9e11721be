"""The search loop of one thread."""

from checker.engine.kernels import deadlocks
from checker.engine.kernels.admission import admit_all, retire
from checker.engine.kernels.frames import set_frame
from checker.engine.kernels.goals import count_settled, score_goals
from checker.engine.kernels.jit import entry, kernel
from checker.engine.kernels.layout import NONE, Tables, Work
from checker.engine.kernels.letters import Box, Mail, clear
from checker.engine.kernels.lookahead import BATCH, CACHED_NODES
from checker.engine.kernels.merging import merge
from checker.engine.kernels.outlines import outline_blocks
from checker.engine.kernels.store import COVERED, EXPANDED, Store, dequeue, drop_zone
from checker.engine.kernels.successors import expand, load_node

_GUARDS_PER_MOVE = 32  # take about as long


@entry
def explore(net: Tables, work: Work, store: Store, mail: Mail, inbox: Box, most: int) -> None:
    """Admits the inbox's letters, and then expands nodes until it has tried `most` moves, has
    settled a goal or has no node left. As long as `mail.near` holds letters, that is the inbox."""
    settled, ends_round = count_settled(net, work), most > 0
    while True:
        admit_all(net, work, store, mail, inbox)
        inbox = mail.near
        clear(inbox)
        if store.retiring != NONE:
            if not store.batches:
                retire(store, store.retiring, outline_blocks(work.source, net.outline_bytes))
            store.retiring = NONE
        if most <= 0 or mail.bell[0] or count_settled(net, work) > settled:
            if ends_round:
                mail.bell[0] = True
            return
        while most > 0 and (not store.started or _choose_current(store)):
            _visit(net, work, store, mail, settled)
            most -= 1 + work.move_count + work.guards_tried // _GUARDS_PER_MOVE
            work.guards_tried = 0
            if not _may_put_off_admission(store, mail):
                break
        if not inbox.count and store.retiring == NONE and store.current == NONE:
            return


@kernel
def _choose_current(store: Store) -> bool:
    if store.current == NONE or store.nodes[store.current].flags & COVERED:
        store.current = dequeue(store)
    return store.current != NONE


@kernel
def _may_put_off_admission(store: Store, mail: Mail) -> bool:
    """While many nodes wait, that hardly changes their order."""
    is_large = store.node_count > CACHED_NODES and store.behind.count > BATCH
    is_pressing = store.current != NONE or mail.near.count >= BATCH - BATCH // 4
    return bool(store.batches and is_large and not is_pressing)


@kernel
def _visit(net: Tables, work: Work, store: Store, mail: Mail, settled: int) -> None:
    """The node stays current if it is merged, settles a goal, or runs out of room."""
    load_node(net, work, store, store.current)
    if store.started:
        if store.merging and merge(net, work, store, mail):
            return
        store.nodes[store.current].flags |= EXPANDED
        score_goals(net, work, store, False)
        if count_settled(net, work) > settled:
            return
    judges = store.started != 0 and deadlocks.is_asked_here(net, work)
    widens = judges and deadlocks.has_uneven_limits(work)
    expand(net, work, store, mail, True, judges and not widens)
    if widens:
        deadlocks.widen_source(net, work)
        expand(net, work, store, mail, False, True)
    if judges:
        score_goals(net, work, store, True)
    if widens:
        set_frame(net, work, work.source)  # `retire` needs it as it was
    if store.started and not store.keeps_zones and not store.keeps_parents:
        drop_zone(store, store.current)
    store.visited += store.started
    store.started, store.retiring, store.current = True, store.current, NONE
