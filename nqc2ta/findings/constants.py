"""Numbers that nqc accepts and the brick cannot use, and tests that a sensor can never pass."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nqc2ta.extract.arithmetic import ARITHMETIC, BYTE, WORD
from nqc2ta.extract.conversion import Mode
from nqc2ta.extract.flow import Node
from nqc2ta.extract.motors import ALL_OUTPUTS, POWERS
from nqc2ta.extract.ports import SENSOR_NAMES
from nqc2ta.findings.catalogue import Code
from nqc2ta.findings.numbers import Numbers
from nqc2ta.findings.shape import text_of
from nqc2ta.findings.survey import Survey
from nqc2ta.rcx.opcodes import Field, Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.report import Finding


class _Limit(NamedTuple):
    operand: int
    what: str
    values: range


_LIMITS = {
    Opcode.SET_POWER: [_Limit(1, "a power", POWERS)],
    Opcode.SET_MAX_POWER: [_Limit(1, "a power", POWERS)],
    Opcode.WAIT: [_Limit(0, "a Wait", range(WORD.stop))],
    Opcode.PLAY_SOUND: [_Limit(0, "a sound", range(6))],
    Opcode.PLAY_TONE: [_Limit(0, "a frequency", range(65536)), _Limit(1, "a tone's length", BYTE)],
    Opcode.PLAY_VARIABLE_TONE: [_Limit(1, "a tone's length", BYTE)],
    Opcode.SEND_MESSAGE: [_Limit(0, "a message", BYTE)],
    Opcode.SET_MESSAGE: [_Limit(0, "a message", BYTE)],
    Opcode.SELECT_DISPLAY: [_Limit(0, "a display", range(8))],
    Opcode.SET_TRANSMIT_POWER: [_Limit(0, "the transmitter's power", range(2))],
    Opcode.SET_WATCH: [_Limit(0, "an hour", range(24)), _Limit(1, "a minute", range(60))],
    Opcode.SET_SLEEP_TIME: [_Limit(0, "the time before sleep", BYTE)],
    Opcode.SET_PRIORITY: [_Limit(0, "a priority", BYTE)],
}
# Where in a field the number of each of its operands begins.
_OFFSETS = {
    Field.PAD: (),
    Field.VALUE8: (1,),
    Field.VALUE16: (1,),
    Field.OUTPUTS: (0, 0),
    Field.COMPARISON: (2, 0, 4),
}
_MODE_WORDS = {Mode.BOOLEAN: "touch", Mode.PERCENT: "light"}


def out_of_range(survey: Survey) -> Iterator[Finding]:
    for node in survey.nodes:
        for limit in _LIMITS.get(node.instruction.opcode, ()):
            yield from _beyond(survey, node, limit)
        if node.opcode in (Opcode.SET_OUTPUT, Opcode.SET_DIRECTION, Opcode.SET_POWER):
            yield from _no_such_output(survey, node)
        if node.opcode is Opcode.TEST or node.opcode in _NUMERIC:
            yield from _wrapped(survey, node)
        if node.opcode is Opcode.TEST:
            yield from _unreadable(survey, node)


_NUMERIC = set(ARITHMETIC) - {Opcode.AND, Opcode.OR}


def _written(survey: Survey, node: Node, position: int) -> int:
    """A constant operand as the source gave it, before it was cut to size."""
    instruction = node.instruction
    addresses, start = [], instruction.address + 1
    for field in instruction.opcode.fields:
        addresses += [start + offset for offset in _OFFSETS.get(field, (0,))]
        start += field.size
    numbers = survey.shape.routines[node].intent.numbers
    return numbers.get(addresses[position], instruction.operands[position].value)


def _beyond(survey: Survey, node: Node, limit: _Limit) -> Iterator[Finding]:
    operand = node.instruction.operands[limit.operand]
    rule = f"{limit.what} goes from {limit.values[0]} to {limit.values[-1]}"
    advice = f"use a number from {limit.values[0]} to {limit.values[-1]}"
    if operand.source is From.RANDOM and operand.value not in limit.values:
        message = f"{rule}, but Random({operand.value}) gives up to {operand.value} itself"
        yield Code.OUT_OF_RANGE.at(node.span, message, advice=advice)
    elif operand.source is not From.CONSTANT:
        values = survey.values.of(node, operand)
        if not values & Numbers.among(limit.values):
            given = values.only if values.only is not None else "always outside that"
            yield Code.OUT_OF_RANGE.at(node.span, f"{rule}, but this is {given}", advice=advice)
    elif (written := _written(survey, node, limit.operand)) not in limit.values:
        outcome = f": the brick gets {operand.value}" if operand.value != written else ""
        is_fault = True
        if node.opcode is Opcode.WAIT:
            is_long = survey.firmware.flag("clocks", "negative_wait_is_long")
            is_fault = not is_long or written < 0
            seconds = (operand.value & 0xFFFF) // 100
            outcome = f": this firmware waits {seconds} s" if is_long else ""
            outcome += f"{', and' if is_long else ':'} firmware 2.0 does not wait at all"
            advice = advice if written < 0 else "split it into several shorter Waits"
        message = f"{rule}, but this is {written}{outcome}"
        yield Code.OUT_OF_RANGE.at(node.span, message, is_fault=is_fault, advice=advice)


def _no_such_output(survey: Survey, node: Node) -> Iterator[Finding]:
    byte = survey.shape.routines[node].code[node.instruction.address + 1]
    mask = byte if node.opcode is Opcode.SET_POWER else byte & 0x3F
    if not 0 < mask <= ALL_OUTPUTS:
        message = f"{mask} is not a sum of different outputs"
        advice = "name each of OUT_A, OUT_B and OUT_C at most once"
        yield Code.OUT_OF_RANGE.at(node.span, message, advice=advice)


def _wrapped(survey: Survey, node: Node) -> Iterator[Finding]:
    """A number in hexadecimal is taken for a pattern of bits."""
    for position, operand in enumerate(node.instruction.operands):
        written = _written(survey, node, position) if operand.source is From.CONSTANT else 0
        if written not in WORD and not _is_pattern(survey, node, written):
            message = (
                f"numbers go from {WORD[0]} to {WORD[-1]}, "
                f"but this is {written}: the brick gets {operand.value}"
            )
            yield Code.OUT_OF_RANGE.at(node.span, message)


def _is_pattern(survey: Survey, node: Node, number: int) -> bool:
    literal = re.compile(rf"\b0x0*{number:x}\b", re.IGNORECASE)
    is_shifted = re.search("<<|>>|EVENT_MASK", text_of(node.span))
    return bool(is_shifted) or any(literal.search(s.text) for s in survey.flow.program.sources)


def _unreadable(survey: Survey, node: Node) -> Iterator[Finding]:
    constant, _, sensor = node.operands
    if constant.source is not From.CONSTANT or sensor.source is not From.SENSOR_VALUE:
        return
    modes, readings = survey.readings.modes(node, sensor.value), survey.values.of(node, sensor)
    if constant.value not in readings and len(survey.successors(node)) - len(node.handlers) == 1:
        words = sorted(_MODE_WORDS.get(mode, mode.name.lower()) for mode in modes)
        message = (
            f"{SENSOR_NAMES[sensor.value]} is set up for {' or '.join(words)} and reads from "
            f"{readings.low} to {readings.high}, so this test always comes out the same"
        )
        advice = "give the sensor the mode that the test expects, or correct the number"
        yield Code.SENSOR_MODE.at(node.span, message, advice=advice)
