"""Telling a loop once: of four rounds or more, only the first and the last are kept."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from checker.model.expressions import Variable
from checker.model.results import Change
from nqc2ta.report import Row

LONGEST_LOOP = 40  # rows; a longer one is told in full
FEWEST_ROUNDS = 4


class Event(NamedTuple):
    """A row whose changes are not yet in words, and so can be added up."""

    row: Row
    changes: tuple[Change, ...] = ()


def without_repeats(events: Sequence[Event]) -> Iterator[Event]:
    keys = [(row.who, row.step, row.span and row.span.line) for row, _ in events]
    start = 0
    while start < len(events):
        length, rounds = _loop_at(keys, start)
        end = start + length * rounds
        yield from events[start : start + length]
        if rounds > 1:
            skipped = events[start + length : end - length]
            steps = "step comes" if length == 1 else f"{length} steps come"
            text = f"the last {steps} {rounds - 2} more times"
            summary = Row(skipped[0].row.time, "", text, skipped[-1].row.position)
            yield Event(summary, _net_changes(skipped))
            yield from events[end - length : end]
        start = end


def _loop_at(keys: Sequence[object], start: int) -> tuple[int, int]:
    """The length and rounds of the shortest loop worth summing up, or else (1, 1)."""
    for length in range(1, LONGEST_LOOP + 1):
        end = start + length
        while end < len(keys) and keys[end] == keys[end - length]:
            end += 1
        if (rounds := (end - start) // length) >= FEWEST_ROUNDS:
            return length, rounds
    return 1, 1


def _net_changes(events: Iterable[Event]) -> tuple[Change, ...]:
    net: dict[tuple[Variable, int], Change] = {}
    for change in (change for event in events for change in event.changes):
        cell = (change.variable, change.index)
        net[cell] = replace(net.get(cell, change), new=change.new)
    return tuple(change for change in net.values() if change.old != change.new)
