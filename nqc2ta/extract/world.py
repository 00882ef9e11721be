"""The user's model of the brick's surroundings: automata, ready-made parts, or both."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from checker.formats import Host, Meaning, Model, Names, Refusal, read_model
from checker.model.expressions import FALSE, Assign, Ref, Storage, Unary, Variable
from checker.model.network import Edge, Network, Process
from checker.model.walk import Node, substitute, walk
from checker.source import error
from nqc2ta.extract.bands import Bands
from nqc2ta.extract.firmware import TICKS_PER_MS
from nqc2ta.extract.parts import add_parts
from nqc2ta.extract.parts.workshop import Levels, Outside, Workshop
from nqc2ta.extract.signals import Signal
from nqc2ta.extract.terms import element

SUFFIXES = (".toml", ".xta", ".xml")


@dataclass(frozen=True)
class World(Model):
    """`may_stop_time` leaves out the ready-made parts, which cannot. `signals` are the variables
    that traces show, and `levels` are by the name of the process that chooses among them."""

    may_stop_time: tuple[Process, ...] = ()
    signals: Mapping[Variable, Signal] = field(default_factory=dict)
    levels: Mapping[str, Levels] = field(default_factory=dict)
    meaningless: Mapping[Variable, Refusal] = field(default_factory=dict)

    def observations(self) -> Iterator[Node]:
        """Its `formulas`, but that a part which picks a sensor's level does not look at it."""
        for process in self.network.processes:
            levels = self.levels.get(process.name)
            for formula in formulas(Network((process,))):
                yield substitute(formula, {Ref(levels.sensor): FALSE}) if levels else formula

    def narrowed(self, bands: Mapping[Variable, Bands]) -> "World":
        """Parts then give a sensor only one value from each of the bands that are told apart."""

        def narrow(process: Process) -> Process:
            if (levels := self.levels.get(process.name)) is None:
                return process
            picks = map(bands[levels.sensor].representatives, levels.bands)
            values = tuple(sorted({value for each in picks for value in each}))
            name, shape = f"{process.name}.levels", (len(values),)
            table = Variable(name, values[0], values[-1], shape, values, Storage.CONSTANT)
            return replace(process, edges=tuple(_among(table, edge) for edge in process.edges))

        processes = tuple(map(narrow, self.network.processes))
        return replace(self, network=replace(self.network, processes=processes))


def read_world(
    path: Path | None,
    bricks: Sequence[Outside],
    constants: Mapping[str, int],
    unknowns: frozenset[str],
) -> World:
    """`constants` and `unknowns` are as for a `Host`."""
    if path and path.suffix.lower() not in SUFFIXES:
        raise error(str(path), f"a world's name ends in one of {', '.join(SUFFIXES)}")
    shop, own, settable = Workshop(bricks), path, frozenset[str]()
    if path and path.suffix.lower() == ".toml":
        own, settable = add_parts(shop, path, constants, unknowns)
    for name in sorted(unknowns & settable - shop.unknowns.keys()):
        message = "of the parts' times, only the shortest of a button or a sender can be unknown"
        raise error(str(path), message, f"try its values one by one: --find {name}=LO..HI")
    names: dict[str, Meaning] = {each.name: each for each in shop.signals}
    for ports in (brick.ports for brick in bricks):
        names |= {ports.prefix * (k != "time") + k: v for k, v in ports.names().items()}
    for alias, port in (each for brick in bricks for each in brick.aliases.items()):
        refusal = Refusal(f"a world cannot use the program's name '{alias}'", f"write {port}")
        spellings = [alias + name.removeprefix(port) for name in names if name.startswith(port)]
        names = dict.fromkeys(spellings, refusal) | names
    names.update(MESSAGE=shop.offered, now=shop.now)
    sensors = (each.name for brick in bricks for each in brick.ports.sensors)
    host = Host(names, frozenset({*sensors, "MESSAGE"}), TICKS_PER_MS, constants, unknowns)
    model = read_model(own, host) if own else Model(Network(()), Names())
    _check(model, shop, str(own))
    network = model.network
    return World(
        replace(network, processes=(*shop.processes, *network.processes)),
        replace(model.names, declared=shop.declared | model.names.declared),
        used=model.used,
        assigned={**shop.assigned, **model.assigned},
        constants=model.constants | settable,
        unknowns={**shop.unknowns, **model.unknowns},
        may_stop_time=network.processes,
        signals=shop.signals | {each: Signal(each, each.name) for each in network.variables},
        levels=shop.levels,
        meaningless=shop.meaningless,
    )


def declared_names(network: Network) -> list[str]:
    groups = (network.processes, network.variables, network.clocks, network.channels)
    return [each.name for group in (*groups, network.functions) for each in group]


def formulas(network: Network) -> Iterator[Node]:
    """Every condition and statement. Indices are wrapped so as not to pass for conditions."""
    for process in network.processes:
        yield from (location.invariant for location in process.locations)
        for edge in process.edges:
            yield from (edge.guard, *edge.updates)
            yield from (Unary("-", index) for index in (edge.sync.indices if edge.sync else ()))


def _among(table: Variable, edge: Edge) -> Edge:
    """Lets the edge's select `level`, if it has one, range over the table."""
    for level in edge.selects:
        if level.name == "level":
            index = replace(level, low=0, high=table.size - 1)
            looked_up: dict[Node, Node] = {Ref(level): element(table, index)}
            return replace(
                edge,
                selects=tuple(index if each is level else each for each in edge.selects),
                guard=substitute(edge.guard, looked_up),
                updates=substitute(edge.updates, looked_up),
            )
    return edge


def _check(world: Model, shop: Workshop, file: str) -> None:
    """Refuses what would quietly mean something else than the author thinks."""
    network = world.network
    for name in sorted(shop.reserved & set(declared_names(network))):
        raise error(
            file,
            f"the world declares '{name}', which belongs to the brick",
            "remove the declaration",
        )
    for name in sorted(shop.declared.keys() & world.names.declared.keys()):
        raise error(file, f"'{name}' is also the name of a part", "rename one of them")
    for name in sorted(shop.assigned.keys() & world.assigned.keys()):
        raise error(world.assigned[name], f"the part at {shop.assigned[name]} drives {name}")
    if network.default_priority or any(
        [process.priority for process in network.processes]
        + [any(channel.priorities) for channel in network.channels]
    ):
        raise error(file, "a world cannot have priorities: they would hold up the brick")
    for process in network.processes:
        for edge in process.edges:
            if edge.sync and edge.sync.channel is shop.now and not edge.sync.sends:
                raise error(edge.span, "nothing sends on 'now'", "write 'now!' to react at once")
    nodes = list(walk(*formulas(network), into_calls=True))
    message = Ref(shop.offered)
    stores = sum(isinstance(n, Assign) and n.target == message and not n.op for n in nodes)
    if nodes.count(message) > stores:
        raise error(
            world.used["MESSAGE"],
            "a world can only assign MESSAGE, not read it",
            "keep the value in a variable of the world's own",
        )
