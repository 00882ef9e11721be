"""A first world and property file for a program, from what it does with its ports."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from checker.model.build import OPPOSITE
from nqc2ta.extract.arithmetic import BYTE, RELATIONS
from nqc2ta.extract.bands import MIRRORED, compared, joined
from nqc2ta.extract.conversion import Quantity, quantity_at
from nqc2ta.extract.dataflow import inputs
from nqc2ta.extract.flow import Flow, Node, reachable
from nqc2ta.extract.instructions import MESSAGE, SENSOR_SOURCES
from nqc2ta.extract.parts.table import MAX_NAMES
from nqc2ta.extract.parts.workshop import aliases
from nqc2ta.extract.ports import OUTPUT_NAMES, SENSOR_NAMES
from nqc2ta.nqc import Compilation
from nqc2ta.rcx.opcodes import Direction, Opcode, OutputMode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand

_SWITCHES = (Opcode.SET_OUTPUT, Opcode.SET_DIRECTION)


def starter_files(path: Path, compilation: Compilation) -> dict[Path, str]:
    starter = _Starter(compilation, "".join(filter(str.isprintable, path.stem)), path.suffix)
    texts = {".env.toml": starter.world(), ".q": starter.properties()}
    return {path.with_suffix(end): "\n".join(lines) + "\n" for end, lines in texts.items()}


class _Starter:
    def __init__(self, compilation: Compilation, stem: str, suffix: str) -> None:
        flow = self._flow = Flow(compilation.program)
        self._stem, self._file = stem, stem + suffix
        own = aliases(compilation.macros)
        names = {port: alias for alias, port in reversed(own.items())}
        self._sensors = {
            port: names.get(name, name)
            for port, name in enumerate(SENSOR_NAMES)
            if self._readers(*(Operand(source, port) for source in SENSOR_SOURCES))
        }
        starts = [n for n in flow.having(Opcode.SET_OUTPUT) if n.numbers[1] >= OutputMode.ON]
        self._motors = {
            port: names.get(name, name)
            for port, name in enumerate(OUTPUT_NAMES)
            if any(node.numbers[0] >> port & 1 for node in starts)
        }

    def world(self) -> Iterator[str]:
        yield f"# The world around {self._file}. The times are guesses: put in those of your robot."
        yield "# A sensor that no part drives may do anything at any moment. There are also"
        yield "# conveyor, kicker, flap, limit_switch and wall; docs/worlds.md describes them all."
        for port, name in self._sensors.items():
            yield ""
            yield from self._part(port, name)
        if self._readers(MESSAGE):
            awaited = {value for _, value in self._comparisons(MESSAGE) if value in BYTE[1:]}
            yield from ("", "[[sender]]", f"messages = {sorted(awaited) or [1]}")
            yield _setting('min_gap = "200ms"', "from one message to the next")

    def properties(self) -> Iterator[str]:
        yield f"// Check these with: nqc2ta {self._file} --check {self._stem}.q"
        if self._motors:
            yield from ("", "// Each motor can run.")
            yield from (f"E<> {motor}.on" for motor in self._motors.values())
        yield from ("", "// Each task can run.")
        yield from (f"E<> {self._flow.name(task)}.running" for task in self._flow.tasks)
        yield from (
            "",
            "// Remove the // from those below that should hold.",
        )
        for port, name in self._sensors.items():
            for cause, effect in islice(self._reactions(port, name), 1):
                yield from (
                    "",
                    f"// A deadline for {name}, and how long it takes at best and at worst.",
                )
                yield f"// {cause} --> {effect} within 50ms"
                yield f"// response: {cause} --> {effect}"
        if len(motors := list(self._motors.values())) > 1:
            yield from ("", "// Two motors never run together.")
            yield f"// A[] not ({motors[0]}.on and {motors[1]}.on)"
        for variable in self._flow.program.globals[:1]:
            name = variable.name + ("" if variable.length is None else "[0]")
            yield from ("", "// A variable stays within bounds.", f"// A[] {name} <= 100")
        yield from ("", "// The program ends.", f"// A<> not {self._flow.name(0)}.running")

    def _part(self, port: int, name: str) -> Iterator[str]:
        quantity, sensor = quantity_at(self._flow, port), f'sensor = "{name}"'
        motors = ", ".join(f'"{motor}"' for motor in self._motors.values())
        if quantity is Quantity.CONTACT:
            yield from ("[[button]]", sensor)
            yield _setting('min_press = "50ms"', "the shortest press")
            yield _setting('min_release = "200ms"', "the shortest pause between two")
            yield _setting('# max_press = "2s"', "without this, a press may last for ever")
        elif quantity is Quantity.ROTATION and self._motors:
            yield from ("[[rotation]]", sensor)
            yield _setting(
                f'motor = "{next(iter(self._motors.values()))}"', "the one that turns it"
            )
            yield _setting('step = ["20ms", "25ms"]', "a sixteenth of a turn: fastest, slowest")
        elif quantity is not Quantity.ROTATION and (bands := self._bands(port, quantity.values)):
            yield from ("[[light]]", sensor)
            yield "# As the program tells them apart. Narrow them to what the sensor really shows."
            yield f"bands = {{ {bands} }}"
            yield _setting('min_dwell = "100ms"', "the shortest stay in one band")
            if motors:
                yield _setting(
                    f"# motors = [{motors}]", "if it changes only while one of them runs"
                )
        else:
            yield f"# {name} is left free, since the program does not show what drives it."

    def _bands(self, port: int, values: range) -> str:
        tests = self._comparisons(Operand(From.SENSOR_VALUE, port))
        starts = joined(compared(symbol, [value]) for symbol, value in tests).starts(values)
        if not 1 < len(starts) <= MAX_NAMES:
            return ""
        middle = (
            ["middle"] if len(starts) == 3 else [f"middle{n}" for n in range(1, len(starts) - 1)]
        )
        named = zip(["low", *middle, "high"], pairwise([*starts, values.stop]), strict=True)
        return ", ".join(f"{name} = [{low}, {stop - 1}]" for name, (low, stop) in named)

    def _reactions(self, port: int, name: str) -> Iterator[tuple[str, str]]:
        """The tests of the sensor that lead straight to a motor being switched."""
        operand = Operand(From.SENSOR_VALUE, port)
        for node in self._readers(operand):
            for symbol, value in _comparison(node, operand):
                for relation, branch in ((OPPOSITE[symbol], node.following), (symbol, node.target)):
                    if effect := self._first_effect(branch):
                        yield f"{name} {relation} {value}", effect

    def _first_effect(self, branch: Node | None) -> str | None:
        def onwards(node: Node) -> list[Node]:
            return [] if node.opcode in (*_SWITCHES, Opcode.TEST, Opcode.WAIT) else node.successors

        ahead = reachable([branch] if branch else [], onwards)
        for node in (each for each in self._flow.having(*_SWITCHES) if each in ahead):
            mask, setting = node.numbers
            for motor in (name for port, name in self._motors.items() if mask >> port & 1):
                if node.opcode is Opcode.SET_OUTPUT:
                    return f"{motor}.on" if setting >= OutputMode.ON else f"!{motor}.on"
                return f"{motor}.fwd" if setting >= Direction.FORWARD else f"!{motor}.fwd"
        return None

    def _readers(self, *operands: Operand) -> Sequence[Node]:
        return [node for node in self._flow.nodes if set(operands) & set(inputs(node))]

    def _comparisons(self, operand: Operand) -> list[tuple[str, int]]:
        return [each for node in self._readers(operand) for each in _comparison(node, operand)]


def _comparison(node: Node, operand: Operand) -> Iterator[tuple[str, int]]:
    """How the node compares the operand with a constant in order to jump, if it does."""
    if node.opcode is Opcode.TEST:
        left, _, right = node.operands
        symbol = RELATIONS[node.numbers[1]]
        if left == operand and right.source is From.CONSTANT:
            yield symbol, right.value
        elif right == operand and left.source is From.CONSTANT:
            yield MIRRORED[symbol], left.value


def _setting(line: str, comment: str) -> str:
    return f"{line:<30}  # {comment}"
