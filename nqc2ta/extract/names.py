"""The program's language, as queries speak it."""

import re
from collections.abc import Iterator, Mapping

from checker.formats import Meaning, Refusal
from checker.model.expressions import FALSE
from nqc2ta.extract.brick import Brick
from nqc2ta.extract.dataflow import Cell
from nqc2ta.extract.instructions import PORTS, TIMERS
from nqc2ta.extract.memory import cells_of
from nqc2ta.extract.ports import OUTPUT_NAMES, SENSOR_NAMES
from nqc2ta.extract.terms import expr
from nqc2ta.nqc import Macros
from nqc2ta.rcx.opcodes import GLOBAL_SLOTS
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand, Routine, Variable

_CALLS = {"Timer": From.TIMER, "FastTimer": From.FAST_TIMER}


class ProgramNames(Mapping[str, Meaning]):
    """The program's own names come before the brick's, so a global may be called `time`."""

    def __init__(self, brick: Brick, macros: Macros) -> None:
        self._brick, self._macros = brick, macros
        program = brick.flow.program
        self._names = brick.ports.names() | {"Message()": brick.message}
        self._names |= {f"Timer({n})": self._operand(Operand(From.TIMER, n)) for n in range(TIMERS)}
        self._names["MESSAGE"] = Refusal("only a world can use MESSAGE", "ask about Message()")
        for name in OUTPUT_NAMES:
            self._names[name] = _whole_output(name)
        for task in program.tasks.values():
            self._add_task(task)
        self._names |= {each.name: self._variable(each, 0) for each in program.globals}

    def __getitem__(self, name: str) -> Meaning:
        meaning = self._names.get(name) or self._through_macros(name)
        if meaning is None:
            raise KeyError(name)
        return meaning

    def __iter__(self) -> Iterator[str]:
        macros = (name for name in self._macros.names() if name not in self._names)
        return iter([*self._names, *macros])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _add_task(self, task: Routine) -> None:
        brick = self._brick
        for each in task.locals:
            name = f"{task.name}.{each.name}"
            self._names[name] = self._variable(each, task.number)
            if any(other.name == each.name and other != each for other in task.locals):
                message = f"{task.name} has more than one variable called '{each.name}'"
                self._names[name] = Refusal(message, "give one of them another name")
        self._names[f"{task.name}.running"] = brick.running.get(task.number, FALSE)
        self._names[f"{task.name}.line"] = brick.lines.get(task.number, FALSE)

    def _variable(self, variable: Variable, task: int) -> Meaning:
        slots = [expr(self._brick.memory.variables[cell]) for cell in cells_of(variable, task)]
        return slots[0] if variable.length is None else tuple(slots)

    def _through_macros(self, name: str) -> Meaning | None:
        if call := re.fullmatch(r"(\w+)\((\w+)\)", name):
            function, argument = call.groups()
            number = self._constant(argument)
            known = function in _CALLS and number is not None
            return self._operand(Operand(_CALLS[function], number or 0)) if known else None
        base, dot, member = name.partition(".")
        macro = self._macros.resolve(base)
        if macro is None:
            return None
        if macro.api_name in OUTPUT_NAMES:
            return self._names.get(f"{macro.api_name}.{member}") if dot else _whole_output(base)
        return None if dot else self._operand(macro.operand)

    def _constant(self, text: str) -> int | None:
        if text.isdecimal():
            return int(text)
        macro = self._macros.resolve(text)
        return macro.operand.value if macro and macro.operand.source is From.CONSTANT else None

    def _operand(self, operand: Operand) -> Meaning:
        brick, number = self._brick, operand.value
        match operand.source:
            case From.CONSTANT:
                return expr(number)
            case From.VARIABLE | From.COUNTER if 0 <= number < GLOBAL_SLOTS:
                return brick.memory.variables[Cell(number)]
            case From.SENSOR_VALUE if 0 <= number < PORTS:
                return self._names[SENSOR_NAMES[number]]
            case From.MESSAGE:
                return brick.message
            case From.TIMER | From.FAST_TIMER if not 0 <= number < TIMERS:
                return Refusal(f"the brick has no timer {number}: they go from 0 to {TIMERS - 1}")
            case From.FAST_TIMER if not brick.timers[number].is_fast:
                return Refusal(f"the program never reads FastTimer({number})", "ask about Timer")
            case From.TIMER | From.FAST_TIMER:
                return brick.timers[number].read(operand.source)
        what = operand.source.name.lower().replace("_", " ")
        return Refusal(f"a property cannot ask about the {what}", "copy it to a variable")


def _whole_output(name: str) -> Refusal:
    return Refusal(f"'{name}' is a motor", f"write {name}.on, .fwd, .rev or .power")
