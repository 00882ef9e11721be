"""Syntax trees. `at` is a node's extent in the text that it was parsed from."""

from __future__ import annotations

from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

from checker.formats.language.text import Extent, Text
from checker.model.network import Urgency
from checker.model.queries import Form
from checker.source import Span

T = TypeVar("T")


class Parsed(NamedTuple, Generic[T]):
    tree: T
    text: Text


class Number(NamedTuple):
    at: Extent
    value: int | Fraction


class Name(NamedTuple):
    at: Extent
    name: str


class Member(NamedTuple):
    at: Extent
    base: Expression
    field: Name


class Index(NamedTuple):
    at: Extent
    base: Expression
    subscript: Expression


class Call(NamedTuple):
    at: Extent
    callee: Expression
    arguments: list[Expression]


class Prefix(NamedTuple):
    at: Extent
    op: str
    operand: Expression


class Infix(NamedTuple):
    at: Extent
    op: str
    left: Expression
    right: Expression


class Junction(NamedTuple):
    """A whole run of `&&` or of `||`, so that a long one does not count as deep."""

    at: Extent
    op: str
    operands: list[Expression]


class Ternary(NamedTuple):
    at: Extent
    condition: Expression
    then: Expression
    otherwise: Expression


class Assignment(NamedTuple):
    at: Extent
    op: str
    target: Expression
    value: Expression
    yields_old: bool = False


class Quantifier(NamedTuple):
    at: Extent
    kind: str
    binding: Binding
    body: Expression


Expression = (
    Number
    | Name
    | Member
    | Index
    | Call
    | Prefix
    | Infix
    | Junction
    | Ternary
    | Assignment
    | Quantifier
)


class Integers(NamedTuple):
    at: Extent
    bounds: tuple[Expression, Expression] | None


class ScalarSet(NamedTuple):
    at: Extent
    size: Expression


class Struct(NamedTuple):
    at: Extent
    fields: list[Variables]


class Type(NamedTuple):
    """`prefixes` are among `const`, `meta`, `urgent` and `broadcast`."""

    at: Extent
    prefixes: frozenset[str]
    base: Name | Integers | ScalarSet | Struct


class Binding(NamedTuple):
    name: Name
    type: Type


class Braces(NamedTuple):
    at: Extent
    items: list[Expression | Braces]


class Declarator(NamedTuple):
    name: Name
    dimensions: list[Expression | Integers | ScalarSet]
    initializer: Expression | Braces | None = None


class Variables(NamedTuple):
    at: Extent
    type: Type
    declarators: list[Declarator]


class Typedef(NamedTuple):
    at: Extent
    type: Type
    declarators: list[Declarator]


class Parameter(NamedTuple):
    type: Type
    declarator: Declarator
    by_reference: bool


class Block(NamedTuple):
    at: Extent
    statements: list[Statement]


class If(NamedTuple):
    at: Extent
    condition: Expression
    then: Statement
    otherwise: Statement | None


class Loop(NamedTuple):
    """`while`, `do` and C's `for`."""

    at: Extent
    condition: Expression | None
    body: Statement
    start: list[Expression]
    step: list[Expression]
    test_first: bool = True


class ForEach(NamedTuple):
    at: Extent
    binding: Binding
    body: Statement


class Return(NamedTuple):
    at: Extent
    value: Expression | None


Statement = Expression | Variables | Typedef | Block | If | Loop | ForEach | Return


class Function(NamedTuple):
    result: Type
    name: Name
    parameters: list[Parameter]
    body: Block


Declaration = Variables | Typedef | Function


class Synchronisation(NamedTuple):
    channel: Expression
    sends: bool


class Instantiation(NamedTuple):
    name: Name
    parameters: list[Parameter]
    template: Name
    arguments: list[Expression]


class ChannelPriorities(NamedTuple):
    """Lowest level first. The name `default` stands for every channel not listed."""

    at: Extent
    levels: list[list[Expression]]


class System(NamedTuple):
    """Lowest priority first."""

    at: Extent
    levels: list[list[Name]]


class State(NamedTuple):
    name: Name
    invariant: Expression | None


class Transition(NamedTuple):
    """Without a `source` it is that of the transition before. `body` is not parsed yet."""

    source: Name | None
    target: Name
    body: Extent


class Process(NamedTuple):
    """A template as an .xta file spells it. `flags` pair `commit`, `urgent`, `init` or
    `branchpoint` with a name."""

    name: Name
    parameters: list[Parameter]
    declarations: list[Declaration]
    states: list[State]
    flags: list[tuple[str, Name]]
    transitions: list[Transition]


class Location(NamedTuple):
    name: str
    span: Span
    invariant: Parsed[Expression | None] | None
    urgency: Urgency
    comment: str = ""


class Edge(NamedTuple):
    source: int
    target: int
    span: Span
    select: Parsed[list[Binding]] | None = None
    guard: Parsed[Expression | None] | None = None
    sync: Parsed[Synchronisation | None] | None = None
    updates: Parsed[list[Expression]] | None = None
    branch_updates: Parsed[list[Expression]] | None = None
    comment: str = ""


class Template(NamedTuple):
    """A template from any kind of file, whose parts may come from different texts."""

    name: Name
    parameters: Parsed[list[Parameter]]
    declarations: Parsed[list[Declaration]]
    locations: list[Location]
    initial: int
    edges: list[Edge]


Item = Declaration | Template | Instantiation | ChannelPriorities | System


class Query(NamedTuple):
    form: Form
    condition: Expression | None
    reply: Expression | None = None
    deadline: Expression | None = None
    measures: list[Expression] | None = None
