"""Parametric difference bound matrices.

Entry `[i][j]` bounds `clock i - clock j`, where clock 0 is always 0. The bound `< t` is the term
`2t`, `<= t` is `2t + 1`, and None is no bound, so a tighter bound is a smaller term. Under its
constraint a matrix is canonical and not empty, and every function here keeps it so.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from checker.parametric.constraints import Constraint
from checker.parametric.formulas import Formula, any_of
from checker.parametric.terms import Term

Matrix = list[list[Term | None]]
Zone = tuple[tuple[Term | None, ...], ...]
AT_MOST_ZERO = 1


class Difference(NamedTuple):
    left: int
    right: int
    bound: Term

    def negated(self) -> "Difference":
        return Difference(self.right, self.left, 1 - self.bound)


Guard = tuple[Difference, ...]
Limit = frozenset[Term | None]  # the values that a clock may yet be compared with; None is any


class Limits(NamedTuple):
    """For each clock, what it may be compared with from below and from above."""

    lower: Sequence[Limit]
    upper: Sequence[Limit]


def bound(value: Term, strict: bool) -> Term:
    return 2 * value + (not strict)


def value_of(limit: Term) -> Term:
    return limit >> 1


def is_strict(limit: Term) -> bool:
    return not limit & 1


def add(first: Term, second: Term) -> Term:
    return first + second - ((first | second) & 1)


def origin(size: int) -> Zone:
    return ((AT_MOST_ZERO,) * size,) * size


def thawed(zone: Zone | Matrix) -> Matrix:
    return [list(row) for row in zone]


def frozen(matrix: Matrix) -> Zone:
    return tuple(map(tuple, matrix))


def restrict(matrix: Matrix, guard: Iterable[Difference], case: Constraint) -> bool:
    """False if nothing is left, and the matrix is then of no use."""
    for left, right, limit in guard:
        onward = matrix[right]
        back = onward[left]
        if back is not None and not case.holds(add(back, limit) - AT_MOST_ZERO):
            return False
        if not _tightens(limit, matrix[left][right], case):
            continue
        for row in matrix:
            first = row[left]
            if first is None or not _tightens(via := add(first, limit), row[right], case):
                continue
            for column, last in enumerate(onward):
                if last is not None and _tightens(whole := add(via, last), row[column], case):
                    row[column] = whole
    return True


def _tightens(new: Term, old: Term | None, case: Constraint) -> bool:
    return old is None or case.is_less(new, old)


def subtract(matrices: list[Matrix], guard: Guard, case: Constraint) -> list[Matrix]:
    """The parts outside the guard. The matrices given are used up."""
    outside = []
    for matrix in matrices:
        for difference in guard:
            part = thawed(matrix)
            if restrict(part, (difference.negated(),), case):
                outside.append(part)
            if not restrict(matrix, (difference,), case):
                break
    return outside


def reset(matrix: Matrix, clock: int, value: Term) -> None:
    for other, row in enumerate(matrix):
        below, above = matrix[0][other], row[0]
        matrix[clock][other] = None if below is None else add(below, bound(value, False))
        row[clock] = None if above is None else add(above, bound(-value, False))
    matrix[clock][clock] = AT_MOST_ZERO


def delay(matrix: Matrix) -> None:
    for row in matrix[1:]:
        row[0] = None


def as_guard(matrix: Matrix, with_past: bool) -> Guard:
    return tuple(
        Difference(left, right, limit)
        for left, row in enumerate(matrix)
        for right, limit in enumerate(row)
        if limit is not None and left != right and (left or not with_past)
    )


def forget(matrix: Matrix, limits: Limits) -> None:
    """A clock that nothing waits for may as well be larger, and one with no deadline smaller."""
    for clock in range(1, len(matrix)):
        if not limits.lower[clock]:
            matrix[clock] = [None] * len(matrix)
        if not limits.upper[clock]:
            for row in matrix:
                row[clock] = None
        matrix[clock][clock] = AT_MOST_ZERO


def simulation(zone: Zone, by: Zone, limits: Limits) -> Iterator[Formula]:
    """Conditions that all hold just where `by` can do whatever `zone` can.

    This is the LU test of Herbreteau, Srivathsan and Walukiewicz, with terms for numbers.
    """
    for y, (row, other_row) in enumerate(zip(zone, by, strict=True)):
        for x, (mine, theirs) in enumerate(zip(row, other_row, strict=True)):
            if theirs is None or mine == theirs:
                continue
            floor = zone[0][x]
            excuses = [] if mine is None else [theirs - mine]
            for upper in limits.upper[x]:
                for lower in limits.lower[y]:
                    further = []
                    if floor is not None and upper is not None:
                        further.append(bound(-upper, True) - floor)
                    if floor is not None and lower is not None:
                        further.append(add(theirs, bound(-lower, True)) - floor)
                    yield any_of(excuses + further)
