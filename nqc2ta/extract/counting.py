"""Finds the loops that go round a fixed number of times, and adds up what their laps take."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from checker.model.build import OPERATIONS
from nqc2ta.extract.arithmetic import BYTE, RELATIONS, WORD
from nqc2ta.extract.dataflow import Dataflow
from nqc2ta.extract.firmware import SENSOR_SET_UP, Window
from nqc2ta.extract.flow import LOOP_COUNTERS, Node, leading_to, reachable
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From

_LARGEST_BODY = 300  # instructions
_SIGNS = {Opcode.ADD: 1, Opcode.SUBTRACT: -1, Opcode.DECREMENT_AND_JUMP: -1}


@dataclass(frozen=True)
class CountedLoop:
    """`start` sets the counter, and `test` leaves for `exit`. `time` runs from the one to the
    other, and `rounds` is the most instructions in between."""

    start: Node
    test: Node
    exit: Node
    nodes: frozenset[Node]
    time: Window
    rounds: int


class _Stretch(NamedTuple):
    """Of all ways from some node on to the test. `steps` says how often they move the counter."""

    least: int
    most: int
    rounds: int
    steps: frozenset[int]


def counted_loops(
    data: Dataflow, task: int, duration: Callable[[Node], Window | None]
) -> list[CountedLoop]:
    """`duration` is from a node's fetch to the task's next, or None if that is not known."""
    nodes = data.flow.tasks[task]
    shapes = []
    for test in nodes:
        for start, step in _counters(data, test):
            if body := _body(nodes, start, test):
                shapes.append((start, step, test, body))
    found: dict[Node, CountedLoop] = {}
    for start, step, test, body in sorted(shapes, key=lambda shape: len(shape[3])):
        (stay,), (exit_,) = (
            [n for n in test.successors if (n in body) is x] for x in (True, False)
        )
        laps = _laps(start, step, test, stays_by_jumping=stay is test.target)
        lap = _Laps(step, test, found, duration).from_node(test, first=stay)
        way_in = duration(start)
        if laps and lap and way_in and lap.steps == {1}:
            # A lap more or less covers where the loop is entered, and the jump there.
            time = Window((laps - 1) * lap.least, (laps + 2) * lap.most + way_in.most)
            found[start] = CountedLoop(start, test, exit_, body, time, (laps + 2) * lap.rounds)
    return list(found.values())


def _counters(data: Dataflow, test: Node) -> list[tuple[Node, Node]]:
    """What may be the only two nodes to set the test's counter: to a constant, and by one."""
    if test.opcode is Opcode.CHECK_LOOP_COUNTER:
        pushes = data.flow.having(Opcode.PUSH_LOOP_COUNTER)
        if any(each.loop_depth == LOOP_COUNTERS for each in pushes):
            return []  # on a full stack, a push overwrites another loop's counter
        own = (each for each in pushes if each.following is test)
        return [(each, test) for each in own if each.operands[0].source is From.CONSTANT]
    if test.opcode not in (Opcode.TEST, Opcode.DECREMENT_AND_JUMP):
        return []
    varying = [each for each in test.operands if each.source is not From.CONSTANT]
    if [each.source for each in varying] != [From.VARIABLE]:
        return []
    (cell,) = data.cells(test, varying[0])
    writes = data.reaching(test, cell)
    steps = [each for each in writes if each.opcode in _SIGNS and _is_plain(each, test.task)]
    if len(steps) != 1:
        return []
    writes = (writes | data.reaching(steps[0], cell)) - set(steps)
    starts = [each for each in writes if each.opcode is Opcode.SET_VARIABLE]
    return [(each, steps[0]) for each in starts if len(writes) == 1 and _is_plain(each, test.task)]


def _is_plain(write: Node, task: int) -> bool:
    sources = [each.source for each in write.operands]
    return write.task == task and sources == [From.VARIABLE, From.CONSTANT]


def _body(nodes: list[Node], start: Node, test: Node) -> frozenset[Node] | None:
    """The loop through the test, if `start` is the one way in and the test the one way out."""
    others = set(nodes) - {start}
    onward = reachable([test], lambda node: others.intersection(node.successors))
    body = onward & leading_to([test], others)
    entry = start.following
    way_in = entry if entry and entry not in body and entry.opcode is Opcode.JUMP else start
    into = {node for node in nodes if node not in body and body.intersection(node.successors)}
    ways_out = [node for node in body for each in node.successors if each not in body]
    is_jumped_to = way_in is not start and any(way_in in node.successors for node in others)
    if into != {way_in} or ways_out != [test] or is_jumped_to or nodes[0] in body:
        return None
    is_entered_by_handler = any(
        body.intersection(node.handlers) or way_in in node.handlers for node in nodes
    )
    is_disturbed = any(n.handlers or n.opcode in SENSOR_SET_UP for n in (*body, start, way_in))
    is_loop = len(test.successors) == 2 and len(body) <= _LARGEST_BODY
    return frozenset(body) if is_loop and not (is_disturbed or is_entered_by_handler) else None


def _laps(start: Node, step: Node, test: Node, *, stays_by_jumping: bool) -> int | None:
    """None for a counter that never ends its loop."""
    if test.opcode is Opcode.CHECK_LOOP_COUNTER:
        return None if stays_by_jumping else start.numbers[0] & BYTE[-1]
    value, change = start.numbers[1], _SIGNS[step.opcode] * step.numbers[1]
    if test.opcode is Opcode.DECREMENT_AND_JUMP:
        return None if stays_by_jumping or step is not test else max(value, 0)
    left, relation, right = test.numbers
    holds, counts_left = OPERATIONS[RELATIONS[relation]], test.operands[0].source is From.VARIABLE
    for laps in range(len(WORD)):
        if bool(holds(value, right) if counts_left else holds(left, value)) != stays_by_jumping:
            return laps
        value = (value + change - WORD.start) % len(WORD) + WORD.start
    return None


class _Laps:
    def __init__(
        self,
        step: Node,
        test: Node,
        inner: Mapping[Node, CountedLoop],
        duration: Callable[[Node], Window | None],
    ) -> None:
        self._step, self._test, self._inner, self._duration = step, test, inner, duration
        self._known: dict[Node, _Stretch | None] = {}

    def from_node(self, node: Node, first: Node | None = None) -> _Stretch | None:
        """None if a way has no bound. From the test itself, it goes on at `first`."""
        if node is self._test and not first:
            return _Stretch(0, 0, 0, frozenset({0}))
        if node not in self._known:
            self._known[node] = None  # which a way that comes back here will find
            self._known[node] = self._joined(node, [first] if first else node.successors)
        return self._known[node]

    def _joined(self, node: Node, successors: list[Node]) -> _Stretch | None:
        time, rounds = self._duration(node), 1
        if loop := self._inner.get(node):
            leaving = self._duration(loop.test)
            if not leaving or self._step in loop.nodes:
                return None
            time = Window(loop.time.least, loop.time.most + leaving.most)
            rounds, successors = loop.rounds, [loop.exit]
        onward = [stretch for each in successors if (stretch := self.from_node(each))]
        if not time or not onward or len(onward) < len(successors):
            return None
        return _Stretch(
            time.least + min(each.least for each in onward),
            time.most + max(each.most for each in onward),
            rounds + max(each.rounds for each in onward),
            frozenset(steps + (node is self._step) for each in onward for steps in each.steps),
        )
