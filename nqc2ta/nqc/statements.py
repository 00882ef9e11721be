"""Code for the statements of one task or sub."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from checker.source import Span, error, suggest
from nqc2ta.nqc import tree
from nqc2ta.nqc.assembler import Assembler, Label, operand_bytes
from nqc2ta.nqc.constants import Evaluator, Place
from nqc2ta.nqc.expressions import VARIABLE, ExpressionCoder, constant, variable
from nqc2ta.nqc.labels import Labels
from nqc2ta.nqc.operators import not_assignable
from nqc2ta.nqc.storage import Storage
from nqc2ta.nqc.tree import AsmFlag, Statement, Symbol
from nqc2ta.rcx.opcodes import Opcode, OperandSource, Relation, Target
from nqc2ta.rcx.program import Variable

_READ_ONLY_SOURCES = {
    OperandSource.CONSTANT,
    OperandSource.OUTPUT_STATUS,
    OperandSource.SENSOR_VALUE,
    OperandSource.SENSOR_RAW,
    OperandSource.SENSOR_BOOLEAN,
    OperandSource.GLOBAL_OUTPUT_STATUS,
    OperandSource.ACTIVE_EVENTS,
    OperandSource.EVENT_STATE,
    OperandSource.BATTERY_LEVEL,
    OperandSource.FIRMWARE_VERSION,
}
_WRITABLE_SOURCES = set(OperandSource) - _READ_ONLY_SOURCES
_OWN_EVENTS = Place(OperandSource.ACTIVE_EVENTS, 10)


@dataclass(frozen=True)
class Surroundings:
    """What a routine's code depends on. A sub has a number, and the caller's slots it uses."""

    target: Target
    globals: Mapping[Symbol, int]
    tasks: Mapping[str, int]
    subs: Mapping[str, tuple[int, set[int]]]


class RoutineCoder:
    def __init__(
        self, surroundings: Surroundings, storage: Storage, task_id: int | None, span: Span
    ) -> None:
        self.code = Assembler(span)
        self.locals: list[Variable] = []
        self._around = surroundings
        self._storage = storage
        self._slots = dict(surroundings.globals)
        self._constants = Evaluator(self._slots, task_id)
        self._values = ExpressionCoder(self.code, storage, self._constants, surroundings.target)
        self._scopes: list[list[Symbol]] = []
        self._labels: list[Labels] = []
        self._cases: dict[tree.Case, Label] = {}
        self._exits: dict[str, Label | None] = {}
        # An open monitor or acquire: the opcode that ends it, and the exits that lead out of it.
        self._guards: dict[Opcode, dict[str, Label | None]] = {}
        self._loop_counter_in_use = False

    def body(self, body: Statement) -> None:
        """Of a task, a sub or an inlined function."""
        end = self.code.label()
        self._labels.append(Labels(body))
        with self._exiting({"return": end, "break": None, "continue": None}):
            self._statement(body)
        self._labels.pop()
        self.code.place(end)

    def _statement(self, statement: Statement | None) -> None:
        if statement is None:
            return
        outer, self.code.span = self.code.span, statement.span
        match statement:
            case tree.Block():
                self._block(statement)
            case tree.Inlined():
                self.body(statement.body)
            case tree.Asm():
                self._asm(statement)
            case tree.Declare():
                self._declare(statement)
            case tree.Assign():
                self._assign(statement.target, statement.value)
            case tree.Update(target=tree.Use() as target):
                self._values.update(
                    self._constants.slot(target), statement.operator, statement.value
                )
            case tree.Update():
                raise not_assignable(statement.target)
            case tree.Evaluate():
                self._values.effects(statement.expression)
            case tree.If():
                self._if(statement)
            case tree.While():
                self._while(statement)
            case tree.DoWhile():
                self._do_while(statement)
            case tree.For():
                self._for(statement)
            case tree.Repeat():
                self._repeat(statement)
            case tree.Switch():
                self._switch(statement)
            case tree.Case():
                self._case(statement)
            case tree.Labelled():
                self.code.place(self._labels[-1][statement])
                self._statement(statement.body)
            case tree.Goto():
                self.code.jump(self._labels[-1][statement])
            case tree.Leave():
                self._leave(statement)
            case tree.TaskControl():
                self._task_control(statement)
            case tree.Call():
                self._call(statement)
            case tree.Monitor():
                self._monitor(statement)
            case tree.Acquire():
                self._acquire(statement)
        self.code.span = outer

    def _block(self, block: tree.Block) -> None:
        if block.has_scope:
            self._scopes.append([])
        for statement in block.statements:
            self._statement(statement)
        if block.has_scope:
            for symbol in self._scopes.pop():
                first = self._slots.pop(symbol)
                for slot in range(first, first + symbol.size):
                    self._storage.release(slot)

    def _declare(self, declaration: tree.Declare) -> None:
        symbol = declaration.symbol
        if symbol not in self._around.globals:
            slot = self._storage.allocate(declaration.span, f"'{symbol.name}'", symbol.size)
            self._slots[symbol] = slot
            self._scopes[-1].append(symbol)
            self.locals.append(Variable(symbol.name, slot, symbol.length))
        if declaration.initial:
            self._values.into(self._slots[symbol], declaration.initial)

    def _assign(self, target: tree.Expression, value: tree.Expression) -> None:
        destination = self._values.operand(target)
        if destination.source == VARIABLE:
            self._values.into(destination.value, value)
        elif self._around.target is Target.RCX2 and destination.source in _WRITABLE_SOURCES:
            place = self._values.operand(value)
            self.code.emit(Opcode.SET_SOURCE, *destination[:2], *operand_bytes(place))
            self._values.release(place)
        else:
            raise not_assignable(target)
        self._values.release(destination)

    def _asm(self, asm: tree.Asm) -> None:
        data: list[int] = []
        places = []
        for item, flags in zip(asm.items, asm.flags, strict=True):
            if flags is None:
                data.append(self._constants.required(item, "this"))
                continue
            allowed = [source for source in range(24) if flags >> source & 1]
            place = self._values.operand(item, allowed or None, not flags & AsmFlag.NO_LOCAL)
            places.append(place)
            source, low, high = operand_bytes(place)
            data += [] if flags & AsmFlag.NO_SOURCE else [source]
            data += [low] if flags & AsmFlag.ONE_BYTE else [low, high]
        self.code.data(*data)
        for place in places:
            self._values.release(place)

    def _if(self, statement: tree.If) -> None:
        value = self._constants.value(statement.condition)
        if value and not self._labels[-1].lead_into(statement.otherwise):
            self._statement(statement.then)
        elif value is not None and not self._labels[-1].lead_into(statement.then):
            self._statement(statement.otherwise)  # nqc does so even if the condition is true
        else:
            otherwise, end = self.code.label(), self.code.label()
            self._values.branch(statement.condition, otherwise, False)
            self._statement(statement.then)
            if statement.otherwise:
                self.code.jump(end)
            self.code.place(otherwise)
            self._statement(statement.otherwise)
            self.code.place(end)

    @contextmanager
    def _exiting(self, exits: dict[str, Label | None]) -> Iterator[None]:
        outer, self._exits = self._exits, self._exits | exits
        yield
        self._exits = outer

    @contextmanager
    def _loop(self) -> Iterator[tuple[Label, Label]]:
        """The labels for `continue` and `break`. The second is placed at the end."""
        again, end = self.code.label(), self.code.label()
        with self._exiting({"continue": again, "break": end}):
            yield again, end
        self.code.place(end)

    def _while(self, loop: tree.While) -> None:
        value = self._constants.value(loop.condition)
        with self._loop() as (again, _):
            if value:
                self._statement(loop.body)
                self.code.jump(again)
            elif value is None or self._labels[-1].lead_into(loop.body):
                self.code.jump(again)
                top = self.code.label()
                self._statement(loop.body)
                if top.address == self.code.address:
                    self.code.drop_last_jump()
                    self.code.place(top)
                self.code.place(again)
                self._values.branch(loop.condition, top, True)

    def _do_while(self, loop: tree.DoWhile) -> None:
        top = self.code.label()
        with self._loop() as (again, _):
            self._statement(loop.body)
            self.code.place(again)
            self._values.branch(loop.condition, top, True)

    def _for(self, loop: tree.For) -> None:
        self._statement(loop.first)
        top = self.code.label()
        with self._loop() as (again, end):
            if loop.condition:
                self._values.branch(loop.condition, end, False)
            self._statement(loop.body)
            self.code.place(again)
            self._statement(loop.step)
            self.code.jump(top)

    def _repeat(self, loop: tree.Repeat) -> None:
        """Firmware 1.0 has a loop counter of one byte, and no instruction to count a variable."""
        is_old = self._around.target is Target.RCX
        count = self._constants.value(loop.count) if is_old else None
        if count is not None and 0 <= count <= 0xFF and not self._loop_counter_in_use:
            self._repeat_by_counter(count, loop.body)
            return
        slot = self._storage.temporary(tree.blame(loop.count))
        self._values.into(slot, loop.count)
        with self._loop() as (again, end):
            if is_old:
                self.code.test(constant(0), Relation.GREATER_OR_EQUAL, variable(slot), end)
                self._values.compute(Opcode.SUBTRACT, slot, constant(1))
            else:
                self.code.jump(end, Opcode.DECREMENT_AND_JUMP_FAR, slot)
            self._statement(loop.body)
            self.code.jump(again)
        self._storage.release(slot)

    def _repeat_by_counter(self, count: int, body: Statement) -> None:
        self._loop_counter_in_use = True
        self.code.emit(Opcode.PUSH_LOOP_COUNTER, OperandSource.CONSTANT, count)
        with self._loop() as (again, end):
            self.code.jump(end, Opcode.CHECK_LOOP_COUNTER_FAR)
            self._statement(body)
            self.code.jump(again)
        self._loop_counter_in_use = False

    def _switch(self, switch: tree.Switch) -> None:
        default = self.code.label()
        selector = self._values.operand(switch.selector, [VARIABLE])
        values = set()
        for case in tree.statements_in(switch.body, skip_inside=tree.Switch):
            if not isinstance(case, tree.Case):
                continue
            if case.value in values:
                raise error(case.span, "the switch already has this case")
            values.add(case.value)
            self._cases[case] = default if case.value is None else self.code.label()
            if case.value is not None:
                self.code.test(constant(case.value), Relation.EQUAL, selector, self._cases[case])
        self._values.release(selector)
        self.code.jump(default)
        end = self.code.label()
        with self._exiting({"break": end}):
            self._statement(switch.body)
        self.code.place(end)
        if None not in values:
            self.code.place(default)

    def _case(self, case: tree.Case) -> None:
        if case not in self._cases:
            raise error(case.span, "'case' and 'default' belong inside a switch")
        self.code.place(self._cases[case])
        self._statement(case.body)

    def _leave(self, leave: tree.Leave) -> None:
        label = self._exits[leave.keyword]
        if label is None:
            inside = "a loop or a switch" if leave.keyword == "break" else "a loop"
            raise error(leave.span, f"'{leave.keyword}' belongs inside {inside}")
        for ending in (Opcode.END_MONITOR, Opcode.RELEASE):
            if ending in self._guards and self._guards[ending][leave.keyword] is label:
                self.code.emit(ending)
        self.code.jump(label)

    def _task_control(self, control: tree.TaskControl) -> None:
        tasks = self._around.tasks
        if control.name not in tasks:
            message = f"the task '{control.name}' is not defined"
            raise error(control.span, message, suggest(control.name, tasks))
        opcode = Opcode.START_TASK if control.keyword == "start" else Opcode.STOP_TASK
        self.code.emit(opcode, tasks[control.name])

    def _call(self, call: tree.Call) -> None:
        number, slots = self._around.subs[call.name]
        if not self._storage.are_free(slots):
            message = f"the task's own variables leave no room for those of '{call.name}'"
            raise error(call.span, message)
        self.code.emit(Opcode.CALL, number)

    @contextmanager
    def _guarded(self, span: Span, keyword: str, ending: Opcode) -> Iterator[None]:
        if self._around.target is not Target.RCX2:
            raise error(span, f"'{keyword}' needs firmware 2.0 (-TRCX2)")
        if ending in self._guards:
            raise error(span, f"one '{keyword}' cannot be inside another")
        self._guards[ending] = self._exits
        yield
        del self._guards[ending]

    def _monitor(self, monitor: tree.Monitor) -> None:
        with self._guarded(monitor.span, "monitor", Opcode.END_MONITOR):
            unhandled, end = self.code.label(), self.code.label()
            events = self._values.operand(monitor.events)
            self.code.jump(unhandled, Opcode.MONITOR_FAR, *operand_bytes(events))
            self._values.release(events)
            self._statement(monitor.body)
            self.code.emit(Opcode.END_MONITOR)
            for handler in monitor.handlers:
                self.code.jump(end)
                self.code.place(unhandled)
                unhandled = self.code.label()
                self.code.span = handler.span
                if handler.events is not None:
                    self._skip_unless(handler.events, unhandled)
                self._statement(handler.body)
            self.code.place(unhandled)
            self.code.place(end)

    def _skip_unless(self, events: int, skip: Label) -> None:
        slot = self._storage.temporary(self.code.span)
        self._values.move(slot, _OWN_EVENTS)
        self._values.compute(Opcode.AND, slot, constant(events))
        self.code.test(constant(0), Relation.EQUAL, variable(slot), skip)
        self._storage.release(slot)

    def _acquire(self, acquire: tree.Acquire) -> None:
        with self._guarded(acquire.span, "acquire", Opcode.RELEASE):
            lost, end = self.code.label(), self.code.label()
            self.code.jump(lost, Opcode.ACQUIRE, acquire.resources)
            self._statement(acquire.body)
            self.code.emit(Opcode.RELEASE)
            if acquire.handler:
                self.code.jump(end)
            self.code.place(lost)
            self._statement(acquire.handler)
            self.code.place(end)
