"""A trace retold in the user's terms, with what repeats told once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from checker.model.expressions import Assign, Variable
from checker.model.network import Edge
from checker.model.results import Change, Ending, Step, Trace
from checker.model.walk import walk
from checker.source import Span
from nqc2ta.extract import Actor, Extraction
from nqc2ta.report import Row, Story

LONGEST_LOOP = 40  # rows; a longer one is told in full
ENDINGS = {
    Ending.REACHED: "the end of this run",
    Ending.LOOPS: "the loop starts over, and repeats for ever",
    Ending.WAITS: "nothing more happens, for ever",
    Ending.STUCK: "nothing can move, and time cannot pass",
}


@dataclass(frozen=True)
class _Event:
    """A row whose changes can still be added up."""

    time: Fraction
    who: str
    step: str
    span: Span | None = None
    changes: tuple[Change, ...] = ()
    until: Fraction | None = None

    @property
    def key(self) -> tuple[str, str, int]:
        return self.who, "" if self.until else self.step, self.span.line if self.span else 0


def retell(trace: Trace, model: Extraction) -> Story:
    events = _without_repeats(list(_events(trace, model)))
    return tuple(
        Row(e.time, e.who, e.step, e.span, tuple(filter(None, map(model.tell, e.changes))), e.until)
        for e in events
    )


def _events(trace: Trace, model: Extraction) -> Iterator[_Event]:
    wait = trace.waiting_since
    for number, step in enumerate(trace.steps):
        if wait is not None and wait < step.time:
            yield _Event(wait, "", "the wait starts")
            wait = None
        if number == trace.loop_start:
            yield _Event(step.time, "", "a loop starts")
        yield from _idling(step, model) if step.idle_steps else _moves(step, model)
    if wait is not None:
        yield _Event(wait, "", "the wait starts")
    yield _Event(trace.end_time, "", ENDINGS[trace.ending])


def _moves(step: Step, model: Extraction) -> Iterator[_Event]:
    """A row for each party to a transition, with the changes that are its own."""
    edges = [edge for _, edge in step.edges]
    told = [change for change in step.changes if model.tell(change)]
    authors = [next((e for e in edges[::-1] if c.variable in _assigned(e)), edges[0]) for c in told]
    for process, edge in step.edges:
        role = model.role(process, edge)
        changes = tuple(c for c, author in zip(told, authors, strict=True) if author is edge)
        if changes or role.notable:
            span = None if role.actor is Actor.DEVICE else edge.span
            text = _statement(edge.span) if role.actor is Actor.TASK else ""
            yield _Event(
                step.time, role.who, "  ".join(filter(None, (text, role.action))), span, changes
            )


def _idling(step: Step, model: Extraction) -> Iterator[_Event]:
    spans: dict[str, list[Span]] = {}
    for process, edge in step.edges:
        role = model.role(process, edge)
        if role.actor is not Actor.DEVICE:
            spans.setdefault(role.who, []).append(edge.span)
    for who, visited in spans.items():
        first = min(visited, key=lambda span: span.line)
        yield _Event(step.time, who, _statement(first), first, until=step.until)


@cache
def _assigned(edge: Edge) -> frozenset[Variable]:
    nodes = walk(*edge.updates, into_calls=True)
    return frozenset(node.target.variable for node in nodes if isinstance(node, Assign))


def _statement(span: Span) -> str:
    end = span.end_column - 1 if span.end_line == span.line else None
    return " ".join(span.source.line(span.line)[span.column - 1 : end].split())


def _without_repeats(events: Sequence[_Event]) -> Iterator[_Event]:
    """Of a loop that runs four times or more, only the first and last rounds are told."""
    keys = [event.key for event in events]
    start = 0
    while start < len(events):
        length, rounds = _loop_at(keys, start)
        end = start + length * rounds
        yield from events[start : start + length]
        if rounds > 1:
            skipped = events[start + length : end - length]
            steps = "step comes" if length == 1 else f"{length} steps come"
            until = skipped[-1].until or skipped[-1].time
            text = f"the last {steps} {rounds - 2} more times"
            yield _Event(skipped[0].time, "", text, None, _net_changes(skipped), until)
            yield from events[end - length : end]
        start = end


def _loop_at(keys: Sequence[object], start: int) -> tuple[int, int]:
    """The length and rounds of the shortest loop worth summing up, or else (1, 1)."""
    for length in range(1, LONGEST_LOOP + 1):
        end = start + length
        while end < len(keys) and keys[end] == keys[end - length]:
            end += 1
        if (rounds := (end - start) // length) >= 4:
            return length, rounds
    return 1, 1


def _net_changes(events: Iterable[_Event]) -> tuple[Change, ...]:
    net: dict[tuple[Variable, int], Change] = {}
    for change in (change for event in events for change in event.changes):
        cell = (change.variable, change.index)
        net[cell] = replace(net.get(cell, change), new=change.new)
    return tuple(change for change in net.values() if change.old != change.new)
