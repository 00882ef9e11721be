"""What the analyses claim is true of the states that random runs come to."""

import random
from fractions import Fraction

import pytest

from checker.reduce.symmetry.groups import find_symmetries
from checker.reduce.values.analysis import analyse_values
from tests.campaigns import seeds
from tests.checker.oracle.evaluate import Evaluator, RunError
from tests.checker.oracle.semantics import Semantics, State
from tests.checker.reduce.shapes import Counting, Crowd


def successors(semantics, state):
    """With None for an error."""
    found = set()
    try:
        for move in semantics.moves(state):
            found |= {after for after, _ in filter(None, [semantics.fire(state, move)])}
    except RunError:
        return None
    return found


def wander(semantics, seed, steps=150):
    chance, state = random.Random(seed), semantics.initial()
    for _ in range(steps):
        later = state.later(Fraction(chance.choice((0, 1, 2, 4)), 2))
        if semantics.may_wait(state) and semantics.invariants_hold(later):
            state = later
        after = successors(semantics, state)
        yield state, after
        state = chance.choice(sorted(after)) if after else semantics.initial()


@pytest.mark.parametrize("seed", seeds("REDUCE", 20))
def test_values_stay_in_their_ranges_and_errors_are_foreseen(seed):
    network, _ = Counting(seed).case()
    edges = {edge for process in network.processes for edge in process.edges}
    values, semantics = analyse_values(network, set(network.variables), edges), Semantics(network)
    for state, after in wander(semantics, seed):
        assert after is not None or values.failing
        for variable in semantics.variables:
            low, high = values.ranges[variable]
            own = state.values[semantics.offsets[variable] :][: variable.size]
            assert low <= min(own) <= max(own) <= high


def permuted(semantics, state, group, order):
    locations, values, clocks = map(list, state)
    for member, to in zip(group.members, order, strict=True):
        for old, new in zip(member.processes, to.processes, strict=True):
            locations[semantics.numbers[new]] = state.locations[semantics.numbers[old]]
        for cells, before, field in (
            (values, state.values, "variables"),
            (clocks, state.clocks, "clocks"),
        ):
            for (old, i), (new, j) in zip(getattr(member, field), getattr(to, field), strict=True):
                cells[semantics.offsets[new] + j] = before[semantics.offsets[old] + i]
    for k, holder in enumerate(group.holders):
        ids = {member.ids[k]: to.ids[k] for member, to in zip(group.members, order, strict=True)}
        for cell in range(semantics.offsets[holder], semantics.offsets[holder] + holder.size):
            values[cell] = ids.get(values[cell], values[cell])
    return State(tuple(locations), tuple(values), tuple(clocks))


@pytest.mark.parametrize("seed", seeds("REDUCE", 25))
def test_a_permutation_maps_moves_to_moves_and_keeps_the_goal(seed):
    writer = Crowd(seed)
    network, (query, *_) = writer.case()
    print(writer.text)
    semantics, chance = Semantics(network), random.Random(seed)
    for group in find_symmetries(network, [query.condition], [])[0].symmetries:
        for state, after in wander(semantics, seed, 60):
            order = chance.sample(group.members, len(group.members))
            image = permuted(semantics, state, group, order)
            moved = after and {permuted(semantics, each, group, order) for each in after}
            assert successors(semantics, image) == moved
            assert semantics.may_wait(image) == semantics.may_wait(state)
            truths = {
                bool(Evaluator(semantics, each).value(query.condition)) for each in (state, image)
            }
            assert len(truths) == 1
