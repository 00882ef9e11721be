"""Decides whole boxes of values with the fast engine, where a symbolic search would not do.

If the goal cannot be reached with every bound at its most lenient over a box, it can nowhere in
the box. If it can with every bound at its least lenient, it can everywhere. Any other box is
halved. For an unknown that is only a lower or only an upper bound, this is a bisection, and exact.
"""

import heapq
import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from checker.model.expressions import TRUE
from checker.model.queries import Form
from checker.model.ranges import interval
from checker.model.walk import state_variables
from checker.parametric.allowance import Allowance
from checker.parametric.formulas import NEVER, Formula, all_of, any_of
from checker.parametric.instances import ENDLESS, Question, asking_for
from checker.parametric.unknowns import Unknowns, declared
from checker.source import InputError

Box = tuple[tuple[int, int], ...]
_LARGEST = 1 << 20  # no box starts beyond this


class Boxes:
    def __init__(
        self,
        question: Question,
        unknowns: Unknowns,
        allowance: Allowance,
        share: float,
    ) -> None:
        """One check may take this `share` of the time that is left."""
        self.reached: Formula = NEVER
        self.unreached: Formula = NEVER
        self.obstacle = f"values above {_LARGEST:,} were not tried"
        self._question, self._unknowns = question, unknowns.symbols
        self._space, self._allowance, self._share = unknowns.space, allowance, share
        self._rigid = question.rigid(self._unknowns)
        self._bounds = [
            bound
            for bound in question.bounds_in(self._unknowns)
            if state_variables([bound]) - self._rigid
        ]
        self._declared = list(map(declared, self._unknowns))
        self._answers: dict[object, bool | None] = {}
        self._is_proper = cache(self._try_model)
        self._waiting = [((False, 0.0), self._around(unknowns.assumed))]

    @property
    def finished(self) -> bool:
        return not self._waiting

    def advance(self, undecided: Formula) -> None:
        """Decides or halves one box, if it has any of the `undecided` values."""
        box = heapq.heappop(self._waiting)[1]
        if not self._space.is_empty(all_of((undecided, self._formula(box)))) and not self._decide(
            box
        ):
            # Edges of the answer come first, and of those the nearest to the model as written.
            dull = self._is_reached_at_corners(box)
            for half in self._halves(box):
                heapq.heappush(self._waiting, ((dull, self._remoteness(half)), half))

    def _around(self, region: Formula) -> Box:
        space = self._space
        return tuple(
            (
                space.least(each, region, 0),
                -space.least(-each, region, -_LARGEST)
                if space.includes(_LARGEST - each, region)
                else ENDLESS,
            )
            for each in self._unknowns.values()
        )

    def _formula(self, box: Box) -> Formula:
        pairs = list(zip(self._unknowns.values(), box, strict=True))
        tops = (high - each for each, (_, high) in pairs if high < ENDLESS)
        return all_of((*(each - low for each, (low, _) in pairs), *tops))

    def _decide(self, box: Box) -> bool:
        """Whether there is no more to learn about the box."""
        if self._reaches(box, lenient=True) is False:
            passes = {self._is_proper(corner) for corner in self._corners(box)}
            if passes == {True}:
                self.unreached = any_of((self.unreached, self._formula(box)))
            return len(passes) == 1
        if self._reaches(box, lenient=False):
            self.reached = any_of((self.reached, self._formula(box)))
            return True
        return False

    def _is_reached_at_corners(self, box: Box) -> bool:
        points = (tuple((value, value) for value in corner) for corner in self._corners(box))
        return all(high < ENDLESS for _, high in box) and all(
            self._reaches(point, lenient=True) for point in points
        )

    def _corners(self, box: Box) -> set[tuple[int, ...]]:
        return set(itertools.product(*((low, min(high, max(low, _LARGEST))) for low, high in box)))

    def _halves(self, box: Box) -> Iterator[Box]:
        """They share their border, and so the check made there."""
        widths = [high - low for low, high in box]
        stiff = [n for n, each in enumerate(self._unknowns) if each in self._rigid and widths[n]]
        axis = max(stiff or range(len(box)), key=widths.__getitem__)
        low, high = box[axis]
        middle = (low + high) // 2 if high < ENDLESS else max(2 * low, 1, self._declared[axis])
        parts = [(low, middle), (middle, high)] if high - low > 1 else [(low, low), (high, high)]
        if low < high and low < _LARGEST:
            yield from ((*box[:axis], part, *box[axis + 1 :]) for part in parts)

    def _remoteness(self, box: Box) -> float:
        pairs = zip(box, self._declared, strict=True)
        distance = sum(max(low - value, value - high, 0) for (low, high), value in pairs)
        return distance / (1 + max(min(high - low, low + 1) for low, high in box))

    def _reaches(self, box: Box, lenient: bool) -> bool | None:
        ranges = dict(zip(self._unknowns, box, strict=True))
        if any(ranges[each][0] != ranges[each][1] for each in self._rigid):
            return None
        values = {each: ranges[each][0] for each in self._rigid}
        limits = {bound: interval(bound, ranges)[lenient] for bound in self._bounds}
        key = *values.values(), *limits.values()
        if key not in self._answers:
            instance = self._question.with_bounds(limits).at(values)
            self._answers[key] = self._ask(replace(instance, world=()))
        return self._answers[key]

    def _try_model(self, corner: tuple[int, ...]) -> bool:
        """Whether the engine takes the model at all, as it does not if a world can stop time."""
        question = self._question.at(dict(zip(self._unknowns, corner, strict=True)))
        return bool(self._ask(replace(question, query=asking_for(TRUE, question.query))))

    def _ask(self, question: Question) -> bool | None:
        try:
            result = self._allowance.check(question, self._share)
        except InputError as failure:
            self.obstacle = failure.diagnostics[0].message
            return None
        if result.triggered is False:
            return False
        if result.satisfied is None:
            self.obstacle = result.reason or self.obstacle
            return None
        return result.satisfied == (question.query.form is Form.POSSIBLY)
