"""Arrays as kernels see them.

A view is an array whose indices are never negative. Numba would test each one for that, which
costs about as much as the access itself.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils
from numba.np import arrayobj

WORD = ir.IntType(64)


class ViewType(types.Array):  # type: ignore[misc]
    def __init__(self, dtype: Any, ndim: int) -> None:
        super().__init__(dtype, ndim, "C", name=f"view({dtype}, {ndim})")

    def copy(self, dtype: Any = None, ndim: int | None = None, **_: Any) -> "ViewType":
        return ViewType(dtype or self.dtype, ndim or self.ndim)


extending.register_model(ViewType)(extending.models.ArrayModel)


def make_view(context: Any, builder: Any, kind: ViewType, data: Any, shape: list[Any]) -> Any:
    view = context.make_array(kind)(context, builder)
    itemsize = WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    strides = [builder.mul(itemsize, length) for length in shape[1:]] + [itemsize]
    data = builder.bitcast(data, view.data.type)
    context.populate_array(
        view, data=data, shape=shape, strides=strides, itemsize=itemsize, meminfo=None
    )
    return view._getvalue()


def locate(
    context: Any, builder: Any, kinds: Any, args: Any, checked: bool = True
) -> tuple[Any, list[Any]]:
    """The address of `args[0][args[1]]`, and the shape of what lies there."""
    view = context.make_array(kinds[0])(context, builder, args[0])
    shape = cgutils.unpack_tuple(builder, view.shape)
    if isinstance(kinds[1], types.BaseTuple):
        given = list(zip(cgutils.unpack_tuple(builder, args[1]), kinds[1], strict=True))
    else:
        given = [(args[1], kinds[1])]
    indices = [context.cast(builder, index, kind, types.int64) for index, kind in given]
    indices += [WORD(0)] * (len(shape) - len(given))
    checked = checked and context.enable_boundscheck
    address = cgutils.get_item_pointer(context, builder, kinds[0], view, indices, False, checked)
    return address, shape[len(given) :]


def _get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address, shape = locate(context, builder, signature.args, args)
    if shape:
        return make_view(context, builder, signature.return_type, address, shape)
    return arrayobj.load_item(context, builder, signature.args[0], address)


def _set(context: Any, builder: Any, signature: Any, args: Any) -> None:
    kind, _, given = signature.args
    value = context.cast(builder, args[2], given, kind.dtype)
    address, _ = locate(context, builder, signature.args, args)
    arrayobj.store_item(context, builder, kind, value, address)


for _index in (types.Integer, types.BaseTuple):
    imputils.lower_builtin(operator.getitem, ViewType, _index)(_get)
    imputils.lower_builtin(operator.setitem, ViewType, _index, types.Any)(_set)


def _entries(_: Any, array: Any, row: Any, dtype: Any) -> Any:
    kind = ViewType(dtype.instance_type, 1)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = context.make_array(array)(context, builder, args[0])
        rows, stride = (builder.extract_value(each, 0) for each in (whole.shape, whole.strides))
        size = builder.mul(builder.sub(rows, args[1]), stride)
        length = builder.udiv(size, WORD(kind.dtype.bitwidth // 8))
        address, _ = locate(context, builder, signature.args, args)
        return make_view(context, builder, kind, address, [length])

    return kind(array, types.int64, dtype), generate


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(locate(context, builder, signature.args, args)[0], pointer)
        kind = ir.FunctionType(ir.VoidType(), [pointer, *[flag] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, flag(0), flag(3), flag(1)])

    pointer, flag = cgutils.voidptr_t, cgutils.int32_t
    return types.void(array, types.int64), generate


entries: Any = extending.intrinsic(_entries)
"""`entries(array, row, np.int8)` views the bytes from a row on as a flat array of that type."""

prefetch: Any = extending.intrinsic(_prefetch)
"""`prefetch(array, index)` starts to bring an element into the cache."""
