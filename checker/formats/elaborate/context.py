"""Where elaboration stands: the names in scope, and the network so far."""

from __future__ import annotations

from collections import ChainMap
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, Protocol

from checker.formats.elaborate.values import Place, Stored, Type
from checker.formats.host import Host
from checker.formats.language import syntax
from checker.formats.language.lexer import Dialect
from checker.formats.language.text import Extent, Text
from checker.formats.limits import MAX_CLOCKS, MAX_ELEMENTS, MAX_NESTING, MAX_REPEATED, MAX_UNROLLED
from checker.model.expressions import Clock, Expr, Function, Storage, Variable
from checker.model.network import Channel
from checker.model.walk import walk
from checker.source import InputError, Span


class Located(Protocol):
    @property
    def at(self) -> Extent: ...


@dataclass
class Assembly:
    """`parameters` are the value parameters of processes, whose first value counts as a constant.
    `hosted` gives the host's name for each of its variables that is in use. `lasting` names the
    `meta` variables that are part of the state after all."""

    host: Host
    dialect: Dialect
    in_query: bool = False
    lasting: frozenset[str] = frozenset()
    variables: list[Variable] = field(default_factory=list)
    clocks: list[Clock] = field(default_factory=list)
    channels: list[Channel] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    parameters: set[Stored] = field(default_factory=set)
    hosted: dict[Stored, str] = field(default_factory=dict)
    used: dict[str, Span] = field(default_factory=dict)
    assigned: dict[str, Span] = field(default_factory=dict)
    constants: set[str] = field(default_factory=set)
    unknowns: dict[str, Variable] = field(default_factory=dict)
    name_uses: dict[str, int] = field(default_factory=dict)
    elements: int = 0
    clock_count: int = 0
    depth: int = 0
    unrolled: int = 0
    symbolic_uses: int = 0  # how often a clock, a process or a location has been mentioned

    def unique(self, name: str) -> str:
        """Blocks and copies of functions can declare one name twice."""
        uses = self.name_uses[name] = self.name_uses.get(name, 0) + 1
        return name if uses == 1 else f"{name}'{uses}"


@dataclass
class Frame:
    """The function being compiled. `out` receives a result that is an array or a struct."""

    result: Type | None
    out: Place | None = None
    locals: list[Variable] = field(default_factory=list)
    writes: set[Stored] = field(default_factory=set)


class Context(NamedTuple):
    """`prefix` starts the name of whatever is declared here. `pure` names the construct, such as
    "a guard", if it may change nothing. `assumed` fixes the values of some expressions, and
    `unreachable` marks an operand that a constant before it keeps from ever being evaluated."""

    assembly: Assembly
    scope: ChainMap[str, object]
    text: Text
    prefix: str = ""
    pure: str | None = None
    frame: Frame | None = None
    assumed: tuple[tuple[Expr, int], ...] = ()
    unreachable: bool = False

    def error(self, node: Located, message: str, hint: str | None = None) -> InputError:
        return self.text.error(node.at, message, hint)

    def quote(self, node: Located) -> str:
        spelling = " ".join(self.text.content[slice(*node.at)].split())
        return f"'{spelling if len(spelling) <= 60 else spelling[:57] + '...'}'"

    def inner(self) -> Context:
        return self._replace(scope=self.scope.new_child())

    def define(self, name: syntax.Name, meaning: object) -> None:
        if name.name in self.scope.maps[0]:
            raise self.error(name, f"'{name.name}' is already declared")
        self.scope[name.name] = meaning

    def descend(self, node: Located) -> None:
        """The caller lowers `assembly.depth` again."""
        if self.assembly.depth >= MAX_NESTING:
            raise self.error(node, f"this is nested more than {MAX_NESTING} levels deep")
        self.assembly.depth += 1

    def unroll(self, node: Located, copies: int) -> None:
        self.assembly.unrolled += copies
        if self.assembly.unrolled > MAX_UNROLLED:
            raise self.error(node, f"this expands to more than {MAX_UNROLLED:,} cases")

    def repeat(self, node: Located, expr: Expr) -> None:
        """Notes that `node` uses the expression twice, which nesting would make exponential."""
        if next(islice(walk(expr), MAX_REPEATED, None), None):
            raise self.error(node, f"this expands to more than {MAX_REPEATED:,} terms")

    def reserve(self, node: Located, size: int) -> None:
        self.assembly.elements += size
        if self.assembly.elements > MAX_ELEMENTS:
            raise self.error(node, f"the model has more than {MAX_ELEMENTS:,} values and channels")

    def add(self, node: Located, store: Stored, size: int) -> None:
        """Makes a declaration part of the network."""
        assembly = self.assembly
        if isinstance(store, Clock):
            assembly.clocks.append(store)
            assembly.clock_count += size
        elif isinstance(store, Channel):
            assembly.channels.append(store)
        else:
            assembly.variables.append(store)
        if assembly.clock_count > MAX_CLOCKS:
            raise self.error(node, f"the model has more than {MAX_CLOCKS:,} clocks")
        self.reserve(node, size)

    def write(self, node: Located, store: Stored) -> None:
        """Notes that `node` stores to a variable or clock, if it may."""
        if isinstance(store, Variable) and store.storage is Storage.LOCAL and not self.pure:
            return
        if self.pure:
            raise self.error(
                node,
                f"{self.pure} must not change anything, but this changes '{store.name}'",
                "to compare, write '=='" if isinstance(node, syntax.Assignment) else None,
            )
        if self.frame:
            self.frame.writes.add(store)
        elif store in self.assembly.hosted:
            self.assembly.assigned.setdefault(self.assembly.hosted[store], self.text.span(node.at))
