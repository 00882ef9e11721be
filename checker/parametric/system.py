"""Symbolic states, their successors, and where they meet a goal."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

from checker.engine.clauses import Clause
from checker.parametric import products, zones
from checker.parametric.constraints import Constraint, Undecided, cases
from checker.parametric.evaluation import Evaluation, Layout
from checker.parametric.limits import ClockLimits
from checker.parametric.products import Contents
from checker.parametric.terms import Term
from checker.parametric.transitions import Arrival, Discrete, Effect, Move, Transition, Transitions
from checker.parametric.zones import Difference, Guard, Matrix, Zone


class State(NamedTuple):
    """Stands for concrete states at each point of its constraint."""

    discrete: Discrete
    zone: Zone
    constraint: Constraint
    contents: Contents

    def terms(self) -> list[Term | None]:
        return [*self.discrete.values, *(limit for row in self.zone for limit in row)]

    def with_terms(self, terms: Sequence[Term | None]) -> "State":
        count, size = len(self.discrete.values), len(self.zone)
        values = tuple(value for value in terms[:count] if value is not None)
        rows = (tuple(terms[start : start + size]) for start in range(count, len(terms), size))
        return self._replace(discrete=self.discrete._replace(values=values), zone=tuple(rows))


class Impasse(NamedTuple):
    """A move is possible under the constraint, but what comes of it is not known."""

    constraint: Constraint
    reason: Undecided


Successor = tuple[Transition, State | Impasse]


class System:
    def __init__(self, layout: Layout, given: Constraint, goal: Sequence[Clause]) -> None:
        self.layout, self.goal = layout, goal
        self._transitions = Transitions(layout, given)
        two_sided = not goal or any(clause.deadlock is not None for clause in goal)
        self.limits = ClockLimits(layout, given, [clause.guard for clause in goal], two_sided)
        self._queue_count = len(layout.network.queues)

    def without_contents(self) -> "System":
        """In that system any message can be received at any time."""
        outline = copy(self)
        outline._queue_count = 0
        return outline

    def initial(self, constraint: Constraint) -> Iterator[Successor]:
        origin = zones.origin(self.layout.zone_size)
        start = State(Discrete((), ()), origin, constraint, ((),) * self._queue_count)
        found = list(self._after(start, self._transitions.initial()))
        yield from found
        for case, begins in cases(
            constraint, lambda c: any(c.meets(s.constraint) for _, s in found)
        ):
            if not begins:
                nothing = Undecided("the initial state breaks an invariant, so there are no runs")
                yield Transition(Move(), case, Effect((), (), nothing)), Impasse(case, nothing)

    def successors(self, state: State, only: Move | None = None) -> Iterator[Successor]:
        leaving = self._transitions.leaving(state.discrete)
        return self._after(state, [each for each in leaving if only in (None, each.move)])

    def _after(self, state: State, transitions: list[Transition]) -> Iterator[Successor]:
        for transition in transitions:
            contents = state.contents and products.after(
                state.contents, transition.effect.operations
            )
            constraint = state.constraint.narrowed(transition.condition.atoms)
            if contents is None or constraint is None:
                continue
            arrival = transition.effect.arrival
            for case, found in cases(constraint, partial(self._zones, state, transition.effect)):
                if isinstance(found, Undecided):
                    yield transition, Impasse(case, found)
                elif isinstance(arrival, Arrival):
                    yield from (
                        (transition, State(arrival.discrete, z, case, contents)) for z in found
                    )
                elif found:
                    yield transition, Impasse(case, arrival)

    def _zones(self, state: State, effect: Effect, case: Constraint) -> list[Zone]:
        matrices, arrival = _enabling(state.zone, effect, case), effect.arrival
        if isinstance(arrival, Arrival):
            matrices = [matrix for matrix in matrices if self._arrive(matrix, arrival, case)]
        return list(map(zones.frozen, matrices))

    def _arrive(self, matrix: Matrix, arrival: Arrival, case: Constraint) -> bool:
        limits = self.limits.at(arrival.discrete.locations)
        for clock, value in arrival.resets:
            zones.reset(matrix, clock, value)
        zones.forget(matrix, limits)
        if not zones.restrict(matrix, (each for each in arrival.invariant if not each.left), case):
            return False
        if arrival.may_wait:
            zones.delay(matrix)
        if not zones.restrict(matrix, arrival.invariant, case):
            return False
        zones.forget(matrix, limits)
        return True

    def at_goal(self, state: State) -> Iterator[tuple[Constraint, Undecided | None]]:
        """The cases in which the state meets the goal, or in which that cannot be told."""
        for clause in self.goal:
            for case, met in cases(state.constraint, partial(self._meets, state, clause)):
                if met:
                    yield case, met if isinstance(met, Undecided) else None

    def _meets(self, state: State, clause: Clause, case: Constraint) -> bool:
        guard = Evaluation(self.layout, *state.discrete, case).guard(clause.guard)
        if guard is None or not zones.restrict(matrix := zones.thawed(state.zone), guard, case):
            return False
        if clause.deadlock is None:
            return True
        lively = self._lively(state, case)
        if not clause.deadlock:
            return any(zones.restrict(zones.thawed(matrix), part, case) for part in lively)
        stuck = [matrix]
        return all(stuck := zones.subtract(stuck, part, case) for part in lively)

    def _lively(self, state: State, case: Constraint) -> Iterator[Guard]:
        """The parts of the zone from which some move is possible, now or after a delay."""
        may_wait = self._transitions.may_wait(state.discrete, case)
        for _, condition, effect in self._transitions.leaving(state.discrete):
            if case.meets(condition):
                arrival = effect.arrival
                admitted = _admitted(arrival) if isinstance(arrival, Arrival) else ()
                for matrix in _enabling(state.zone, effect, case):
                    if zones.restrict(matrix, admitted, case):
                        yield zones.as_guard(matrix, with_past=may_wait)


def _enabling(zone: Zone, effect: Effect, case: Constraint) -> list[Matrix]:
    matrix = zones.thawed(zone)
    matrices = [matrix] if zones.restrict(matrix, effect.guard, case) else []
    for obstacle in effect.obstacles:
        matrices = zones.subtract(matrices, obstacle, case)
    return matrices


def _admitted(arrival: Arrival) -> Guard:
    """What the invariant after a move asks of the clocks before it."""
    resets = dict(arrival.resets)
    return tuple(
        Difference(
            0 if left in resets else left,
            0 if right in resets else right,
            zones.add(limit, zones.bound(resets.get(right, 0) - resets.get(left, 0), False)),
        )
        for left, right, limit in arrival.invariant
    )
