"""A firmware's figures, read from `firmware_models`, and what they make an instruction cost."""

import math
import tomllib
from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from typing import Any, NamedTuple

from nqc2ta.rcx.opcodes import Field, Opcode
from nqc2ta.rcx.program import Instruction

TICKS_PER_MS = 100
MICROSECONDS_PER_TICK = 1000 // TICKS_PER_MS
COUNTERS = 3

_RUNS_MOTOR_HANDLER = {
    Opcode.SET_OUTPUT,
    Opcode.SET_DIRECTION,
    Opcode.SET_POWER,
    Opcode.SET_GLOBAL_OUTPUT,
    Opcode.SET_GLOBAL_DIRECTION,
    Opcode.SET_MAX_POWER,
}
SENSOR_SET_UP = {Opcode.SET_SENSOR_TYPE, Opcode.SET_SENSOR_MODE}


class Window(NamedTuple):
    """The least and the most that something takes, in the model's ticks."""

    least: int
    most: int


def _window(least_us: float, most_us: float) -> Window:
    least = math.floor(least_us / MICROSECONDS_PER_TICK)
    return Window(max(least, 0), math.ceil(most_us / MICROSECONDS_PER_TICK))


@dataclass(frozen=True)
class Firmware:
    """`load` is the fraction by which the program's events and messages may slow the brick."""

    name: str
    figures: dict[str, Any]
    load: float = 0.0

    @staticmethod
    def named(name: str) -> "Firmware":
        text = resources.files("firmware_models").joinpath(f"{name}.toml").read_text("utf-8")
        return Firmware(name, tomllib.loads(text))

    def under_load(self, *, events: int, infrared: bool) -> "Firmware":
        tolerance = self.figures["tolerance"]
        load = events * tolerance["event_load"] + infrared * tolerance["infrared_load"]
        return Firmware(self.name, self.figures, load)

    def flag(self, section: str, key: str) -> bool:
        return bool(self.figures[section][key])

    def ticks(self, section: str, key: str) -> int:
        return math.ceil(float(self.figures[section][key]) / MICROSECONDS_PER_TICK)

    def window(self, section: str, key: str) -> Window:
        return _window(*self.figures[section][key])

    def delay(self, section: str) -> Window:
        """A device's delay as a task sees it: the model's slots lack the sensor handler's beat."""
        least, most = self.figures[section]["delay"]
        beat = self.figures["tolerance"]["beat"]
        return _window(least - beat, most * (1 + self.load) + beat)

    @cached_property
    def irregular(self) -> Window:
        """How much shorter, and how much longer, the rare irregular slot may be."""
        shorter, longer = self.figures["tolerance"]["irregular"]
        return _window(shorter, longer * (1 + self.load))

    def empty_slots(self, count: int) -> Window:
        mean = count * self.figures["scheduler"]["empty_slot"]
        return self._with_tolerance(mean, mean)

    @cached_property
    def sleeping_task(self) -> Window:
        """Its slot may even be shorter than an empty one."""
        least, most = self.figures["scheduler"]["sleeping_task"]
        return Window(least // MICROSECONDS_PER_TICK, self._with_tolerance(most, most).most)

    def cost(self, instruction: Instruction) -> Window:
        """How much longer the instruction's slot is than an empty one."""
        scheduler = self.figures["scheduler"]
        least, most = (
            (work - scheduler["work_in_empty_slot"]) * scheduler["wall_time_per_work"]
            for work in self._work(instruction)
        )
        stall_least, stall_most = self._stall(instruction)
        return self._with_tolerance(least + stall_least, most + stall_most)

    def _work(self, instruction: Instruction) -> tuple[float, float]:
        work, opcode = self.figures["work"], instruction.opcode
        figure = work["opcodes"].get(opcode.mnemonic, work["unmeasured"])
        least, most = figure if isinstance(figure, list) else (figure, figure)
        if opcode in _RUNS_MOTOR_HANDLER:
            return least + work["motor_handler"][0], most + work["motor_handler"][1]
        if opcode.fields[:1] == (Field.VARIABLE,) and instruction.operands[0].value < COUNTERS:
            return least + work["counter_write"], most + work["counter_write"]
        if opcode is Opcode.SET_SOURCE:
            return least, most + work["counter_write"]
        return least, most

    def _stall(self, instruction: Instruction) -> tuple[float, float]:
        if instruction.opcode in SENSOR_SET_UP and self.flag("set_up", "keeps_order"):
            least, most = self.figures["set_up"]["stall"]
            return least, most
        if instruction.opcode is Opcode.CREATE_DATALOG:
            # Only one size was measured. This covers a constant time and a proportional one.
            least, most = self.figures["datalog"]["thousand_entries"]
            thousands = instruction.operands[0].value / 1000
            return least * min(thousands, 1), most * max(thousands, 1)
        return 0, 0

    def _with_tolerance(self, least: float, most: float) -> Window:
        fast, slow = self.figures["tolerance"]["rate"]
        return _window(least * fast, most * slow * (1 + self.load))
