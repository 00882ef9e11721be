"""The values that an operand other than a variable may give."""

from functools import cache

from nqc2ta.extract.arithmetic import BYTE
from nqc2ta.extract.conversion import RAW, Mode, mode_set_by, readings
from nqc2ta.extract.dataflow import Dataflow
from nqc2ta.extract.firmware import Firmware
from nqc2ta.extract.flow import Node
from nqc2ta.extract.ticking import FAST_TICKS_PER_TICK, TIMER
from nqc2ta.findings.numbers import ANY, Numbers, union
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand

COUNTING_MODES = (Mode.EDGE, Mode.PULSE, Mode.ROTATION)
SHORT_RUN = "a minute on a timer, or 1,000 steps of a count"
_SHORT_TIMER, SHORT_COUNT = 600, 1000
_RANGES = {
    From.SENSOR_RAW: RAW,
    From.SENSOR_BOOLEAN: range(2),
    From.TIMER: TIMER,
    From.FAST_TIMER: TIMER,
    From.MESSAGE: BYTE,
    From.OUTPUT_STATUS: BYTE,
    From.WATCH: range(24 * 60),
}
_SHORT_RANGES = _RANGES | {
    From.TIMER: range(_SHORT_TIMER),
    From.FAST_TIMER: range(_SHORT_TIMER * FAST_TICKS_PER_TICK),
    From.BATTERY_LEVEL: range(10_000),  # millivolts
}


class Readings:
    """With `short_run`, only those within `SHORT_RUN`."""

    def __init__(self, data: Dataflow, firmware: Firmware, *, short_run: bool = False) -> None:
        self._data, self.short_run = data, short_run
        self._clamps = firmware.flag("sensors", "clamps_temperature")
        self.of = cache(self._of)

    def modes(self, node: Node, port: int) -> set[Mode]:
        store = Operand(From.SENSOR_MODE, port)
        given = set(map(mode_set_by, self._data.reaching(node, store)))
        return given | {Mode.LEFTOVER} if self._data.may_be_unset(node, store) else given

    def _of(self, node: Node, operand: Operand) -> Numbers:
        source, number = operand.source, operand.value
        if source is From.CONSTANT:
            return Numbers.exactly(number)
        if source is From.RANDOM and number >= 0:
            return Numbers.of((0, number))
        if source is From.SENSOR_VALUE:
            return union(map(self._in_mode, self.modes(node, number)))
        ranges = _SHORT_RANGES if self.short_run else _RANGES
        if source in ranges:
            return Numbers.among(ranges[source])
        return Numbers.of((0, SHORT_COUNT)) if self.short_run else ANY

    def _in_mode(self, mode: Mode) -> Numbers:
        if self.short_run and mode in COUNTING_MODES:
            return Numbers.of((-SHORT_COUNT * (mode is Mode.ROTATION), SHORT_COUNT))
        if self.short_run and mode is Mode.LEFTOVER:
            mode = Mode.RAW
        return Numbers.among(*readings(mode, clamps=self._clamps))
