"""Putting the brick, the world and the queries together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from checker.formats import Host, Model, parse_queries
from checker.model.expressions import At, Call, ClockRef, Expr, Ref, Storage, Unary
from checker.model.network import Network
from checker.model.queries import Form, Query
from checker.model.walk import Node, walk
from checker.source import Diagnostic, InputError, Source, error
from nqc2ta.extract.bands import mentioned
from nqc2ta.extract.blueprint import Blueprint
from nqc2ta.extract.brick import Brick
from nqc2ta.extract.dataflow import Dataflow, inputs
from nqc2ta.extract.events import triggers
from nqc2ta.extract.extraction import Extraction
from nqc2ta.extract.firmware import TICKS_PER_MS, Firmware
from nqc2ta.extract.flow import Flow
from nqc2ta.extract.instructions import MESSAGE
from nqc2ta.extract.monitor import Monitor
from nqc2ta.extract.names import ProgramNames
from nqc2ta.extract.parts.workshop import aliases
from nqc2ta.extract.ports import Ports
from nqc2ta.extract.removals import find_removals
from nqc2ta.extract.tasks import Tasks
from nqc2ta.extract.terms import all_of, any_of, no
from nqc2ta.extract.unknowns import landmarks
from nqc2ta.extract.world import declared_names, formulas, read_world
from nqc2ta.nqc import Compilation
from nqc2ta.rcx.opcodes import Opcode, Target

# Each firmware, the default first, with the target that programs for it are compiled for.
FIRMWARES = {"rcx-2.0": Target.RCX2, "rcx-1.0": Target.RCX, "ecrts2000": Target.RCX}


def extract(
    compilation: Compilation,
    firmware: str,
    world: Path | None,
    queries: Sequence[Source],
    *,
    fresh: bool = False,
    reduce: bool = True,
    monitor: Monitor | None = None,
    constants: Mapping[str, int] | None = None,
    unknowns: frozenset[str] = frozenset(),
) -> Extraction:
    """Each of `queries` is a .q file or a command line. Bad input raises `InputError`.

    With `reduce` the network leaves out what these queries cannot tell apart, and so serves for
    them alone. Without it, every value has its full range. The `constants` and `unknowns` are
    the world's, as in `Host`.
    """
    program = compilation.program
    if program.target is Target.RCX2 and FIRMWARES[firmware] is not Target.RCX2:
        raise error(program.sources[0].name, f"a program for RCX2 cannot run on {firmware}")
    monitor = monitor or Monitor(Dataflow(Flow(program)))
    flow = monitor.data.flow
    ports = Ports(flow)
    model = read_world(world, ports, flow, compilation.macros, constants or {}, unknowns)
    taken = ports.declared_names + [n.partition(".")[0] for n in declared_names(model.network)]
    plan = Blueprint(_loaded(firmware, flow, model), taken, fresh=fresh, reduce=reduce)
    _assume_basics(plan)
    brick = Brick(plan, monitor.data, ports)

    asked = _parse(queries, model, ProgramNames(brick, compilation.macros))
    asked += monitor.prepare(brick)
    roots = [*model.observations(), *(part for query in asked for part in _parts(query))]
    plan.landmarks = landmarks(flow, roots)
    brick.equip(
        mentioned(roots, brick.observables()), model.assigned, monitor.tasks, monitor.outputs
    )
    monitor.attach()
    tasks = Tasks(brick, monitor)
    for task in flow.tasks:
        tasks.add(task)

    asked = [_once_started(query, brick) for query in asked]
    plan.tellers |= model.signals
    if reduce:
        model = model.narrowed(
            dict(zip(ports.sensors, (s.bands for s in brick.sensors), strict=True))
        )
    network = _network(brick, model.network, asked)
    processes = model.may_stop_time
    removals = find_removals(brick) if reduce else ()
    return Extraction(
        network,
        tuple(asked),
        tuple(plan.assumptions),
        processes,
        plan.tellers,
        model,
        removals,
        aliases(compilation.macros),
    )


def _loaded(name: str, flow: Flow, world: Model) -> Firmware:
    infrared = "MESSAGE" in world.assigned or any(
        MESSAGE in inputs(node) or node.opcode in (Opcode.SEND_MESSAGE, Opcode.SEND_SERIAL)
        for node in flow.nodes
    )
    events = triggers(flow)
    infrared |= any(trigger.on_message for trigger in events)
    return Firmware.named(name).under_load(events=len({t.event for t in events}), infrared=infrared)


def _assume_basics(plan: Blueprint) -> None:
    plan.assume(f"{plan.firmware.name}: {plan.firmware.figures['description']}")
    plan.assume(
        "the firmware has just been loaded: variables, timers and the message start at 0"
        if plan.fresh
        else "variables, timers, sensor modes and the message may hold anything from the last run"
    )


def _parse(sources: Sequence[Source], world: Model, names: ProgramNames) -> list[Query]:
    scope = world.names.with_host(Host(names, ticks_per_unit=TICKS_PER_MS))
    queries: list[Query] = []
    faults: list[Diagnostic] = []
    for source in sources:
        try:
            queries += parse_queries(source, scope)
        except InputError as failure:
            faults += failure.diagnostics
    if faults:
        raise InputError(*faults)
    return queries


def _parts(query: Query) -> list[Node]:
    """A measure is wrapped so as not to pass for a condition."""
    measures = (m if isinstance(m, ClockRef) else Unary("-", m) for m in query.measures)
    return [query.condition, query.reply, *measures]


def _once_started(query: Query, brick: Brick) -> Query:
    """Keeps the query from seeing an input before it has been given its first value."""
    inputs = {*brick.ports.sensors, brick.message, *(timer.count for timer in brick.timers)}
    started = At(*brick.scheduler.started)

    def gated(formula: Expr, *others: Node, always: bool = False) -> Expr:
        nodes = walk(formula, *others, into_calls=True)
        if not any(isinstance(node, Ref) and node.variable in inputs for node in nodes):
            return formula
        return any_of(no(started), formula) if always else all_of(started, formula)

    always = query.form in (Form.INVARIANTLY, Form.POTENTIALLY_ALWAYS)
    condition = gated(query.condition, *query.measures, always=always)
    return replace(query, condition=condition, reply=gated(query.reply))


def _network(brick: Brick, world: Network, queries: Sequence[Query]) -> Network:
    processes = (*(automaton.process() for automaton in brick.plan.automata), *world.processes)
    roots = [*formulas(Network(processes)), *(part for query in queries for part in _parts(query))]
    nodes = list(walk(*roots, *(s for f in world.functions for s in f.body), into_calls=True))
    used = (node.variable for node in nodes if isinstance(node, Ref))
    variables = (each for each in used if each.storage in (Storage.STATE, Storage.CONSTANT))
    clocks = (node.clock for node in nodes if isinstance(node, ClockRef))
    channels = (edge.sync.channel for process in processes for edge in process.edges if edge.sync)
    functions = (node.function for node in nodes if isinstance(node, Call))
    return Network(
        processes,
        tuple(dict.fromkeys((*world.variables, *variables))),
        tuple(dict.fromkeys((*world.clocks, *clocks))),
        tuple(dict.fromkeys((*world.channels, *channels))),
        tuple(dict.fromkeys((*world.functions, *functions))),
        ticks_per_unit=TICKS_PER_MS,
        pace=brick.scheduler.clock,
        switches=brick.plan.switches,
        must_diverge=True,
        over_approximate=world.over_approximate,
    )
