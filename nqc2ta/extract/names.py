"""The program's language, as queries speak it."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence

from checker.formats import Meaning, Refusal
from checker.model.expressions import FALSE, Const
from checker.model.expressions import Variable as Stored
from nqc2ta.extract.brick import Brick
from nqc2ta.extract.dataflow import Cell
from nqc2ta.extract.instructions import PORTS, TIMERS
from nqc2ta.extract.memory import cells_of
from nqc2ta.extract.ports import OUTPUT_NAMES, SENSOR_NAMES
from nqc2ta.extract.terms import all_of, choose, expr
from nqc2ta.nqc import Macros
from nqc2ta.rcx.opcodes import GLOBAL_SLOTS
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand, Routine, Variable

_CALLS = {"Timer": From.TIMER, "FastTimer": From.FAST_TIMER}
_SHARED_TIME = Refusal("all bricks share one time", "write time, without a brick's name")


class ProgramNames(Mapping[str, Meaning]):
    """The program's own names come before the brick's, so a global may be called `time`."""

    def __init__(self, brick: Brick, macros: Macros) -> None:
        self._brick, self._macros, self.prefix = brick, macros, brick.ports.prefix
        program, self.time = brick.flow.program, brick.ports.time
        self._names = brick.ports.names() | {"Message()": brick.message}
        self._names |= {f"Timer({n})": self._operand(Operand(From.TIMER, n)) for n in range(TIMERS)}
        self._names["MESSAGE"] = Refusal("only a world can use MESSAGE", "ask about Message()")
        for name in OUTPUT_NAMES:
            self._names[name] = _whole_output(name)
        if brick.plan.start:
            self._names["started"] = brick.plan.start.pressed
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
        if task.number == 0 and (start := brick.plan.start):
            self._names[f"{task.name}.running"] = all_of(start.pressed, brick.running[0])
            self._names[f"{task.name}.line"] = choose(start.pressed, brick.lines[0], 0)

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


class TeamNames(Mapping[str, Meaning]):
    """Each brick's names, behind its own. A constant may go without, if all bricks that have it
    agree on it and the world has not `declared` the name."""

    def __init__(
        self, bricks: Sequence[ProgramNames], lost: Stored | None, declared: Container[str]
    ) -> None:
        self._bricks, self._declared = bricks, declared
        self._shared: dict[str, Meaning] = {"time": bricks[0].time}
        self._shared |= {lost.name: lost} if lost else {}

    def __getitem__(self, name: str) -> Meaning:
        if name in self._shared:
            return self._shared[name]
        for brick in self._bricks:
            if name.startswith(brick.prefix):
                meaning = brick[name.removeprefix(brick.prefix)]
                return _SHARED_TIME if meaning is brick.time else meaning
        meanings = {brick[name] for brick in self._bricks if name in brick}
        if len(meanings) != 1 or name in self._declared:
            raise KeyError(name)
        if not isinstance(meaning := meanings.pop(), Const):
            raise KeyError(name)
        return meaning

    def __iter__(self) -> Iterator[str]:
        return iter([*self._shared, *(each.prefix + n for each in self._bricks for n in each)])

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _whole_output(name: str) -> Refusal:
    return Refusal(f"'{name}' is a motor", f"write {name}.on, .fwd, .rev or .power")
