"""A parsed program to its image: storage for the globals, numbers for routines, then their code."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

from checker.source import error, suggest
from nqc2ta.nqc import tree
from nqc2ta.nqc.inline import Inliner
from nqc2ta.nqc.lexer import join
from nqc2ta.nqc.parser import Parsed
from nqc2ta.nqc.statements import RoutineCoder, Surroundings
from nqc2ta.nqc.storage import Owner, Storage
from nqc2ta.rcx.image import Chunk, Image, Kind, Origins
from nqc2ta.rcx.opcodes import GLOBAL_SLOTS
from nqc2ta.rcx.program import Variable


def link(parsed: Parsed) -> Image:
    unit, api, sources = parsed.unit, parsed.parser.api, tuple(parsed.preprocessor.sources)
    target, reserved = api.target, parsed.preprocessor.reserved_slots
    storage = Storage(target, Owner.PROGRAM, reserved)
    globals_ = {
        each.symbol: storage.allocate(each.span, f"'{each.symbol.name}'", each.symbol.size)
        for each in unit.globals
    }
    taken = reserved | storage.touched

    tasks, subs = _tasks(parsed), list(unit.subs.values())
    for kind, routines in (Kind.TASK, tasks), (Kind.SUB, subs):
        if len(routines) > kind.slots:
            raise error(routines[kind.slots].span, f"the brick has room for {kind.slots} {kind}s")

    inliner = Inliner(unit, api, cache(parsed.parser.api_function), globals_)
    tasks = [replace(task, body=inliner.routine(task.body, False, True)) for task in tasks]
    callers = _callers(tasks)
    subs = [
        replace(sub, body=inliner.routine(sub.body, True, len(callers[sub.name]) == 1))
        for sub in subs
    ]

    sub_table: dict[str, tuple[int, set[int]]] = {}
    task_numbers = {task.name: number for number, task in enumerate(tasks)}
    surroundings = Surroundings(target, globals_, task_numbers, sub_table)
    chunks = []

    def generate(
        kind: Kind, number: int, routine: tree.Routine, owner: Owner, task_id: int | None
    ) -> set[int]:
        storage = Storage(target, owner, taken)
        coder = RoutineCoder(surroundings, storage, task_id, routine.span)
        coder.body(routine.body)
        code, statements, intent = coder.code.finish()
        origins = Origins(join(routine.span, routine.closing_brace), statements, intent)
        chunks.append(Chunk(kind, number, routine.name, code, tuple(coder.locals), origins))
        taken.update(slot for slot in storage.touched if slot < GLOBAL_SLOTS)
        return storage.touched - taken

    # Subs come first, so that a task can check that it leaves their slots free.
    for number, sub in enumerate(subs):
        owner = Owner.SHARED_SUB if len(callers[sub.name]) > 1 else Owner.SUB
        task_id = min(callers[sub.name], default=None)
        sub_table[sub.name] = number, generate(Kind.SUB, number, sub, owner, task_id)
    for number, task in enumerate(tasks):
        generate(Kind.TASK, number, task, Owner.TASK, number)

    variables = tuple(Variable(each.name, slot, each.length) for each, slot in globals_.items())
    return Image(sources[0].name, target, tuple(chunks), variables, sources)


def _tasks(parsed: Parsed) -> list[tree.Routine]:
    """With `main` first, which starts by setting the globals and calling the init function."""
    unit, file = parsed.unit, parsed.preprocessor.sources[0].name
    main = unit.tasks.get(parsed.main_name)
    if main is None:
        close = [name for name in unit.tasks if suggest(name, ["main"])]
        hint = f"rename the task '{close[0]}'" if close else "Run starts 'task main()'"
        raise error(file, "the program has no task 'main'", hint)
    prologue: list[tree.Statement] = list(unit.globals)
    if name := parsed.preprocessor.init_function:
        if name not in unit.functions and name not in parsed.parser.api.function_names:
            message = f"the function '{name}' that #pragma init names is not defined"
            raise error(file, message, suggest(name, unit.functions))
        prologue.append(tree.Call(main.span, name, ()))
    first = replace(main, body=tree.Block(main.span, (*prologue, main.body)))
    return [first, *(task for task in unit.tasks.values() if task is not main)]


def _callers(tasks: list[tree.Routine]) -> dict[str, set[int]]:
    callers = defaultdict(set)
    for number, task in enumerate(tasks):
        for statement in tree.statements_in(task.body):
            if isinstance(statement, tree.Call):
                callers[statement.name].add(number)
    return callers
