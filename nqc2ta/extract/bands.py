"""How finely a value must be known: the bands within which no comparison tells values apart."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from checker.model.expressions import Binary, Const, Ref, Unary
from checker.model.walk import Node, walk

MIRRORED = {"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<"}


@dataclass(frozen=True)
class Bands:
    """A band begins at each of the `cuts`. With `exact`, every value is a band of its own."""

    cuts: frozenset[int] = frozenset()
    exact: bool = False

    def __or__(self, other: "Bands") -> "Bands":
        return EXACT if self.exact or other.exact else Bands(self.cuts | other.cuts)

    def starts(self, values: range) -> list[int]:
        """The least value of each band, among these values."""
        if self.exact:
            return list(values)
        return [values[0], *sorted(cut for cut in self.cuts if cut in values[1:])]

    def representatives(self, values: range) -> range | list[int]:
        """One of these values for each band: the nearest to 0, as the least surprising."""
        if self.exact:
            return values
        edges = pairwise([*self.starts(values), values.stop])
        return [min(max(0, start), stop - 1) for start, stop in edges]


EXACT = Bands(exact=True)
ONE_BAND = Bands()
TRUTH = Bands(frozenset({0, 1}))


def cut_at(*cuts: int) -> Bands:
    return Bands(frozenset(cuts))


def joined(parts: Iterable[Bands | None]) -> Bands:
    result = ONE_BAND
    for part in parts:
        result |= part or ONE_BAND
    return result


def compared(symbol: str, others: Iterable[int] | None) -> Bands:
    """The bands of `value symbol other`, where None stands for too many others to list."""
    if others is None:
        return EXACT
    offsets = {"<": (0,), ">=": (0,), "<=": (1,), ">": (1,)}.get(symbol, (0, 1))
    return cut_at(*(other + offset for other in others for offset in offsets))


def mentioned(roots: Sequence[Node], watched: Container[Node]) -> dict[Node, Bands]:
    """The bands in which the roots, taken as truth values or statements, tell apart each of the
    watched expressions that they mention."""
    mentions: Counter[Node] = Counter()
    comparisons = [(root, TRUTH) for root in roots]
    for node in walk(*roots, into_calls=True):
        if isinstance(node, Ref | Binary) and node in watched:
            mentions[node] += 1
        comparisons.extend(_compared_operands(node))
    found = dict.fromkeys(mentions, ONE_BAND)
    for operand, bands in comparisons:
        if isinstance(operand, Ref | Binary) and operand in found:
            mentions[operand] -= 1
            found[operand] |= bands
    return {each: EXACT if mentions[each] else bands for each, bands in found.items()}


def _compared_operands(node: Node) -> list[tuple[Node, Bands]]:
    match node:
        case Binary(symbol, value, Const(other)) if symbol in MIRRORED:
            return [(value, compared(symbol, [other]))]
        case Binary(symbol, Const(other), value) if symbol in MIRRORED:
            return [(value, compared(MIRRORED[symbol], [other]))]
        case Binary("&&" | "||", left, right):
            return [(left, TRUTH), (right, TRUTH)]
        case Unary("!", value):
            return [(value, TRUTH)]
    return []
