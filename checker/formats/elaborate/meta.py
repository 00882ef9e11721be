"""A `meta` variable holds its value only within one transition. One that a model may read later
than that must be kept in the state, or the verdict would rest on a value that it never had."""

from collections.abc import Iterable

from checker.model.expressions import Assign, Block, Call, Ref, Return, Storage, Variable
from checker.model.network import Channel, Network
from checker.model.walk import Node, walk


def meta_variables(nodes: Iterable[Node]) -> set[Variable]:
    found = (node.variable for node in walk(*nodes, into_calls=True) if isinstance(node, Ref))
    return {variable for variable in found if variable.storage is Storage.META}


def read_too_late(network: Network) -> frozenset[str]:
    """The names of those that some transition may read before it assigns them."""
    if not any(variable.storage is Storage.META for variable in network.variables):
        return frozenset()
    late = meta_variables(at.invariant for p in network.processes for at in p.locations)
    sent: dict[Channel, set[Variable]] = {}
    edges = (edge for process in network.processes for edge in process.edges)
    for edge in sorted(edges, key=lambda each: bool(each.sync and not each.sync.sends)):
        sync = edge.sync
        late |= meta_variables((edge.guard, *(sync.indices if sync else ())))
        assigned = set(sent.get(sync.channel, ())) if sync and not sync.sends else set()
        late |= _unassigned_reads(edge.updates, assigned)
        if sync and sync.sends:
            sent[sync.channel] = sent.get(sync.channel, assigned) & assigned
    return frozenset(variable.name for variable in late)


def _unassigned_reads(block: Block, assigned: set[Variable], enter: bool = True) -> set[Variable]:
    """Adds to `assigned` what the block surely assigns."""
    reads: set[Variable] = set()
    for statement in block:
        match statement:
            case Assign(Ref(variable, ()), value, ""):
                reads |= meta_variables([value]) - assigned
                assigned.add(variable)
            case Call(function, arguments) if enter:
                reads |= meta_variables(arguments) - assigned
                reads |= _unassigned_reads(function.body, assigned, enter=False)
            case _:
                reads |= meta_variables([statement]) - assigned
                if any(isinstance(node, Return) for node in walk(statement)):
                    assigned = set(assigned)  # the caller cannot count on what follows
    return reads
