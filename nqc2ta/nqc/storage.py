"""Gives variables and temporaries the slots that nqc gives them.

Tasks take their own slots from the top and subs from the bottom, and then shared ones. A shared
slot that one routine has touched is never given to another, since they may run at the same time.
"""

from collections.abc import Iterable
from enum import Enum, auto

from checker.source import InputError, Span, error
from nqc2ta.rcx.opcodes import GLOBAL_SLOTS, Target


class Owner(Enum):
    PROGRAM = auto()
    TASK = auto()
    SUB = auto()
    SHARED_SUB = auto()  # called by several tasks, so it cannot keep anything in shared slots


class Storage:
    """The slots as one routine sees them, or as the globals do."""

    def __init__(self, target: Target, owner: Owner, unavailable: Iterable[int]) -> None:
        self.touched: set[int] = set()
        self._owner = owner
        self._end = GLOBAL_SLOTS + target.local_slots
        self._busy = set(unavailable)
        self._temporaries: set[int] = set()

    def allocate(self, span: Span, what: str, count: int = 1, may_be_local: bool = True) -> int:
        for first in self._candidates(count, may_be_local):
            slots = range(first, first + count)
            if self._busy.isdisjoint(slots):
                self._busy.update(slots)
                self.touched.update(slots)
                return first
        raise self._exhausted(span, what)

    def temporary(self, span: Span, may_be_local: bool = True) -> int:
        slot = self.allocate(span, "a temporary value", may_be_local=may_be_local)
        self._temporaries.add(slot)
        return slot

    def is_temporary(self, slot: int) -> bool:
        return slot in self._temporaries

    def are_free(self, slots: Iterable[int]) -> bool:
        return self._busy.isdisjoint(slots)

    def release(self, slot: int) -> None:
        self._busy.discard(slot)
        self._temporaries.discard(slot)

    def _candidates(self, count: int, may_be_local: bool) -> list[int]:
        own = list(range(GLOBAL_SLOTS, self._end - count + 1)) if may_be_local else []
        shared = list(range(GLOBAL_SLOTS - count + 1))
        return {
            Owner.PROGRAM: shared,
            Owner.TASK: own[::-1] + shared,
            Owner.SUB: own + shared,
            Owner.SHARED_SUB: own,
        }[self._owner]

    def _exhausted(self, span: Span, what: str) -> InputError:
        own = self._end - GLOBAL_SLOTS
        hint = f"the brick has {GLOBAL_SLOTS} shared variables, and {own} more for each task"
        if self._owner is Owner.SHARED_SUB:
            hint += "; a sub that several tasks call cannot use the shared ones"
        return error(span, f"no variable is left for {what}", hint)
