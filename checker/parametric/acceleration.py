"""Takes any number of turns of a loop at once, if each adds the same to counters and bounds.

One turn has led from `s` to `s + d`. So the turn is taken again from `s + n*d`, with a new symbol
`n`. Under a constraint `C(n)` it leads to `s + (n + 1)*d`. As `C` is convex, `C(0)` and `C(n)`
together give every turn in between. The result is exact: it has no state that is not reached.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from checker.parametric import products, terms
from checker.parametric.products import Operation
from checker.parametric.system import State, System
from checker.parametric.terms import Term, Turns
from checker.parametric.transitions import Transition

_FEW_TURNS = 32  # so short a loop is cheaper to follow turn by turn
_MOST_CASES = 16
# How often to take a filling inside another: if it only sends, and if it also receives.
_INNER_TURNS = ((0, 0), (6, 2))
_LONGEST_INNER_LOOP = 12


class Loop(NamedTuple):
    steps: "tuple[Step, ...]"
    increments: tuple[int, ...]


class Filling(NamedTuple):
    """Repeats a loop that changes nothing but the contents of queues."""

    operations: tuple[Operation, ...]


Step = Transition | Loop | Filling


def increments(before: State, after: State) -> tuple[int, ...] | None:
    """None unless they are constant, and not all 0."""
    found = []
    for position, (old, new) in enumerate(zip(before.terms(), after.terms(), strict=True)):
        increment = (new or 0) - (old or 0)
        changes_strictness = position >= len(before.discrete.values) and increment % 2
        if (old is None) != (new is None) or changes_strictness or not terms.is_constant(increment):
            return None
        found.append(increment)
    return tuple(found) if any(found) else None


def accelerated(system: System, start: State, loop: Loop) -> Iterator[State]:
    """The states after one turn or more."""
    used = terms.turns_in(*start.constraint.atoms, *filter(None, start.terms()))
    turns = next(n for n in (terms.symbol(Turns(k)) for k in itertools.count()) if n not in used)
    counting = start.constraint.narrowed((turns,))
    assert counting
    before, wanted = (_advanced(start, loop, count) for count in (turns, turns + 1))
    for after in follow(system, before._replace(constraint=counting), loop.steps):
        atoms = after.constraint.atoms
        if after.terms() != wanted.terms() or any(_divides(atom, turns) for atom in atoms):
            continue
        if not products.all_included(after.contents, start.contents):
            continue
        constraint = after.constraint.narrowed(terms.substituted(a, {turns: 0}) for a in atoms)
        if constraint and not constraint.entails(_FEW_TURNS - turns):
            yield wanted._replace(constraint=constraint)


def fillings(state: State, steps: Sequence[Step]) -> Iterator[tuple[Filling, State]]:
    """For steps that can be repeated from the state: it with all that they put in the queues."""
    if any(isinstance(step, Loop) for step in steps):
        return
    is_nested = any(isinstance(step, Filling) for step in steps)
    for pure, reading in _INNER_TURNS if is_nested else _INNER_TURNS[:1]:
        operations: tuple[Operation, ...] = ()
        for step in steps:
            if isinstance(step, Transition):
                operations += step.effect.operations
            elif isinstance(step, Filling) and len(step.operations) <= _LONGEST_INNER_LOOP:
                reads = not all(each.sends for each in step.operations)
                operations += step.operations * (reading if reads else pure)
        if contents := products.after_repeating(state.contents, operations):
            yield Filling(operations), state._replace(contents=contents)


def follow(system: System, start: State, steps: Sequence[Step]) -> list[State]:
    """Some of the states that the steps lead to."""
    states = [start]
    for step in steps:
        reached = (after for state in states for after in _taken(system, state, step))
        states = list(itertools.islice(reached, _MOST_CASES))
    return states


def _taken(system: System, state: State, step: Step) -> Iterator[State]:
    if isinstance(step, Filling):
        return iter((state,))
    if isinstance(step, Loop):
        return accelerated(system, state, step)
    return (after for _, after in system.successors(state, step.move) if isinstance(after, State))


def _advanced(state: State, loop: Loop, turns: Term) -> State:
    pairs = zip(state.terms(), loop.increments, strict=True)
    return state.with_terms([None if term is None else term + turns * by for term, by in pairs])


def _divides(atom: Term, turns: Term) -> bool:
    """A quotient of the turns would make the constraint other than convex in them."""
    return any(
        each != turns and turns in terms.symbols(each) for each, _ in terms.coefficients(atom)
    )
