"""The control flow of the tasks that can be started, with subroutines inlined at each call."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from checker.source import Span, error
from nqc2ta.extract.instructions import constant, normal_form
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.program import Instruction, Operand, Program, Routine

LOOP_COUNTERS = 4
MAX_NODES = 20_000
T = TypeVar("T")


@dataclass(eq=False)
class Node:
    """An instruction of one task, in normal form.

    After it the task goes on at `following`, or at `target` if it jumps. Before it, an event may
    send the task to `on_event`, and the loss of the resources in `held` to `on_loss`.
    """

    task: int
    instruction: Instruction
    opcode: Opcode
    operands: tuple[Operand, ...]
    ends_task: bool
    loop_depth: int
    held: int
    following: Node | None = field(default=None, repr=False)
    target: Node | None = field(default=None, repr=False)
    on_event: Node | None = field(default=None, repr=False)
    on_loss: Node | None = field(default=None, repr=False)

    @property
    def span(self) -> Span:
        return self.instruction.span

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(operand.value for operand in self.operands)

    @property
    def successors(self) -> list[Node]:
        return [node for node in (self.following, self.target) if node]

    @property
    def handlers(self) -> list[Node]:
        return [node for node in (self.on_event, self.on_loss) if node]


class Flow:
    """`tasks` lists each task's nodes, the entry first."""

    def __init__(self, program: Program) -> None:
        if 0 not in program.tasks:
            raise error(program.sources[0].name, "the program has no task 0 for Run to start")
        self.program = program
        found: dict[int, list[Node]] = {}
        started = [0]
        for task in started:
            found[task] = _Explorer(program, task).explore()
            for node in found[task]:
                if node.opcode is Opcode.START_TASK and node.numbers[0] not in started:
                    if node.numbers[0] not in program.tasks:
                        raise error(node.span, f"the program has no task {node.numbers[0]}")
                    started.append(node.numbers[0])
        self.tasks = dict(sorted(found.items()))
        self.nodes = [node for nodes in self.tasks.values() for node in nodes]

    def having(self, *opcodes: Opcode) -> list[Node]:
        return [node for node in self.nodes if node.opcode in opcodes]

    def name(self, task: int) -> str:
        return self.program.tasks[task].name

    def starters(self, task: int) -> list[Node]:
        return [node for node in self.having(Opcode.START_TASK) if node.numbers[0] == task]


def reachable(starts: Iterable[T], step: Callable[[T], Iterable[T]]) -> set[T]:
    seen = set(starts)
    stack = list(seen)
    while stack:
        for node in step(stack.pop()):
            if node not in seen:
                seen.add(node)
                stack.append(node)
    return seen


def leading_to(goals: Iterable[Node], through: Iterable[Node]) -> set[Node]:
    """The goals, and the nodes from which a path that stays within `through` comes to one."""
    before = defaultdict(list)
    for node in through:
        for successor in node.successors + node.handlers:
            before[successor].append(node)
    return reachable(goals, lambda node: before[node])


def looping(nodes: Iterable[Node]) -> set[Node]:
    """Those of the nodes that lie on a loop among them, or between two such loops."""
    core = set(nodes)
    after = {node: {each for each in node.successors if each in core} for node in core}
    before: dict[Node, set[Node]] = {node: set() for node in core}
    for node, successors in after.items():
        for successor in successors:
            before[successor].add(node)
    doubtful = list(core)
    while doubtful:
        node = doubtful.pop()
        if node in core and not (after[node] and before[node]):
            core.remove(node)
            for neighbour in after[node] | before[node]:
                after[neighbour].discard(node)
                before[neighbour].discard(node)
                doubtful.append(neighbour)
    return core


class _Place(NamedTuple):
    address: int
    subroutine: int | None = None
    return_to: _Place | None = None


@dataclass(frozen=True)
class _Context:
    """All that the firmware remembers about where a task is."""

    place: _Place
    loop_depth: int = 0
    event_handler: _Place | None = None
    loss_handler: _Place | None = None
    held: int = 0


def _return_at_end(routine: Routine) -> Instruction:
    """Running off the end takes a slot, like the instruction that it amounts to."""
    line, column = routine.span.end_line, routine.span.end_column
    span = Span(routine.span.source, line, max(column - 1, 1), line, column)
    return Instruction(routine.end, Opcode.RETURN, (), None, span)


class _Explorer:
    def __init__(self, program: Program, task: int) -> None:
        self.program = program
        self.task = task
        self.listings: dict[int | None, dict[int, Instruction]] = {}

    def explore(self) -> list[Node]:
        contexts = [_Context(_Place(0))]
        nodes = {contexts[0]: self._node(contexts[0])}
        for context in contexts:
            node = nodes[context]
            for link, reached in self._links(node, context):
                if reached not in nodes:
                    nodes[reached] = self._node(reached)
                    contexts.append(reached)
                setattr(node, link, nodes[reached])
            if len(nodes) > MAX_NODES:
                raise error(node.span, f"the task has over {MAX_NODES} instructions once inlined")
        return list(nodes.values())

    def _node(self, context: _Context) -> Node:
        address, subroutine, return_to = context.place
        program = self.program
        routine = (
            program.tasks[self.task] if subroutine is None else program.subroutines[subroutine]
        )
        if subroutine not in self.listings:
            self.listings[subroutine] = {each.address: each for each in routine.instructions}
        at_end = address == routine.end
        instruction = _return_at_end(routine) if at_end else self.listings[subroutine][address]
        ends_task = instruction.opcode is Opcode.RETURN and return_to is None
        if ends_task:
            stop = Opcode.STOP_TASK, (constant(self.task),)
            instruction = Instruction(address, *stop, None, instruction.span)
        opcode, operands = normal_form(instruction, program.target)
        return Node(
            self.task, instruction, opcode, operands, ends_task, context.loop_depth, context.held
        )

    def _links(self, node: Node, context: _Context) -> Iterator[tuple[str, _Context]]:
        if context.event_handler:
            yield "on_event", replace(context, place=context.event_handler, event_handler=None)
        if context.loss_handler:
            yield "on_loss", replace(context, place=context.loss_handler, loss_handler=None, held=0)
        place, target = context.place, node.instruction.target
        onward = replace(context, place=place._replace(address=node.instruction.next_address))
        jumped = (
            context if target is None else replace(context, place=place._replace(address=target))
        )
        match node.opcode:
            case Opcode.STOP_ALL_TASKS:
                pass
            case Opcode.STOP_TASK | Opcode.START_TASK if node.numbers[0] == self.task:
                pass
            case Opcode.JUMP:
                yield "target", jumped
            case Opcode.TEST | Opcode.DECREMENT_AND_JUMP:
                yield from (("following", onward), ("target", jumped))
            case Opcode.PUSH_LOOP_COUNTER:
                # On a full stack the firmware overwrites the top counter.
                depth = min(context.loop_depth + 1, LOOP_COUNTERS)
                yield "following", replace(onward, loop_depth=depth)
            case Opcode.CHECK_LOOP_COUNTER:
                if not context.loop_depth:
                    raise error(node.span, "this loop is entered without a loop counter")
                yield "following", onward
                yield "target", replace(jumped, loop_depth=context.loop_depth - 1)
            case Opcode.CALL:
                if node.numbers[0] not in self.program.subroutines:
                    raise error(node.span, f"the program has no subroutine {node.numbers[0]}")
                # A task has one return address, so a nested call loses the way back to the task.
                entry = _Place(0, node.numbers[0], onward.place._replace(return_to=None))
                yield "following", replace(context, place=entry)
            case Opcode.RETURN if place.return_to:
                yield "following", replace(context, place=place.return_to)
            case Opcode.MONITOR:
                yield "following", replace(onward, event_handler=jumped.place)
            case Opcode.END_MONITOR:
                yield "following", replace(onward, event_handler=None)
            case Opcode.ACQUIRE:
                if context.loss_handler:
                    raise error(node.span, "an acquire within another cannot be modelled")
                yield "following", replace(onward, loss_handler=jumped.place, held=node.numbers[0])
                yield "target", jumped
            case Opcode.RELEASE:
                yield "following", replace(onward, loss_handler=None, held=0)
            case _:
                yield "following", onward
