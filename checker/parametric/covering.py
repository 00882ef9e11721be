"""Whether states already found stand for all that a new one does."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from checker.parametric import formulas, products, terms, zones
from checker.parametric.acceleration import Filling, Step
from checker.parametric.formulas import NEVER, Formula, all_of, any_of, equal
from checker.parametric.system import State, System
from checker.parametric.terms import Slot, Term
from checker.parametric.transitions import Transition


@dataclass(eq=False)
class Node:
    """`heir` is a later node that has made this one needless."""

    state: State
    parent: "Node | None"
    step: Step
    heir: "Node | None" = None
    arcs: "list[tuple[Transition, Node]]" = field(default_factory=list)

    @property
    def last_heir(self) -> "Node":
        """The node that stands for this one in the end."""
        node = self
        while node.heir:
            node = node.heir
        return node

    @cached_property
    def pattern(self) -> tuple[dict[int, Term], Formula] | None:
        """If the state counts turns: a slot for each of its terms that does, by position, and what
        those terms can be together."""
        state = self.state
        values = _plain_terms(state)
        counting = {n: value for n, value in enumerate(values) if terms.turns_in(value or 0)}
        if not counting and not terms.turns_in(*state.constraint.atoms):
            return None
        slots = {position: terms.symbol(Slot(n)) for n, position in enumerate(counting)}
        filled = (equal(slot, counting[position] or 0) for position, slot in slots.items())
        whole = all_of((state.constraint.formula, *filled))
        return slots, state.constraint.space.without_turns(whole)


def _plain_terms(state: State) -> list[Term | None]:
    limits = (limit for row in state.zone for limit in row)
    return [*state.discrete.values, *(limit and zones.value_of(limit) for limit in limits)]


class Store:
    def __init__(self, system: System, keeps_apart: bool) -> None:
        """If it `keeps_apart`, a node covers only its equals, or what its turns count through."""
        self._system, self._keeps_apart = system, keeps_apart
        # By control state, and then by the counters' values, or None if any has a symbol.
        self._nodes: dict[object, dict[object, list[Node]]] = defaultdict(lambda: defaultdict(list))

    def __iter__(self) -> Iterator[Node]:
        return (
            node for group in self._nodes.values() for nodes in group.values() for node in nodes
        )

    @property
    def control_states(self) -> int:
        return len(self._nodes)

    def control(self, state: State) -> object:
        return state.discrete.locations, state.discrete.values[: self._system.layout.first_counter]

    def _counts(self, state: State) -> object:
        values = state.discrete.values[self._system.layout.first_counter :]
        return values if all(map(terms.is_constant, values)) else None

    def _near(self, state: State) -> list[Node]:
        group, counts = self._nodes[self.control(state)], self._counts(state)
        keys = list(group) if counts is None else [counts, None]
        return [node for key in keys for node in group.get(key, ())]

    def add(self, node: Node) -> None:
        group = self._nodes[self.control(node.state)]
        for old in () if self._keeps_apart else self._near(node.state):
            if self.covers(node, old.state):
                old.heir = node
                group[self._counts(old.state)].remove(old)
        group[self._counts(node.state)].append(node)

    def covering(self, state: State) -> list[Node]:
        """Nodes that together cover the state, or none."""
        near = self._near(state)
        if self._keeps_apart:
            new = Node(state, None, Filling(()))
            near = [old for old in near if old.pattern or self.covers(new, old.state)]
        return self._covering(state, near)

    def covers(self, node: Node, state: State) -> bool:
        return bool(self._covering(state, [node]))

    def _covering(self, state: State, candidates: Sequence[Node]) -> list[Node]:
        """The sample points tell which candidates are worth a proof."""
        constraint, space = state.constraint, state.constraint.space
        while True:
            whole, reached = space.mask(constraint.formula), 0
            helpers: dict[Node, list[Formula]] = {}
            for node in reversed(candidates):
                mask, conditions = whole, []
                for condition in self._conditions(state, node):
                    if not (mask := mask & space.mask(condition)):
                        break
                    conditions.append(condition)
                if mask == whole and all(map(constraint.entails, conditions)):
                    return [node]
                if mask & ~reached:
                    reached |= mask
                    helpers[node] = conditions
            if reached != whole:
                return []
            if constraint.entails(any_of(map(all_of, helpers.values()))):
                return list(helpers)

    def _conditions(self, state: State, node: Node) -> Iterator[Formula]:
        """They all hold just where the node covers the state."""
        other = node.state
        if not products.all_included(other.contents, state.contents):
            yield NEVER
        if node.pattern is None:
            yield other.constraint.formula
        else:
            slots, possible = node.pattern
            mine, plain, theirs = state.terms(), _plain_terms(state), other.terms()
            for position in slots:
                limit = mine[position]
                if limit is None:
                    yield NEVER
                elif position < len(state.discrete.values):
                    theirs[position] = limit
                else:
                    strict = zones.is_strict(theirs[position] or 0)
                    theirs[position] = zones.bound(zones.value_of(limit), strict)
            yield formulas.substituted(possible, {slots[n]: plain[n] or 0 for n in slots})
            other = other.with_terms(theirs)
        first = self._system.layout.first_counter
        yield from map(equal, state.discrete.values[first:], other.discrete.values[first:])
        limits = self._system.limits.at(state.discrete.locations)
        yield from zones.simulation(state.zone, other.zone, limits)
