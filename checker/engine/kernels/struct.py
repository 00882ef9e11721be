"""Bundles of arrays and integers that kernels receive as one pointer.

A tuple of arrays would be copied at every call, and a jitclass cannot be cached. A `Struct` is a
table of 64-bit slots: one per integer or inner struct, and the address and shape of each array.
Python may replace an array between calls, which is how storage grows.
"""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numba
import numpy as np
from numba import extending, types
from numba.core import imputils
from numba.core.typing import templates
from numpy.typing import DTypeLike, NDArray

from checker.engine.kernels.views import WORD, ViewType, make_view

Array = NDArray[Any]
_APART = 128  # bytes


def zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """An array with cache lines of its own, which no other thread's writes take away."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + 2 * _APART, np.uint8)
    return room[-room.ctypes.data % _APART :][:size].view(dtype).reshape(shape)


@dataclass
class _Field:
    kind: Any
    changes: bool = False  # while a kernel runs
    dtype: np.dtype[Any] | None = None
    inner: "type[Struct] | None" = None
    slot: int = 0

    def __get__(self, owner: "Struct", _: type) -> Any:
        return int(owner.slots[self.slot]) if self.kind == types.int64 else owner.held[self.slot]

    def __set__(self, owner: "Struct", value: Any) -> None:
        if self.dtype is not None:
            held = owner.held[self.slot] = np.ascontiguousarray(value, self.dtype)
            owner.slots[self.slot : self.slot + 1 + held.ndim] = (held.ctypes.data, *held.shape)
        elif self.inner:
            owner.held[self.slot], owner.slots[self.slot] = value, value.address
        else:
            owner.slots[self.slot] = value


def integer() -> Any:
    return _Field(types.int64, changes=True)


def setting() -> Any:
    """An integer that only Python changes."""
    return _Field(types.int64)


def array(dtype: DTypeLike, dimensions: int = 1) -> Any:
    kind = np.dtype(dtype)
    return _Field(ViewType(numba.from_dtype(kind), dimensions), dtype=kind)


def part(struct: "type[Struct]") -> Any:
    return _Field(struct._numba_type_, inner=struct)


def record(names: str, **other_types: DTypeLike) -> np.dtype[Any]:
    """A record type whose fields are 32-bit integers unless said otherwise."""
    fields = [*other_types.items(), *((name, np.int32) for name in names.split())]
    return np.dtype(fields, align=True)


class Struct:
    """Subclasses declare their fields with the functions above. They start as 0 and empty."""

    _fields: ClassVar[dict[str, _Field]]
    _size: ClassVar[int]
    _numba_type_: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        cls._fields = {n: field for n, field in vars(cls).items() if isinstance(field, _Field)}
        cls._size = 0
        for field in cls._fields.values():
            field.slot = cls._size
            cls._size += 1 + getattr(field.kind, "ndim", 0)
        layout = {name: (f.slot, f.kind, f.changes) for name, f in cls._fields.items()}
        cls._numba_type_ = _StructType(cls.__name__, layout)

    def __init__(self, **values: Any) -> None:
        self.slots = zeros((self._size,), np.int64)
        self.address = self.slots.ctypes.data
        self.held: dict[int, Any] = {}
        for name, field in self._fields.items():
            if name in values:
                setattr(self, name, values[name])
            elif field.dtype is not None:
                setattr(self, name, np.zeros((0,) * field.kind.ndim, field.dtype))
            elif field.inner:
                setattr(self, name, field.inner())

    def enlarge(self, name: str, rows: int) -> None:
        """Gives an array at least this many rows. The new ones take no memory until written."""
        held = getattr(self, name)
        if len(held) < rows:
            larger = zeros((rows, *held.shape[1:]), held.dtype)
            larger.reshape(-1).view(np.uint8)[: held.nbytes] = held.reshape(-1).view(np.uint8)
            setattr(self, name, larger)


class _StructType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, layout: dict[str, tuple[int, Any, bool]]) -> None:
        self.layout = layout
        super().__init__(name)


extending.register_model(_StructType)(extending.models.OpaqueModel)


@templates.infer_getattr
class _FieldTypes(templates.AttributeTemplate):  # type: ignore[misc]
    key = _StructType

    def generic_resolve(self, struct: _StructType, name: str) -> Any:
        return struct.layout[name][1] if name in struct.layout else None


def _slot_address(builder: Any, pointer: Any, slot: int, holding: Any = WORD) -> Any:
    address = builder.gep(builder.bitcast(pointer, WORD.as_pointer()), [WORD(slot)])
    return builder.bitcast(address, holding.as_pointer())


def _get(context: Any, builder: Any, struct: _StructType, pointer: Any, name: str) -> Any:
    slot, kind, changes = struct.layout[name]
    first = WORD if kind == types.int64 else pointer.type
    values = [
        builder.load(_slot_address(builder, pointer, slot + k, WORD if k else first))
        for k in range(1 + getattr(kind, "ndim", 0))
    ]
    for value in () if changes else values:
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return make_view(context, builder, kind, values[0], values[1:]) if values[1:] else values[0]


def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    struct, given = signature.args
    slot, _, changes = struct.layout[name]
    assert changes, name
    value = context.cast(builder, args[1], given, types.int64)
    builder.store(value, _slot_address(builder, args[0], slot))


def _unbox(_: _StructType, struct: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(struct, "address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return extending.NativeValue(pointer)


imputils.lower_getattr_generic(_StructType)(_get)
imputils.lower_setattr_generic(_StructType)(_set)
extending.unbox(_StructType)(_unbox)
