"""Linear terms over whole-numbered symbols.

A term is a Python int, read in base 2**64 with signed digits: the lowest digit is the constant,
and each higher one is the coefficient of a symbol. So a number is its own term, and `+`, `-` and
multiplication by a number are those of int. Only this module takes a term apart.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

Term = int
Point = Mapping[Term, int]  # a value for each symbol; one that is left out is 0

_BITS = 64
_HALF = 1 << (_BITS - 1)
_LARGEST_DIGIT = 1 << 48  # leaves room for the sums in a zone


@dataclass(frozen=True)
class Unknown:
    """A parameter of the model."""

    number: int


@dataclass(frozen=True)
class Turns:
    """How often an accelerated loop has been run."""

    number: int


@dataclass(frozen=True)
class Slot:
    """A placeholder for a counter's value or a zone's bound."""

    number: int


@dataclass(frozen=True)
class Quotient:
    """Rounded down. The divisor is positive."""

    dividend: Term
    divisor: int


Meaning = Unknown | Turns | Slot | Quotient
_meanings: dict[Term, Meaning] = {}


@cache
def symbol(meant: Meaning) -> Term:
    term = 1 << _BITS * (len(_meanings) + 1)
    _meanings[term] = meant
    return term


def meaning(of: Term) -> Meaning:
    return _meanings[of]


def is_constant(term: Term) -> bool:
    return -_HALF <= term < _HALF


def constant(term: Term) -> int:
    return ((term + _HALF) & (2 * _HALF - 1)) - _HALF


@lru_cache(maxsize=1 << 16)
def coefficients(term: Term) -> tuple[tuple[Term, int], ...]:
    """Each symbol that occurs, with its coefficient."""
    found, place = [], 1
    while term := (term - constant(term)) >> _BITS:
        place <<= _BITS
        if digit := constant(term):
            found.append((place, digit))
    return tuple(found)


def fits(term: Term, factor: int = 1) -> bool:
    """Whether the term may be multiplied by `factor`, and still be reckoned with."""
    digits = (constant(term), *(digit for _, digit in coefficients(term)))
    return all(abs(digit * factor) < _LARGEST_DIGIT for digit in digits)


def quotient(dividend: Term, divisor: int) -> Term:
    if all(digit % divisor == 0 for _, digit in coefficients(dividend)):
        return dividend // divisor
    whole = constant(dividend) // divisor
    return whole + symbol(Quotient(dividend - whole * divisor, divisor))


def reduced(term: Term) -> Term:
    """The term with the smallest coefficients that is at least 0 at the same points."""
    return term // (math.gcd(*(digit for _, digit in coefficients(term))) or 1)


def symbols(term: Term) -> Iterator[Term]:
    """Those inside quotients, instead of the quotients."""
    for each, _ in coefficients(term):
        meant = _meanings[each]
        yield from symbols(meant.dividend) if isinstance(meant, Quotient) else (each,)


def turns_in(*terms: Term) -> set[Term]:
    return {each for term in terms for each in symbols(term) if isinstance(_meanings[each], Turns)}


def substituted(term: Term, replacements: Mapping[Term, Term]) -> Term:
    total = constant(term)
    for each, digit in coefficients(term):
        meant = _meanings[each]
        if isinstance(meant, Quotient):
            total += digit * quotient(substituted(meant.dividend, replacements), meant.divisor)
        else:
            total += digit * replacements.get(each, each)
    return total


def value_at(term: Term, point: Point) -> int:
    total = constant(term)
    for each, digit in coefficients(term):
        if each in point:
            total += digit * point[each]
        elif isinstance(meant := _meanings[each], Quotient):
            total += digit * (value_at(meant.dividend, point) // meant.divisor)
    return total
