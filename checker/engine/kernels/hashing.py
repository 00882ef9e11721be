"""Digests, and random numbers made in the same way."""

import numpy as np

from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import LANES, load, spread, total
from checker.engine.kernels.layout import Work
from checker.engine.kernels.struct import Array

_ODD = 0x2545F4914F6CDD1D
_WEIGHTS = np.array([pow(_ODD, 3 * lane + 1, 2**63) for lane in range(LANES)])


@kernel
def mix(digest: int, word: int) -> int:
    digest = (digest ^ word) * _ODD
    digest = (digest ^ ((digest >> 32) & 0xFFFFFFFF)) * _ODD
    return digest ^ ((digest >> 29) & 0x7FFFFFFFF)


@kernel
def digest_of_key(key: Array, words: int) -> int:
    digest = 1
    for word in range(words):
        digest = mix(digest, key[word])
    return digest


@kernel
def digest_of_blocks(blocks: Array, first: int, count: int) -> int:
    digests = spread(count)
    for block in range(first, first + count):
        digests = (digests + load(blocks, block)) * _ODD
    return mix(0, total(digests * load(_WEIGHTS, 0)))


@kernel
def chance(work: Work) -> float:
    """A random number from 0 up to, but not including, 1."""
    work.seed += 1
    return (mix(_ODD, work.seed) & (2**52 - 1)) / 2**52
