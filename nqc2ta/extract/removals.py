"""What searches leave out of a program, told by source line."""

from collections.abc import Iterator

from checker.model.expressions import FALSE
from checker.model.reductions import Reduction, Removal
from nqc2ta.extract.arithmetic import ARITHMETIC
from nqc2ta.extract.brick import Brick
from nqc2ta.extract.firmware import TICKS_PER_MS
from nqc2ta.extract.flow import Node
from nqc2ta.extract.motors import MOTOR_COMMANDS
from nqc2ta.extract.needs import Read
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From

_AT_FIRST = "it is taken as unknown, unless a run that rests on it fails to replay"
_SUBJECTS = {Opcode.TEST: "the outcome of this test", Opcode.WAIT: "the length of this Wait"}


def find_removals(brick: Brick) -> tuple[Removal, ...]:
    flow, found = brick.flow, {}
    for task in sorted(brick.plan.bystanders):
        why = "it affects the properties only by the time it takes, so its share of a round is kept"
        span = flow.program.tasks[task].span
        found[task, ""] = Removal(Reduction.BYSTANDERS, span, f"the task '{flow.name(task)}'", why)
    for loop, (least, most) in brick.loops.timed.items():
        seconds = (each / TICKS_PER_MS / 1000 for each in (least, most))
        why = "until they prove to matter, all that counts is that they take {:.3f} to {:.3f} s"
        what = "the laps of this loop"
        removal = Removal(Reduction.COUNTED_LOOPS, loop.test.span, what, why.format(*seconds))
        found[loop.test.span.line, what] = removal
    for node in flow.nodes:
        if node.task not in brick.plan.bystanders and node.span != flow.program.tasks[0].span:
            for reduction, what, why in _of_node(brick, node):
                found[node.span.line, what] = Removal(reduction, node.span, what, why)
    return tuple(sorted(found.values(), key=lambda each: (each.span.source.name, each.span.line)))


def _of_node(brick: Brick, node: Node) -> Iterator[tuple[Reduction, str, str]]:
    needs = brick.needs
    if node.opcode in ARITHMETIC and node not in needs.writes:
        yield Reduction.SLICING, "the value computed here", "no property or test depends on it"
    elif node.opcode in MOTOR_COMMANDS and not brick.motors.matters(node):
        yield Reduction.SLICING, "the effect of this motor command", "nothing looks at that output"
    elif brick.unknowns.of(node) != FALSE:
        what = _SUBJECTS.get(node.opcode, "the value computed here")
        yield Reduction.UNKNOWN_VALUES, what, _AT_FIRST
    else:
        for operand in node.operands:
            bands = needs.reads.get(Read(node, operand))
            if bands and bands.cuts and operand.source not in (From.VARIABLE, From.INDIRECT):
                cuts = ", ".join(map(str, sorted(bands.cuts)))
                why = f"all that matters is which of these it has reached: {cuts}"
                yield Reduction.RANGES, "the exact value read here", why
