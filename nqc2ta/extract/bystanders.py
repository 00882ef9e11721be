"""The tasks that can affect the queries and the world only through the time that they take."""

from collections.abc import Callable, Collection, Iterator

from checker.model.expressions import FALSE, Expr
from checker.model.reductions import Reduction
from nqc2ta.extract.blueprint import Blueprint
from nqc2ta.extract.dataflow import Dataflow, Store, inputs, pointers
from nqc2ta.extract.firmware import SENSOR_SET_UP
from nqc2ta.extract.flow import Node, reachable
from nqc2ta.extract.needs import Needs
from nqc2ta.extract.terms import all_of
from nqc2ta.extract.unknowns import Unknowns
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
    plan: Blueprint,
    data: Dataflow,
    needs: Needs,
    unknowns: Unknowns,
    watched: Collection[int],
    is_visible: Callable[[Node], bool],
) -> dict[int, Expr]:
    """Each with what holds while it is sliced away. Some are bystanders only as long as the values
    that they pass to other tasks are unknown.

    `watched` tasks are named in a query. A node is visible if a query or the world can see what it
    does.
    """
    flow = data.flow
    seen = [node for node in flow.nodes if node.opcode in _COUPLING or is_visible(node)]
    # A stray pointer is an error that must be found.
    seen += filter(pointers, (*needs.writes, *(read.node for read in needs.reads)))
    roots = {0, *watched, *(node.task for node in seen)}

    def causes(task: int, known_only: bool) -> Iterator[int]:
        orders = flow.having(Opcode.START_TASK, Opcode.STOP_TASK)
        found = [node for node in orders if node.numbers[0] == task]
        for node in flow.tasks[task]:
            if not (known_only and unknowns.of(node) != FALSE):
                found += _influences(data, needs, node)
        return (node.task for node in found)

    core = reachable(roots, lambda task: causes(task, known_only=True))
    if core == set(flow.tasks):
        return {}
    involved = reachable(roots, lambda task: causes(task, known_only=False))
    sliced = plan.switch("sliced", Reduction.BYSTANDERS)
    ties = dict.fromkeys(
        unknowns.of(node)
        for node in flow.nodes
        if node.task in core and any(n.task not in core for n in _influences(data, needs, node))
    )
    outside = (task for task in flow.tasks if task not in core)
    return {task: all_of(sliced, *ties) if task in involved else sliced for task in outside}


def _influences(data: Dataflow, needs: Needs, node: Node) -> Iterator[Node]:
    if node.opcode is Opcode.MONITOR:
        yield from data.flow.having(*_RAISING)
    if node.opcode is Opcode.ACQUIRE:
        rivals = data.flow.having(Opcode.ACQUIRE)
        yield from (each for each in rivals if each.numbers[0] & node.numbers[0])
    for operand in inputs(node):
        if (node, operand) in needs.reads:
            yield from _writers(data, node, operand)


def _writers(data: Dataflow, node: Node, operand: Operand) -> list[Node]:
    if operand.source is From.ACTIVE_EVENTS:
        return data.flow.having(Opcode.MONITOR)
    if operand.source is From.FAST_TIMER:
        operand = Operand(From.TIMER, operand.value)
    stores: list[Store] = [operand, *data.cells(node, operand)]
    return [writer for store in stores for writer in data.writers[store]]
