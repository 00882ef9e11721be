"""Sets of points, as formulas. An atom is a term, and says that the term is at least 0."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from checker.parametric import terms
from checker.parametric.terms import Term


class Junction(NamedTuple):
    needs_all: bool
    parts: tuple[Formula, ...]


Formula = Term | Junction
ALWAYS, NEVER = 0, -1


def all_of(parts: Iterable[Formula]) -> Formula:
    return _junction(True, parts)


def any_of(parts: Iterable[Formula]) -> Formula:
    return _junction(False, parts)


def _junction(needs_all: bool, parts: Iterable[Formula]) -> Formula:
    kept: dict[Formula, None] = {}
    for part in parts:
        if isinstance(part, Junction):
            kept.update(dict.fromkeys(part.parts if part.needs_all == needs_all else (part,)))
        elif not terms.is_constant(part):
            kept[part] = None
        elif (part >= 0) != needs_all:
            return NEVER if needs_all else ALWAYS
    if not kept:
        return ALWAYS if needs_all else NEVER
    return Junction(needs_all, tuple(kept)) if len(kept) > 1 else next(iter(kept))


def opposite(formula: Formula) -> Formula:
    if isinstance(formula, Junction):
        return Junction(not formula.needs_all, tuple(map(opposite, formula.parts)))
    return -formula - 1


def without(formula: Formula, *others: Formula) -> Formula:
    return all_of((formula, *map(opposite, others)))


def equal(left: Term, right: Term) -> Formula:
    return all_of((left - right, right - left))


def atoms(formula: Formula) -> Iterator[Term]:
    if isinstance(formula, Junction):
        for part in formula.parts:
            yield from atoms(part)
    elif not terms.is_constant(formula):
        yield formula


def substituted(formula: Formula, replacements: Mapping[Term, Term]) -> Formula:
    if isinstance(formula, Junction):
        parts = (substituted(part, replacements) for part in formula.parts)
        return _junction(formula.needs_all, parts)
    return terms.substituted(formula, replacements)
