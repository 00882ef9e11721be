"""For each sensor: the shortest pulse that is always read, and how soon a motor follows.

Both are upper bounds, from the longest ways through the program. A change must first wait for the
next read. From there it takes the way to the first motor command that depends on it, if need be
through variables, timers and other tasks.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from nqc2ta.extract.arithmetic import ARITHMETIC
from nqc2ta.extract.events import triggers
from nqc2ta.extract.firmware import TICKS_PER_MS
from nqc2ta.extract.flow import Node
from nqc2ta.extract.motors import MOTOR_COMMANDS
from nqc2ta.extract.ports import SENSOR_NAMES
from nqc2ta.findings.durations import Duration
from nqc2ta.findings.influence import Influence
from nqc2ta.findings.pulses import is_counted, sensor_reads
from nqc2ta.findings.survey import Survey
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.report import Reaction

MAX_HOPS = 8
MAX_WORK = 400_000  # instructions passed, if each way were through the whole task
_PASSING_ON = {*ARITHMETIC, Opcode.SET_SOURCE, Opcode.START_TASK}


def reactions(survey: Survey) -> Iterator[Reaction]:
    influence = Influence(survey)
    worst, watching = (_Delays(survey, influence, watching=each) for each in (False, True))
    for port, name in enumerate(SENSOR_NAMES):
        if reads := sensor_reads(survey, port):
            pulse, seen = _pulse(survey, port, reads)
            try:
                delay, follows = _delay(worst.to_pins(reads), watching.to_pins(reads))
            except _TooLarge:
                delay, follows = math.inf, "the program is too large to follow it to a motor"
            yield Reaction(name, f"{seen}; {follows}", _milliseconds(pulse), _milliseconds(delay))
        elif any(trigger.source == port for trigger in triggers(survey.flow)):
            yield Reaction(name, "only events watch it, for which no times are worked out")


class _TooLarge(Exception):
    pass


def _milliseconds(ticks: float) -> Fraction | None:
    return None if ticks == math.inf else Fraction(math.ceil(ticks / TICKS_PER_MS))


def _told(ticks: float) -> str:
    return f"{_milliseconds(ticks)} ms"


def _pulse(survey: Survey, port: int, reads: list[Node]) -> tuple[float, str]:
    durations = survey.durations
    least, most = survey.firmware.delay("sensors")
    if is_counted(survey, port, reads):
        return math.inf, "the firmware counts for the program, which need not catch each pulse"
    gaps: list[tuple[Duration, list[Node]]] = []
    for task in dict.fromkeys(node.task for node in reads):
        own = [node for node in reads if node.task == task]
        if any(map(durations.lap, own)) and (way := durations.longest(own, own)):
            gaps.append((way, own))
    if not gaps:
        return math.inf, "it is not read over and over, so a pulse of any length can be missed"
    (gap, culprit), own = min(gaps, key=lambda found: found[0].ticks)
    task = culprit.task
    margin = durations.slack(task) + most - least
    lap = min(filter(None, map(durations.lap, own)))
    text = f"a pulse of {_told(gap + margin)} is always seen"
    if gap == math.inf:
        text = f"a pulse of any length can be missed during the loop on line {culprit.span.line}"
    elif survey.shape.stoppers(task):
        text += f" while task {survey.task_label(task)} runs"
    if gap + margin > 2 * (lap + margin):
        blame = "" if gap == math.inf else f"line {culprit.span.line} holds it up most; "
        text += f" ({blame}{_told(lap + margin)} is enough while the program just watches)"
    return gap + margin, text


def _delay(worst: float | None, watching: float | None) -> tuple[float, str]:
    if worst is None or watching is None:
        return math.inf, "no motor was found to follow it"
    if watching == math.inf:
        return worst, "a motor follows it, but no limit was found for how late"
    aside = f"{_told(watching)} while the program just watches"
    if worst == math.inf:
        return worst, f"a motor reacts within {aside}, but otherwise may be any time late"
    return worst, f"a motor reacts within {_told(worst)}" + f" ({aside})" * (worst > 2 * watching)


class _Delays:
    """With `watching`, each task is in its quickest loop around the read when the change comes.

    A delay is None where no motor depends on the value.
    """

    def __init__(self, survey: Survey, influence: Influence, *, watching: bool) -> None:
        self._influence = influence
        self._survey, self._durations, self._watching = survey, survey.durations, watching
        self._polls = survey.durations.open_ended
        self._work = 0
        self._after = cache(self._after_node)

    def to_pins(self, reads: list[Node]) -> float | None:
        delay = self._noticed(reads, reads, MAX_HOPS)
        sampling, driving = map(self._survey.firmware.delay, ("sensors", "motors"))
        return None if delay is None else sampling.most + delay + driving.most

    def _noticed(self, reads: list[Node], peers: list[Node], hops: int) -> float | None:
        """From a change of what the `peers` all read, by way of one of the `reads`."""
        delays = {}
        for read in reads:
            after = self._after(read, hops)
            if after is not None and (lag := self._durations.lap(read)):
                self._count_a_way(read)
                # A task that waits at a peer waits for this very change.
                polls = (loop.nodes for loop in self._polls if read not in loop.nodes)
                waiting = set(peers).intersection(set().union(*polls))
                starts = [read, *(each for each in peers if each in waiting)]
                way = not self._watching and self._durations.longest(starts, [read], waiting)
                slack = self._durations.slack(read.task)
                delays[read] = (way.ticks if way else lag) + after + slack
        # In `if (x) y = x;` the second read may never come, but it does come after the first.
        tests = (n for n in delays if n.opcode is Opcode.TEST and delays[n] < math.inf)
        led = set().union(*map(self._influence.controlled, tests))
        return max((d for n, d in delays.items() if d < math.inf or n not in led), default=None)

    def _after_node(self, node: Node, hops: int) -> float | None:
        """From when the node uses the changed value until a motor command."""
        self._count_a_way(node)
        if node.opcode in MOTOR_COMMANDS:
            return 0
        if not hops:
            return None
        if node.opcode is Opcode.TEST:
            return self._onward(node, self._influence.controlled(node), hops)
        if node.opcode is Opcode.START_TASK:
            nodes = self._survey.flow.tasks[node.numbers[0]]
            later = self._onward(nodes[0], set(filter(self._survey.values.reaches, nodes)), hops)
            first = 0 if nodes[0].opcode in MOTOR_COMMANDS else None
            later = first if later is None else later
            return None if later is None else self._durations.cost(node) + later
        return self._passed_on(node, hops) if node.opcode in _PASSING_ON else None

    def _count_a_way(self, start: Node) -> None:
        self._work += len(self._survey.flow.tasks[start.task])
        if self._work > MAX_WORK:
            raise _TooLarge

    def _way(self, start: Node, goals: set[Node]) -> float | None:
        """Not through a wait for something else: what comes after that follows the other thing."""
        if not goals:
            return None
        self._count_a_way(start)
        ends = {start, *goals}
        polls = [loop for loop in self._polls if loop.nodes.isdisjoint(ends)]
        avoided = {start}.union(*(loop.nodes for loop in polls))
        way = self._durations.longest([start], goals, avoided)
        if way and way.ticks == math.inf:  # keep to this pass of the loops around the start
            latches = (loop.latches for loop in self._survey.shape.around[start])
            way = self._durations.longest([start], goals, avoided.union(*latches)) or way
        return way.ticks if way else None

    def _onward(self, start: Node, dependent: set[Node], hops: int) -> float | None:
        # Of several commands in a row, it may be the last that makes the difference.
        commands = {node for node in dependent if node.opcode in MOTOR_COMMANDS}
        lasts = {node for node in commands if node.following not in commands}
        if (direct := self._way(start, lasts)) is not None:
            return direct
        carriers = (node for node in dependent if node.opcode in _PASSING_ON)
        return self._by_way_of(start, carriers, hops)

    def _by_way_of(self, start: Node, nodes: Iterator[Node], hops: int) -> float | None:
        delays = []
        for node in nodes:
            if (after := self._after(node, hops - 1)) is not None:
                delays += [way + after for way in [self._way(start, {node})] if way is not None]
        return max(delays, default=None)

    def _passed_on(self, write: Node, hops: int) -> float | None:
        readers = self._influence.readers(write)
        seeing = [node for node in readers if readers[node]]
        own = (node for node in seeing if node.task == write.task and node is not write)
        foreign = [node for node in seeing if node.task != write.task]
        delays = [self._by_way_of(write, own, hops), self._noticed(foreign, [*readers], hops - 1)]
        tests = (node for node in seeing if node.opcode is Opcode.TEST)
        timed = tests if write.operands[0].source is From.TIMER else ()
        running = max(map(self._durations.timer_runs, timed), default=0)
        return max((running + delay for delay in delays if delay is not None), default=None)
