"""Answers questions about sets of points, and spares the decision procedure where it can.

Every point that it has ever given is kept, and each atom has a bit mask of those that satisfy it.
That a set is not empty can therefore mostly be read off the masks, and that it is empty is
remembered. Without symbols it is never asked, and need not be installed.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from checker.extras import require
from checker.parametric import terms
from checker.parametric.formulas import NEVER, Formula, Junction, all_of, atoms, without
from checker.parametric.terms import Point, Term

if TYPE_CHECKING:
    from checker.parametric.decision import Decider


class Space:
    def __init__(self) -> None:
        self._points: list[Point] = [{}]
        self._masks: dict[Term, tuple[int, int]] = {}  # with the number of points looked at
        self._empty: set[Formula] = {NEVER}

    @cached_property
    def _decider(self) -> Decider:
        require("z3", extra="parametric")
        from checker.parametric.decision import Decider

        return Decider()

    def mask(self, formula: Formula) -> int:
        if isinstance(formula, Junction):
            mask = -1 if formula.needs_all else 0
            for part in formula.parts:
                mask = mask & self.mask(part) if formula.needs_all else mask | self.mask(part)
            return mask
        mask, seen = self._masks.get(formula, (0, 0))
        if seen < len(self._points):
            for number in range(seen, len(self._points)):
                mask |= (terms.value_at(formula, self._points[number]) >= 0) << number
            self._masks[formula] = mask, len(self._points)
        return mask

    def example(self, formula: Formula) -> Point | None:
        """A point of the set, if there is one."""
        if mask := self.mask(formula):
            return self._points[(mask & -mask).bit_length() - 1]
        if formula in self._empty or not any(atoms(formula)):
            return None
        point = self._decider.example(formula)
        if point is None:
            self._empty.add(formula)
        else:
            self._points.append(point)
        return point

    def is_empty(self, formula: Formula) -> bool:
        return self.example(formula) is None

    def includes(self, outer: Formula, inner: Formula) -> bool:
        return self.is_empty(without(inner, outer))

    def without_turns(self, formula: Formula) -> Formula:
        """Where the formula holds for some numbers of turns."""
        hidden = terms.turns_in(*atoms(formula))
        return self._decider.eliminate(formula, hidden) if hidden else formula

    def least(self, term: Term, formula: Formula, floor: int) -> int:
        """The least value of a term in a set that is not empty, and where it is `floor` or more."""
        point = self.example(formula)
        assert point is not None
        best = terms.value_at(term, point)
        while floor < best:
            middle = (floor + best) // 2
            point = self.example(all_of((formula, middle - term)))
            floor, best = (
                (middle + 1, best) if point is None else (floor, terms.value_at(term, point))
            )
        return best
