"""Lets the zones of letters into the store, unless it has them already, and lets nodes go."""

from checker.engine.kernels import queues
from checker.engine.kernels.hashing import chance, digest_of_blocks, mix
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.layout import NONE, OutOfRoom, Tables, Work
from checker.engine.kernels.letters import Box, Mail
from checker.engine.kernels.lookahead import BATCH, CACHED_NODES, fetch_for
from checker.engine.kernels.outlines import LARGER, SAME, SMALLER, compare
from checker.engine.kernels.pool import keep, share
from checker.engine.kernels.store import (
    CALM_FIRST,
    COVERED,
    COVERING_FIRST,
    DEPTH_FIRST,
    EXPANDED,
    IN_REGION,
    MERGED,
    PASSING,
    RANDOM,
    SCORED,
    STROLL,
    UNSURPASSED,
    WHIM,
    Store,
    drop_zone,
    first_node,
    intern_state,
    link,
    new_state,
    owner,
    set_state,
    unlist,
)

_WHIMS = 1 / 8


@kernel
def admit_all(net: Tables, work: Work, store: Store, mail: Mail, box: Box) -> None:
    """Those that this thread owns. After `OutOfRoom` it goes on where it was."""
    waiting = store.ahead.count
    while mail.read < box.count:
        if mail.read % BATCH == 0 and store.batches and store.node_count > CACHED_NODES:
            fetch_for(store, box, mail.read, work.ahead)
        if owner(store, box.letters[mail.read].digest) == store.thread:
            _check_room(store, box, mail.read)
            if len(store.seen):
                _admit_unseen(store, box, mail.read)
            else:
                _admit(net, store, box, mail.read)
        mail.read += 1
    mail.read = 0
    if store.order >= DEPTH_FIRST:
        _order_front(work, store, store.ahead.count - waiting)


@kernel
def _check_room(store: Store, box: Box, k: int) -> None:
    blocks = box.letters[k].end - box.letters[k].outline
    if (
        (store.state_count >= store.state_end)
        | (store.node_count == store.node_end)
        | (store.pool.count + blocks > store.pool.end)
        | (store.ahead.count == len(store.ahead.ring))
        | (store.behind.count == len(store.behind.ring))
        | (store.arc_count == len(store.arcs))
    ):
        raise OutOfRoom


@kernel
def _admit(net: Tables, store: Store, box: Box, k: int) -> None:
    letter = box.letters[k]
    state = intern_state(store, box.keys[k], letter.digest)
    node, overtakes = _sift(net, store, box, k, state)
    if node == NONE:
        node = store.node_count
        store.node_count += 1
        _fill(store, box, k, state, node, overtakes)
        new = store.nodes[node]
        new.outline = share(store.pool, box.blocks, letter.outline, letter.zone - letter.outline)
        new.next = first_node(store, state)
        link(store, state, NONE, node)
    elif store.forgets and not letter.flags & PASSING:
        store.nodes[node].flags &= ~PASSING
    if letter.has_arc:
        arc = store.arcs[store.arc_count]
        arc.source, arc.target, arc.move = letter.parent, node, letter.move
        arc.resets, arc.bounded, arc.lifted = letter.resets, letter.bounded, letter.lifted
        store.arc_count += 1


@kernel
def _sift(net: Tables, store: Store, box: Box, k: int, state: int) -> tuple[int, bool]:
    """Finds a node of the state that simulates the letter's zone, or else drops those that the zone
    simulates, and says if one of them had been expanded. In the region only equals count."""
    letter = box.letters[k]
    count = letter.zone - letter.outline
    exact = (letter.flags & IN_REGION) != 0 and not store.covers_in_region
    previous, node, overtakes = NONE, first_node(store, state), False
    for _ in range(store.recall):
        if node == NONE:
            break
        old = store.nodes[node]
        pool, size = store.pool.blocks, net.outline_bytes
        relation = compare(box.blocks, letter.outline, pool, old.outline, count, size)
        if relation == SAME or (relation == SMALLER and not exact):
            return node, False
        following = old.next
        if relation == LARGER and not exact:
            overtakes |= (old.flags & EXPANDED) != 0
            _cover(store, previous, node, count)
            letter.flags &= old.flags | ~PASSING
        else:
            previous = node
        node = following
    return NONE, overtakes


@kernel
def _cover(store: Store, previous: int, node: int, outline_blocks: int) -> None:
    old = store.nodes[node]
    unlist(store, previous, node, outline_blocks)
    old.next = store.node_count
    if not store.expand_covered:
        old.flags |= COVERED
        if not (store.keeps_parents and old.flags & EXPANDED):
            drop_zone(store, node)


@kernel
def _fill(store: Store, box: Box, k: int, state: int, node: int, overtakes: bool) -> None:
    letter, new = box.letters[k], store.nodes[node]
    new.state, new.parent, new.move = state, letter.parent, letter.move
    new.quiet, new.flags = letter.quiet, letter.flags
    new.zone = keep(store.pool, box.blocks, letter.zone, letter.end - letter.zone)
    store.stored += 1
    store.overtaken += overtakes
    if store.confined and not new.flags & IN_REGION:
        drop_zone(store, node)
    elif store.order >= DEPTH_FIRST or new.flags & MERGED:
        queues.prepend(store.ahead, node)
    elif store.order == CALM_FIRST:
        queues.append(store.behind if new.flags & WHIM else store.ahead, node)
    elif (overtakes or new.flags & UNSURPASSED) and store.order == COVERING_FIRST:
        queues.append(store.ahead, node)
    else:
        queues.append(store.behind, node)


@kernel
def _order_front(work: Work, store: Store, count: int) -> None:
    """Depth first, one of the newest nodes that ends a silence goes before the rest. Else they are
    shuffled, though on a stroll a WHIM seldom stays first."""
    queue = store.ahead
    for k in range(1, count if store.order >= RANDOM else 0):
        queues.swap(queue, k, int(chance(work) * (k + 1)))
    is_calm = store.order == STROLL and chance(work) > _WHIMS
    for k in range(1, count):
        first = store.nodes[queue.ring[queue.start]]
        later = store.nodes[queue.ring[queues.place(queue, k)]]
        ends_silence = store.order == DEPTH_FIRST and first.quiet > later.quiet
        if ends_silence or (is_calm and first.flags & ~later.flags & WHIM != 0):
            queues.swap(queue, k, 0)


@kernel
def _admit_unseen(store: Store, box: Box, k: int) -> None:
    """Bitstate hashing: two bits stand for a state and its zone. A node is kept only while it
    leads to one that waits, and counts its children in `next`."""
    letter = box.letters[k]
    digest = digest_of_blocks(box.blocks, letter.outline, letter.zone - letter.outline)
    seen = True
    for _ in range(2):
        digest = mix(digest, letter.digest)
        byte, bit = (digest >> 3) & (len(store.seen) - 1), 1 << (digest & 7)
        seen &= (store.seen[byte] & bit) != 0
        store.seen[byte] |= bit
    if seen:
        return
    node = store.spare_node
    if node == NONE:
        node, state = store.node_count, new_state(store, box.keys[k])
        store.node_count += 1
    else:
        state, store.spare_node = store.nodes[node].state, store.nodes[node].next
        set_state(store, state, box.keys[k])
    _fill(store, box, k, state, node, False)
    store.nodes[node].next = 1  # until its own letters are in
    if letter.parent != NONE:
        store.nodes[letter.parent].next += 1


@kernel
def retire(store: Store, node: int, outline_blocks: int) -> None:
    """Forgets a node whose successors are in the store, if the search is to forget it."""
    done = store.nodes[node]
    if len(store.seen):
        _prune(store, node)
    elif done.flags & (PASSING | COVERED) == PASSING:
        previous, other = NONE, first_node(store, done.state)
        while other != node:
            previous, other = other, store.nodes[other].next
        unlist(store, previous, node, outline_blocks)


@kernel
def _prune(store: Store, node: int) -> None:
    while node != NONE:
        old = store.nodes[node]
        old.next -= 1
        if old.next > 0 or old.flags & SCORED:
            break
        drop_zone(store, node)
        old.next, store.spare_node = store.spare_node, node
        node = old.parent
