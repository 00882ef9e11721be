"""The values that a network's variables can get, and the parts of it that may raise an error.

    a -> a { guard n < 9; assign n++; }      gives      n in 0..9, and `n++` cannot overflow

Between transitions each variable has one interval, wherever the processes are.
"""

from collections import Counter, defaultdict
from collections.abc import Set
from dataclasses import dataclass

from checker.model.expressions import Statement, Variable
from checker.model.network import Edge, Network
from checker.model.ranges import Interval, Ranges, hull, initial_range
from checker.reduce.effects import Name, edge_effects
from checker.reduce.values.interpreter import Interpreter, OutOfSteps
from checker.reduce.values.stores import Store

_STEPS, _STEPS_PER_EDGE = 100_000, 300
_FREE_GROWTHS = 2  # after these, a range grows to the next landmark


@dataclass(frozen=True)
class Values:
    """`failing` names the processes with an edge that may go wrong, of those that were run."""

    ranges: Ranges
    failing: frozenset[str]
    _risky: frozenset[int] | None

    def may_fail(self, statement: Statement) -> bool:
        return self._risky is None or id(statement) in self._risky


def analyse_values(network: Network, tracked: Set[Name], edges: Set[Edge]) -> Values:
    """Runs these edges and those that write a `tracked` variable. Other variables may have any
    value of their range, which keeps the analysis as small as the question."""
    try:
        return _Analysis(network, tracked, edges).values()
    except OutOfSteps:
        return Values({}, frozenset(process.name for process in network.processes), None)


class _Analysis:
    def __init__(self, network: Network, tracked: Set[Name], edges: Set[Edge]) -> None:
        self._owners = [
            (process.name, edge)
            for process in network.processes
            for edge in process.edges
            if edge in edges or not tracked.isdisjoint(edge_effects(edge).writes)
        ]
        self._machine = Interpreter(_STEPS + _STEPS_PER_EDGE * len(self._owners))
        flags = network.switches.flags
        variables = (v for v in network.variables if v in tracked and v not in flags)
        self._resting = {variable: initial_range(variable) for variable in variables}
        self._growths: Counter[Variable] = Counter()
        self._failing: set[str] = set()
        self._users: dict[Name, list[int]] = defaultdict(list)
        self._partners: dict[Name, set[str]] = defaultdict(set)
        for number, (_, edge) in enumerate(self._owners):
            for name in edge_effects(edge).mentions:
                self._users[name].append(number)
        for each in network.processes:
            for edge in (edge for edge in each.edges if edge.sync or edge.event is not None):
                for name in edge_effects(edge).writes:
                    self._partners[name].add(each.name)

    def values(self) -> Values:
        machine = self._machine
        pending = dict.fromkeys(range(len(self._owners)))
        while pending:
            number = next(iter(pending))
            del pending[number]
            process, edge = self._owners[number]
            faults, machine.landmarks = machine.faults, set()
            end = self._take(process, edge)
            if machine.faults > faults:
                self._failing.add(process)
            for variable in self._resting.keys() & edge_effects(edge).writes:
                if end and self._grow(variable, end):
                    pending.update(dict.fromkeys(self._users[variable]))
        ranges = {
            variable: hull(initial_range(variable), machine.stored.get(variable, values))
            for variable, values in self._resting.items()
        }
        return Values(ranges, frozenset(self._failing), frozenset(machine.risky))

    def _take(self, process: str, edge: Edge) -> Store | None:
        store = self._machine.split(edge.guard, Store(self._resting))[0]
        if store and edge.sync:
            self._machine.index(edge.sync.indices, edge.sync.channel.shape, store)
        follows = edge.event is not None or (edge.sync and not edge.sync.sends)
        if store and follows:  # a partner's updates come between this guard and these updates
            changed = (self._partners[cell[0]] - {process} or cell[1] for cell in store.cells)
            store.cells = {} if any(changed) else store.cells
        return self._machine.run(edge.updates, store)

    def _grow(self, variable: Variable, end: Store) -> bool:
        old = self._resting[variable]
        low, high = hull(old, end.read((variable, ())))
        if (low, high) == old:
            return False
        self._growths[variable] += 1
        if self._growths[variable] > _FREE_GROWTHS:
            low, high = _widened(old, (low, high), variable, self._machine.landmarks)
        self._resting[variable] = low, high
        return True


def _widened(old: Interval, new: Interval, variable: Variable, landmarks: set[int]) -> Interval:
    low = max(mark for mark in (*landmarks, variable.low) if mark <= new[0])
    high = min(mark for mark in (*landmarks, variable.high) if mark >= new[1])
    return low if new[0] < old[0] else old[0], high if new[1] > old[1] else old[1]
