"""Operations on random zones, against what they do to the zones' points."""

import itertools
import random

import numba
import numpy as np
import pytest

from checker.engine.kernels import dbm, outlines, packing
from checker.engine.kernels.lanes import LANES, padded, square
from checker.engine.kernels.layout import Frame

SEEDS = range(25)
INFINITY = dbm.INFINITY
jit = numba.njit(_nrt=False)


@jit
def constrain(zone, size, i, j, bound):
    return dbm.constrain(square(zone, size), i, j, bound)


@jit
def delay(zone, size, ceilings):
    dbm.delay(square(zone, size), ceilings)


@jit
def rewind(zone, size):
    dbm.rewind(square(zone, size))


@jit
def join(zone, other, size):
    dbm.join(square(zone, size), square(other, size))


@jit
def extrapolate(zone, size, lower, upper):
    dbm.extrapolate(square(zone, size), lower, upper)


@jit
def rearrange(zone, size, origin, target, target_size):
    dbm.rearrange(square(zone, size), origin, square(target, target_size))


@jit
def pack_and_unpack(zone, size, blocks, minimal, target):
    count = packing.write_zone(square(zone, size), blocks, 0, minimal)
    packing.read_zone(blocks, 0, square(target, size))
    return count


@jit
def relate(frame, zone, other, blocks, width):
    count = outlines.write_outline(frame, square(zone, frame.size), blocks, 0, width)
    outlines.write_outline(frame, square(other, frame.size), blocks, count + 1, width)
    return outlines.compare(blocks, 0, blocks, count + 1, count, width)


def buffer_of(matrix):
    """The padding is filled with noise, which no operation may heed."""
    buffer = np.random.default_rng(0).integers(-99, 99, dbm.room(len(matrix)))
    matrix_in(buffer, len(matrix))[:] = matrix
    return buffer


def matrix_in(buffer, size):
    return buffer[LANES:-LANES].reshape(size, padded(size))[:, :size]


def closed(matrix):
    """By Floyd and Warshall, or None if the zone is empty."""
    rows = [
        [(b >> 1, b & 1) if b < INFINITY else (np.inf, 1) for b in row] for row in matrix.tolist()
    ]
    for k, i, j in itertools.product(range(len(rows)), repeat=3):
        via = rows[i][k][0] + rows[k][j][0], min(rows[i][k][1], rows[k][j][1])
        rows[i][j] = min(rows[i][j], via)
    if any(row[i] < (0, 1) for i, row in enumerate(rows)):
        return None
    return np.array([[min(2 * c + weak, INFINITY) for c, weak in row] for row in rows], np.int64)


def random_zone(chance, size, largest):
    """Some bounds around a random point."""
    point = np.array([0, *(chance.randint(0, largest) for _ in range(size - 1))])
    matrix = np.full((size, size), INFINITY)
    matrix[0] = matrix[range(size), range(size)] = dbm.ZERO
    for _ in range(chance.randint(0, 3 * size)):
        i, j, slack = chance.randrange(size), chance.randrange(size), chance.choice([0, 0, 1, 2, 3])
        matrix[i, j] = min(matrix[i, j], dbm.encode(point[i] - point[j], False) + slack)
    return closed(matrix)


@pytest.fixture(params=SEEDS)
def case(request):
    chance = random.Random(request.param)
    size = chance.choice([2, 3, 5, 8, 9, 12, 17])
    return chance, size, random_zone(chance, size, 6)


def test_constraining_equals_closing(case):
    chance, size, zone = case
    buffer = buffer_of(zone)
    for _ in range(4):
        (i, j), bound = chance.sample(range(size), 2), chance.randint(-9, 9)
        tightened = zone.copy()
        tightened[i, j] = min(zone[i, j], bound)
        expected = closed(tightened)
        assert constrain(buffer, size, i, j, bound) == (expected is not None)
        zone = zone if expected is None else expected
        assert (matrix_in(buffer, size) == zone).all()


def test_a_delay_drops_upper_bounds_but_for_the_ceilings(case):
    chance, size, zone = case
    ceilings = np.full(padded(size), INFINITY)
    for clock in chance.sample(range(1, size), size // 2):
        ceilings[clock] = min(zone[clock, 0] + chance.randint(0, 5), INFINITY)
    buffer = buffer_of(zone)
    delay(buffer, size, ceilings)
    zone[1:, 0] = ceilings[1:size]
    assert (matrix_in(buffer, size) == closed(zone)).all()


def test_rewinding_drops_lower_bounds(case):
    _, size, zone = case
    buffer = buffer_of(zone)
    rewind(buffer, size)
    zone[0] = dbm.ZERO
    assert (matrix_in(buffer, size) == closed(zone)).all()


def test_joining_takes_the_looser_of_two_bounds(case):
    chance, size, zone = case
    buffer, other = buffer_of(zone), random_zone(chance, size, 6)
    join(buffer, buffer_of(other), size)
    assert (matrix_in(buffer, size) == np.maximum(zone, other)).all()


def test_rearranging_picks_rows_and_columns(case):
    chance, size, zone = case
    origin = [0, *(chance.randrange(size) for _ in range(chance.randint(0, 18)))]
    target = buffer_of(np.zeros((len(origin), len(origin))))
    rearrange(buffer_of(zone), size, np.array(origin + [7] * LANES), target, len(origin))
    assert (matrix_in(target, len(origin)) == zone[np.ix_(origin, origin)]).all()


@pytest.mark.parametrize("minimal", [0, 1])
@pytest.mark.parametrize("largest", [6, 64, 16_384, 10**8])
def test_a_packed_zone_comes_back_whole(case, minimal, largest):
    chance, size, _ = case
    zone = random_zone(chance, min(size, 9), largest)
    size = len(zone)
    blocks, target = np.zeros((packing.most_blocks(size), LANES), np.int32), buffer_of(zone * 0)
    assert pack_and_unpack(buffer_of(zone), size, blocks, minimal, target) < len(blocks)
    assert (matrix_in(target, size) == zone).all()


def points_of(zone, reach, parts):
    grid = np.array([(0, *p) for p in itertools.product(range(reach * parts), repeat=2)])
    differences = grid[:, :, None] - grid[:, None, :]
    return grid[(differences < (zone >> 1) * parts + (zone & 1)).all(axis=(1, 2))]


def simulates(zone, other, lower, upper):
    """By the definition: a clock may be smaller if it is past L, and larger if the other is past
    U. Sixths leave room for an answer to any point in thirds."""
    ours, theirs = points_of(zone, 14, 6)[None], 2 * points_of(other, 8, 3)[:, None]
    matches = ((ours >= theirs) | (ours > 6 * lower)) & ((ours <= theirs) | (theirs > 6 * upper))
    return matches.all(axis=2).any(axis=1).all()


@pytest.mark.parametrize("seed", range(60))
def test_outlines_tell_which_zone_simulates_which(seed):
    chance = random.Random(seed)
    zone, other = random_zone(chance, 3, 2), random_zone(chance, 3, 2)
    lower, upper = (np.array([0, *chance.choices([dbm.NO_LIMIT, 0, 1, 2, 3], k=2)]) for _ in "LU")
    frame = Frame(size=3, lower=lower, upper=[*upper, *[dbm.NO_LIMIT] * LANES])
    expected = outlines.LARGER * (not simulates(other, zone, lower, upper))
    expected += outlines.SMALLER * (not simulates(zone, other, lower, upper))
    for width in (1, 2, 4):
        blocks = np.zeros((8, LANES), np.int32)
        assert relate(frame, buffer_of(zone), buffer_of(other), blocks, width) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_extrapolation_adds_only_points_that_the_zone_simulates(seed):
    chance = random.Random(seed)
    zone = random_zone(chance, 3, 4)
    lower, upper = (np.array([0, *chance.choices(range(3), k=2)]) for _ in "LU")
    buffer = buffer_of(zone)
    extrapolate(buffer, 3, lower, upper)
    wider = matrix_in(buffer, 3)
    assert (wider >= zone).all()
    assert (wider == closed(wider)).all()
    assert simulates(zone, wider, lower, upper)


@pytest.mark.parametrize(("limit", "width"), [(62, 1), (63, 2), (16382, 2), (16383, 4)])
def test_the_largest_demand_fits_an_entry(limit, width):
    assert outlines.entry_bytes(limit) == width
