"""The forward search: under which values of the unknowns can a goal be reached?"""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from checker.model.results import Stats
from checker.parametric import terms
from checker.parametric.acceleration import Filling, Loop, Step, accelerated, fillings, increments
from checker.parametric.constraints import Constraint, Undecided
from checker.parametric.covering import Node, Store
from checker.parametric.formulas import NEVER, Formula, all_of, any_of
from checker.parametric.system import Impasse, State, Successor, System
from checker.parametric.transitions import Transition

_LONGEST_LOOP = 60  # steps
_LOOPS_TRIED = 3  # for each new state, beginning with the shortest
_FAILURES_ALLOWED = 3  # for each loop


class Finding(NamedTuple):
    """Where a node meets the goal, or else where and why it cannot be followed."""

    node: Node | None
    constraint: Constraint
    reason: Undecided | None = None
    step: Transition | None = None

    def explanation(self) -> str:
        parts = self.step.move.parts if self.step else ()
        span = parts[0].edge.span if parts else None
        return f"at {span.source.name}:{span.line}, {self.reason}" if span else str(self.reason)


class Search:
    def __init__(
        self, system: System, starts: Sequence[Constraint], outlines: bool = False
    ) -> None:
        """A search that `outlines` builds the whole graph, and only lists where the `goals` are."""
        self.system, self.store = system, Store(system, keeps_apart=outlines)
        self._outlines = outlines
        self.goals: list[Finding] = []
        self.roots: list[Node] = []
        self.reached: Formula = NEVER
        self.settled: Formula = NEVER  # values that need no more search, for whatever reason
        self.impasses: list[Finding] = []
        self._starts = list(starts)
        self._waiting: deque[Node] = deque()
        self._failures: Counter[object] = Counter()
        self._stored = self._visited = 0

    @property
    def stats(self) -> Stats:
        return Stats(self.store.control_states, self._stored, self._visited)

    @property
    def finished(self) -> bool:
        return not (self._starts or self._waiting)

    def advance(self) -> None:
        """Takes one step. Even if that is interrupted, `unexplored` is right afterwards."""
        if self._starts:
            self.roots += (n for _, n in self._admit(None, self.system.initial(self._starts[-1])))
            self._starts.pop()
            return
        node = self._waiting[0]
        if node.heir is None and not node.state.constraint.entails(self.settled):
            self._visited += 1
            node.arcs = list(self._admit(node, self.system.successors(node.state)))
        self._waiting.remove(node)

    def unexplored(self) -> Formula:
        """Includes all values that are not settled and under which more might be reached."""
        left = [node.state.constraint for node in self._waiting if node.heir is None]
        left += [*self._starts, *(each.constraint for each in self.impasses)]
        return any_of(
            all_of(atom for atom in constraint.atoms if not terms.turns_in(atom))
            for constraint in dict.fromkeys(left)
        )

    def _admit(
        self, parent: Node | None, successors: Iterable[Successor]
    ) -> Iterator[tuple[Transition, Node]]:
        for step, state in successors:
            if isinstance(state, Impasse):
                self.impasses.append(Finding(parent, *state, step))
            elif not state.constraint.entails(self.settled):
                targets = self.store.covering(state) or [self._add(Node(state, parent, step))]
                yield from ((step, target) for target in targets)

    def _add(self, node: Node) -> Node:
        # What a loop leads to is visited first, before the search runs round it turn by turn.
        is_plain = isinstance(node.step, Transition)
        (self._waiting.append if is_plain else self._waiting.appendleft)(node)
        self._stored += 1
        for constraint, reason in self.system.at_goal(node.state):
            self._note(Finding(node, constraint, reason))
        self.store.add(node)
        if is_plain:
            self._accelerate(node)
        return node

    def _note(self, finding: Finding) -> None:
        constraint = finding.constraint
        if finding.reason:
            self.impasses.append(finding)
        elif self._outlines:
            self.goals.append(finding)
        elif not constraint.entails(self.reached):
            found = constraint.space.without_turns(constraint.formula)
            self.reached = any_of((self.reached, found))
            self.settled = any_of((self.settled, found))

    def _accelerate(self, node: Node) -> None:
        for start, steps in self._loops(node):
            for faster in (*self._counting(start, steps, node), *self._filling(start, steps, node)):
                if not self.store.covering(faster.state):
                    self._add(faster)
            if node.heir:
                return

    def _counting(self, start: Node, steps: tuple[Step, ...], end: Node) -> list[Node]:
        added = increments(start.state, end.state)
        if added is None or not self._may_diverge(end.state, added):
            return []
        name = added, tuple(step.move for step in steps if isinstance(step, Transition))
        if self._failures[name] >= _FAILURES_ALLOWED:
            return []
        loop = Loop(steps, added)
        nodes = [Node(state, start, loop) for state in accelerated(self.system, start.state, loop)]
        self._failures[name] += not nodes
        return nodes

    def _filling(self, start: Node, steps: tuple[Step, ...], end: Node) -> list[Node]:
        """The steps can be repeated if, the queues apart, their end covers their start."""
        again = start.state._replace(constraint=end.state.constraint, contents=end.state.contents)
        if not end.state.contents or not self.store.covers(end, again):
            return []
        return [Node(state, end, filling) for filling, state in fillings(end.state, steps)]

    def _loops(self, node: Node) -> Iterator[tuple[Node, tuple[Step, ...]]]:
        """Ancestors in the same control state, with the steps from there."""
        control, found = self.store.control(node.state), 0
        steps: tuple[Step, ...] = ()
        while node.parent and len(steps) < _LONGEST_LOOP and found < _LOOPS_TRIED:
            steps, node = (node.step, *steps), node.parent
            if self.store.control(node.state) == control and not isinstance(steps[0], Filling):
                found += 1
                yield node, steps

    def _may_diverge(self, state: State, added: tuple[int, ...]) -> bool:
        """A clock that is compared only with numbers passes them all, and so settles by itself."""
        count, limits = len(state.discrete.values), self.system.limits.at(state.discrete.locations)
        drifting = (n for n, increment in enumerate(added[count:]) if increment)
        clocks = {clock for position in drifting for clock in divmod(position, len(state.zone))}
        values = (value for clock in clocks for side in limits for value in side[clock])
        return any(added[:count]) or any(v is None or not terms.is_constant(v) for v in values)
