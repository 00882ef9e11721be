"""The network under construction: its names, automata, assumptions and choices."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

from checker.model.expressions import (
    FALSE,
    TRUE,
    Block,
    Clock,
    ClockRef,
    Expr,
    Function,
    Statement,
    Storage,
    Variable,
)
from checker.model.network import Channel, Edge, Location, Process, Sync, Urgency
from checker.model.reductions import Reduction
from checker.model.switches import Switches
from checker.source import Source, Span
from nqc2ta.extract.bands import EXACT, Bands
from nqc2ta.extract.extraction import Actor, Role, Teller
from nqc2ta.extract.firmware import Firmware
from nqc2ta.extract.signals import Signal
from nqc2ta.extract.terms import Term, all_of, any_of, choose, element, expr, no, op

FLAG = range(2)
CALM_LOW, CALM_HIGH = 1, 2  # inputs at rest: a free choice gives its least, or its greatest, value
MOST_LIKELY = 12


@dataclass(frozen=True)
class Effect:
    """A part of an edge. Parts add up, and at most one of them synchronises."""

    guard: Expr = TRUE
    updates: Block = ()
    sync: Sync | None = None
    selects: tuple[Variable, ...] = ()

    def __add__(self, other: Effect) -> Effect:
        assert not (self.sync and other.sync)
        return Effect(
            all_of(self.guard, other.guard),
            self.updates + other.updates,
            self.sync or other.sync,
            self.selects + other.selects,
        )


NOTHING = Effect()


def given(*conditions: Term) -> Effect:
    return Effect(all_of(*conditions))


def do(*updates: Statement) -> Effect:
    return Effect(updates=updates)


def send(channel: Channel) -> Effect:
    return Effect(sync=Sync(channel, sends=True))


def receive(channel: Channel) -> Effect:
    return Effect(sync=Sync(channel, sends=False))


class Reading(NamedTuple):
    """One way to get a value, with what the edge that uses it must do for that."""

    value: Expr
    effect: Effect = NOTHING


class LateStart(NamedTuple):
    """When Run is `pressed` on one of several bricks. With `most` below 0 it may never be."""

    least: int
    most: int
    pressed: Variable


class Automaton:
    """A process under construction. The first location is the initial one unless changed.

    Every edge has the `precondition` in its guard, unless it receives.
    """

    def __init__(self, name: str, actor: Actor, who: str, span: Span) -> None:
        self.name = name
        self.initial = 0
        self.precondition: Expr = TRUE
        self.actor, self._who, self._span = actor, who, span
        self._locations: list[Location] = []
        self._edges: list[Edge] = []

    def location(self, name: str, invariant: Expr = TRUE, span: Span | None = None) -> int:
        self._locations.append(Location(name, span or self._span, invariant))
        return len(self._locations) - 1

    def committed(self, name: str, span: Span | None = None) -> int:
        self._locations.append(Location(name, span or self._span, urgency=Urgency.COMMITTED))
        return len(self._locations) - 1

    def edge(
        self,
        source: int,
        target: int,
        effect: Effect,
        action: str = "",
        *,
        notable: bool = False,
        span: Span | None = None,
    ) -> None:
        if not effect.sync or effect.sync.sends:
            effect = Effect(self.precondition) + effect
        if effect.guard == FALSE:
            return
        role = Role(self.actor, self._who, notable, action)
        parts = (effect.guard, effect.updates, effect.sync, effect.selects)
        self._edges.append(Edge(source, target, span or self._span, *parts, None, action, role))

    def process(self) -> Process:
        return Process(self.name, tuple(self._locations), tuple(self._edges), self.initial)


class Blueprint:
    """Declarations need only be made: the network lists those that its edges turn out to use."""

    def __init__(
        self, firmware: Firmware, taken: Iterable[str], *, fresh: bool, reduce: bool
    ) -> None:
        self.firmware = firmware
        self.fresh = fresh
        self.reduce = reduce
        self.prefix = ""  # of names and labels, where there are several bricks
        self.span = Span(Source(f"<{firmware.name}>", ""), 1, 1, 1, 1)
        self.automata: list[Automaton] = []
        self.bystanders: Mapping[int, Expr] = {}  # with what holds while each is sliced away
        self.assumptions: list[str] = []
        self.tellers: dict[Variable, Teller] = {}
        self._taken = set(taken)
        self._suffixes: dict[str, count[int]] = {}
        self._tables: dict[tuple[int, ...], Variable] = {}
        self.free_inputs: list[Variable] = []  # that no switch keeps from changing
        self.landmarks: Sequence[int] = ()  # the values most worth trying for a wide choice
        self._coarsening: dict[Variable, Reduction] = {}
        self._likely: dict[Variable, tuple[int, ...]] = {}
        self._calm = self.variable("calm", range(CALM_HIGH + 1)) if reduce else None
        self.restless = no(self._calm or 0)
        self._loosening: dict[str, Expr] = {}
        self.pace = ClockRef(self.clock("slot_time"))
        self.start: LateStart | None = None
        self.loose = self.loosening("loose")

    def for_brick(self, prefix: str, firmware: Firmware, pace: ClockRef) -> Blueprint:
        """One that adds to the same network, but has assumptions of its own."""
        plan = copy(self)
        plan.prefix, plan.firmware, plan.pace = prefix, firmware, pace
        plan.assumptions = []
        return plan

    @property
    def switches(self) -> Switches:
        tasks = (a for a in self.automata if a.actor is Actor.TASK and a.precondition == TRUE)
        return Switches(
            self._coarsening,
            self._calm,
            self._likely,
            (*(a.name for a in tasks), *self.free_inputs),
        )

    def switch(self, name: str, reduction: Reduction) -> Expr:
        """A flag for a coarser network. Exports and --no-reduce never see one."""
        if not self.reduce:
            return FALSE
        flag = self.variable(name)
        self._coarsening[flag] = reduction
        return expr(flag)

    def loosening(self, name: str) -> Expr:
        """A switch that all bricks share."""
        if name not in self._loosening:
            self._loosening[name] = self.switch(name, Reduction.LOOSENING)
        return self._loosening[name]

    def sliced(self, tasks: Iterable[int]) -> Expr:
        """Holds while all of these are sliced away."""
        return all_of(*dict.fromkeys(self.bystanders.get(task, FALSE) for task in tasks))

    def qualified(self, name: str) -> str:
        return self.prefix + name.removeprefix(self.prefix)

    def name(self, wish: str) -> str:
        name = wish = self.qualified(wish)
        while name in self._taken:
            name = f"{wish}_{next(self._suffixes.setdefault(wish, count(2)))}"
        self._taken.add(name)
        return name

    def variable(self, name: str, values: range = FLAG, initial: int = 0) -> Variable:
        return Variable(self.name(name), values[0], values[-1], initial=(initial,))

    def local(self, name: str, values: range) -> Variable:
        return Variable(self.name(name), values[0], values[-1], storage=Storage.LOCAL)

    def clock(self, name: str) -> Clock:
        return Clock(self.name(name))

    def channel(self, name: str, *, broadcast: bool = False) -> Channel:
        return Channel(self.name(name), broadcast=broadcast)

    def function(
        self, name: str, parameters: Sequence[Variable], body: Block, result: range | None = None
    ) -> Function:
        bounds = result and (result[0], result[-1])
        return Function(self.name(name), tuple(parameters), (), body, bounds or None, self.span)

    def automaton(
        self, name: str, who: str, actor: Actor = Actor.DEVICE, serves: Iterable[int] = (0,)
    ) -> Automaton:
        """One that `serves` only bystanders stands still while those are sliced away."""
        automaton = Automaton(self.name(name), actor, self.qualified(who), self.span)
        automaton.precondition = no(self.sliced(serves))
        self.automata.append(automaton)
        return automaton

    def assume(self, assumption: str) -> None:
        if assumption not in self.assumptions:
            self.assumptions.append(assumption)

    def show(self, variable: Variable, label: str, words: Sequence[str] = ()) -> None:
        """Lets traces tell the variable's changes, with a word for each value if there are any."""
        self.tellers[variable] = Signal(variable, self.qualified(label), words)

    @cached_property
    def run(self) -> Channel:
        """Sent once, when the world has given the sensors their first values."""
        return self.channel("run", broadcast=True)

    @cached_property
    def at_once(self) -> Effect:
        """Makes an edge urgent."""
        return send(Channel(self.name("at_once"), broadcast=True, urgent=True))

    def candidates(self, bands: Bands, *ranges: range) -> Collection[int]:
        """The values that stand for all in the ranges."""
        bands = bands if self.reduce else EXACT
        if len(ranges) == 1:
            return bands.representatives(ranges[0])
        return [value for values in ranges for value in bands.representatives(values)]

    def pick(self, values: Collection[int]) -> Reading:
        """Any one of the values."""
        low, high = min(values), max(values)
        if low == high:
            return Reading(expr(low))
        if high - low + 1 == len(values):
            choice = self.local("choice", range(low, high + 1))
            if self.reduce and len(values) > 2 * MOST_LIKELY:
                likely = dict.fromkeys(v for v in (0, 1, low, high, *self.landmarks) if v in values)
                self._likely[choice] = tuple(likely)[:MOST_LIKELY]
            return Reading(expr(choice), Effect(selects=(choice,)))
        listed = tuple(values)
        if listed not in self._tables:
            self._tables[listed] = Variable(
                self.name("choices"), low, high, (len(listed),), listed, Storage.CONSTANT
            )
        index = self.local("choice", range(len(listed)))
        return Reading(element(self._tables[listed], index), Effect(selects=(index,)))

    def any_value(self, bands: Bands, *ranges: range) -> Reading:
        """Of an input."""
        values = self.candidates(bands, *ranges)
        value, choice = self.pick(values)
        if self._calm and choice.selects:
            at_rest = choose(op(self._calm, "==", CALM_LOW), min(values), max(values))
            choice += given(any_of(self.restless, op(value, "==", at_rest)))
        return Reading(value, choice)
