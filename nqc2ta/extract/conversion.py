"""What a sensor measures, and how the firmware turns that into a reading in each mode."""

from enum import Enum, IntEnum

from checker.model.expressions import Expr
from nqc2ta.extract.arithmetic import WORD
from nqc2ta.extract.flow import Flow, Node
from nqc2ta.extract.terms import Term, all_of, choose, clamp, expr, op
from nqc2ta.rcx.opcodes import Opcode

RAW = range(1024)
PERCENT = range(102)
LAST_RAW_TRUE = 459
FIRST_RAW_FALSE = 563
CELSIUS_CONVERTED = range(-198, 696)  # raw 928 to 290
CELSIUS_CLAMPED = range(-200, 701)
OFF_THE_SCALE = 32767
SLOPES = 32


class Mode(IntEnum):
    RAW = 0
    BOOLEAN = 1
    EDGE = 2
    PULSE = 3
    PERCENT = 4
    CELSIUS = 5
    FAHRENHEIT = 6
    ROTATION = 7
    LEFTOVER = 8  # whatever the previous run set


class Quantity(Enum):
    """By sensor type: the values that a world may give it, and the mode that reads it as it is."""

    RAW = RAW, Mode.RAW
    CONTACT = range(2), Mode.BOOLEAN
    TEMPERATURE = range(-500, 1501), Mode.CELSIUS
    LIGHT = PERCENT, Mode.PERCENT
    ROTATION = WORD, Mode.ROTATION

    def __init__(self, values: range, mode: Mode) -> None:
        self.values = values
        self.mode = mode


def types_given(flow: Flow, port: int) -> set[Quantity]:
    nodes = flow.having(Opcode.SET_SENSOR_TYPE)
    return {list(Quantity)[node.numbers[1]] for node in nodes if node.numbers[0] == port}


def quantity_at(flow: Flow, port: int) -> Quantity:
    """Only the raw value makes sense for a port with no type, or with more than one."""
    types = types_given(flow, port)
    return types.pop() if len(types) == 1 else Quantity.RAW


def mode_byte(node: Node) -> int:
    """The mode and slope after a set-up. Setting the type also sets that type's own mode."""
    if node.opcode is Opcode.SET_SENSOR_TYPE:
        return list(Quantity)[node.numbers[1]].mode * SLOPES
    return node.numbers[1]


def mode_set_by(node: Node) -> Mode:
    return Mode(mode_byte(node) // SLOPES)


def sets_slope(node: Node) -> bool:
    return node.opcode is Opcode.SET_SENSOR_MODE and mode_byte(node) % SLOPES != 0


def percent(raw: Term) -> Expr:
    return choose(op(raw, "<", 391), 100, op(op(op(1023, "-", raw), "*", 25), "/", 156))


def boolean(raw: Term, before: Term) -> Expr:
    return choose(op(raw, "<=", LAST_RAW_TRUE), 1, choose(op(raw, "<", FIRST_RAW_FALSE), before, 0))


def temperature(tenths: Term, mode: Mode, *, clamps: bool) -> Expr:
    def in_unit(celsius: Term) -> Expr:
        if mode is Mode.CELSIUS:
            return expr(celsius)
        return op(op(op(celsius, "*", 9), "/", 5), "+", 320)

    if clamps:
        return in_unit(clamp(tenths, CELSIUS_CLAMPED[0], CELSIUS_CLAMPED[-1]))
    converted = all_of(
        op(tenths, ">=", CELSIUS_CONVERTED[0]), op(tenths, "<=", CELSIUS_CONVERTED[-1])
    )
    return choose(converted, in_unit(tenths), OFF_THE_SCALE)


def raw_limits(quantity: Quantity, value: Term) -> tuple[Expr, Expr]:
    """The least and the greatest raw value that go with this value of the quantity."""
    if quantity is Quantity.CONTACT:
        return choose(value, 0, FIRST_RAW_FALSE), choose(value, LAST_RAW_TRUE, RAW[-1])
    if quantity is Quantity.LIGHT:

        def darkest(level: Term) -> Expr:
            return op(1023, "-", op(op(op(level, "*", 156), "+", 24), "/", 25))

        brightest = choose(op(value, "==", 101), 391, op(darkest(op(value, "+", 1)), "+", 1))
        return choose(op(value, "==", 100), 0, brightest), darkest(value)
    return expr(RAW[0]), expr(RAW[-1])


def readings(mode: Mode, *, clamps: bool) -> tuple[range, ...]:
    """All that can be read in the mode."""
    off_the_scale = range(OFF_THE_SCALE, OFF_THE_SCALE + 1)
    match mode:
        case Mode.CELSIUS:
            return (CELSIUS_CLAMPED,) if clamps else (CELSIUS_CONVERTED, off_the_scale)
        case Mode.FAHRENHEIT:
            return (range(-40, 1581),) if clamps else (range(-36, 1572), off_the_scale)
    return ({Mode.RAW: RAW, Mode.BOOLEAN: range(2), Mode.PERCENT: PERCENT}.get(mode, WORD),)
