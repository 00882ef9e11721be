"""Zones as difference bound matrices. Only this module knows how a bound is encoded.

Entry `[i, j]` bounds clock i minus clock j, and clock 0 is always 0. A bound is twice its constant,
plus 1 unless it is strict, so that tighter bounds are smaller numbers. Unless it says otherwise, a
kernel needs canonical zones, in which no entry can be tightened, and leaves them canonical.
"""

from checker.engine.kernels.jit import kernel
from checker.engine.kernels.struct import Array

MAX_CONSTANT = 2**29 - 1
INFINITY = 2**31 - 1
LOWEST = -(2**31)
ZERO = 1  # "<= 0"
NO_LIMIT = -(2**40)  # in place of a clock's L or U: nothing compares it in that direction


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
def add(first: int, second: int) -> int:
    total = first + second - ((first | second) & 1)
    return INFINITY if (first >= INFINITY) | (second >= INFINITY) else total


@kernel
def copy(source: Array, target: Array) -> None:
    """Either may have narrower entries than the other."""
    for k in range(source.size):
        target.flat[k] = source.flat[k]


@kernel
def set_to_origin(zone: Array) -> None:
    for k in range(zone.size):
        zone.flat[k] = ZERO


@kernel
def admits(zone: Array, i: int, j: int, bound: int) -> bool:
    """Whether some point of the zone meets the bound."""
    return add(zone[j, i], bound) >= ZERO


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
            for column in range(len(zone)):
                zone[row, column] = min(zone[row, column], add(via, zone[j, column]))
    return True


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
            for j in range(len(zone)):
                zone[i, j] = min(zone[i, j], add(zone[i, via], zone[via, j]))


@kernel
def rearrange(source: Array, origin: Array, offset: Array, target: Array) -> None:
    """Resets, drops and renumbers clocks at once: clock k of the target is clock `origin[k]` of
    the source plus `offset[k]`."""
    for i in range(len(target)):
        row = origin[i]
        for j in range(len(target)):
            bound = source[row, origin[j]]
            shifted = min(bound + 2 * (offset[i] - offset[j]), INFINITY)
            target[i, j] = INFINITY if bound == INFINITY else shifted


@kernel
def delay(zone: Array) -> None:
    for i in range(1, len(zone)):
        zone[i, 0] = INFINITY


@kernel
def limit_delay(zone: Array, clock: int, bound: int) -> None:
    """Intersects with an upper bound that held before the `delay`, which takes one column."""
    if bound < zone[clock, 0]:
        for i in range(1, len(zone)):
            zone[i, 0] = min(zone[i, 0], add(zone[i, clock], bound))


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
def join(zone: Array, other: Array) -> None:
    """Widens the zone to the smallest that also contains the other."""
    for k in range(zone.size):
        zone.flat[k] = max(zone.flat[k], other.flat[k])


@kernel
def fits(zone: Array) -> bool:
    """Whether every entry can be stored. None is below the lowest of row 0."""
    lowest = 0
    for j in range(len(zone)):
        lowest = min(lowest, zone[0, j])
    return lowest > LOWEST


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
def demand(zone: Array, lower: Array, upper: Array, i: int, j: int) -> int:
    """The least that entry `[i, j]` of another zone must be for it to simulate this one.

    This is the test for inclusion in the aLU abstraction by Herbreteau, Srivathsan and
    Walukiewicz, solved for the other zone's entry. `lower` and `upper` are the L and U bounds.
    """
    least = zone[0, j]
    needed = max(LOWEST, min(zone[i, j], 2 * lower[i] + ((least + 1) & ~1)))
    return int(needed) if least > -2 * upper[j] else LOWEST


@kernel
def demands(zone: Array, lower: Array, upper: Array, target: Array) -> None:
    for i in range(len(zone)):
        for j in range(len(zone)):
            target[i, j] = demand(zone, lower, upper, i, j)


@kernel
def includes(zone: Array, other: Array) -> bool:
    """With another zone's `demands`, whether this zone simulates it."""
    for k in range(zone.size):  # noqa: SIM110
        if zone.flat[k] < other.flat[k]:
            return False
    return True


@kernel
def simulates(zone: Array, other: Array, lower: Array, upper: Array) -> bool:
    for i in range(len(zone)):
        for j in range(len(zone)):
            if zone[i, j] < other[i, j] and zone[i, j] < demand(other, lower, upper, i, j):
                return False
    return True
