"""Instructions in a normal form with fewer opcodes, and the refusal of what has no model."""

from checker.source import Span, error
from nqc2ta.extract.firmware import COUNTERS
from nqc2ta.rcx.opcodes import GLOBAL_SLOTS, TASK_SLOTS, Opcode, Target
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Instruction, Operand

PORTS = 3
TIMERS = 4
EVENTS = 16
SENSOR_TYPES = 5
SENSOR_SOURCES = (From.SENSOR_VALUE, From.SENSOR_RAW, From.SENSOR_BOOLEAN)
MESSAGE = Operand(From.MESSAGE, 0)

_NEAR = {
    Opcode.JUMP_FAR: Opcode.JUMP,
    Opcode.TEST_FAR: Opcode.TEST,
    Opcode.CHECK_LOOP_COUNTER_FAR: Opcode.CHECK_LOOP_COUNTER,
    Opcode.DECREMENT_AND_JUMP_FAR: Opcode.DECREMENT_AND_JUMP,
    Opcode.MONITOR_FAR: Opcode.MONITOR,
}
_COUNTING = {
    Opcode.INCREMENT_COUNTER: (Opcode.ADD, 1),
    Opcode.DECREMENT_COUNTER: (Opcode.SUBTRACT, 1),
    Opcode.CLEAR_COUNTER: (Opcode.SET_VARIABLE, 0),
}
_REFUSED = {
    Opcode.POWER_OFF: "switching the brick off",
    Opcode.SELECT_PROGRAM: "starting another program",
    Opcode.UPLOAD_DATALOG: "uploading the datalog",
}
_NEW_IN_2_0 = {
    *_COUNTING,
    Opcode.SET_SOURCE,
    Opcode.DECREMENT_AND_JUMP,
    Opcode.SET_PRIORITY,
    Opcode.ACQUIRE,
    Opcode.RELEASE,
    Opcode.SET_GLOBAL_OUTPUT,
    Opcode.SET_GLOBAL_DIRECTION,
    Opcode.SET_MAX_POWER,
    Opcode.SET_EVENT,
    Opcode.CLEAR_ALL_EVENTS,
    Opcode.CALIBRATE_EVENT,
    Opcode.TRIGGER_EVENTS,
    Opcode.MONITOR,
    Opcode.END_MONITOR,
    Opcode.PLAY_VARIABLE_TONE,
    Opcode.MUTE_SOUND,
    Opcode.UNMUTE_SOUND,
    Opcode.CLEAR_SOUND,
    Opcode.SET_USER_DISPLAY,
    Opcode.SEND_SERIAL,
}
_NUMBERED_SOURCES = {
    **dict.fromkeys((*SENSOR_SOURCES, From.SENSOR_TYPE, From.SENSOR_MODE), ("sensor", PORTS)),
    From.TIMER: ("timer", TIMERS),
    From.FAST_TIMER: ("timer", TIMERS),
    From.OUTPUT_STATUS: ("output", PORTS),
    From.COUNTER: ("counter", COUNTERS),
    From.ACTIVE_EVENTS: ("task", TASK_SLOTS + 1),
}
_NUMBERED_OPCODES = {
    **dict.fromkeys(_COUNTING, ("counter", COUNTERS)),
    Opcode.CLEAR_TIMER: ("timer", TIMERS),
    Opcode.SET_SENSOR_TYPE: ("sensor", PORTS),
    Opcode.SET_SENSOR_MODE: ("sensor", PORTS),
    Opcode.CLEAR_SENSOR: ("sensor", PORTS),
    Opcode.SET_EVENT: ("event", EVENTS),
}
# The model reads any value from these, so a write changes nothing in it.
_WRITE_IGNORED = {
    From.RANDOM,
    From.SERIAL,
    From.CLICK_COUNTER,
    From.UPPER_LIMIT,
    From.LOWER_LIMIT,
    From.HYSTERESIS,
    From.CLICK_TIME,
}


def constant(value: int) -> Operand:
    return Operand(From.CONSTANT, value)


def normal_form(instruction: Instruction, target: Target) -> tuple[Opcode, tuple[Operand, ...]]:
    """Far jumps become near ones and counters variables. Every store to a variable, direct or
    not, is one of `ARITHMETIC`, and every store to a timer or the message is `SET_SOURCE`."""
    opcode, span = _NEAR.get(instruction.opcode, instruction.opcode), instruction.span
    if opcode in _REFUSED:
        raise error(span, f"{_REFUSED[opcode]} cannot be modelled")
    new_source = any(each.source > From.MESSAGE for each in instruction.operands)
    if target is Target.RCX and (opcode in _NEW_IN_2_0 or new_source):
        raise error(span, "this instruction needs firmware 2.0")
    operands = tuple(_checked(operand, target, span) for operand in instruction.operands)
    if opcode in _NUMBERED_OPCODES:
        _check_number(operands[0].value, *_NUMBERED_OPCODES[opcode], span)
    if opcode in _COUNTING:
        opcode, amount = _COUNTING[opcode]
        return opcode, (Operand(From.VARIABLE, operands[0].value), constant(amount))
    match opcode:
        case Opcode.SET_SENSOR_TYPE:
            _check_number(operands[1].value, "sensor type", SENSOR_TYPES, span)
        case Opcode.DECREMENT_AND_JUMP:
            return opcode, (operands[0], constant(1))
        case Opcode.CLEAR_TIMER:
            return Opcode.SET_SOURCE, (Operand(From.TIMER, operands[0].value), constant(0))
        case Opcode.CLEAR_MESSAGE:
            return Opcode.SET_SOURCE, (MESSAGE, constant(0))
        case Opcode.SET_MESSAGE:
            return Opcode.SET_SOURCE, (MESSAGE, operands[0])
        case Opcode.SET_SOURCE if operands[0].source in (From.VARIABLE, From.INDIRECT):
            return Opcode.SET_VARIABLE, operands
        case Opcode.SET_SOURCE if operands[0].source not in {From.TIMER, *_WRITE_IGNORED}:
            what = operands[0].source.name.lower().replace("_", " ")
            raise error(span, f"a store to the source '{what}' cannot be modelled")
    return opcode, operands


def _checked(operand: Operand, target: Target, span: Span) -> Operand:
    if operand.source in (From.VARIABLE, From.INDIRECT):
        _check_number(operand.value, "variable", GLOBAL_SLOTS + target.local_slots, span)
    if operand.source in _NUMBERED_SOURCES:
        _check_number(operand.value, *_NUMBERED_SOURCES[operand.source], span)
    if operand.source is From.COUNTER:
        return Operand(From.VARIABLE, operand.value)
    return MESSAGE if operand.source is From.MESSAGE else operand


def _check_number(number: int, what: str, count: int, span: Span) -> None:
    if not 0 <= number < count:
        raise error(span, f"the brick has no {what} {number}: they go from 0 to {count - 1}")
