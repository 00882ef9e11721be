"""All that is known about a program before any run of it is searched."""

from functools import cached_property

from checker.model.ranges import stores
from nqc2ta.extract import Extraction
from nqc2ta.extract.dataflow import Cell, Dataflow
from nqc2ta.extract.firmware import Firmware
from nqc2ta.extract.flow import Node
from nqc2ta.extract.needs import Needs
from nqc2ta.extract.ports import SENSOR_NAMES
from nqc2ta.findings.durations import Durations
from nqc2ta.findings.readings import Readings
from nqc2ta.findings.shape import Shape
from nqc2ta.findings.values import Values
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.program import Operand


class Survey:
    """`nodes` are those that may run, and `driven` the ports of the sensors that a world sets."""

    def __init__(self, data: Dataflow, firmware: Firmware, model: Extraction, fresh: bool) -> None:
        self.data, self.flow, self.firmware, self.fresh = data, data.flow, firmware, fresh
        self.shape = Shape(data)
        self.readings = Readings(data, firmware)
        self.values = Values(self.shape, self.readings, fresh=fresh)
        self.nodes = list(filter(self.values.reaches, self.flow.nodes))
        self.successors = self.values.successors
        self.durations = Durations(self.shape, self.values, firmware)
        self.has_world = bool(model.world)
        assigned = {variable.name for variable, _ in stores(model.world)}
        self.driven = [port for port, name in enumerate(SENSOR_NAMES) if name in assigned]

    @cached_property
    def _early_values(self) -> Values:
        """Those of a short run on a fresh brick."""
        readings = Readings(self.data, self.firmware, short_run=True)
        return Values(self.shape, readings, fresh=True)

    @cached_property
    def computes_with_leftovers(self) -> bool:
        """Then a search would have to try each of 65,536 values."""
        return any(bands.exact for bands in Needs(self.data, fresh=self.fresh).leftovers.values())

    def usual_values(self, node: Node) -> Values:
        """Those of a short run, if one can come to the node."""
        return self._early_values if self._early_values.reaches(node) else self.values

    def having(self, *opcodes: Opcode) -> list[Node]:
        return [node for node in self.nodes if node.opcode in opcodes]

    def cells(self, node: Node, operand: Operand) -> list[Cell]:
        return [Cell.of(slot, node.task) for slot in self.values.slots(node, operand)]

    def label(self, node: Node, cell: Cell) -> str:
        name = self.shape.name(node, cell)
        return f"'{name}'" if name else f"variable {cell.slot}"

    def task_label(self, task: int) -> str:
        return f"'{self.flow.name(task)}'"
