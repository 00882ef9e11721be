"""Putting the bricks, the world and the queries together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from checker.formats import Host, Meaning, Model, parse_queries
from checker.model.expressions import Call, ClockRef, Expr, Ref, Storage, Unary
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
from nqc2ta.extract.hollow import refuse_hollow
from nqc2ta.extract.instructions import MESSAGE
from nqc2ta.extract.link import Link, plans_of
from nqc2ta.extract.monitor import Monitor
from nqc2ta.extract.names import ProgramNames, TeamNames
from nqc2ta.extract.parts.workshop import Outside
from nqc2ta.extract.ports import Ports
from nqc2ta.extract.removals import find_removals
from nqc2ta.extract.tasks import Tasks
from nqc2ta.extract.team import Member, Team
from nqc2ta.extract.terms import all_of, any_of, no
from nqc2ta.extract.unknowns import landmarks
from nqc2ta.extract.world import declared_names, formulas, read_world
from nqc2ta.rcx.opcodes import Opcode, Target

# Each firmware, the default first, with the target that programs for it are compiled for.
FIRMWARES = {"rcx-2.0": Target.RCX2, "rcx-1.0": Target.RCX, "ecrts2000": Target.RCX}


def extract(
    team: Team,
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
    the world's, as in `Host`. The `monitor` looks on at the first brick.
    """
    monitors = [_monitor(each, None if n else monitor) for n, each in enumerate(team.members)]
    outsides: list[Outside] = []
    for member, own in zip(team.members, monitors, strict=True):
        ports = Ports(own.data.flow, member.prefix, outsides[0].ports if outsides else None)
        outsides.append(Outside(ports, member.compilation.macros))
    model = read_world(world, outsides, constants or {}, unknowns)
    taken = [name for each in outsides for name in each.ports.declared_names]
    taken += [name.partition(".")[0] for name in declared_names(model.network)]
    firmwares = [
        _loaded(member.firmware, own.data.flow, "MESSAGE" in model.assigned or bool(team.air))
        for member, own in zip(team.members, monitors, strict=True)
    ]
    plan = Blueprint(firmwares[0], taken, fresh=fresh, reduce=reduce)
    plans = plans_of(team, plan, firmwares) if team.air else [plan]
    bricks = []
    for own_plan, own, outside in zip(plans, monitors, outsides, strict=True):
        _assume_basics(own_plan)
        bricks.append(Brick(own_plan, own.data, outside.ports))
    names = [ProgramNames(b, each.macros) for b, each in zip(bricks, outsides, strict=True)]
    link = Link(team.air, plan, bricks, "MESSAGE" in model.assigned) if team.air else None

    asked = _parse(
        queries, model, TeamNames(names, link.lost, model.names.declared) if link else names[0]
    )
    refuse_hollow(asked, bricks, model)
    asked += monitors[0].prepare(bricks[0])
    roots = [*model.observations(), *(part for query in asked for part in _parts(query))]
    for brick, own in zip(bricks, monitors, strict=True):
        _build(brick, own, roots, model, link)
        asked = [_once_started(query, brick) for query in asked]
    routes = link.build() if link else ()

    plan.tellers |= model.signals
    if reduce:
        sensors = (zip(b.ports.sensors, b.sensors, strict=True) for b in bricks)
        model = model.narrowed({port: each.bands for pairs in sensors for port, each in pairs})
    return Extraction(
        _network(plan, model.network, asked),
        tuple(asked),
        tuple(link.assumptions() if link else plan.assumptions),
        model.may_stop_time,
        plan.tellers,
        model,
        tuple(dict.fromkeys(each for brick in bricks if reduce for each in find_removals(brick))),
        {alias: port for each in outsides for alias, port in each.aliases.items()},
        tuple(member.name for member in team.members if link),
        routes,
    )


def _monitor(member: Member, given: Monitor | None) -> Monitor:
    program, firmware = member.compilation.program, member.firmware
    if program.target is Target.RCX2 and FIRMWARES[firmware] is not Target.RCX2:
        raise error(program.sources[0].name, f"a program for RCX2 cannot run on {firmware}")
    return given or Monitor(Dataflow(Flow(program)))


def _build(
    brick: Brick, monitor: Monitor, roots: Sequence[Node], world: Model, link: Link | None
) -> None:
    """`roots` are all that the world and the queries look at."""
    brick.plan.landmarks = landmarks(brick.flow, roots)
    driven = {name.removeprefix(brick.ports.prefix) for name in world.assigned}
    brick.equip(
        mentioned(roots, brick.observables()),
        driven | {"MESSAGE"} if link else driven,
        monitor.tasks,
        monitor.outputs,
        link.transmitters[brick] if link else None,
    )
    monitor.attach()
    tasks = Tasks(brick, monitor)
    for task in brick.flow.tasks:
        tasks.add(task)


def _loaded(name: str, flow: Flow, has_traffic: bool) -> Firmware:
    infrared = has_traffic or any(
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


def _parse(sources: Sequence[Source], world: Model, names: Mapping[str, Meaning]) -> list[Query]:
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
    started = brick.scheduler.started

    def gated(formula: Expr, *others: Node, always: bool = False) -> Expr:
        nodes = walk(formula, *others, into_calls=True)
        if not any(isinstance(node, Ref) and node.variable in inputs for node in nodes):
            return formula
        return any_of(no(started), formula) if always else all_of(started, formula)

    always = query.form in (Form.INVARIANTLY, Form.POTENTIALLY_ALWAYS)
    condition = gated(query.condition, *query.measures, always=always)
    return replace(query, condition=condition, reply=gated(query.reply))


def _network(plan: Blueprint, world: Network, queries: Sequence[Query]) -> Network:
    processes = (*(automaton.process() for automaton in plan.automata), *world.processes)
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
        pace=plan.pace.clock,
        switches=plan.switches,
        must_diverge=True,
        over_approximate=world.over_approximate,
    )
