"""Bundles of arrays and integers that kernels receive as one pointer.

A tuple of arrays would be copied at every call, and a jitclass cannot be cached. A `Struct` is a
table of 64-bit slots: one per integer, and the address and shape of each array. Python may replace
an array between calls, which is how storage grows.
"""

from typing import Any, ClassVar

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import imputils
from numba.core.typing import templates
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
_SLOT = ir.IntType(64)


class _Field:
    def __init__(self, dtype: DTypeLike | None = None, dimensions: int = 0) -> None:
        self.dtype = None if dtype is None else np.dtype(dtype)
        self.dimensions = dimensions
        self.slot = 0

    def __get__(self, owner: "Struct", _: type) -> Any:
        return int(owner.slots[self.slot]) if self.dtype is None else owner.arrays[self.slot]

    def __set__(self, owner: "Struct", value: Any) -> None:
        if self.dtype is None:
            owner.slots[self.slot] = value
            return
        held = owner.arrays[self.slot] = np.ascontiguousarray(value, self.dtype)
        owner.slots[self.slot] = held.ctypes.data
        owner.slots[self.slot + 1 : self.slot + 1 + self.dimensions] = held.shape

    def numba_type(self) -> Any:
        if self.dtype is None:
            return types.int64
        return types.Array(numba.from_dtype(self.dtype), self.dimensions, "C")


def integer() -> Any:
    return _Field()


def array(dtype: DTypeLike, dimensions: int = 1) -> Any:
    return _Field(dtype, dimensions)


def record(names: str, **other_types: DTypeLike) -> np.dtype[Any]:
    """A record type whose fields are 32-bit integers unless said otherwise."""
    fields = [*other_types.items(), *((name, np.int32) for name in names.split())]
    return np.dtype(fields, align=True)


class Struct:
    """Subclasses declare fields with `integer()` and `array()`. They start as 0 and empty."""

    _fields: ClassVar[dict[str, _Field]]
    _size: ClassVar[int]
    _numba_type_: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        cls._fields = {n: field for n, field in vars(cls).items() if isinstance(field, _Field)}
        cls._size = 0
        for field in cls._fields.values():
            field.slot = cls._size
            cls._size += 1 + field.dimensions
        layout = {name: (field.slot, field.numba_type()) for name, field in cls._fields.items()}
        cls._numba_type_ = _StructType(cls.__name__, layout)

    def __init__(self) -> None:
        self.slots = np.zeros(self._size, np.int64)
        self.address = self.slots.ctypes.data
        self.arrays: dict[int, Array] = {}
        for name, field in self._fields.items():
            if field.dtype is not None:
                setattr(self, name, np.zeros((0,) * field.dimensions, field.dtype))

    @property
    def bytes_held(self) -> int:
        return sum(held.nbytes for held in self.arrays.values())

    def enlarge(self, name: str, rows: int) -> None:
        """Gives an array at least this many rows, in place where the allocator can."""
        held = getattr(self, name)
        if len(held) < rows:
            held.resize((rows, *held.shape[1:]), refcheck=False)
            setattr(self, name, held)


class _StructType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, layout: dict[str, tuple[int, Any]]) -> None:
        self.layout = layout
        super().__init__(name)


extending.register_model(_StructType)(extending.models.OpaqueModel)


@templates.infer_getattr
class _FieldTypes(templates.AttributeTemplate):  # type: ignore[misc]
    key = _StructType

    def generic_resolve(self, struct: _StructType, name: str) -> Any:
        return struct.layout[name][1] if name in struct.layout else None


def _slot_address(builder: Any, pointer: Any, slot: int) -> Any:
    return builder.gep(builder.bitcast(pointer, _SLOT.as_pointer()), [_SLOT(slot)])


def _view(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any]) -> Any:
    view = context.make_array(kind)(context, builder)
    itemsize = _SLOT(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    strides = [builder.mul(itemsize, length) for length in shape[1:]] + [itemsize]
    data = builder.bitcast(data, view.data.type)
    context.populate_array(
        view, data=data, shape=shape, strides=strides, itemsize=itemsize, meminfo=None
    )
    return view._getvalue()


def _get(context: Any, builder: Any, struct: _StructType, pointer: Any, name: str) -> Any:
    slot, kind = struct.layout[name]
    if kind == types.int64:
        return builder.load(_slot_address(builder, pointer, slot))
    slots = builder.bitcast(pointer, _SLOT.as_pointer())
    data = builder.load(
        builder.bitcast(builder.gep(slots, [_SLOT(slot)]), pointer.type.as_pointer())
    )
    shape = [builder.load(builder.gep(slots, [_SLOT(slot + 1 + k)])) for k in range(kind.ndim)]
    for load in (data, *shape):  # arrays stay in place while a kernel runs
        load.set_metadata("invariant.load", builder.module.add_metadata([]))
    return _view(context, builder, kind, data, shape)


def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    struct, given = signature.args
    value = context.cast(builder, args[1], given, types.int64)
    builder.store(value, _slot_address(builder, args[0], struct.layout[name][0]))


def _unbox(_: _StructType, struct: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(struct, "address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return extending.NativeValue(pointer)


def _square(_: Any, buffer: Any, size: Any, start: Any = 0) -> Any:
    kind = types.Array(buffer.dtype, 2, "C")
    given = isinstance(start, types.Integer)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        data = context.make_array(buffer)(context, builder, args[0]).data
        data = builder.gep(data, [args[2]]) if given else data
        return _view(context, builder, kind, data, [args[1], args[1]])

    return kind(buffer, types.int64, types.int64 if given else types.Omitted(0)), generate


imputils.lower_getattr_generic(_StructType)(_get)
imputils.lower_setattr_generic(_StructType)(_set)
extending.unbox(_StructType)(_unbox)

square: Any = extending.intrinsic(_square)
"""`square(buffer, size, start=0)` views part of a flat array as a matrix, at no cost."""
