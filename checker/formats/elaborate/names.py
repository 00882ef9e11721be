"""Finding what a name means: to the model, to the host, or to the language itself."""

from collections.abc import Iterable

from checker.formats.elaborate.context import Context, Located
from checker.formats.elaborate.values import (
    BOOL,
    ArrayType,
    ChannelType,
    Choices,
    ClockType,
    Instance,
    IntType,
    NamedType,
    Number,
    Place,
    Stored,
    StructType,
    Type,
)
from checker.formats.host import Meaning, Refusal
from checker.formats.language import syntax
from checker.formats.limits import INT32_MAX, INT32_MIN
from checker.model.build import OPPOSITE
from checker.model.expressions import (
    FALSE,
    TRUE,
    At,
    Binary,
    Clock,
    ClockBound,
    Const,
    Deadlock,
    Expr,
    Ref,
    Unary,
    Variable,
)
from checker.model.network import Channel
from checker.model.walk import has_clocks
from checker.source import InputError, suggest

_SIZED = {
    "int8": (-128, 127),
    "uint8": (0, 255),
    "int16": (-32768, 32767),
    "uint16": (0, 65535),
    "int32": (INT32_MIN, INT32_MAX),
}
FLOATING_POINT = """double fabs fmod fma fmax fmin fdim exp exp2 expm1 ln log log10 log2 log1p pow
sqrt cbrt hypot sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc tgamma
lgamma ceil floor trunc round fint ldexp ilogb logb nextafter copysign fpclassify isfinite isinf
isnan isnormal signbit isunordered random random_arcsine random_beta random_gamma random_normal
random_poisson random_tri random_weibull"""

BUILT_IN: dict[str, object] = {
    "true": Number(TRUE, is_bool=True),
    "false": Number(FALSE, is_bool=True),
    "bool": NamedType(BOOL),
    "clock": NamedType(ClockType()),
    "chan": NamedType(ChannelType(broadcast=False, urgent=False)),
    "void": NamedType(None),
    "string": Refusal("strings are not supported"),
    "deadlock": Refusal("'deadlock' can be used only in a query"),
    **{f"{name}_t": NamedType(IntType(*bounds)) for name, bounds in _SIZED.items()},
    **{f"{name.upper()}_MIN": Number(Const(low)) for name, (low, _) in _SIZED.items() if low},
    **{f"{name.upper()}_MAX": Number(Const(high)) for name, (_, high) in _SIZED.items()},
    **{
        name: Refusal(f"'{name}' belongs to statistical models, which are not supported")
        for name in FLOATING_POINT.split()
    },
    **{
        name: Refusal(f"UPPAAL's language has no '{name}'")
        for name in ("break", "continue", "switch")
    },
}


def look_up(name: syntax.Name, cx: Context) -> object:
    found = spelt(name, name.name, cx)
    if found is None and name.name == "deadlock" and cx.assembly.in_query:
        return Number(Deadlock(), is_bool=True, timed=True)
    found = BUILT_IN.get(name.name) if found is None else found
    if found is None:
        raise unknown(name, name.name, cx)
    if isinstance(found, Refusal):
        raise cx.error(name, found.message, found.hint)
    return found


def spelt(node: Located, spelling: str, cx: Context) -> object | None:
    """What a whole spelling such as `x`, `OUT_A.fwd` or `Timer(1)` means, if anything.

    In a model its own names hide the host's. In a query neither may hide the other, but the
    variable of a quantifier hides both.
    """
    assembly = cx.assembly
    own = next((scope[spelling] for scope in cx.scope.maps if spelling in scope), None)
    if spelling not in assembly.host.names:
        return own
    root, _, member = spelling.partition("(")[0].partition(".")
    if any(root in scope for scope in cx.scope.maps[: -1 if assembly.in_query else None]):
        return own
    if own is not None or member in members(cx.scope.get(root)):
        raise cx.error(
            node,
            f"'{spelling}' is ambiguous: both the program and its world have that name",
            "rename one of them",
        )
    meaning = assembly.host.names[spelling]
    if isinstance(meaning, Refusal):
        raise cx.error(node, meaning.message, meaning.hint)
    if spelling not in assembly.used:
        assembly.used[spelling] = cx.text.span(node.at)
    if isinstance(meaning, Stored):
        assembly.hosted[meaning] = spelling
    return value_of(meaning, writable=spelling in assembly.host.writable)


def value_of(meaning: Meaning, writable: bool) -> Place | Number | Choices:
    assert not isinstance(meaning, Refusal)
    if isinstance(meaning, tuple):
        return Choices(meaning)
    if not isinstance(meaning, Stored):
        return number_of(meaning)
    kind: Type
    match meaning:
        case Variable():
            kind = IntType(meaning.low, meaning.high, meaning.is_bool)
        case Clock():
            kind = ClockType()
        case Channel():
            kind = ChannelType(meaning.broadcast, meaning.urgent)
    for size in reversed(meaning.shape):
        kind = ArrayType(kind, size)
    return Place(kind, (meaning,), writable=writable)


def number_of(expr: Expr) -> Number:
    match expr:
        case Binary(op):
            is_bool = op in OPPOSITE or op in ("&&", "||")
        case Ref(variable):
            is_bool = variable.is_bool
        case _:
            is_bool = isinstance(expr, At | ClockBound) or (
                isinstance(expr, Unary) and expr.op == "!"
            )
    return Number(expr, is_bool, has_clocks(expr))


def members(value: object) -> Iterable[str]:
    if isinstance(value, Instance):
        return value.members
    if isinstance(value, Place) and isinstance(value.type, StructType):
        return [name for name, _ in value.type.fields]
    return ()


def unknown(node: Located, spelling: str, cx: Context) -> InputError:
    known = [*cx.scope, *cx.assembly.host.names]
    dotted = known + [
        f"{name}.{member}" for name, value in cx.scope.items() for member in members(value)
    ]
    related = [
        f"'{name}'"
        for name in dotted
        if name.endswith(f".{spelling}") or name.startswith((f"{spelling}.", f"{spelling}("))
    ]
    if related:
        hint: str | None = f"did you mean {' or '.join(related[:4])}?"
    else:
        plain = [*known, "true", "false", "bool", "clock", "chan", "int", "deadlock"]
        hint = suggest(spelling, dotted if "." in spelling else plain)
    return cx.error(node, f"'{spelling}' is not declared", hint)
