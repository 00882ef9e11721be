"""Two tasks at one motor, and a motor that outlives the program."""

from collections import defaultdict
from functools import partial
from itertools import islice, permutations

from checker.model.expressions import Expr, Ref, Variable
from checker.model.results import Trace
from nqc2ta.extract.blueprint import Effect, do
from nqc2ta.extract.flow import Node, reachable
from nqc2ta.extract.instructions import PORTS
from nqc2ta.extract.motors import MOTOR_COMMANDS
from nqc2ta.extract.ports import DRIVE_WORDS, OUTPUT_NAMES
from nqc2ta.extract.terms import all_of, any_of, assign, no, op
from nqc2ta.findings.catalogue import Code, listed
from nqc2ta.findings.manoeuvres import commands_to, manoeuvres, switches_off
from nqc2ta.findings.survey import Survey
from nqc2ta.findings.watch import Suspicion, Watch
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.report import Finding


class _MotorWatch(Watch):
    """Keeps what each output was last told, which spares the search the way to the pins."""

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        self.outputs: set[int] = set()
        self.commands = [commands_to(survey, port) for port in range(PORTS)]
        self.told: dict[int, Variable] = {}

    def attach(self) -> None:
        plan = self.brick.plan
        for port in sorted(self.outputs):
            name = OUTPUT_NAMES[port]
            self.told[port] = plan.variable(f"{name}_told", range(len(DRIVE_WORDS)))
            if plan.reduce and Ref(self.brick.ports.drives[port]) not in self.brick.observed:
                plan.show(self.told[port], name, DRIVE_WORDS)

    def record(self, node: Node, then: Node | None) -> Effect:
        ports = [p for p in self.told if node.opcode in MOTOR_COMMANDS and node.numbers[0] >> p & 1]
        return do(*(assign(self.told[port], self.brick.motors.commanded(port)) for port in ports))

    def last_values(self, trace: Trace) -> dict[Variable, int]:
        return {change.variable: change.new for step in trace.steps for change in step.changes}


class MotorConflicts(_MotorWatch):
    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        self._marks: dict[tuple[int, int], dict[Node, bool]] = {}
        self._busy: dict[tuple[int, int], Variable] = {}
        # For a pair of tasks and a command of one of them: the ports where it may disturb.
        clashes: dict[frozenset[int], dict[Node, list[int]]] = defaultdict(dict)
        for port, commands in enumerate(self.commands):
            by_task = defaultdict(list)
            for node in commands:
                by_task[node.task].append(node)
            marks = {t: manoeuvres(survey, own) for t, own in by_task.items() if len(by_task) > 1}
            for victim, intruder in permutations(by_task, 2):
                exposed = set(filter(marks[victim].get, survey.shape.beside(victim, intruder)))
                for node in filter(survey.shape.beside(intruder, victim).__contains__, commands):
                    if self._may_disturb(node, exposed):
                        self._marks[victim, port] = marks[victim]
                        self.outputs.add(port)
                        clashes[frozenset((victim, intruder))].setdefault(node, []).append(port)
        self._clashes = {
            Suspicion(Code.MOTOR_CONFLICT, list(found), partial(self._describe, pair, found)): (
                pair,
                found,
            )
            for pair, found in clashes.items()
        }
        self.suspicions = list(self._clashes)
        self._handed_over = {
            node: self._ports_of(node) for node in survey.having(Opcode.START_TASK)
        }

    def _may_disturb(self, node: Node, begun: set[Node]) -> bool:
        """Not if `acquire` has turned the other task away, or if it is about to be stopped."""
        exposed = [each for each in begun if not each.held & node.held]
        if not exposed:
            return False
        at_once = reachable([node], lambda n: n.successors * (n.opcode not in _DECIDING))
        return at_once.isdisjoint(self.survey.shape.stoppers(exposed[0].task))

    def _ports_of(self, start: Node) -> list[int]:
        """Those that the started task drives, by itself or through tasks that it starts."""
        starts = self.survey.having(Opcode.START_TASK)
        chain = reachable([start], lambda n: (each for each in starts if each.task == n.numbers[0]))
        tasks = {node.numbers[0] for node in chain} - {start.task}
        return [port for port in range(PORTS) if any(n.task in tasks for n in self.commands[port])]

    def declare(self) -> None:
        self._busy = {key: self.brick.plan.variable("in_manoeuvre") for key in self._marks}
        self.tasks.update(task for task, _ in self._marks)

    def wrong_after(self, suspicion: Suspicion, node: Node, then: Node | None) -> Expr:
        pair, clashes = self._clashes[suspicion]
        (victim,) = pair - {node.task}
        commanded = self.brick.motors.commanded
        return any_of(
            *(
                all_of(self._busy[victim, port], op(commanded(port), "!=", self.told[port]))
                for port in clashes[node]
            )
        )

    def record(self, node: Node, then: Node | None) -> Effect:
        updates = (
            assign(self._busy[task, port], marks.get(node, False))
            for (task, port), marks in self._marks.items()
            if task == node.task and (node in marks or port in self._handed_over.get(node, ()))
        )
        return super().record(node, then) + do(*updates)

    def halted(self, task: int) -> Effect:
        return do(*(assign(busy, 0) for (owner, _), busy in self._busy.items() if owner == task))

    def _describe(
        self, pair: frozenset[int], clashes: dict[Node, list[int]], node: Node, trace: Trace | None
    ) -> Finding:
        (victim,) = pair - {node.task}
        ports = clashes[node]
        if trace:
            last, changed = self.last_values(trace), [c.variable for c in trace.steps[-1].changes]
            hit = [p for p in ports if last.get(self._busy[victim, p]) and self.told[p] in changed]
            ports = hit or ports
        begun = [n for n in self.commands[ports[0]] if self._marks[victim, ports[0]].get(n)]
        intruder, other = (self.survey.task_label(task) for task in (node.task, victim))
        message = (
            f"task {intruder} changes {listed(OUTPUT_NAMES[port] for port in ports)} while task "
            f"{other} is in the middle of a manoeuvre with {'them' if ports[1:] else 'it'}"
        )
        related = [(next(self.latest(trace, begun), begun[0]), f"{other} last said this")]
        return Code.MOTOR_CONFLICT.at(node.span, message, related=related)


_DECIDING = (Opcode.WAIT, Opcode.TEST, Opcode.DECREMENT_AND_JUMP, Opcode.CHECK_LOOP_COUNTER)


class MotorsLeftOn(_MotorWatch):
    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        stops = survey.having(Opcode.STOP_TASK, Opcode.STOP_ALL_TASKS)
        self._ends = [node for node in stops if not node.successors]
        if self._may_end():
            self.outputs = {port for port in range(PORTS) if self._may_stay_on(port)}
        if self.outputs:
            self.suspicions = [Suspicion(Code.MOTOR_LEFT_ON, self._ends, self._describe)]

    def _is_mortal(self, task: int) -> bool:
        return any(end.task == task for end in self._ends) or bool(self.survey.shape.stoppers(task))

    def _may_end(self) -> bool:
        """Not if main always starts a task that goes on for ever."""

        def step(node: Node) -> list[Node]:
            for_ever = node.opcode is Opcode.START_TASK and not self._is_mortal(node.numbers[0])
            return [] if for_ever else self.survey.successors(node)

        unburdened = reachable(self.survey.flow.tasks[0][:1], step)
        return not unburdened.isdisjoint(self._ends) or bool(self.survey.shape.stoppers(0))

    def _switching_on(self, port: int) -> list[Node]:
        commands = self.commands[port]
        return [n for n in commands if n.opcode is Opcode.SET_OUTPUT and not switches_off(n)]

    def _may_stay_on(self, port: int) -> bool:
        survey, offs = self.survey, set(filter(switches_off, self.commands[port]))
        ons = self._switching_on(port)
        while_on = reachable(ons, lambda node: [] if node in offs else survey.successors(node))
        cut_off = (survey.shape.stoppers(n.task) or survey.flow.starters(n.task)[1:] for n in ons)
        return not while_on.isdisjoint(self._ends) or any(cut_off)

    def declare(self) -> None:
        self.tasks.update(self.survey.flow.tasks)

    def wrong_after(self, suspicion: Suspicion, node: Node, then: Node | None) -> Expr:
        return all_of(no(any_of(*self.brick.running.values())), any_of(*self.told.values()))

    def _describe(self, node: Node, trace: Trace | None) -> Finding:
        ports = sorted(self.outputs)
        if trace:
            last = self.last_values(trace)
            ports = [port for port in ports if last.get(self.told[port])]
        names = [OUTPUT_NAMES[port] for port in ports]
        message = f"{listed(names)} {'are' if ports[1:] else 'is'} still on when the program ends"
        lasts = (islice(self.latest(trace, self._switching_on(port)), 1) for port in ports)
        related = [(command, "switched on here") for last in lasts for command in last]
        advice = f"call Off({' + '.join(names)}) before the last task ends"
        return Code.MOTOR_LEFT_ON.at(node.span, message, advice=advice, related=related)
