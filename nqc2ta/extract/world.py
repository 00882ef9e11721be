"""The user's model of the brick's surroundings."""

from collections.abc import Iterator
from pathlib import Path

from checker.formats import Host, Model, Names, read_model
from checker.model.expressions import Assign, Ref, Unary
from checker.model.network import Network
from checker.model.walk import Node, walk
from checker.source import error
from nqc2ta.extract.firmware import TICKS_PER_MS
from nqc2ta.extract.ports import SENSOR_NAMES, Ports

SUFFIXES = (".xta", ".xml")


def read_world(path: Path | None, ports: Ports) -> Model:
    if path is None:
        return Model(Network(()), Names())
    if path.suffix.lower() not in SUFFIXES:
        raise error(str(path), f"a world must be an UPPAAL model: {' or '.join(SUFFIXES)}")
    names = ports.names()
    names.update(MESSAGE=ports.offered, now=ports.now)
    world = read_model(path, Host(names, frozenset({*SENSOR_NAMES, "MESSAGE"}), TICKS_PER_MS))
    _check(world, ports, str(path))
    return world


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


def _check(world: Model, ports: Ports, file: str) -> None:
    """Refuses what would quietly mean something else than the author thinks."""
    network = world.network
    for name in sorted(set(ports.declared_names) & set(declared_names(network))):
        raise error(
            file,
            f"the world declares '{name}', which belongs to the brick",
            "remove the declaration",
        )
    if network.default_priority or any(
        [process.priority for process in network.processes]
        + [any(channel.priorities) for channel in network.channels]
    ):
        raise error(file, "a world cannot have priorities: they would hold up the brick")
    for process in network.processes:
        for edge in process.edges:
            if edge.sync and edge.sync.channel is ports.now and not edge.sync.sends:
                raise error(edge.span, "nothing sends on 'now'", "write 'now!' to react at once")
    nodes = list(walk(*formulas(network), into_calls=True))
    message = Ref(ports.offered)
    stores = sum(isinstance(n, Assign) and n.target == message and not n.op for n in nodes)
    if nodes.count(message) > stores:
        raise error(
            world.used["MESSAGE"],
            "a world can only assign MESSAGE, not read it",
            "keep the value in a variable of the world's own",
        )
