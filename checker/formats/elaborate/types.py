"""From the syntax of a type to the type."""

import math
from collections.abc import Callable

from checker.formats.elaborate.context import Context, Located
from checker.formats.elaborate.names import look_up
from checker.formats.elaborate.values import (
    INT,
    WIDE_INT,
    ArrayType,
    ChannelType,
    IntType,
    NamedType,
    StructType,
    Type,
    describe,
    is_data,
    leaves,
)
from checker.formats.language import syntax
from checker.formats.limits import MAX_ELEMENTS, MAX_NESTING

_MAX_FIELDS = 10_000


class Types:
    """Types hold expressions and quantifiers hold types, so `constant` is handed in."""

    def __init__(self, cx: Context, constant: Callable[[syntax.Expression, Context], int]) -> None:
        self._cx = cx
        self._constant = constant

    def named(self, node: syntax.Type) -> NamedType:
        cx, prefixes = self._cx, node.prefixes
        kind, is_const, is_meta = self._base(node.base)
        is_const, is_meta = is_const or "const" in prefixes, is_meta or "meta" in prefixes
        if (is_const or is_meta) and not (kind is not None and is_data(kind)):
            raise cx.error(node, "only integers and booleans can be 'const' or 'meta'")
        if is_const and kind == INT:
            kind = WIDE_INT
        if prefixes & {"urgent", "broadcast"}:
            if not isinstance(kind, ChannelType):
                raise cx.error(node, "only a channel can be 'urgent' or 'broadcast'")
            kind = ChannelType(
                kind.broadcast or "broadcast" in prefixes, kind.urgent or "urgent" in prefixes
            )
        return NamedType(kind, is_const, is_meta)

    def range(self, node: syntax.Type) -> IntType:
        return self._ranged(self.named(node).type, node)

    def declared(self, base: NamedType, declarator: syntax.Declarator) -> Type:
        cx, name, kind = self._cx, declarator.name, base.type
        if kind is None:
            raise cx.error(name, f"'{name.name}' cannot be void")
        if len(declarator.dimensions) + _depth(kind) > MAX_NESTING:
            raise cx.error(name, f"the type is nested more than {MAX_NESTING} levels deep")
        for dimension in reversed(declarator.dimensions):
            first, size = self._dimension(dimension)
            kind = ArrayType(kind, size, first)
        if sum(math.prod(leaf.shape) for leaf in leaves(kind)) > MAX_ELEMENTS:
            raise cx.error(name, f"'{name.name}' has more than {MAX_ELEMENTS:,} elements")
        return kind

    def _base(
        self, node: syntax.Name | syntax.Integers | syntax.ScalarSet | syntax.Struct
    ) -> NamedType:
        cx = self._cx
        match node:
            case syntax.Name():
                found = look_up(node, cx)
                if not isinstance(found, NamedType):
                    raise cx.error(node, f"'{node.name}' is {describe(found)}, not a type")
                return found
            case syntax.Integers(_, bounds):
                if bounds is None:
                    return NamedType(INT)
                low, high = (self._constant(bound, cx) for bound in bounds)
            case syntax.ScalarSet(_, size):
                low, high = 0, self._constant(size, cx) - 1
            case syntax.Struct():
                return NamedType(self._struct(node))
        if low > high:
            raise cx.error(node, f"the range {low}..{high} is empty")
        return NamedType(IntType(low, high))

    def _struct(self, node: syntax.Struct) -> StructType:
        cx = self._cx
        cx.descend(node)
        fields: dict[str, Type] = {}
        count = 0
        for group in node.fields:
            base = self.named(group.type)
            for declarator in group.declarators:
                name = declarator.name
                if name.name in fields:
                    raise cx.error(name, f"the struct already has a field '{name.name}'")
                if declarator.initializer or base.is_const or base.is_meta:
                    raise cx.error(name, "a field cannot be 'const' or 'meta', or have a value")
                fields[name.name] = self.declared(base, declarator)
                count += sum(1 for _ in leaves(fields[name.name]))
                if count > _MAX_FIELDS:
                    raise cx.error(name, f"the struct has more than {_MAX_FIELDS:,} fields")
        cx.assembly.depth -= 1
        return StructType(tuple(fields.items()))

    def _dimension(
        self, node: syntax.Expression | syntax.Integers | syntax.ScalarSet
    ) -> tuple[int, int]:
        """The first index, and the size."""
        cx = self._cx
        if isinstance(node, syntax.Integers | syntax.ScalarSet) or (
            isinstance(node, syntax.Name) and isinstance(look_up(node, cx), NamedType)
        ):
            indices = self._ranged(self._base(node).type, node)
            return indices.low, indices.high - indices.low + 1
        size = self._constant(node, cx)
        if size < 1:
            raise cx.error(node, f"an array cannot have {size} elements")
        return 0, size

    def _ranged(self, kind: Type | None, node: Located) -> IntType:
        if not isinstance(kind, IntType) or not kind.ranged:
            raise self._cx.error(node, "a range, such as int[0,3], or a scalar set is needed here")
        return kind


def _depth(kind: Type) -> int:
    if isinstance(kind, ArrayType):
        return 1 + _depth(kind.element)
    if isinstance(kind, StructType):
        return 1 + max(_depth(field) for _, field in kind.fields)
    return 0
