"""A trace as lanes: what each sensor, motor, task, process and variable does as the run goes on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from checker.model.network import Edge, Process
from checker.model.walk import state_variables
from nqc2ta.extract import Actor, Role, Signal
from nqc2ta.extract.extraction import Route
from nqc2ta.extract.tasks import STOPPED
from nqc2ta.report import Story
from nqc2ta.report.messages import flights_of

_RESTING_WORDS = ("off", "none", "false")


class Kind(IntEnum):
    SENSOR = 1
    MOTOR = 2
    TASK = 3
    MESSAGE = 4
    PROCESS = 5
    VARIABLE = 6


class Activity(IntEnum):
    RESTING = 0
    ASLEEP = 1
    ACTIVE = 2


class Mark(NamedTuple):
    """What a lane shows once `position` steps have been taken. A task's `text` is its line."""

    position: int
    text: str
    activity: Activity = Activity.ACTIVE
    detail: str = ""


@dataclass
class Lane:
    name: str
    kind: Kind
    is_binary: bool = False
    marks: list[Mark] = field(default_factory=list)
    brick: str = ""

    def add(self, mark: Mark) -> None:
        if self.marks and self.marks[-1].text == mark.text:
            last = self.marks[-1]
            self.marks[-1] = last._replace(activity=min(last.activity, mark.activity))
        else:
            self.marks.append(mark)


def lanes_of(story: Story) -> list[Lane]:
    """Those that change or that a property asks about, from the inputs to the variables. Those of
    one brick stay together."""
    lanes, owners = [*_signal_lanes(story), *_process_lanes(story)], ["", *story.model.bricks]
    for lane in lanes:
        lane.brick = story.model.owner(lane.name)
    lanes += _message_lanes(story)
    return sorted(lanes, key=lambda lane: (owners.index(lane.brick), lane.kind, lane.name))


def lane_name(route: Route) -> str:
    return f"{route.sender} > {route.listener}"


def times_of(story: Story) -> list[Fraction]:
    """By position."""
    return [Fraction(0), *(step.time for step in story.trace.steps)]


def _signal_lanes(story: Story) -> Iterator[Lane]:
    model = story.model
    signals = {v: teller for v, teller in model.tellers.items() if isinstance(teller, Signal)}
    values: defaultdict[tuple[Signal, int], list[tuple[int, int]]] = defaultdict(list)
    for position, step in enumerate(story.trace.steps, 1):
        for change in step.changes:
            if signal := signals.get(change.variable):
                history = values[signal, change.index]
                history += [(0, change.old)] * (not history) + [(position, change.new)]
    asked = state_variables(x for query in model.queries for x in (query.condition, query.reply))
    for variable in asked & signals.keys():
        if not variable.shape:
            values.setdefault((signals[variable], 0), [(0, sum(variable.initial))])
    aliases = {port: alias for alias, port in reversed(list(model.aliases.items()))}
    for (signal, index), history in values.items():
        variable, name = signal.variable, signal.name(index)
        is_binary = (variable.low, variable.high) == (0, 1) and not signal.words
        lane = Lane(aliases.get(name, name), _kind(name), is_binary)
        for position, value in history:
            word = signal.word(value)
            rests = word in _RESTING_WORDS or (is_binary and not value)
            lane.add(Mark(position, word, Activity.RESTING if rests else Activity.ACTIVE))
        yield lane


def _message_lanes(story: Story) -> Iterator[Lane]:
    for route, flights in groupby(flights_of(story), lambda flight: flight.route):
        marks = [Mark(0, "", Activity.RESTING)]
        for flight in flights:
            if marks[-1].position > flight.sent:  # the one before is yet to be taken in
                marks.pop()
            activity = Activity.ASLEEP if flight.is_lost else Activity.ACTIVE
            marks.append(Mark(flight.sent, f"{flight.value}{' lost' * flight.is_lost}", activity))
            marks += [Mark(flight.over, "", Activity.RESTING)] if flight.over else []
        brick = story.model.owner(route.sender)
        yield Lane(lane_name(route), Kind.MESSAGE, marks=marks, brick=brick)


def _kind(name: str) -> Kind:
    if re.search(r"\bSENSOR_\d|\bMessage\(", name):
        return Kind.SENSOR
    return Kind.MOTOR if re.search(r"\bOUT_[ABC]\b", name) else Kind.VARIABLE


def _process_lanes(story: Story) -> Iterator[Lane]:
    """The brick's devices and the ready-made parts show in their signals instead."""
    lanes: dict[Process, Lane] = {}
    for position, step in enumerate(story.trace.steps, 1):
        moves = defaultdict(list)
        for process, edge in step.edges:
            moves[process].append(edge)
        for process, edges in moves.items():
            role = edges[0].tag
            if not isinstance(role, Role):
                if len(process.locations) > 1:
                    first = Mark(0, process.locations[process.initial].name)
                    lane = lanes.setdefault(
                        process, Lane(process.name, Kind.PROCESS, marks=[first])
                    )
                    lane.add(Mark(position, process.locations[edges[-1].target].name))
            elif role.actor is Actor.TASK:
                first = Mark(0, "", Activity.RESTING)
                lane = lanes.setdefault(process, Lane(role.who, Kind.TASK, marks=[first]))
                lane.add(_task_mark(position, edges))
    yield from lanes.values()


def _task_mark(position: int, edges: Sequence[Edge]) -> Mark:
    """More than one edge is a loop in which the task idles."""
    if edges[-1].target == STOPPED:
        return Mark(position, "", Activity.RESTING)
    first, *others = sorted({edge.span.line for edge in edges})
    sleeps = all(isinstance(edge.tag, Role) and edge.tag.action == "sleeps" for edge in edges)
    return Mark(
        position,
        f"{first}-{others[-1]}" if others else str(first),
        Activity.ASLEEP if sleeps else Activity.ACTIVE,
        " ".join(edges[0].span.source.line(first).partition("//")[0].split())[:80],
    )
