"""Of identical processes that are in the same state, lets only the first take the next step.

    P2: empty -> full { guard g; }      becomes      P2: empty -> full { guard g && !P1.empty; }

Twins are neighbours that are equal but for the names of their own variables and clocks, and that
nothing else mentions. The step that is cut leads to a mirror image of a state that is kept, and
no query can tell the two apart.
"""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from checker.engine.limits import location_limits
from checker.model.build import binary, conjunction, negation
from checker.model.expressions import (
    Assign,
    At,
    Binary,
    Clock,
    ClockRef,
    Const,
    Expr,
    Ref,
    Reset,
    Storage,
    Variable,
)
from checker.model.network import Channel, Edge, Network, Process
from checker.model.walk import Node, process_parts, walk

Name = Variable | Clock | str
_LABELS = {"name", "span", "comment", "tag"}
_ACCUMULATIONS = {"||", "&&", "|", "&", "min", "max"}


def order_twins(network: Network, observed: Iterable[Node]) -> Network:
    sizes = Counter((len(p.locations), len(p.edges)) for p in network.processes)
    if network.rendezvous or max(sizes.values()) == 1:
        return network
    used = {process: _mentions(process_parts(process)) for process in network.processes}
    users = Counter(name for names in (*used.values(), _mentions(observed)) for name in names)
    own = {p: [n for n in used[p] if users[n] == 1 and not isinstance(n, str)] for p in used}

    def kind(process: Process) -> Hashable:
        alone = sizes[len(process.locations), len(process.edges)] == 1
        if alone or users[process.name] or process.observer:
            return process
        places = {name: k for k, name in enumerate(own[process])}
        return _shape(process, places) if _hears_in_any_order(process, own[process]) else process

    processes: list[Process] = []
    for _, group in itertools.groupby(network.processes, kind):
        twins = list(group)
        processes += [_after(twins[:k], twin, own) for k, twin in enumerate(twins)]
    changed = tuple(processes) != network.processes
    return replace(network, processes=tuple(processes)) if changed else network


def _mentions(nodes: Iterable[Node]) -> list[Name]:
    """In the order of their first use."""
    found: dict[Name, None] = {}
    for node in walk(*nodes, into_calls=True):
        match node:
            case Ref(name) | ClockRef(name) | At(name):
                found[name] = None
    return list(found)


def _shape(part: Any, places: dict[Any, int]) -> Hashable:
    """Equal for two parts of processes if they differ only in labels and own names."""
    if isinstance(part, tuple):
        return tuple(_shape(each, places) for each in part)
    if isinstance(part, Variable | Clock | Channel) and part not in places:
        return part
    if not dataclasses.is_dataclass(part):
        return (part,)
    fields = [field.name for field in dataclasses.fields(part) if field.name not in _LABELS]
    place = places.get(part) if isinstance(part, Variable | Clock) else None
    return type(part).__name__, place, *(_shape(getattr(part, name), places) for name in fields)


def _hears_in_any_order(process: Process, own: list[Variable | Clock]) -> bool:
    """Receivers of a broadcast update in the order of the processes, which must not show."""
    hearing = [e for e in process.edges if e.sync and e.sync.channel.broadcast and not e.sync.sends]
    statements = [statement for edge in hearing for statement in edge.updates]
    effects: dict[Name, object] = {}
    operands: list[Node] = []
    effect: object
    name: Name
    for statement in statements:
        match statement:
            case Assign(Ref(name, ()), Const() as effect, "") | Reset(
                ClockRef(name, ()), Const() as effect
            ):
                pass
            case Assign(Ref(name, ()) as target, Binary(op, first, rest), "") if (
                op in _ACCUMULATIONS and first == target
            ):
                effect = op
                operands.append(rest)
            case _:
                operands.append(statement)
                continue
        if name not in own and effects.setdefault(name, effect) != effect:
            return False
    return not any(_disturbs(node, own, effects) for node in walk(*operands, into_calls=True))


def _disturbs(node: Node, own: list[Variable | Clock], written: dict[Name, object]) -> bool:
    match node:
        case Assign(Ref(name)) | Reset(ClockRef(name)):
            return name not in own or (
                isinstance(name, Variable) and name.storage is Storage.REFERENCE
            )
        case Ref(name):
            return name in written
    return False


def _after(
    elders: list[Process], twin: Process, own: dict[Process, list[Variable | Clock]]
) -> Process:
    if not elders:
        return twin
    negated = set(twin.edges)
    timed = [
        any(clock in own[twin] for clock, _ in limits)
        for limits in location_limits(twin, {}, {}, negated)
    ]

    def ordered(edge: Edge) -> Edge:
        if timed[edge.source] or (edge.sync and not edge.sync.sends):
            return edge
        unlike = (negation(conjunction(_alike(elder, twin, edge.source, own))) for elder in elders)
        return replace(edge, guard=conjunction((*unlike, edge.guard)))

    return replace(twin, edges=tuple(map(ordered, twin.edges)))


def _alike(
    elder: Process, twin: Process, location: int, own: dict[Process, list[Variable | Clock]]
) -> Iterable[Expr]:
    yield At(elder.name, location)
    for theirs, mine in zip(own[elder], own[twin], strict=True):
        if (
            isinstance(mine, Variable)
            and isinstance(theirs, Variable)
            and mine.storage is Storage.STATE
        ):
            yield binary("==", Ref(theirs), Ref(mine))
