"""The contents of a lossy channel, as simple regular expressions.

A product such as `a? (b + c)*` stands for a set of words with all their subwords, since any
message may be lost. A sum of products is kept as one state for each.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from checker.model.network import Queue

_MOST_LAPS = 8  # within which the writing of a loop must be seen to outrun its reading


class Factor(NamedTuple):
    """At most one message, or if it `repeats`, any sequence of these."""

    messages: frozenset[int]
    repeats: bool

    def holds(self, other: "Factor") -> bool:
        return other.messages <= self.messages and (self.repeats or not other.repeats)


class Operation(NamedTuple):
    queue: int
    sends: bool
    message: int


Product = tuple[Factor, ...]
Contents = tuple[Product, ...]  # for each queue


def put(product: Product, message: int) -> Product:
    return _appended(product, Factor(frozenset({message}), repeats=False))


def _appended(product: Product, last: Factor) -> Product:
    """In normal form no factor is next to a star that holds it."""
    if product and product[-1].repeats and product[-1].holds(last):
        return product
    while product and last.repeats and last.holds(product[-1]):
        product = product[:-1]
    return (*product, last)


def get(product: Product, message: int) -> Product | None:
    """What may be left after the message is received, or None if it cannot be."""
    for position, factor in enumerate(product):
        if message in factor.messages:
            return product[position + (not factor.repeats) :]
    return None


def includes(outer: Product, inner: Product) -> bool:
    position = 0
    for factor in inner:
        while position < len(outer) and not outer[position].holds(factor):
            position += 1
        if position == len(outer):
            return False
        position += not outer[position].repeats
    return True


def all_included(outer: Contents, inner: Contents) -> bool:
    return all(map(includes, outer, inner))


def is_subword(short: Sequence[int], long: Iterable[int]) -> bool:
    letters = iter(long)
    return all(letter in letters for letter in short)


def after(contents: Contents, operations: Iterable[Operation]) -> Contents | None:
    products = list(contents)
    for queue, sends, message in operations:
        product = (put if sends else get)(products[queue], message)
        if product is None:
            return None
        products[queue] = product
    return tuple(products)


def after_repeating(contents: Contents, loop: Sequence[Operation]) -> Contents | None:
    """Contents that repeating the loop comes ever closer to, if it soon only adds to them.

    The cases are those of Abdulla, Bouajjani and Jonsson (CAV 1998).
    """
    for _ in range(2 + max(map(len, contents))):
        once = after(contents, loop)
        if once is None:
            return None
        if all_included(once, contents):
            return _limit(once, loop)
        contents = once
    return None


def _limit(contents: Contents, loop: Sequence[Operation]) -> Contents:
    limits = []
    for queue, product in enumerate(contents):
        read, written = (
            [each.message for each in loop if each.queue == queue and each.sends == sends]
            for sends in (False, True)
        )
        star = Factor(frozenset(written), repeats=True)
        if not written:
            limits.append(product)
        elif not read or (product and product[0].holds(Factor(frozenset(read), repeats=True))):
            limits.append(_appended(product, star))  # the reading never gets past the first factor
        elif any(
            is_subword(read * (n + 1), written * n)
            for n in range(1, min(len(written), _MOST_LAPS) + 1)
        ):
            limits.append((star,))  # it gets past all that was there, but falls ever further behind
        else:
            limits.append(product)
    return tuple(limits)


def expression(products: Iterable[Product], queue: Queue) -> str:
    """The sum of those that no other includes."""
    kept: list[Product] = []
    for product in products:
        if not any(includes(other, product) for other in kept):
            kept = [*(other for other in kept if not includes(product, other)), product]
    texts = (" ".join(_factor(each, queue) for each in product) for product in kept)
    return " + ".join(sorted(texts)) or "empty"


def _factor(factor: Factor, queue: Queue) -> str:
    names = " + ".join(queue.messages[message] for message in sorted(factor.messages))
    return (f"({names})" if len(factor.messages) > 1 else names) + "?*"[factor.repeats]
