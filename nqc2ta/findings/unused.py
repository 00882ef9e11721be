"""Tasks that nothing starts, and statements that no run comes to."""

from collections.abc import Iterator
from itertools import groupby

from nqc2ta.findings.catalogue import Code
from nqc2ta.findings.survey import Survey
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.program import Routine
from nqc2ta.report import Finding

# nqc leaves these behind a `break` or an endless loop by itself.
_GLUE = {Opcode.JUMP, Opcode.JUMP_FAR, Opcode.RETURN, Opcode.RELEASE, Opcode.END_MONITOR}


def unused_code(survey: Survey) -> Iterator[Finding]:
    """A function is copied to each call, and its statement is dead only if every copy is. An
    included file is there to be used in part."""
    program = survey.flow.program
    running = {id(survey.shape.routines[node]) for node in survey.nodes}
    for task in program.tasks.values():
        if id(task) not in running:
            message = f"the task '{task.name}' is never started"
            advice = f"write `start {task.name};` in a task that runs, or remove it"
            yield Code.TASK_NEVER_STARTED.at(task.span, message, is_fault=False, advice=advice)
    for sub in program.subroutines.values():
        if id(sub) not in running and sub.span.source == program.sources[0]:
            message = f"the sub '{sub.name}' is never called"
            yield Code.DEAD_CODE.at(sub.span, message, is_fault=False, advice="call or remove it")
    for routine in (*program.tasks.values(), *program.subroutines.values()):
        if id(routine) in running:
            yield from _dead_stretches(survey, routine)


def _dead_stretches(survey: Survey, routine: Routine) -> Iterator[Finding]:
    run = {id(node.instruction) for node in survey.nodes}
    live = {node.span for node in survey.nodes}
    for has_run, stretch in groupby(routine.instructions, lambda each: id(each) in run):
        spans = dict.fromkeys(each.span for each in stretch if each.opcode not in _GLUE)
        dead = [s for s in spans if s not in live and s.source == survey.flow.program.sources[0]]
        if dead and not has_run:
            own = [span for span in dead if routine.span.line <= span.line <= routine.span.end_line]
            first = min(own or dead, key=lambda span: (span.line, span.column))
            what = f"this statement and {len(dead) - 1} more" if dead[1:] else "this statement"
            yield Code.DEAD_CODE.at(first, f"{what} can never run", is_fault=False)
