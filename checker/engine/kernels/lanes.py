"""Eight numbers at a time, for rows that are too short for the compiler to vectorise.

`load` gives *lanes*: eight neighbouring elements as 64-bit integers. They work with the operators
below and with `min`, `max` and `where`, lane by lane, and a plain integer counts as eight of it. So
one kernel serves for single numbers and for lanes. LLVM picks the machine's own instructions.

Lanes may reach past the end of a row, so every buffer has room for `LANES` more elements.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils
from numba.core.typing import templates

from checker.engine.kernels.views import WORD, ViewType, locate, make_view

LANES = 8
BLOCK_BYTES = 32
Lanes = Any  # for annotations


def padded(length: int) -> int:
    return (length + LANES - 1) & -LANES


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.vector = ir.VectorType(ir.IntType(bits), LANES)
        super().__init__(f"lanes{bits}")


_NUMBERS, _TRUTHS = _LanesType(64), _LanesType(1)
extending.register_model(_LanesType)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, kind.vector)
)


def _spread(context: Any, builder: Any, kind: Any, _: Any, value: Any) -> Any:
    first = _NUMBERS.vector(None)
    first = builder.insert_element(first, context.cast(builder, value, kind, types.int64), WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


def _truth_spread(_: Any, builder: Any, __: Any, ___: Any, value: Any) -> Any:
    return builder.select(value, _TRUTHS.vector([1] * LANES), _TRUTHS.vector(None))


imputils.lower_cast(types.Integer, _NUMBERS)(_spread)
imputils.lower_cast(types.Boolean, _TRUTHS)(_truth_spread)


def _define(function: Any, emit: Callable[..., Any], result: _LanesType | None = None) -> None:
    class Typing(templates.AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: Any, _: Any) -> Any:
            kind = next((each for each in args if isinstance(each, _LanesType)), None)
            return kind and (result or kind)(kind, kind)

    templates.infer_global(function)(Typing)
    imputils.lower_builtin(function, _LanesType, _LanesType)(
        lambda _, builder, __, args: emit(builder, *args)
    )


def _compare(test: str) -> Callable[..., Any]:
    return lambda builder, first, second: builder.icmp_signed(test, first, second)


def _pick(test: str) -> Callable[..., Any]:
    return lambda builder, *pair: builder.select(builder.icmp_signed(test, *pair), *pair)


_define(operator.add, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.mul, ir.IRBuilder.mul)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.eq, _compare("=="), _TRUTHS)
_define(operator.gt, _compare(">"), _TRUTHS)
_define(operator.ge, _compare(">="), _TRUTHS)
_define(min, _pick("<"))
_define(max, _pick(">"))


def _vector_at(context: Any, builder: Any, kinds: Any, args: Any, count: int) -> tuple[Any, Any]:
    kind = ir.VectorType(context.get_data_type(kinds[0].dtype), count)
    address, _ = locate(context, builder, kinds, args, checked=False)
    if context.enable_boundscheck:
        view = context.make_array(kinds[0])(context, builder, args[0])
        offset = builder.sub(*(builder.ptrtoint(each, WORD) for each in (address, view.data)))
        margin = LANES if kinds[0].ndim == 2 else 0  # at each end of a `square`
        first = builder.add(builder.sdiv(offset, view.itemsize), WORD(margin))
        starts = builder.add(view.nitems, WORD(2 * margin - count + 1))
        cgutils.do_boundscheck(context, builder, first, starts)
    return builder.bitcast(address, kind.as_pointer()), kind


def _reduced(builder: Any, how: str, vector: Any) -> Any:
    element = vector.type.element
    name = f"llvm.vector.reduce.{how}.v{vector.type.count}{element}"
    kind = ir.FunctionType(element, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [vector])


def _load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, _ = _vector_at(context, builder, signature.args, args, LANES)
        return builder.sext(builder.load(address, align=1), _NUMBERS.vector)

    return _NUMBERS(array, index), generate


def _put(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, kind = _vector_at(context, builder, signature.args, args, LANES)
        builder.store(builder.trunc(args[2], kind), address, align=1)

    return types.void(array, index, _NUMBERS), generate


def _where(_: Any, *given: Any) -> Any:
    plain = not any(isinstance(each, _LanesType) for each in given)
    truth, number = (types.boolean, types.int64) if plain else (_TRUTHS, _NUMBERS)
    return number(truth, number, number), lambda _, builder, __, args: builder.select(*args)


def _exceeds(_: Any, array: Any, other: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        count, kinds = BLOCK_BYTES * 8 // array.dtype.bitwidth, (array, types.int64)
        starts = (_vector_at(context, builder, kinds, (each, args[2]), count) for each in args[:2])
        blocks = (builder.load(address, align=1) for address, _ in starts)
        return _reduced(builder, "or", builder.icmp_signed(">", *blocks))

    return types.boolean(array, other, types.int64), generate


def _square(_: Any, buffer: Any, size: Any) -> Any:
    kind = ViewType(buffer.dtype, 2)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        flat = context.make_array(buffer)(context, builder, args[0])
        shape = [args[1], builder.and_(builder.add(args[1], WORD(LANES - 1)), WORD(-LANES))]
        if context.enable_boundscheck:
            last = builder.add(builder.mul(*shape), WORD(2 * LANES - 1))
            cgutils.do_boundscheck(context, builder, last, flat.nitems)
        return make_view(context, builder, kind, builder.gep(flat.data, [WORD(LANES)]), shape)

    return kind(buffer, types.int64), generate


def _reduction(how: str) -> Any:
    def typed(_: Any, lanes: Any) -> Any:
        return types.int64(_NUMBERS), lambda _, builder, __, args: _reduced(builder, how, args[0])

    return extending.intrinsic(typed)


square: Any = extending.intrinsic(_square)
"""`square(buffer, size)` views a flat array as a matrix whose rows are `padded`. It leaves room for
lanes that start before its first element."""

load: Any = extending.intrinsic(_load)
"""`load(array, index)`, where the index may be a pair."""

put: Any = extending.intrinsic(_put)
"""`put(array, index, lanes)` stores them, cut to the array's type."""

where: Any = extending.intrinsic(lambda c, test, then, otherwise: _where(c, test, then, otherwise))
"""`where(test, then, otherwise)`."""

spread: Any = extending.intrinsic(lambda _, n: (_NUMBERS(_NUMBERS), lambda *call: call[-1][0]))
"""`spread(number)` has the number in every lane."""

least, total = _reduction("smin"), _reduction("add")

exceeds: Any = extending.intrinsic(_exceeds)
"""`exceeds(array, other, index)`: whether some element of the block that starts there is greater
than the other's."""
