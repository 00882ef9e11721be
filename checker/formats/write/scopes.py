"""Decides which declarations go into a template, and what everything is called in UPPAAL."""

from collections.abc import Callable, Iterable

from checker.formats.write.naming import UPPAAL_RESERVED, Namer
from checker.formats.write.printer import Named, UnwritableError
from checker.model.expressions import At, Call, Clock, ClockRef, Function, Ref, Variable
from checker.model.network import Channel, Network
from checker.model.walk import Node, process_parts, walk

Declared = Variable | Clock | Channel | Function


def _mentions(roots: Iterable[Node]) -> set[Declared]:
    found: set[Declared] = set()
    for node in walk(*roots):
        match node:
            case Ref(declared) | ClockRef(declared) | Call(declared):
                found.add(declared)
    return found


class Scopes:
    """What is called `P.x` goes into the template `P`, unless something outside it uses it."""

    def __init__(self, network: Network) -> None:
        everything: list[Declared] = [
            *network.variables,
            *network.clocks,
            *network.channels,
            *network.functions,
        ]
        self.owned: dict[str | None, list[Declared]] = {None: []}
        self.owned |= {process.name: [] for process in network.processes}
        self._owners: dict[Declared, str | None] = {}
        used = self._place(network, everything)
        for each in everything:
            self.owned[self._owners[each]].append(each)
        self._global = Namer(UPPAAL_RESERVED)
        wanted = [each.name for each in (*network.processes, *self.owned[None])]
        given = iter(self._global.fresh_all(wanted))
        self.processes = {process.name: next(given) for process in network.processes}
        self.names: dict[Declared, str] = dict(zip(self.owned[None], given, strict=True))
        self.locations: dict[str, list[str]] = {}
        self._namers: dict[str | None, Namer] = {None: self._global}
        for process in network.processes:
            name = process.name
            outer = {
                self.names[each] for each in used[name] if self._owners.get(each, name) is None
            }
            namer = self._namers[name] = Namer(UPPAAL_RESERVED, outer)
            self.locations[name] = namer.fresh_all(each.name for each in process.locations)
            inner = namer.fresh_all(each.name.removeprefix(f"{name}.") for each in self.owned[name])
            self.names.update(zip(self.owned[name], inner, strict=True))

    def _place(
        self, network: Network, everything: list[Declared]
    ) -> dict[str | None, set[Declared]]:
        """Gives each declaration its owner, and returns what each owner mentions."""
        used: dict[str | None, set[Declared]] = {owner: set() for owner in self.owned}
        users: dict[Declared, set[str | None]] = {}

        def note(owner: str | None, mentioned: set[Declared]) -> None:
            used[owner] |= mentioned
            for each in mentioned:
                users.setdefault(each, set()).add(owner)

        for process in network.processes:
            note(process.name, _mentions(process_parts(process)))
            note(process.name, {edge.sync.channel for edge in process.edges if edge.sync})
        for each in reversed(everything):  # a caller comes before all that it mentions
            prefix, dot, _ = each.name.partition(".")
            is_local = dot and prefix in self.owned and users.get(each, set()) <= {prefix}
            has_priority = isinstance(each, Channel) and each.priorities
            self._owners[each] = prefix if is_local and not has_priority else None
            if isinstance(each, Function):
                note(self._owners[each], _mentions(each.body))
        return used

    def qualified(self, named: Named) -> str:
        """The name as a query spells it."""
        if isinstance(named, At):
            return (
                f"{self.processes[named.process]}.{self.locations[named.process][named.location]}"
            )
        owner = self._owners[named]
        return f"{self.processes[owner]}.{self.names[named]}" if owner else self.names[named]

    def inside(self, owner: str | None, in_query: bool = False) -> Callable[[Named], str]:
        """Names for one edge, function or query, whose own variables get theirs on first use."""
        namer = Namer(self._global, self._namers[owner])
        bound: dict[Declared, str] = {}

        def name(named: Named) -> str:
            if in_query and (isinstance(named, At) or named in self.names):
                return self.qualified(named)
            if isinstance(named, At):
                raise UnwritableError("an update or a function that asks where a process is")
            if named not in self.names and named not in bound:
                bound[named] = namer.fresh(named.name)
            return self.names.get(named) or bound[named]

        return name
