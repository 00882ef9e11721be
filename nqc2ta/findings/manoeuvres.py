"""Where a task is in the middle of something with a motor.

    OnRev(OUT_A);  Wait(50);  OnFwd(OUT_A);      from the first command to the last
    On(OUT_A);  until (SENSOR_1 == 1);  Off(OUT_A);      likewise

A manoeuvre takes time, and is sure to end in another command to the same motor. A task is in none
while it waits for another task, for the input that begins its loop, or with the motor off for any
input. A long Wait straight after the last command still belongs to the manoeuvre.
"""

from nqc2ta.extract.dataflow import inputs
from nqc2ta.extract.flow import Node, leading_to, reachable
from nqc2ta.extract.motors import MOTOR_COMMANDS
from nqc2ta.findings.shape import Loop
from nqc2ta.findings.survey import Survey
from nqc2ta.rcx.opcodes import Opcode, OutputMode

LONG_WAIT = 30
DRIVING = (Opcode.SET_OUTPUT, Opcode.SET_DIRECTION)


def commands_to(survey: Survey, port: int) -> list[Node]:
    return [node for node in survey.having(*DRIVING) if node.numbers[0] >> port & 1]


def switches_off(node: Node) -> bool:
    return node.opcode is Opcode.SET_OUTPUT and node.numbers[1] < OutputMode.ON


def _ends_statement(command: Node) -> bool:
    """OnFwd is two commands, and counts as given once both are."""
    then = command.following
    return not (then and then.opcode in DRIVING and then.span == command.span)


def manoeuvres(survey: Survey, commands: list[Node]) -> dict[Node, bool]:
    """Where one task may begin or end one with a motor, and whether it is then in one."""
    task, own = commands[0].task, set(commands)
    nodes = {node for node in survey.nodes if node.task == task}
    others = nodes - own
    loops = [loop for loop in survey.shape.loops if loop.task == task]
    idle = [loop for loop in loops if loop.nodes.isdisjoint(own)]
    polling = {test for loop in idle if loop.polls for test, _ in loop.exits}
    escapes = {node for node in others if not survey.successors(node)}
    escapes.update(*(loop.latches for loop in idle if not loop.exits))
    escapes.update(*(loop.latches for loop in idle if _waits_for_a_task(survey, loop)))
    for loop in (loop for loop in loops if loop not in idle):
        for latch in loop.latches:
            again = reachable(filter(None, [latch.target]), lambda n: n.successors * (n in others))
            escapes.update([latch] * (latch in again or not again.isdisjoint(polling)))
    pauses = {node for node in others if node.opcode is Opcode.WAIT}
    pauses.update(*(loop.latches for loop in loops))

    def lasting(escapes: set[Node]) -> set[Node]:
        bound = nodes - leading_to(escapes, others)
        return leading_to(pauses & bound, bound)

    running, stopped = lasting(escapes), lasting(escapes | polling)
    marks: dict[Node, bool] = {}
    for node in filter(_ends_statement, commands):
        marks[node] = node.following in (stopped if switches_off(node) else running)
        if not marks[node] and not switches_off(node) and (end := _after_long_wait(survey, node)):
            marks[node] = True
            marks.setdefault(end, False)
    return marks


def _after_long_wait(survey: Survey, command: Node) -> Node | None:
    """A short one may only be there to let a button settle."""
    node = command.following
    while node and node.opcode in MOTOR_COMMANDS:
        node = node.following
    if node and node.opcode is Opcode.WAIT:
        return (
            node.following if survey.values.of(node, node.operands[0]).high >= LONG_WAIT else None
        )
    return None


def _waits_for_a_task(survey: Survey, loop: Loop) -> bool:
    reads = ((test, operand) for test, _ in loop.exits for operand in inputs(test))
    cells = (cell for read in reads for cell in survey.cells(*read))
    return any(survey.shape.rivals(loop.task, cell) for cell in cells)
