"""The tasks that can affect the queries and the world only through the time that they take."""

from collections.abc import Callable, Collection

from nqc2ta.extract.dataflow import Dataflow, Store, inputs, pointers
from nqc2ta.extract.firmware import SENSOR_SET_UP
from nqc2ta.extract.flow import Node
from nqc2ta.extract.needs import Needs
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand

# These reach other tasks through the firmware, whatever the program shares.
_COUPLING = {
    *SENSOR_SET_UP,
    Opcode.CLEAR_SENSOR,
    Opcode.CREATE_DATALOG,
    Opcode.STOP_ALL_TASKS,
}
_RAISING = (Opcode.SET_EVENT, Opcode.CLEAR_ALL_EVENTS, Opcode.TRIGGER_EVENTS)


def find_bystanders(
    data: Dataflow, needs: Needs, watched: Collection[int], is_visible: Callable[[Node], bool]
) -> set[int]:
    """`watched` tasks are named in a query. A node is visible if a query or the world can see
    what it does."""
    flow = data.flow
    involved = {0, *watched}
    involved |= {node.task for node in flow.nodes if node.opcode in _COUPLING or is_visible(node)}
    # A stray pointer is an error that must be found.
    involved |= {
        node.task for node in (*needs.writes, *(r.node for r in needs.reads)) if pointers(node)
    }
    pending = list(involved)
    while pending:
        task = pending.pop()
        orders = flow.having(Opcode.START_TASK, Opcode.STOP_TASK)
        causes = [node for node in orders if node.numbers[0] == task]
        for node in flow.tasks[task]:
            if node.opcode is Opcode.MONITOR:
                causes += flow.having(*_RAISING)
            if node.opcode is Opcode.ACQUIRE:
                causes += (n for n in flow.having(Opcode.ACQUIRE) if n.numbers[0] & node.numbers[0])
            for operand in inputs(node):
                if (node, operand) in needs.reads:
                    causes += _writers(data, node, operand)
        new = {node.task for node in causes} - involved
        involved |= new
        pending += new
    return set(flow.tasks) - involved


def _writers(data: Dataflow, node: Node, operand: Operand) -> list[Node]:
    if operand.source is From.ACTIVE_EVENTS:
        return data.flow.having(Opcode.MONITOR)
    if operand.source is From.FAST_TIMER:
        operand = Operand(From.TIMER, operand.value)
    stores: list[Store] = [operand, *data.cells(node, operand)]
    return [writer for store in stores for writer in data.writers[store]]
