"""Gives queues a bound, and so turns them into arrays that the engine can search."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from checker.model.build import binary, conjunction
from checker.model.expressions import (
    FALSE,
    TRUE,
    Assign,
    Block,
    Const,
    Expr,
    If,
    Ref,
    Statement,
)
from checker.model.network import Edge, Network, Queue, Transfer

MOST_ROOM = 32


def bounded(network: Network, rooms: Mapping[Queue, int]) -> Network:
    """Each of these queues holds at most so many messages. A send waits for room, unless the queue
    is lossy: then the message may be lost at once, which allows all that losing it later would."""
    if not rooms:
        return network
    processes = tuple(
        replace(each, edges=tuple(new for old in each.edges for new in _variants(old, rooms)))
        for each in network.processes
    )
    return replace(
        network,
        processes=processes,
        variables=(*network.variables, *(queue.cells for queue in rooms)),
        queues=tuple(queue for queue in network.queues if queue not in rooms),
    )


def _variants(edge: Edge, rooms: Mapping[Queue, int]) -> Iterator[Edge]:
    """One for each choice of the messages that are lost. Its tag says so."""
    made = [each for each in edge.transfers if each.queue in rooms]
    others = tuple(each for each in edge.transfers if each.queue not in rooms)
    fates = ((True, False) if each.sends and each.queue.lossy else (True,) for each in made)
    for arrives in itertools.product(*fates):
        kept = list(itertools.compress(made, arrives))
        growth = Counter(each.queue for each in kept if each.sends)
        growth.subtract(each.queue for each in kept if not each.sends)
        if any(count > rooms[queue] for queue, count in growth.items()):
            continue
        tests = [_is(each.queue, 0, _stored(each)) for each in kept if not each.sends]
        tests += [_is(queue, rooms[queue] - n, FALSE) for queue, n in growth.items() if n > 0]
        moves = ((_put if each.sends else _take)(each, rooms[each.queue]) for each in kept)
        losers = dict.fromkeys(t.queue.name for t, so in zip(made, arrives, strict=True) if not so)
        yield replace(
            edge,
            guard=conjunction((*tests, edge.guard)),
            updates=sum(moves, edge.updates),
            tag=f"lost in {' and '.join(losers)}" if losers else edge.tag,
            transfers=others,
        )


def _cell(queue: Queue, position: int) -> Ref:
    return Ref(queue.cells, (Const(position),))


def _is(queue: Queue, position: int, value: Expr) -> Expr:
    return binary("==", _cell(queue, position), value)


def _stored(transfer: Transfer) -> Expr:
    return binary("+", transfer.message, TRUE)


def _take(transfer: Transfer, room: int) -> Block:
    cells = [_cell(transfer.queue, position) for position in range(room)]
    behind: list[Expr] = [*cells[1:], FALSE]
    return tuple(map(Assign, cells, behind))


def _put(transfer: Transfer, room: int) -> Block:
    """Into the first cell that is empty."""
    queue = transfer.queue
    rest: tuple[Statement, ...] = ()
    for position in reversed(range(room)):
        store = Assign(_cell(queue, position), _stored(transfer))
        rest = (If(_is(queue, position, FALSE), (store,), rest),)
    return rest
