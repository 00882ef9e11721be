"""Every opcode and operand source of the RCX's bytecode, and how each is encoded."""

from enum import Enum, IntEnum

GLOBAL_SLOTS = 32
TASK_SLOTS = 10
SUBROUTINE_SLOTS = 8


class Target(Enum):
    """The firmware generation. The value is nqc's name for it."""

    RCX = "RCX"
    RCX2 = "RCX2"

    @property
    def local_slots(self) -> int:
        """How many variables each task has to itself. They are numbered from `GLOBAL_SLOTS`."""
        return 16 if self is Target.RCX2 else 0


class OperandSource(IntEnum):
    """Where an operand is read from. The operand's value says which variable, timer or port."""

    VARIABLE = 0
    TIMER = 1
    CONSTANT = 2
    OUTPUT_STATUS = 3
    RANDOM = 4
    PROGRAM = 8
    SENSOR_VALUE = 9
    SENSOR_TYPE = 10
    SENSOR_MODE = 11
    SENSOR_RAW = 12
    SENSOR_BOOLEAN = 13
    WATCH = 14
    MESSAGE = 15
    # The rest need firmware 2.0.
    GLOBAL_OUTPUT_STATUS = 17
    COUNTER = 21
    ACTIVE_EVENTS = 23  # of the task with that number; 10 means the running task
    EVENT_STATE = 25
    FAST_TIMER = 26
    CLICK_COUNTER = 27
    UPPER_LIMIT = 28
    LOWER_LIMIT = 29
    HYSTERESIS = 30
    CLICK_TIME = 31
    SERIAL = 33  # 0 to 15 the transmit buffer, 16 the packet format, 17 the line settings
    BATTERY_LEVEL = 34
    FIRMWARE_VERSION = 35
    INDIRECT = 36  # the variable whose number is held in the given variable
    DATALOG_TYPE_INDIRECT = 37
    DATALOG_TYPE = 38
    DATALOG_VALUE_INDIRECT = 39
    DATALOG_VALUE = 40
    DATALOG_BYTE_INDIRECT = 41
    DATALOG_BYTE = 42


class Relation(IntEnum):
    LESS_OR_EQUAL = 0
    GREATER_OR_EQUAL = 1
    NOT_EQUAL = 2
    EQUAL = 3


class OutputMode(IntEnum):
    FLOAT = 0
    OFF = 1
    ON = 2


class Direction(IntEnum):
    REVERSE = 0
    TOGGLE = 1
    FORWARD = 2


class Field(Enum):
    """A run of bytes after the opcode, with its size. Words are little-endian.

    A field decodes to the operands that its comment names, and plain numbers become constants.
    Jump distances count from the field's own first byte.
    """

    PAD = "pad", 1  # no operand
    BYTE = "byte", 1  # a constant, 0 to 255
    WORD = "word", 2  # a constant, 0 to 65535
    VARIABLE = "variable", 1  # a variable
    VALUE8 = "value8", 2  # any source, with a value of 0 to 255
    VALUE16 = "value16", 3  # any source, with a signed value
    OUTPUTS = "outputs", 1  # two constants: a mask (A = 1, B = 2, C = 4), then the top two bits
    COMPARISON = "comparison", 5  # left (signed value), a `Relation`, right (0 to 255)
    JUMP8 = "jump8", 1  # the target: a sign bit and 7 bits of distance
    JUMP16 = "jump16", 2  # the target: as JUMP8, then the next 8 bits of the distance
    OFFSET8 = "offset8", 1  # the target: 0 to 255 forwards
    OFFSET16 = "offset16", 2  # the target: a signed word

    def __init__(self, _label: str, size: int) -> None:
        self.size = size


class Opcode(Enum):
    """An instruction's first byte, its mnemonic in LEGO's assembler, and its fields."""

    # variable, value
    SET_VARIABLE = 0x14, "setv", Field.VARIABLE, Field.VALUE16
    ADD = 0x24, "sumv", Field.VARIABLE, Field.VALUE16
    SUBTRACT = 0x34, "subv", Field.VARIABLE, Field.VALUE16
    DIVIDE = 0x44, "divv", Field.VARIABLE, Field.VALUE16
    MULTIPLY = 0x54, "mulv", Field.VARIABLE, Field.VALUE16
    SIGN = 0x64, "sgnv", Field.VARIABLE, Field.VALUE16
    ABSOLUTE = 0x74, "absv", Field.VARIABLE, Field.VALUE16
    AND = 0x84, "andv", Field.VARIABLE, Field.VALUE16
    OR = 0x94, "orv", Field.VARIABLE, Field.VALUE16
    SET_SOURCE = 0x05, "set", Field.VALUE8, Field.VALUE16  # destination, value

    JUMP = 0x27, "jmp", Field.JUMP8
    JUMP_FAR = 0x72, "jmpl", Field.JUMP16
    # These two jump if the comparison holds.
    TEST = 0x85, "chk", Field.COMPARISON, Field.OFFSET8
    TEST_FAR = 0x95, "chkl", Field.COMPARISON, Field.OFFSET16
    PUSH_LOOP_COUNTER = 0x82, "loops", Field.VALUE8
    # These two pop the loop counter and jump if it has run out, and otherwise count it down.
    CHECK_LOOP_COUNTER = 0x37, "loopc", Field.OFFSET8
    CHECK_LOOP_COUNTER_FAR = 0x92, "loopcl", Field.OFFSET16
    # These two decrement the variable, then jump if it is negative.
    DECREMENT_AND_JUMP = 0xF2, "decvjn", Field.VARIABLE, Field.JUMP8
    DECREMENT_AND_JUMP_FAR = 0xF3, "decvjnl", Field.VARIABLE, Field.JUMP16
    CALL = 0x17, "calls", Field.BYTE
    RETURN = 0xF6, "rets"  # running off the end of a subroutine returns as well
    NO_OPERATION = 0x10, "ping"  # only asm makes it

    START_TASK = 0x71, "start", Field.BYTE
    STOP_TASK = 0x81, "stop", Field.BYTE
    STOP_ALL_TASKS = 0x50, "stop"
    WAIT = 0x43, "wait", Field.VALUE16
    SET_PRIORITY = 0xD7, "setp", Field.BYTE
    ACQUIRE = 0x73, "monal", Field.BYTE, Field.JUMP16  # resources; the target is the handler
    RELEASE = 0xA0, "monax"

    SET_OUTPUT = 0x21, "out", Field.OUTPUTS  # outputs, `OutputMode`
    SET_DIRECTION = 0xE1, "dir", Field.OUTPUTS  # outputs, `Direction`
    SET_POWER = 0x13, "pwr", Field.BYTE, Field.VALUE8  # outputs, power
    SET_GLOBAL_OUTPUT = 0x67, "gout", Field.OUTPUTS
    SET_GLOBAL_DIRECTION = 0x77, "gdir", Field.OUTPUTS
    SET_MAX_POWER = 0xA3, "gpwr", Field.BYTE, Field.VALUE8

    SET_SENSOR_TYPE = 0x32, "sent", Field.BYTE, Field.BYTE  # port from 0, type
    SET_SENSOR_MODE = 0x42, "senm", Field.BYTE, Field.BYTE  # port, mode * 32 + slope
    CLEAR_SENSOR = 0xD1, "senz", Field.BYTE

    CLEAR_TIMER = 0xA1, "tmrz", Field.BYTE
    INCREMENT_COUNTER = 0x97, "cnti", Field.BYTE
    DECREMENT_COUNTER = 0xA7, "cntd", Field.BYTE
    CLEAR_COUNTER = 0xB7, "cntz", Field.BYTE

    SET_EVENT = 0x93, "sete", Field.BYTE, Field.BYTE, Field.BYTE  # event, event source, type
    CLEAR_ALL_EVENTS = 0x06, "dele"
    # event, upper, lower, hysteresis
    CALIBRATE_EVENT = 0x04, "cale", Field.BYTE, Field.BYTE, Field.BYTE, Field.BYTE
    TRIGGER_EVENTS = 0x03, "event", Field.VALUE16
    MONITOR = 0xB4, "mone", Field.VALUE16, Field.JUMP8  # events; the target is the handler
    MONITOR_FAR = 0xB5, "monel", Field.VALUE16, Field.JUMP16
    END_MONITOR = 0xB0, "monex"

    PLAY_SOUND = 0x51, "plays", Field.BYTE
    PLAY_TONE = 0x23, "playt", Field.WORD, Field.BYTE  # hertz, hundredths of a second
    PLAY_VARIABLE_TONE = 0x02, "playv", Field.VARIABLE, Field.BYTE
    MUTE_SOUND = 0xD0, "mute"
    UNMUTE_SOUND = 0xE0, "speak"
    CLEAR_SOUND = 0x80, "playz"

    SELECT_DISPLAY = 0x33, "view", Field.VALUE16
    SET_USER_DISPLAY = 0xE5, "disp", Field.PAD, Field.BYTE, Field.VALUE16  # precision, value

    SEND_MESSAGE = 0xB2, "msg", Field.VALUE8
    CLEAR_MESSAGE = 0x90, "msgz"
    SET_MESSAGE = 0xF7, "msgs", Field.BYTE
    SEND_SERIAL = 0xC2, "uart", Field.BYTE, Field.BYTE  # first byte, count
    SET_TRANSMIT_POWER = 0x31, "txs", Field.BYTE

    CREATE_DATALOG = 0x52, "logz", Field.WORD
    ADD_TO_DATALOG = 0x62, "log", Field.VALUE8
    UPLOAD_DATALOG = 0xA4, "polld", Field.WORD, Field.WORD  # first entry, count

    SET_WATCH = 0x22, "setw", Field.BYTE, Field.BYTE  # hours, minutes
    SET_SLEEP_TIME = 0xB1, "tout", Field.BYTE
    POWER_OFF = 0x60, "offp"
    SELECT_PROGRAM = 0x91, "prgm", Field.BYTE

    def __init__(self, code: int, mnemonic: str, *fields: Field) -> None:
        self.code = code
        self.mnemonic = mnemonic
        self.fields = fields
        self.size = 1 + sum(field.size for field in fields)
