"""Decides whole boxes of values with the fast engine, where a symbolic search would not do.

If the goal cannot be reached with every bound at its most lenient over a box, it can nowhere in
the box. If it can with every bound at its least lenient, it can everywhere. Any other box is
halved. For an unknown that is only a lower or only an upper bound, this is a bisection, and exact.

The work goes outwards from the values in the model, since checks far from them tend to be slow.
"""

import heapq
import itertools
import operator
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
_LARGEST = 1 << 19  # no box starts beyond this
_PATIENCE = 3  # times the slowest check that came to an answer
_NEAR = 4  # a box may be wider than its distance from the model by 1/_NEAR of the model's value


class Boxes:
    def __init__(
        self, question: Question, unknowns: Unknowns, allowance: Allowance, share: float
    ) -> None:
        """The first check may take this `share` of the time."""
        self.reached: Formula = NEVER
        self.unreached: Formula = NEVER
        self.obstacle = f"values above {_LARGEST:,} were not tried"
        self._question, self._unknowns = question, unknowns.symbols
        self._space, self._allowance = unknowns.space, allowance
        self._first_patience, self._slowest = share * allowance.seconds, 0.0
        self._rigid = question.rigid(self._unknowns)
        bounds = question.bounds_in(self._unknowns)
        self._bounds = [bound for bound in bounds if state_variables([bound]) - self._rigid]
        self._declared = list(map(declared, self._unknowns))
        # By the values of the rigid unknowns, and then by those of the bounds.
        self._answers: dict[tuple[int, ...], dict[tuple[int, ...], bool | None]] = {}
        self._is_proper = cache(self._try_model)
        first = tuple((value, value) for value in unknowns.nearest(unknowns.assumed).values())
        self._waiting = [((False, -1.0), first), ((False, 0.0), self._around(unknowns.assumed))]

    @property
    def finished(self) -> bool:
        return not self._waiting

    def advance(self, undecided: Formula) -> None:
        """Decides or halves one box, if it has any of the `undecided` values."""
        box = heapq.heappop(self._waiting)[1]
        if self._space.is_empty(all_of((undecided, self._formula(box)))):
            return
        may_ask = self._is_near(box)
        if self._decide(box, may_ask=False) or (may_ask and self._decide(box, may_ask=True)):
            return
        # Where every corner is alike there is probably no edge of the answer, so that can wait.
        points = (tuple(zip(corner, corner, strict=True)) for corner in _corners(box))
        dull = may_ask and all(self._reaches(point, True, _is_finite(box)) for point in points)
        for half in self._halves(box):
            remoteness = sum(self._distances(half)) / (1 + max(high - low for low, high in half))
            heapq.heappush(self._waiting, ((dull, remoteness), half))

    def _around(self, region: Formula) -> Box:
        space, box = self._space, []
        for each in self._unknowns.values():
            ends = space.includes(_LARGEST - each, region)
            high = -space.least(-each, region, -_LARGEST) if ends else ENDLESS
            box.append((space.least(each, region, 0), high))
        return tuple(box)

    def _formula(self, box: Box) -> Formula:
        pairs = list(zip(self._unknowns.values(), box, strict=True))
        tops = (high - each for each, (_, high) in pairs if high < ENDLESS)
        return all_of((*(each - low for each, (low, _) in pairs), *tops))

    def _distances(self, box: Box) -> list[int]:
        pairs = zip(box, self._declared, strict=True)
        return [max(low - value, value - high, 0) for (low, high), value in pairs]

    def _excesses(self, box: Box) -> list[int]:
        """By how much each side is too long to be worth a check."""
        excesses = []
        for each, (low, high), away in zip(self._unknowns, box, self._distances(box), strict=True):
            allowed = 0 if each in self._rigid else away + declared(each) // _NEAR + 1
            has_no_end = allowed and high == ENDLESS and away >= declared(each)
            excesses.append(0 if has_no_end else max(high - low - allowed, 0))
        return excesses

    def _is_near(self, box: Box) -> bool:
        return not any(self._excesses(box))

    def _halves(self, box: Box) -> Iterator[Box]:
        """They share their border, and so the check made there."""
        if not box:
            return
        widths = [min(high - low, 2 * low + 2) for low, high in box]
        axis = max(
            range(len(box)), key=list(zip(self._excesses(box), widths, strict=True)).__getitem__
        )
        (low, high), written = box[axis], self._declared[axis]
        middle = (low + high) // 2 if high < ENDLESS else max(2 * low, 1)
        middle = written if low < written < high else middle
        parts = [(low, middle), (middle, high)] if high - low > 1 else [(low, low), (high, high)]
        if low < min(high, _LARGEST):
            yield from ((*box[:axis], part, *box[axis + 1 :]) for part in parts)

    def _decide(self, box: Box, may_ask: bool) -> bool:
        """Whether there is no more to learn about the box."""
        if self._reaches(box, True, may_ask) is False:
            proper = {self._is_proper(corner) for corner in _corners(box)}
            if proper == {True}:
                self.unreached = any_of((self.unreached, self._formula(box)))
            return len(proper) == 1
        if self._reaches(box, False, may_ask):
            self.reached = any_of((self.reached, self._formula(box)))
            return True
        return False

    def _reaches(self, box: Box, lenient: bool, may_ask: bool) -> bool | None:
        ranges = dict(zip(self._unknowns, box, strict=True))
        if any(ranges[each][0] != ranges[each][1] for each in self._rigid):
            return None
        values = {each: ranges[each][0] for each in self._rigid}
        limits = tuple(interval(bound, ranges)[lenient] for bound in self._bounds)
        answers = self._answers.setdefault(tuple(values.values()), {})
        for earlier, answer in answers.items():
            carries_over = operator.ge if answer else operator.le
            if answer is not None and all(map(carries_over, limits, earlier)):
                return answer
        if may_ask and limits not in answers:
            instance = self._question.with_bounds(dict(zip(self._bounds, limits, strict=True)))
            answers[limits] = self._ask(replace(instance.at(values), world=()))
        return answers.get(limits)

    def _try_model(self, corner: tuple[int, ...]) -> bool:
        """Whether the engine takes the model at all, as it does not if a world can stop time."""
        question = self._question.at(dict(zip(self._unknowns, corner, strict=True)))
        return bool(self._ask(replace(question, query=asking_for(TRUE, question.query))))

    def _ask(self, question: Question) -> bool | None:
        """A check that takes far longer than the others is given up: its neighbours may tell."""
        self._allowance.warm_up()
        began = self._allowance.elapsed
        patience = _PATIENCE * self._slowest + 2 if self._slowest else self._first_patience
        try:
            result = self._allowance.check(question, patience)
        except InputError as failure:
            self.obstacle = failure.diagnostics[0].message
            return None
        if result.satisfied is None and result.triggered is not False:
            self.obstacle = "the engine could not decide them in the time that each check had"
            return None
        self._slowest = max(self._slowest, self._allowance.elapsed - began)
        return result.satisfied is (question.query.form is Form.POSSIBLY)


def _is_finite(box: Box) -> bool:
    return all(high < ENDLESS for _, high in box)


def _corners(box: Box) -> set[tuple[int, ...]]:
    return set(itertools.product(*((low, min(high, max(low, _LARGEST))) for low, high in box)))
