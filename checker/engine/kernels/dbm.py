"""Zones as difference bound matrices. Only this module knows how a bound is encoded.

Entry `[i, j]` bounds clock i minus clock j, and clock 0 is always 0. A bound is twice its constant,
plus 1 unless it is strict, so that tighter bounds are smaller numbers. Unless it says otherwise, a
kernel needs canonical zones, in which no entry can be tightened, and leaves them canonical.

Rows are padded to whole lanes, and what the padding holds means nothing.
"""

import numpy as np

from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import (
    LANES,
    Lanes,
    least,
    load,
    padded,
    put,
    spread,
    where,
)
from checker.engine.kernels.struct import Array

MAX_CONSTANT = 2**29 - 1
INFINITY = 2**31 - 1
LOWEST = -(2**31)
ZERO = 1  # "<= 0"
NO_LIMIT = LOWEST  # in place of a clock's L or U: nothing compares it in that direction
_LANE = np.arange(LANES)


@kernel
def encode(constant: int, strict: bool) -> int:
    return 2 * constant + (0 if strict else 1)


@kernel
def constant_of(bound: int) -> int:
    return bound >> 1


@kernel
def is_strict(bound: int) -> bool:
    return bound & 1 == 0


@kernel
def negate(bound: int) -> int:
    """The bound on j - i that holds just where this bound on i - j does not."""
    return 1 - bound


@kernel
def add(first: Lanes, second: Lanes) -> Lanes:
    total = first + second - ((first | second) & 1)
    return where(max(first, second) >= INFINITY, INFINITY, total)


def room(size: int) -> int:
    """The length of a buffer for zones over so many clocks."""
    return size * padded(size) + 2 * LANES


@kernel
def copy(source: Array, target: Array) -> None:
    for i in range(len(source)):
        for j in range(0, len(source), LANES):
            put(target, (i, j), load(source, (i, j)))


@kernel
def set_to_origin(zone: Array) -> None:
    for i in range(len(zone)):
        for j in range(0, len(zone), LANES):
            put(zone, (i, j), ZERO)


@kernel
def admits(zone: Array, i: int, j: int, bound: int) -> bool:
    """Whether some point of the zone meets the bound."""
    return bool(add(zone[j, i], bound) >= ZERO)


@kernel
def constrain(zone: Array, i: int, j: int, bound: int) -> bool:
    """Intersects the zone with one bound. If nothing would be left, says so and leaves it."""
    if bound >= zone[i, j]:
        return True
    if not admits(zone, i, j, bound):
        return False
    for row in range(len(zone)):
        via = add(zone[row, i], bound)
        if via < zone[row, j]:
            _shorten(zone, row, via, j)
    return True


@kernel
def _shorten(zone: Array, row: int, distance: int, via: int) -> None:
    for j in range(0, len(zone), LANES):
        put(zone, (row, j), min(load(zone, (row, j)), add(distance, load(zone, (via, j)))))


@kernel
def intersect(zone: Array, other: Array) -> bool:
    """Whether anything is left."""
    for i in range(len(zone)):
        for j in range(len(zone)):
            if not constrain(zone, i, j, other[i, j]):
                return False
    return True


@kernel
def close(zone: Array) -> None:
    """Makes any non-empty zone canonical."""
    for via in range(len(zone)):
        for i in range(len(zone)):
            _shorten(zone, i, zone[i, via], via)


@kernel
def rearrange(source: Array, origin: Array, target: Array) -> None:
    """Resets, drops and renumbers clocks at once: clock k of the target is clock `origin[k]` of
    the source. Clocks that move equally far are copied together."""
    for j in range(0, len(target), LANES):
        starts = where(len(target) - j > load(_LANE, 0), load(origin, j) - load(_LANE, 0), INFINITY)
        while least(starts) != INFINITY:
            start = least(starts)
            here = starts == start
            for i in range(len(target)):
                moved = load(source, (origin[i], start))
                put(target, (i, j), where(here, moved, load(target, (i, j))))
            starts = where(here, INFINITY, starts)


@kernel
def shift(zone: Array, clock: int, amount: int) -> None:
    for other in range(len(zone)):
        zone[clock, other] = min(add(zone[clock, other], encode(amount, False)), INFINITY)
        zone[other, clock] = add(zone[other, clock], encode(-amount, False))


@kernel
def delay(zone: Array, ceilings: Array) -> None:
    """Lets time pass while each clock stays within its ceiling, which holds to begin with.
    Clock 0 and the padding have none."""
    for i in range(1, len(zone)):
        highest = spread(INFINITY)
        for j in range(0, len(zone), LANES):
            highest = min(highest, add(load(zone, (i, j)), load(ceilings, j)))
        zone[i, 0] = least(highest)


@kernel
def rewind(zone: Array) -> None:
    """Adds every point from which a delay leads into the zone."""
    for j in range(1, len(zone)):
        lowest = ZERO
        for i in range(1, len(zone)):
            lowest = min(lowest, zone[i, j])
        zone[0, j] = lowest


@kernel
def free(zone: Array, clock: int) -> None:
    """Forgets all about one clock."""
    for i in range(len(zone)):
        zone[clock, i] = INFINITY
        zone[i, clock] = zone[i, 0]
    zone[clock, clock] = ZERO


@kernel
def touches(zone: Array, other: Array) -> bool:
    """False if a gap in some clock or difference of clocks lies between the zones."""
    for i in range(len(zone)):
        for j in range(len(zone)):
            if add(zone[i, j], other[j, i]) < ZERO - 1:
                return False
    return True


@kernel
def is_implied(zone: Array, i: int, j: int) -> bool:
    """Whether the entries that are not implied give this one. Of clocks that keep a fixed
    distance, the first stands for all, and the others are tied to it alone."""
    first_i, first_j = _first_in_step(zone, i), _first_in_step(zone, j)
    if first_i == first_j:
        return first_i != min(i, j)
    if first_i != i or first_j != j or zone[i, j] == INFINITY:
        return True
    for via in range(len(zone)):
        if add(zone[i, via], zone[via, j]) == zone[i, j] and not (
            _in_step(zone, via, i) or _in_step(zone, via, j)
        ):
            return True
    return False


@kernel
def _in_step(zone: Array, i: int, j: int) -> bool:
    return bool(add(zone[i, j], zone[j, i]) == ZERO)


@kernel
def _first_in_step(zone: Array, clock: int) -> int:
    first = 0
    while not _in_step(zone, first, clock):
        first += 1
    return first


@kernel
def join(zone: Array, other: Array) -> None:
    """Widens the zone to the smallest that also contains the other."""
    for i in range(len(zone)):
        for j in range(0, len(zone), LANES):
            put(zone, (i, j), max(load(zone, (i, j)), load(other, (i, j))))


@kernel
def fits(zone: Array) -> bool:
    """Whether every entry can be stored. None is below the lowest of row 0."""
    lowest = 0
    for j in range(len(zone)):
        lowest = min(lowest, zone[0, j])
    return lowest > LOWEST


@kernel
def magnitude(zone: Array) -> int:
    """The largest absolute value of a finite entry."""
    lowest = spread(0)
    for j in range(0, len(zone), LANES):
        ends = where(len(zone) - j > load(_LANE, 0), INFINITY, LOWEST)
        for i in range(len(zone)):
            bounds = load(zone, (i, j))
            lowest = where(ends > max(bounds, 0), min(lowest, min(bounds, 0 - bounds)), lowest)
    return int(-least(lowest))


@kernel
def extrapolate(zone: Array, lower: Array, upper: Array) -> None:
    """Widens the zone by points that its own simulate, so that no entry outgrows its type."""
    for i in range(len(zone)):
        for j in range(len(zone)):
            if i != j and zone[i, j] > encode(max(lower[i], 0), False):
                zone[i, j] = INFINITY
            elif i != j:
                zone[i, j] = max(zone[i, j], encode(-max(upper[j], 0), True))
    close(zone)


@kernel
def demand(bound: Lanes, least: Lanes, lower: int, upper: Lanes) -> Lanes:
    """The least that entry `[i, j]` of another zone must be for it to simulate this one, whose
    entries `[i, j]` and `[0, j]` are given, with the L of clock i and the U of clock j.

    This is the test for inclusion in the aLU abstraction by Herbreteau, Srivathsan and
    Walukiewicz, solved for the other zone's entry. Demands grow with the zone, so one zone
    simulates another just if none of its demands is lower.
    """
    return where(least + 2 * upper > 0, min(bound, 2 * lower + ((least + 1) & ~1)), LOWEST)


@kernel
def falls_short(zone: Array, other: Array, lower: Array, upper: Array, i: int, j: int) -> bool:
    """Whether entry `[i, j]` keeps the zone from simulating the other."""
    return bool(zone[i, j] < demand(other[i, j], other[0, j], lower[i], upper[j]))


@kernel
def simulates_all(zone: Array, lower: Array, upper: Array) -> bool:
    for i in range(len(zone)):
        for j in range(len(zone) if lower[i] >= 0 else 0):
            if i != j and zone[i, j] < demand(INFINITY if i else ZERO, ZERO, lower[i], upper[j]):
                return False
    return True


@kernel
def simulates(zone: Array, other: Array, lower: Array, upper: Array) -> bool:
    for i in range(len(zone)):
        for j in range(0, len(zone), LANES):
            needed = demand(load(other, (i, j)), load(other, (0, j)), lower[i], load(upper, j))
            if least(where(needed > LOWEST, load(zone, (i, j)) - needed, 0)) < 0:
                return False
    return True
