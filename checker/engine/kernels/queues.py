"""Nodes that wait to be expanded."""

import numpy as np

from checker.engine.kernels.jit import kernel
from checker.engine.kernels.struct import Array, Struct, array, integer


class Queue(Struct):
    ring: Array = array(np.int32)  # its length is a power of two
    start: int = integer()
    count: int = integer()


@kernel
def place(queue: Queue, position: int) -> int:
    return (queue.start + position) & (len(queue.ring) - 1)


@kernel
def append(queue: Queue, node: int) -> None:
    queue.ring[place(queue, queue.count)] = node
    queue.count += 1


@kernel
def prepend(queue: Queue, node: int) -> None:
    queue.start = place(queue, -1)
    queue.ring[queue.start] = node
    queue.count += 1


@kernel
def take(queue: Queue) -> int:
    node = int(queue.ring[queue.start])
    queue.start = place(queue, 1)
    queue.count -= 1
    return node


@kernel
def swap(queue: Queue, position: int, other: int) -> None:
    one, two = place(queue, position), place(queue, other)
    queue.ring[one], queue.ring[two] = queue.ring[two], queue.ring[one]
