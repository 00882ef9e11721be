"""Successors on their way into the store.

Each is written as a *letter* into the `near` box if this thread owns its state, and else into the
`far` one, which the other threads read in the next round.
"""

import numpy as np

from checker.engine.kernels import dbm
from checker.engine.kernels.hashing import digest_of_key
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.layout import Frame, OutOfRoom, Overflow, Tables
from checker.engine.kernels.outlines import write_outline
from checker.engine.kernels.packing import most_blocks, write_zone
from checker.engine.kernels.store import Store, owner
from checker.engine.kernels.struct import Array, Struct, array, integer, part, record

# A letter's outline takes the blocks from `outline` up to `zone`, and its zone those up to `end`.
# The rest is as in NODE and ARC.
LETTER = record(
    "parent move quiet flags has_arc outline zone end",
    digest=np.int64,
    resets=np.int64,
    bounded=np.int64,
    lifted=np.int64,
)


class Box(Struct):
    letters: Array = array(LETTER)
    keys: Array = array(np.int64, 2)
    count: int = integer()
    blocks: Array = array(np.int32, 2)
    block_count: int = integer()


class Mail(Struct):
    near: Box = part(Box)
    far: Box = part(Box)
    bell: Array = array(np.bool_)  # rung by the first thread to finish its share of a round
    read: int = integer()  # how many letters of a box have been admitted


@kernel
def clear(box: Box) -> None:
    box.count = box.block_count = 0


@kernel
def post(net: Tables, store: Store, mail: Mail, key: Array, frame: Frame, zone: Array) -> np.void:
    """Returns the letter, for the caller to say how the zone came about."""
    if not dbm.fits(zone):
        dbm.extrapolate(zone, frame.lower, frame.upper)
        if not dbm.fits(zone):
            raise Overflow
    digest = digest_of_key(key, len(key))
    box = mail.near if owner(store, digest) == store.thread else mail.far
    room = len(box.blocks) - box.block_count
    if box.count == len(box.letters) or room < 2 * most_blocks(len(zone)):
        raise OutOfRoom
    for word in range(len(key)):
        box.keys[box.count, word] = key[word]
    letter: np.void = box.letters[box.count]
    after = box.block_count
    after += write_outline(frame, zone, box.blocks, after, net.outline_bytes)
    letter["outline"], letter["zone"] = box.block_count, after
    box.block_count = letter["end"] = after + write_zone(zone, box.blocks, after, store.minimal)
    box.count += 1
    letter["digest"], letter["has_arc"] = digest, False
    return letter
