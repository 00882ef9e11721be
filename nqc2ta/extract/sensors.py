"""A sensor port as the program sees it: its mode, and what each read gives."""

from collections.abc import Iterable

from checker.model.expressions import TRUE
from nqc2ta.extract.arithmetic import BYTE, WORD
from nqc2ta.extract.bands import ONE_BAND, Bands, joined
from nqc2ta.extract.blueprint import NOTHING, Blueprint, Effect, Reading, do, given
from nqc2ta.extract.conversion import (
    Mode,
    Quantity,
    mode_byte,
    mode_set_by,
    readings,
    sets_slope,
    types_given,
)
from nqc2ta.extract.dataflow import Dataflow
from nqc2ta.extract.flow import Node
from nqc2ta.extract.instructions import SENSOR_SOURCES
from nqc2ta.extract.needs import Needs, Read
from nqc2ta.extract.ports import Ports
from nqc2ta.extract.sampling import Sampler, Usage
from nqc2ta.extract.terms import assign, expr, op
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand

# A free input with more bands than this changes only as it is read, to keep it out of the state.
FEW_BANDS = 8


class Sensor:
    """A port that nobody but the program looks at, and that no world drives, needs no sampling
    delay: its reading may simply be anything at any time."""

    def __init__(
        self,
        plan: Blueprint,
        data: Dataflow,
        needs: Needs,
        ports: Ports,
        port: int,
        *,
        driven: bool,
        observed: Bands | None,
        raises_events: bool,
    ) -> None:
        self._plan, self._data, self._port = plan, data, port
        self._physical, self._quantity = ports.sensors[port], ports.quantities[port]
        self._name = name = self._physical.name
        self._clamps = plan.firmware.flag("sensors", "clamps_temperature")
        self._reads = needs.of_sources(port, *SENSOR_SOURCES)
        self._first_mode = Mode.RAW if plan.fresh else Mode.LEFTOVER
        self._mode = plan.variable(f"{name}_mode", range(len(Mode)), self._first_mode)
        self._modes = {read: self._possible_modes(read) for read in self._reads}
        wanted = {Mode.BOOLEAN: ONE_BAND} if raises_events else {}
        for read, modes in self._modes.items():
            wanted |= {mode: joined([wanted.get(mode), self._reads[read]]) for mode in modes}
        self._wanted = wanted
        self.sampler: Sampler | None = None
        self.bands = observed or ONE_BAND  # of the physical quantity, as far as anything can tell
        self._input = self._physical
        self._changes_by_itself = False
        plan.show(self._physical, name)
        if not wanted and observed is None:
            return
        self._state_assumptions(driven)
        if driven or observed is not None or raises_events or {Mode.EDGE, Mode.PULSE} & set(wanted):
            self._add_sampling(driven)
        else:
            self._add_free_reading()

    def read(self, node: Node, operand: Operand) -> list[Reading]:
        read = Read(node, operand)
        modes, found = self._modes[read], []
        for mode in modes:
            value, effect = self._read_in(mode, self._reads[read])
            in_mode = given(op(self._mode, "==", mode)) if len(modes) > 1 else NOTHING
            found.append(Reading(value, in_mode + effect))
        if self.sampler and operand.source is From.SENSOR_VALUE:
            return [Reading(self.sampler.unless_blank(value), effect) for value, effect in found]
        return found

    def read_setting(self, node: Node, operand: Operand) -> Reading:
        """SensorType or SensorMode: any that the program can have set by then."""
        is_type = operand.source is From.SENSOR_TYPE
        writers = self._data.reaching(node, operand)
        values = {each.numbers[1] if is_type else mode_byte(each) for each in writers}
        if self._data.may_be_unset(node, operand):
            values.update([0] if self._plan.fresh else range(len(Quantity)) if is_type else BYTE)
        return self._plan.pick(sorted(values))

    def set_up(self, node: Node) -> Effect:
        new_mode = do(assign(self._mode, mode_set_by(node))) if self._wanted else NOTHING
        return new_mode + (self.sampler.clear_count() if self.sampler else NOTHING)

    def clear(self) -> Effect:
        return self.sampler.clear() if self.sampler else NOTHING

    def _possible_modes(self, read: Read) -> list[Mode]:
        if read.operand.source is not From.SENSOR_VALUE:
            return [Mode.RAW if read.operand.source is From.SENSOR_RAW else Mode.BOOLEAN]
        store = Operand(From.SENSOR_MODE, self._port)
        modes = {mode_set_by(node) for node in self._data.reaching(read.node, store)}
        if self._data.may_be_unset(read.node, store):
            modes.add(self._first_mode)
        return sorted(modes)

    def _read_in(self, mode: Mode, bands: Bands) -> Reading:
        if self._changes_by_itself:
            return Reading(expr(self._input))
        if self.sampler and (value := self.sampler.reading(mode)) is not None:
            return Reading(value)
        value, choice = self._plan.any_value(bands, *readings(mode, clamps=self._clamps))
        return Reading(value, choice if self.sampler else choice + do(assign(self._input, value)))

    def _state_assumptions(self, driven: bool) -> None:
        plan, name = self._plan, self._name
        if not driven:
            plan.assume(f"{name} may take any value at any moment")
        if Mode.LEFTOVER in self._wanted:
            plan.assume(f"{name} can be read before its mode is set, and then gives any value")
        if len(types_given(self._data.flow, self._port)) > 1:
            plan.assume(f"{name} is given more than one type, so it stands for the raw value")

    def _add_sampling(self, driven: bool) -> None:
        own = [n for n in self._data.flow.nodes if n.numbers[:1] == (self._port,)]
        usage = Usage(
            self._wanted,
            only_tested=all(read.node.opcode is Opcode.TEST for read in self._reads),
            sloped=any(map(sets_slope, own)),
            cleared=any(node.opcode is Opcode.CLEAR_SENSOR for node in own),
        )
        if self._wanted:
            self.sampler = Sampler(self._plan, self._physical, self._quantity, self._mode, usage)
            self.bands |= self.sampler.bands
        if not driven:
            self._let_change(self._plan.any_value(self.bands, self._quantity.values))

    def _add_free_reading(self) -> None:
        plan = self._plan
        (mode, bands), *other_modes = self._wanted.items()
        values = plan.candidates(bands, *readings(mode, clamps=self._clamps))
        if other_modes or mode is not self._quantity.mode or max(values) > self._physical.high:
            self._input = plan.variable(f"{self._name}_reading", WORD)
            plan.show(self._input, f"the reading of {self._name}")
        if not other_modes and len(values) <= FEW_BANDS:
            self._changes_by_itself = True
            self._let_change(plan.pick(values), [read.node.task for read in self._reads])

    def _let_change(self, choice: Reading, serves: Iterable[int] = (0,)) -> None:
        automaton = self._plan.automaton(f"Free_{self._name}", "input", serves=serves)
        free = automaton.location("free")
        if automaton.precondition == TRUE:
            self._plan.free_inputs.append(self._input)
        change = given(self._plan.restless, op(choice.value, "!=", self._input)) + do(
            assign(self._input, choice.value)
        )
        automaton.edge(free, free, choice.effect + change)
