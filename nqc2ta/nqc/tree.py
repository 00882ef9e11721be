"""The program after parsing, with every name of a variable resolved.

Nodes compare by identity. A statement's span is the text that its own instructions stand for: for
a loop or a branch, the head without the body.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import dataclass_transform

from checker.source import Span


@dataclass_transform(frozen_default=True, eq_default=False)
class Node:
    """Each subclass is a dataclass, frozen for the type checker only: that halves the import."""

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass takes its time to compose one
        dataclass(eq=False, repr=False)(cls)


class Passing(Enum):
    """How a function takes an argument, by the words that declare the parameter."""

    COPY = "int"
    CONSTANT = "const int"
    REFERENCE = "int &"
    EXPRESSION = "const int &"
    POINTER = "int *"
    POINTER_COPY = "const int *"
    SENSOR = "__sensor"


class Symbol(Node):
    """A variable or a parameter. `@` can name a variable by its `fixed_slot`."""

    name: str
    span: Span
    length: int | None = None
    is_pointer: bool = False
    passing: Passing | None = None
    fixed_slot: int | None = None

    @property
    def size(self) -> int:
        return 1 if self.length is None else self.length

    @property
    def is_writable(self) -> bool:
        return self.passing in (None, Passing.COPY, Passing.REFERENCE, Passing.POINTER)


class Expression(Node):
    span: Span


class Number(Expression):
    value: int


class Reading(Expression):
    """A timer, a sensor or any other operand source that is not storage."""

    source: int
    index: int


class Use(Expression):
    symbol: Symbol
    is_pointer: bool = False


class Address(Expression):
    symbol: Symbol
    offset: int


class TaskId(Expression):
    pass


class Operation(Expression):
    """`operator` is spelt as in NQC, or is one of these:

        "?:"             condition, then, else
        "[]"             the array's `Address`, the index
        "*x"             the pointer
        "++x" ... "x--"  the variable

    `is_constant` is what the text promises, before any parameter has a value.
    """

    operator: str
    operands: tuple[Expression, ...]
    is_constant: bool
    depth: int


STEPS = ("++x", "--x", "x++", "x--")


class Statement(Node):
    span: Span


class Block(Statement):
    """Variables that are declared in a block with a scope live to its end."""

    statements: tuple[Statement, ...] = ()
    has_scope: bool = False


class Declare(Statement):
    symbol: Symbol
    initial: Expression | None


class Assign(Statement):
    target: Expression
    value: Expression


class Update(Statement):
    """An assignment like `x += y` that is one instruction."""

    target: Expression
    operator: str
    value: Expression


class Evaluate(Statement):
    expression: Expression


class If(Statement):
    condition: Expression
    then: Statement
    otherwise: Statement | None


class While(Statement):
    condition: Expression
    body: Statement


class DoWhile(Statement):
    body: Statement
    condition: Expression


class For(Statement):
    first: Statement | None
    condition: Expression | None
    step: Statement | None
    body: Statement


class Repeat(Statement):
    count: Expression
    body: Statement


class Switch(Statement):
    selector: Expression
    body: Statement


class Case(Statement):
    value: int | None  # None for `default`
    body: Statement


class Labelled(Statement):
    name: str
    body: Statement


class Goto(Statement):
    name: str


class Leave(Statement):
    keyword: str  # break, continue or return


class TaskControl(Statement):
    keyword: str  # start or stop
    name: str


class Catch(Statement):
    events: int | None
    body: Statement


class Monitor(Statement):
    events: Expression
    body: Statement
    handlers: tuple[Catch, ...]


class Acquire(Statement):
    resources: int
    body: Statement
    handler: Statement | None


class AsmFlag(IntEnum):
    """In `$operand : flags`. Below these, bit n allows operand source n, and no bit allows all."""

    ONE_BYTE = 1 << 24
    NO_SOURCE = 1 << 25
    NO_LOCAL = 1 << 26


class Asm(Statement):
    """An item is a constant byte where its flags are None, and otherwise an operand."""

    items: tuple[Expression, ...]
    flags: tuple[int | None, ...]


class Call(Statement):
    """Once functions are inlined, only calls of subs are left."""

    name: str
    arguments: tuple[Expression, ...]


class Inlined(Statement):
    """A function's body in the place of a call."""

    body: Statement


class Function(Node):
    parameters: tuple[Symbol, ...]
    body: Block


class Routine(Node):
    """A task or a sub. `span` is its head."""

    name: str
    span: Span
    body: Statement
    closing_brace: Span


@dataclass
class Unit:
    """Everything that a program defines, in the order of the text."""

    globals: list[Declare] = field(default_factory=list)
    tasks: dict[str, Routine] = field(default_factory=dict)
    subs: dict[str, Routine] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)


def children(statement: Statement) -> list[Statement]:
    return [
        part
        for value in vars(statement).values()
        for part in (value if isinstance(value, tuple) else (value,))
        if isinstance(part, Statement)
    ]


def statements_in(
    root: Statement, skip_inside: type[Statement] | tuple[()] = ()
) -> Iterator[Statement]:
    """The root and what it contains, in the order of the text."""
    pending = [root]
    while pending:
        statement = pending.pop()
        yield statement
        if not isinstance(statement, skip_inside):
            pending += reversed(children(statement))


def blame(expression: Expression) -> Span:
    """Where to report a fault: the expression, or if it has several lines, the one nqc names."""
    while isinstance(expression, Operation) and expression.span.line != expression.span.end_line:
        expression = expression.operands[min(1, len(expression.operands) - 1)]
    return expression.span
