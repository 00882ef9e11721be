"""Refuses properties that would hold only because they speak of something that is not there."""

from collections.abc import Iterable, Sequence

from checker.model.expressions import Binary, Conditional, Const, Ref
from checker.model.queries import Query
from checker.model.walk import walk
from checker.source import error
from nqc2ta.extract.brick import Brick
from nqc2ta.extract.world import World


def refuse_hollow(queries: Iterable[Query], bricks: Sequence[Brick], world: World) -> None:
    tasks = {Ref(line): (brick, task) for brick in bricks for task, line in brick.lines.items()}
    for query in queries:
        for node in walk(query.condition, query.reply):
            match node:
                case Ref(variable) if refusal := world.meaningless.get(variable):
                    raise error(query.span, refusal.message, refusal.hint)
                case Binary("==" | "!=", read, Const(line)) | Binary(
                    "==" | "!=", Const(line), read
                ):
                    # Of several bricks, one is on no line until it has started.
                    read = read.then if isinstance(read, Conditional) else read
                    if isinstance(read, Ref) and read in tasks:
                        _require_code(query, line, *tasks[read])


def _require_code(query: Query, line: int, brick: Brick, task: int) -> None:
    """Line 0 is that of a task which is not running. Dead code may be asked about."""
    flow = brick.flow
    routines = (flow.program.tasks[task], *flow.program.subroutines.values())
    lines = {each.span.line for routine in routines for each in routine.instructions}
    lines |= {node.span.line for node in flow.tasks[task]}
    if line and line not in lines:
        nearest = min(lines, key=lambda each: (abs(each - line), -each))
        message = f"the task {flow.name(task)} has no instruction on line {line}"
        raise error(query.span, message, f"the nearest is on line {nearest}")
