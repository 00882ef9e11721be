"""The types, constants and variables of an IF system."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from checker.formats.elaborate import declarations
from checker.formats.elaborate.context import Context
from checker.formats.elaborate.expressions import constant
from checker.formats.elaborate.values import BOOL, WIDE_INT, ClockType, IntType, NamedType, Number
from checker.formats.if_language.parser import Node, children, extent
from checker.formats.language import syntax
from checker.model.expressions import Const, Variable
from checker.source import suggest

_REAL = ("real", "float")


class Sort(NamedTuple):
    """`words` name the values of an enumeration."""

    type: IntType | ClockType
    words: tuple[str, ...] = ()


def enumeration(words: Sequence[str]) -> Sort:
    return Sort(IntType(0, max(len(words) - 1, 0)), tuple(words))


def stored_names(node: Node) -> set[str]:
    """Those that a process, or any process of a system, assigns or receives into."""
    actions = (each for found in node.find_data("actions") for each in found.children)
    stored = [each.target for each in actions if isinstance(each, syntax.Assignment)]
    stored += [each for found in node.find_data("input") for each in found.children[1]]
    return {each.name for each in stored if isinstance(each, syntax.Name)}


def parameters(system: Node) -> set[str]:
    """The system's numbers that have no first value and are never assigned."""
    found = set()
    for node in children(system, "variables"):
        kind, first = node.children[-2:]
        if first is None and isinstance(kind, syntax.Name) and kind.name in ("int", *_REAL):
            found |= {v.children[0].name for v in children(node, "variable") if not v.children[1]}
    return found - stored_names(system)


@dataclass
class Data:
    sorts: dict[str, Sort]
    words: dict[Variable, tuple[str, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sorts |= {"bool": Sort(BOOL), "clock": Sort(ClockType())}
        self.sorts |= dict.fromkeys(("int", *_REAL), Sort(WIDE_INT))

    def sort(self, node: Node | syntax.Name, cx: Context) -> Sort:
        if isinstance(node, syntax.Name):
            if node.name not in self.sorts:
                hint = suggest(node.name, self.sorts)
                raise cx.error(node, f"there is no type '{node.name}'", hint)
            return self.sorts[node.name]
        if node.data == "range":
            low, high = (constant(each, cx) for each in node.children)
            if low > high:
                raise cx.text.error(extent(node.meta), f"the range {low}..{high} is empty")
            return Sort(IntType(low, high))
        for value, name in enumerate(node.children[0]):
            cx.define(name, Number(Const(value)))
        return enumeration([name.name for name in node.children[0]])

    def declare_type(self, node: Node, cx: Context) -> None:
        name, definition = node.children
        if name.name in self.sorts:
            raise cx.error(name, f"the type '{name.name}' is already declared")
        self.sorts[name.name] = self.sort(definition, cx)

    def declare_variables(self, node: Node, stored: set[str], cx: Context) -> None:
        """A number that nothing is `stored` to is a constant, which may be left unknown."""
        written, shared_first = node.children[-2:]
        kind, words = self.sort(written, cx)
        for name, own_first in (each.children for each in children(node, "variable")):
            first = own_first or shared_first
            if name.name in stored and isinstance(written, syntax.Name) and written.name in _REAL:
                hint = "use a clock, or an int"
                raise cx.error(name, f"a {written.name} can only be a parameter", hint)
            if isinstance(kind, IntType) and first is None:
                first = syntax.Number(name.at, 0 if kind.low <= 0 <= kind.high else kind.low)
            named = NamedType(kind, is_const=kind == WIDE_INT and name.name not in stored)
            for store in declarations.declare(name, named, first, cx):
                if isinstance(store, Variable) and words:
                    self.words[store] = words


def declare_constant(node: Node, cx: Context) -> None:
    name, value = node.children
    declarations.declare(name, NamedType(WIDE_INT, is_const=True), value, cx)
