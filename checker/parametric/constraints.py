"""Convex constraints on the symbols, and computations that split them into cases.

Code that works with terms reads as if they were numbers: it asks `constraint.holds(a - b)`. If
the constraint leaves that open, `cases` runs the code again, once for each answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from checker.parametric import terms
from checker.parametric.formulas import Formula, all_of, opposite
from checker.parametric.space import Space
from checker.parametric.terms import Term, is_constant

T = TypeVar("T")
_MOST_SPLITS = 64  # in a row: a loop or a product over an unbounded term would split for ever


class Undecided(Exception):
    """The run cannot be followed any further. The message says why."""


class Split(Exception):
    """The question has one answer under the first of two atoms, and another under the second."""


class Constraint:
    """A conjunction of atoms that has a point, and none of which follows from the others."""

    def __init__(
        self, space: Space, atoms: frozenset[Term], family: dict[frozenset[Term], Constraint]
    ) -> None:
        self.space = space
        self.atoms = atoms
        self.formula = all_of(sorted(atoms))
        self._family = family  # equal constraints are one object, and share what they have learnt
        self._entailed: dict[Formula, bool] = dict.fromkeys(atoms, True)
        self._narrowed: dict[Term, Constraint | None] = {}

    @classmethod
    def free(cls, space: Space) -> Constraint:
        return cls(space, frozenset(), {})

    def entails(self, formula: Formula) -> bool:
        if isinstance(formula, int) and is_constant(formula):
            return formula >= 0
        known = self._entailed.get(formula)
        if known is None:
            plain = terms.reduced(formula) if isinstance(formula, int) else formula
            known = self._entailed.get(plain) or self.space.includes(plain, self.formula)
            self._entailed[formula] = self._entailed[plain] = known
        return known

    def holds(self, atom: Term) -> bool:
        """Whether the term is at least 0."""
        if self.entails(atom):
            return True
        if self.entails(opposite(atom)):
            return False
        raise Split(atom, opposite(atom))

    def meets(self, other: Constraint) -> bool:
        """Whether all atoms of the other hold."""
        return self.narrowed(other.atoms) is not None and all(map(self.holds, other.atoms))

    def is_less(self, left: Term, right: Term) -> bool:
        """For taking a minimum, which splits three ways: less, equal and greater. Where the two are
        equal either will do, so that case is joined to the others and splits nothing itself."""
        if self.entails(left - right):
            return False
        if self.entails(right - left):
            return True
        raise Split(left - right, right - left)

    def pinned(self, term: Term) -> int:
        """The term as a number, with a case for each value."""
        if is_constant(term):
            return term
        point = self.space.example(self.formula)
        assert point is not None
        value = terms.value_at(term, point)
        self.holds(term - value)
        self.holds(value - term)
        return value

    def narrowed(self, atoms: Iterable[Term]) -> Constraint | None:
        """None if no point is left."""
        current: Constraint | None = self
        for atom in atoms:
            if current is None:
                break
            if atom not in current._narrowed:
                current._narrowed[atom] = current._with(terms.reduced(atom))
            current = current._narrowed[atom]
        return current

    def _with(self, atom: Term) -> Constraint | None:
        if self.entails(atom):
            return self
        if self.entails(opposite(atom)):
            return None
        kept = {*self.atoms, atom}
        for old in sorted(self.atoms):
            if is_constant(old - atom) or self.space.includes(old, all_of(sorted(kept - {old}))):
                kept.remove(old)
        key = frozenset(kept)
        if key not in self._family:
            self._family[key] = Constraint(self.space, key, self._family)
        narrower = self._family[key]
        narrower._entailed.update((known, True) for known, so in self._entailed.items() if so)
        return narrower


def cases(
    constraint: Constraint, compute: Callable[[Constraint], T], depth: int = 0
) -> list[tuple[Constraint, T | Undecided]]:
    """Constraints that together make up the given one, each with what is computed under it."""
    try:
        return [(constraint, compute(constraint))]
    except Undecided as reason:
        return [(constraint, reason)]
    except Split as split:
        halves = [constraint.narrowed((atom,)) for atom in split.args]
    if depth == _MOST_SPLITS:
        return [(constraint, Undecided("this step is not linear in the unknowns"))]
    found = [case for half in halves if half for case in cases(half, compute, depth + 1)]
    alike = all(result == found[0][1] for _, result in found)
    return [(constraint, found[0][1])] if alike else found
