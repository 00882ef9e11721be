"""Sets of 16-bit numbers, kept as a few intervals, and what an instruction makes of them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from checker.model.expressions import Const, Expr, Variable
from checker.model.ranges import Interval, interval
from nqc2ta.extract.arithmetic import ARITHMETIC, WORD
from nqc2ta.extract.terms import Term, op
from nqc2ta.rcx.opcodes import Opcode

MAX_PIECES = 8
# The operations whose true result may not fit.
TRUE_RESULT = {Opcode.ADD: "+", Opcode.SUBTRACT: "-", Opcode.MULTIPLY: "*"}
_WRAPPING = {(Opcode.DIVIDE, -1), (Opcode.DECREMENT_AND_JUMP, 1)}
_LEAST, _GREATEST = WORD[0], WORD[-1]


@dataclass(frozen=True, slots=True)
class Numbers:
    """The pieces ascend, and none touches the next."""

    pieces: tuple[Interval, ...] = ()

    @staticmethod
    def of(*pieces: Interval) -> Numbers:
        """Where there are too many pieces, the narrowest gaps are filled."""
        kept: list[Interval] = []
        for low, high in sorted(pieces):
            if low > high:
                continue
            if kept and low <= kept[-1][1] + 1:
                kept[-1] = kept[-1][0], max(high, kept[-1][1])
            else:
                kept.append((low, high))
        while len(kept) > MAX_PIECES:
            gap = min(range(1, len(kept)), key=lambda n: kept[n][0] - kept[n - 1][1])
            kept[gap - 1 : gap + 1] = [(kept[gap - 1][0], kept[gap][1])]
        return Numbers(tuple(kept))

    @staticmethod
    def exactly(value: int) -> Numbers:
        return Numbers(((value, value),))

    @staticmethod
    def among(*ranges: range) -> Numbers:
        return Numbers.of(*((each.start, each.stop - 1) for each in ranges))

    @property
    def low(self) -> int:
        return self.pieces[0][0]

    @property
    def high(self) -> int:
        return self.pieces[-1][1]

    @property
    def only(self) -> int | None:
        return self.low if self and self.low == self.high else None

    def __bool__(self) -> bool:
        return bool(self.pieces)

    def __iter__(self) -> Iterator[int]:
        return (value for low, high in self.pieces for value in range(low, high + 1))

    def __contains__(self, value: int) -> bool:
        return any(low <= value <= high for low, high in self.pieces)

    def __or__(self, other: Numbers) -> Numbers:
        return self if not other or self == other else Numbers.of(*self.pieces, *other.pieces)

    def __and__(self, other: Numbers) -> Numbers:
        pairs = product(self.pieces, other.pieces)
        return Numbers.of(*((max(a[0], b[0]), min(a[1], b[1])) for a, b in pairs))

    def lies_in(self, values: range) -> bool:
        return not self or (self.low in values and self.high in values)

    def satisfying(self, symbol: str, others: Numbers) -> Numbers:
        """Those for which `value symbol other` holds with one of the others."""
        if not others:
            return NONE
        match symbol:
            case "==":
                return self & others
            case "!=" if others.only is None:
                return self
        below = _LEAST, others.high - (symbol != "<=")
        above = others.low + (symbol != ">="), _GREATEST
        return self & Numbers.of(*{"<": [below], ">": [above], "!": [below, above]}[symbol[0]])

    def widened(self, grown: Numbers, stops: Collection[int]) -> Numbers:
        """One interval around `grown`, whose ends, where they moved, go on to the next stop."""
        low, high = grown.low, grown.high
        if low < self.low:
            low = max((stop for stop in stops if _LEAST <= stop <= low), default=_LEAST)
        if high > self.high:
            high = min((stop for stop in stops if high <= stop <= _GREATEST), default=_GREATEST)
        return Numbers(((low, high),))


NONE = Numbers()
ZERO = Numbers.exactly(0)
ANY = Numbers.among(WORD)
_SIGNS = (Numbers.of((_LEAST, -1)), ZERO, Numbers.of((1, _GREATEST)))


def union(parts: Iterable[Numbers]) -> Numbers:
    return Numbers.of(*(piece for part in parts for piece in part.pieces))


def overflows(opcode: Opcode, old: Term, value: Term) -> Expr:
    return op(op(old, TRUE_RESULT[opcode], value), "!=", ARITHMETIC[opcode](old, value))


@lru_cache(maxsize=4096)
def computed(opcode: Opcode, olds: Numbers, values: Numbers) -> tuple[Numbers, bool]:
    """All that the instruction may store, and whether it may overflow.

    While the operand keeps its sign, all but the bitwise operations are extreme at the corners.
    """
    if opcode is Opcode.SET_VARIABLE:
        return values, False
    pieces = []
    for old, value in product(olds.pieces, (p for sign in _SIGNS for p in (values & sign).pieces)):
        corners = set(product(old, value))
        if opcode in (Opcode.AND, Opcode.OR) and len(corners) > 1:
            pieces.append(bounded(ARITHMETIC[opcode](_ranging(old), _ranging(value))))
            continue
        results = [_value(ARITHMETIC[opcode](*corner)) for corner in corners]
        if opcode in TRUE_RESULT and any(_value(overflows(opcode, *each)) for each in corners):
            is_single = olds.only is not None and values.only is not None
            return Numbers.exactly(results[0]) if is_single else ANY, True
        # Dividing or counting down the least number is the one other way to wrap.
        wraps = old[0] == _LEAST and (opcode, value[1]) in _WRAPPING
        pieces.append((_LEAST, _GREATEST) if wraps else (min(results), max(results)))
    return Numbers.of(*pieces), False


def remainders(dividends: Numbers, divisors: Numbers) -> Numbers:
    """Of nqc's `%`, which leaves the dividend if the divisor is 0."""
    if dividends.only is not None and divisors.only:
        return Numbers.exactly(_value(op(dividends.low, "%", divisors.low)))
    hulls = (_ranging((each.low, each.high)) for each in (dividends, divisors))
    return Numbers.of(bounded(op(next(hulls), "%", next(hulls)))) | (
        dividends if 0 in divisors else NONE
    )


def bounded(formula: Expr) -> Interval:
    low, high = interval(formula, {})
    return max(low, _LEAST), min(high, _GREATEST)


def _ranging(piece: Interval) -> Variable:
    return Variable("operand", *piece)


def _value(folded: Expr) -> int:
    assert isinstance(folded, Const)
    return folded.value
