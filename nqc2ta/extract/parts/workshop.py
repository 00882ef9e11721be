"""Making processes from the templates in firmware_models/parts, and wiring them to the brick."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import resources
from typing import Any, NamedTuple

from checker.formats import Host, Meaning, Refusal, parse_model
from checker.model.expressions import Const, Expr, Storage, Variable
from checker.model.network import Edge, Process
from checker.source import InputError, Source, Span, suggest
from nqc2ta.extract.conversion import Quantity
from nqc2ta.extract.dataflow import inputs
from nqc2ta.extract.extraction import Actor, Role
from nqc2ta.extract.firmware import TICKS_PER_MS
from nqc2ta.extract.instructions import SENSOR_SOURCES
from nqc2ta.extract.parts.table import Table, Unknown, Window, in_ms
from nqc2ta.extract.ports import FORWARD, OUTPUT_NAMES, REVERSE, SENSOR_NAMES, Ports
from nqc2ta.extract.signals import Signal
from nqc2ta.extract.terms import op
from nqc2ta.nqc import Macros

DIRECTIONS = {"forward": FORWARD, "reverse": REVERSE}
MAX_CELLS = 100
_ANALOG = (Quantity.LIGHT, Quantity.TEMPERATURE, Quantity.RAW)
_SET_UP = {
    Quantity.CONTACT: "SENSOR_TOUCH",
    Quantity.LIGHT: "SENSOR_LIGHT",
    Quantity.ROTATION: "SENSOR_ROTATION",
    Quantity.TEMPERATURE: "SENSOR_CELSIUS",
}

Given = int | list[int] | Meaning


class Sensor(NamedTuple):
    variable: Variable
    values: range


class Motion(NamedTuple):
    """That a motor turns the way that a part calls for, and that it turns the other way."""

    along: Expr
    against: Expr


class Made(NamedTuple):
    process: Process
    variables: Mapping[str, Variable]


@dataclass(frozen=True)
class Levels:
    """The values among which a process chooses for a sensor, with a select called `level`."""

    sensor: Variable
    bands: Sequence[range]


@dataclass(frozen=True)
class Outside:
    """A brick as its world sees it."""

    ports: Ports
    macros: Macros

    @cached_property
    def aliases(self) -> dict[str, str]:
        prefix = self.ports.prefix
        return {prefix + alias: prefix + port for alias, port in aliases(self.macros).items()}


class Workshop:
    def __init__(self, bricks: Sequence[Outside]) -> None:
        self.bricks = bricks
        self.offered, self.now = bricks[0].ports.offered, bricks[0].ports.now
        self.reserved = {name for brick in bricks for name in brick.ports.declared_names}
        self.processes: list[Process] = []
        self.declared: dict[str, object] = {}
        self.assigned: dict[str, Span] = {}
        self.signals: dict[Variable, Signal] = {}
        self.levels: dict[str, Levels] = {}
        self.meaningless: dict[Variable, Refusal] = {}  # what no property should ask about
        self.unknowns: dict[str, Variable] = {}

    def sensor(self, table: Table, quantity: Quantity | None, key: str = "sensor") -> Sensor:
        """Claims a port for the part. With no `quantity`, any analog one will do."""
        ports, port = self._port(table, key, table.value(key), SENSOR_NAMES)
        variable, actual = ports.sensors[port], ports.quantities[port]
        operands = (each for node in ports.flow.nodes for each in inputs(node))
        is_read = any(each.source in SENSOR_SOURCES and each.value == port for each in operands)
        fits = actual is quantity if quantity else actual in _ANALOG
        if not fits and (is_read or actual is not Quantity.RAW or quantity is Quantity.ROTATION):
            wanted = _SET_UP[quantity or Quantity.LIGHT]
            now = _SET_UP.get(actual, "no single type")
            message = f"a {table.kind} needs {wanted}, but the program gives {variable.name} {now}"
            hint = f"choose another port, or call SetSensor({SENSOR_NAMES[port]}, {wanted})"
            raise table.error(key, message, hint)
        self.claim(table, key, variable.name)
        return Sensor(variable, actual.values)

    def claim(self, table: Table, key: str, name: str) -> None:
        if name in self.assigned:
            message = f"the part on line {self.assigned[name].line} already drives {name}"
            raise table.error(key, message, "only one part can")
        self.assigned[name] = table.span(key)

    def motions(self, table: Table, key: str) -> list[Motion]:
        ahead = DIRECTIONS[table.choice("direction", list(DIRECTIONS))]
        ports = [self._port(table, key, each, OUTPUT_NAMES) for each in table.items(key)]
        if not ports or (len(ports) > 1 and key == "motor"):
            raise table.error(key, f"'{key}' cannot list {len(ports)} motors")
        drives = (owner.drives[port] for owner, port in ports)
        return [Motion(op(d, "==", ahead), op(d, "==", FORWARD + REVERSE - ahead)) for d in drives]

    def make(self, table: Table, template: str, suffix: str = "", /, **given: Given) -> Made:
        """A process with the part's name and the `suffix`, whose every line is the table's."""
        name, span = table.name + suffix, table.span()
        if name in self.declared or name in self.reserved:
            raise table.error("name", f"the name '{name}' is taken")
        names = {key: _meaning(f"{name}.{key}", value) for key, value in given.items()}
        self.unknowns |= {v.name: v.variable for v in given.values() if isinstance(v, Unknown)}
        host = Host({**names, "now": self.now}, frozenset(names))
        source = Source(template, f"{_template(template)}{name} = Part(); system {name};")
        try:
            model = parse_model(source, ".xta", host)
        except InputError:
            raise table.error("name", f"the name '{name}' is reserved") from None

        def retold(edge: Edge) -> Edge:
            action = source.line(edge.span.end_line).partition("// ")[2]
            role = Role(Actor.WORLD, table.name, notable=bool(action), action=action)
            return replace(edge, span=span, comment=action, tag=role)

        (process,) = model.network.processes
        locations = tuple(replace(each, span=span) for each in process.locations)
        process = replace(process, locations=locations, edges=tuple(map(retold, process.edges)))
        self.processes.append(process)
        self.declared[name] = model.names.declared[name]
        return Made(process, {v.name.removeprefix(f"{name}."): v for v in model.network.variables})

    def show(self, variable: Variable, words: Sequence[str] = ()) -> None:
        self.signals[variable] = Signal(variable, variable.name, tuple(words))

    def offer(self, table: Table, sensor: Sensor, bands: Iterable[range]) -> dict[str, Any]:
        """What a template needs to choose a level within a band."""
        self.levels[table.name] = levels = Levels(sensor.variable, list(bands))
        low, high = ([band[end] for band in levels.bands] for end in (0, -1))
        ends = {"low": low, "high": high, "lowest": min(low), "highest": max(high)}
        return {"sensor": sensor.variable, **ends}

    def _port(self, table: Table, key: str, value: Any, names: Sequence[str]) -> tuple[Ports, int]:
        """Takes `SENSOR_1`, `1`, `OUT_A`, `A`, or a name that the program has for the port. Of
        several bricks, the name of one comes first: `left.OUT_A`."""
        known: dict[str, tuple[Ports, int]] = {}
        for brick in self.bricks:
            prefix = brick.ports.prefix
            for number, name in enumerate(names):
                given = str(value).removeprefix(prefix).upper()
                if str(value).startswith(prefix) and given in (name, name[-1]):
                    return brick.ports, number
                known[prefix + name] = brick.ports, number
        for brick in self.bricks:
            known |= {alias: known[port] for alias, port in brick.aliases.items() if port in known}
        if str(value) not in known:
            hint = suggest(str(value), known) or f"choose from {', '.join(known)}"
            raise table.error(key, f"'{value}' is not a port that '{key}' can take", hint)
        return known[str(value)]


def aliases(macros: Macros) -> dict[str, str]:
    """The program's own names for the ports."""
    ports = (*SENSOR_NAMES, *OUTPUT_NAMES)
    meanings = ((name, macros.resolve(name)) for name in macros.names() if name not in ports)
    return {name: m.api_name for name, m in meanings if m and m.api_name and m.api_name in ports}


def travel(table: Table, time: Window, slip: int) -> dict[str, Any]:
    """What a template needs to follow a move that a motor can break off."""
    cells = -(-time.most // max(slip, 1))
    if cells > MAX_CELLS:
        least = in_ms(-(-time.most // MAX_CELLS))
        raise table.error("slip", f"for a move this long, 'slip' must be at least {least}")
    steps = {"cells": cells, "fast": time.least // cells, "slow": -(-time.most // cells)}
    return time._asdict() | steps


def _meaning(name: str, value: Given) -> Meaning:
    if isinstance(value, Unknown):
        return op(value.variable, "*", TICKS_PER_MS)
    if isinstance(value, list):
        row = tuple(map(int, value))
        return Variable(name, min(row), max(row), (len(row),), row, Storage.CONSTANT)
    return Const(int(value)) if isinstance(value, int) else value


@cache
def _template(name: str) -> str:
    return (resources.files("firmware_models") / "parts" / f"{name}.xta").read_text("utf-8")
