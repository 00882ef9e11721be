"""One automaton per task: a location per instruction, and an edge for each way to run it."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from checker.model.expressions import FALSE, Expr, Ref
from nqc2ta.extract.arithmetic import ARITHMETIC, BYTE, IGNORES_OLD_VALUE, RELATIONS
from nqc2ta.extract.blueprint import NOTHING, Automaton, Effect, do, given, receive, send
from nqc2ta.extract.brick import Brick
from nqc2ta.extract.extraction import Actor
from nqc2ta.extract.firmware import SENSOR_SET_UP
from nqc2ta.extract.flow import LOOP_COUNTERS, Node
from nqc2ta.extract.instructions import MESSAGE, SENSOR_SOURCES
from nqc2ta.extract.monitor import Monitor
from nqc2ta.extract.motors import MOTOR_COMMANDS
from nqc2ta.extract.sound import SOUND_COMMANDS
from nqc2ta.extract.terms import all_of, any_of, assign, no, op
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From

STOPPED = 0
_OUTSIDE = {*SENSOR_SOURCES, From.TIMER, From.FAST_TIMER, From.MESSAGE, From.RANDOM}
_BOOKKEEPING = {
    *ARITHMETIC,
    Opcode.JUMP,
    Opcode.PUSH_LOOP_COUNTER,
    Opcode.CHECK_LOOP_COUNTER,
    Opcode.RETURN,
}


class _Outcome(NamedTuple):
    """`then` is where the task goes on, or None if it stops."""

    effect: Effect
    then: Node | None
    action: str = ""


class Tasks:
    def __init__(self, brick: Brick, monitor: Monitor) -> None:
        self._brick, self._flow, self._monitor = brick, brick.flow, monitor
        plan, flow = brick.plan, brick.flow
        names = {task: flow.name(task) for task in flow.tasks}
        self._start = {task: plan.channel(f"start_{name}") for task, name in names.items()}
        self._stop = {task: plan.channel(f"stop_{name}") for task, name in names.items()}
        self._stop_all = plan.channel("stop_all_tasks", broadcast=True)
        acquires = flow.having(Opcode.ACQUIRE)
        masks = sorted({node.numbers[0] for node in acquires})
        self._seize = {mask: plan.channel(f"acquire{mask}", broadcast=True) for mask in masks}
        rivals = sorted({node.task for node in acquires})
        self._held = {task: plan.variable(f"{names[task]}_holds", BYTE) for task in rivals}
        self._priority = {task: plan.variable(f"{names[task]}_priority", BYTE) for task in rivals}
        if rivals:
            plan.assume("a task's priority is 0 until it calls SetPriority")
        self._locations: dict[Node | None, int] = {None: STOPPED}

    def add(self, task: int) -> None:
        nodes, name = self._flow.tasks[task], self._flow.name(task)
        automaton = self._brick.plan.automaton(name, name, Actor.TASK, serves=[task])
        automaton.location("stopped", span=self._flow.program.tasks[task].span)
        for index, node in enumerate(nodes, 1):
            what = "end" if node.ends_task else node.instruction.opcode.mnemonic
            name = f"line{node.span.line}_{what}_{index}"
            self._locations[node] = automaton.location(name, span=node.span)
        automaton.initial = self._locations[nodes[0]] if task == 0 else STOPPED
        waits = {node.following: node for node in reversed(nodes) if node.opcode is Opcode.WAIT}
        for node in nodes:
            self._add_instruction(automaton, node, waits.get(node))
        self._add_interruptions(automaton, task)

    def _add_instruction(self, automaton: Automaton, node: Node, wait: Node | None) -> None:
        brick, here, task = self._brick, self._locations[node], node.task
        scheduler = brick.scheduler
        ready = scheduler.slot(task)
        if wait:
            asleep = brick.sleepers[task].asleep
            idle = scheduler.pass_on(task, brick.plan.firmware.sleeping_task)
            automaton.edge(here, here, ready + given(asleep) + idle, "sleeps", span=wait.span)
            ready += given(no(asleep))
        for cell, has_value, choice in brick.memory.leftovers(node):
            unknown = brick.unknowns.of(cell)
            # The detour spares every later visit a try of all the values.
            detour = automaton.committed(brick.plan.name("leftover"), node.span)
            action = "reads a value left by the previous run"
            automaton.edge(here, detour, ready + given(no(unknown), no(has_value)), span=node.span)
            automaton.edge(
                detour, here, given(no(unknown)) + choice, action, notable=True, span=node.span
            )
            ready += given(any_of(unknown, has_value))
        unknown = brick.unknowns.of(node)
        ways = [(no(unknown), each) for each in self._outcomes(node)]
        ways += [(unknown, each) for each in self._guesses(node)] if unknown != FALSE else []
        for condition, (effect, then, action) in ways:
            effect = given(condition) + ready + effect
            effect += brick.loops.on_going(node, then) + self._arrival(task, then)
            effect += scheduler.after(node)
            notable = self._is_notable(node, then)
            automaton.edge(
                here, self._locations[then], effect, action, notable=notable, span=node.span
            )

    def _is_notable(self, node: Node, then: Node | None) -> bool:
        if node.opcode is Opcode.TEST:
            goes_on = then is not None and then.instruction.address > node.instruction.address
            return goes_on and any(operand.source in _OUTSIDE for operand in node.operands)
        return node.opcode not in _BOOKKEEPING and node.span != self._flow.program.tasks[0].span

    def _arrival(self, task: int, node: Node | None) -> Effect:
        brick, effect = self._brick, NOTHING
        if Ref(brick.lines[task]) in brick.observed:
            effect += do(assign(brick.lines[task], node.span.line if node else 0))
        return sum((timer.on_reaching(node) for timer in brick.timers if node), effect)

    def _outcomes(self, node: Node) -> Iterator[_Outcome]:
        brick = self._brick
        first = node.operands[0] if node.operands else None
        if node.opcode is Opcode.WAIT and first and first.source is From.RANDOM and first.value > 0:
            effects = brick.sleepers[node.task].wait_up_to(node, first.value)
            for effect in effects:
                yield _Outcome(
                    self._monitor.around(node, node.following, [], effect), node.following
                )
            return
        positions = self._fetched(node)
        for readings in product(*(brick.read(node, node.operands[each]) for each in positions)):
            fetch = sum((reading.effect for reading in readings), NOTHING)
            values = [reading.value for reading in readings]
            for outcome in self._control(node, values) or self._plain(node, values):
                effect = self._monitor.around(node, outcome.then, values, outcome.effect)
                yield outcome._replace(effect=fetch + effect)

    def _guesses(self, node: Node) -> Iterator[_Outcome]:
        """All that an instruction may do to its task if nothing is known about its operands."""
        waits = node.opcode is Opcode.WAIT
        for effect in self._brick.sleepers[node.task].wait_unknown(node) if waits else [NOTHING]:
            for then in node.successors:
                yield _Outcome(self._monitor.around(node, then, [], effect), then)

    def _fetched(self, node: Node) -> tuple[int, ...]:
        """The positions of the operands whose values decide what the instruction does."""
        brick, opcode = self._brick, node.opcode
        if opcode in ARITHMETIC:
            if node not in brick.needs.writes:
                return ()
            return (1,) if opcode in IGNORES_OLD_VALUE else (0, 1)
        if opcode in MOTOR_COMMANDS:
            is_constant = node.operands[1].source is From.CONSTANT
            return (1,) if is_constant or brick.motors.needs_power(node) else ()
        match opcode:
            case Opcode.TEST:
                return 0, 2
            case Opcode.WAIT | Opcode.PUSH_LOOP_COUNTER:
                return (0,)
            case Opcode.MONITOR | Opcode.TRIGGER_EVENTS if brick.events.matter:
                return (0,)
            case Opcode.SEND_MESSAGE if brick.transmitter:
                return (0,)
            case Opcode.SET_SOURCE if node.operands[0] == MESSAGE and brick.keeps_message:
                return (1,)
            case Opcode.SET_SOURCE if node.operands[0].source is From.TIMER:
                return (1,) if brick.timers[node.numbers[0]].matters else ()
        return ()

    def _plain(self, node: Node, values: list[Expr]) -> list[_Outcome]:
        return [_Outcome(effect, node.following) for effect in self._effects(node, values)]

    def _effects(self, node: Node, values: list[Expr]) -> list[Effect]:
        """Of an instruction after which the task simply goes on."""
        brick, opcode, task = self._brick, node.opcode, node.task
        if opcode in ARITHMETIC and values:
            result = ARITHMETIC[opcode](values[0], values[-1])
            return [brick.memory.write(node, node.operands[0], result)]
        if opcode in MOTOR_COMMANDS:
            return brick.motors.command(node, values[0] if values else 0)
        if opcode in SENSOR_SET_UP:
            return [brick.sensors[node.numbers[0]].set_up(node)]
        if opcode in SOUND_COMMANDS and brick.speaker:
            return [brick.speaker.command(node)]
        match opcode:
            case Opcode.WAIT:
                return brick.sleepers[task].wait(node, values[0])
            case Opcode.PUSH_LOOP_COUNTER:
                counter = brick.memory.loop_counters[task][min(node.loop_depth, LOOP_COUNTERS - 1)]
                return [do(assign(counter, op(values[0], "&", BYTE[-1])))]
            case Opcode.SET_SOURCE if values and node.operands[0] == MESSAGE:
                return [do(assign(brick.message, values[0]))]
            case Opcode.SET_SOURCE if values:
                return [brick.timers[node.numbers[0]].set_to(values[0])]
            case Opcode.CLEAR_SENSOR:
                return [brick.sensors[node.numbers[0]].clear()]
            case Opcode.SEND_MESSAGE if brick.transmitter:
                return brick.transmitter.send(values[0])
            case Opcode.SET_EVENT | Opcode.CLEAR_ALL_EVENTS:
                return [brick.events.configure(node)]
            case Opcode.TRIGGER_EVENTS if values:
                return [brick.events.trigger(values[0])]
            case Opcode.MONITOR | Opcode.END_MONITOR:
                return [brick.events.monitor(task, values[0] if values else 0)]
            case Opcode.SET_PRIORITY if task in self._priority:
                return [do(assign(self._priority[task], node.numbers[0]))]
            case Opcode.RELEASE if task in self._held:
                return [do(assign(self._held[task], 0))]
        return [NOTHING]

    def _control(self, node: Node, values: list[Expr]) -> list[_Outcome]:
        """Of an instruction that jumps or that starts or stops tasks, and of no other."""
        brick, task = self._brick, node.task

        def branch(jumps: Expr, jump: Effect = NOTHING, stay: Effect = NOTHING) -> list[_Outcome]:
            return [
                _Outcome(given(jumps) + jump, node.target),
                _Outcome(given(no(jumps)) + stay, node.following),
            ]

        match node.opcode:
            case Opcode.JUMP:
                return [_Outcome(NOTHING, node.target)]
            case Opcode.TEST:
                return branch(op(values[0], RELATIONS[node.numbers[1]], values[1]))
            case Opcode.DECREMENT_AND_JUMP:
                result = ARITHMETIC[node.opcode](*values)
                store = brick.memory.write(node, node.operands[0], result)
                return branch(op(result, "<", 0), store, store)
            case Opcode.CHECK_LOOP_COUNTER:
                counter = brick.memory.loop_counters[task][node.loop_depth - 1]
                return branch(op(counter, "==", 0), stay=do(assign(counter, op(counter, "-", 1))))
            case Opcode.ACQUIRE:
                mask = node.numbers[0]
                seize = send(self._seize[mask]) + do(assign(self._held[task], mask))
                return branch(self._is_outranked(task, mask), stay=seize)
            case Opcode.START_TASK | Opcode.STOP_TASK | Opcode.STOP_ALL_TASKS:
                return self._start_or_stop(node)
        return []

    def _is_outranked(self, task: int, mask: int) -> Expr:
        return any_of(
            *(
                all_of(op(held, "&", mask), op(self._priority[rival], "<", self._priority[task]))
                for rival, held in self._held.items()
                if rival != task
            )
        )

    def _start_or_stop(self, node: Node) -> list[_Outcome]:
        """The sender sets the flags, since the next slot is chosen before a receiver moves."""
        running, task = self._brick.running, node.task
        if node.opcode is Opcode.STOP_ALL_TASKS:
            stop = do(*(assign(flag, 0) for flag in running.values()))
            return [_Outcome(send(self._stop_all) + stop + self._abandon(task), None)]
        other, starts = node.numbers[0], node.opcode is Opcode.START_TASK
        if other not in running:
            return [_Outcome(NOTHING, node.following)]
        flag = do(assign(running[other], starts))
        if other == task:
            then = self._flow.tasks[task][0] if starts else None
            return [_Outcome(flag + self._abandon(task), then, "ends" if node.ends_task else "")]
        if starts:
            return [_Outcome(send(self._start[other]) + flag, node.following)]
        return [
            _Outcome(given(running[other]) + send(self._stop[other]) + flag, node.following),
            _Outcome(given(no(running[other])), node.following),
        ]

    def _wake(self, task: int) -> Effect:
        sleeper = self._brick.sleepers.get(task)
        return do(assign(sleeper.asleep, 0)) if sleeper else NOTHING

    def _abandon(self, task: int) -> Effect:
        release = do(assign(self._held[task], 0)) if task in self._held else NOTHING
        ended = self._brick.events.monitor(task, 0) + self._monitor.halted(task)
        return self._wake(task) + release + ended + self._brick.loops.abandon(task)

    def _add_interruptions(self, automaton: Automaton, task: int) -> None:
        """What other tasks and events do to this one, wherever it is."""
        flow, nodes = self._flow, self._flow.tasks[task]
        orders = {
            (node.opcode, node.numbers[:1])
            for node in flow.having(Opcode.START_TASK, Opcode.STOP_TASK, Opcode.STOP_ALL_TASKS)
            if node.task != task
        }

        def move(source: Node | None, then: Node | None, effect: Effect, action: str) -> None:
            span = (source or nodes[0]).span
            ends = self._locations[source], self._locations[then]
            notable = source is not None
            automaton.edge(
                *ends, effect + self._arrival(task, then), action, notable=notable, span=span
            )

        restart, abandon = receive(self._start[task]), self._abandon(task)
        if (Opcode.START_TASK, (task,)) in orders:
            move(None, nodes[0], restart, "starts")
        for node in nodes:
            if (Opcode.START_TASK, (task,)) in orders:
                move(node, nodes[0], restart + abandon, "is restarted")
            if (Opcode.STOP_TASK, (task,)) in orders:
                move(node, None, receive(self._stop[task]) + abandon, "is stopped before this")
            if (Opcode.STOP_ALL_TASKS, ()) in orders:
                move(node, None, receive(self._stop_all) + abandon, "is stopped before this")
            if node.on_event:
                caught = self._brick.events.delivery(task) + self._wake(task)
                move(node, node.on_event, caught, "catches an event")
            for mask, channel in self._seize.items():
                if mask & node.held:
                    loss = receive(channel) + do(assign(self._held[task], 0)) + self._wake(task)
                    move(node, node.on_loss, loss, "loses what it acquired")
