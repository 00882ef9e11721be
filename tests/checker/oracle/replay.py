"""Whether a trace is a run of the network, and shows what its result says. Times are in ticks.

A trace does not say what a select chose, so the replay follows every choice that fits.
"""

import math
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from checker.model.expressions import FALSE, TRUE, Unary
from checker.model.queries import Form
from checker.model.results import Ending
from tests.checker.oracle.evaluate import RunError
from tests.checker.oracle.regions import Regions
from tests.checker.oracle.semantics import Semantics, State


class Run(NamedTuple):
    """`since` is when the pending wait began, if one is pending."""

    state: State
    now: Fraction
    since: Fraction | None


class Replay:
    """Liveness is read as a wait that never ends: `A<> p` waits for p from time 0."""

    def __init__(self, network, query, trace):
        self.network, self.query, self.trace = network, query, trace
        self.semantics = Semantics(network)
        self.regions = Regions(network, [query])
        self.trigger, self.reply = {
            Form.EVENTUALLY: (TRUE, query.condition),
            Form.POTENTIALLY_ALWAYS: (TRUE, Unary("!", query.condition)),
            Form.LEADS_TO: (query.condition, query.reply),
            Form.WITHIN: (query.condition, query.reply),
            Form.RESPONSE: (query.condition, query.reply),
        }.get(query.form, (FALSE, TRUE))
        self.from_start = query.form in (Form.EVENTUALLY, Form.POTENTIALLY_ALWAYS)
        self.loop_entries = set()

    def runs(self):
        """The ways in which the trace can end. Fails if it is no run at all."""
        runs = {self._observe(Run(self.semantics.initial(), 0, None), 0)}
        for number, step in enumerate(self.trace.steps):
            if number == self.trace.loop_start:
                self.loop_entries = runs
            runs = {after for run in runs for after in self._step(run, step)}
            assert runs, f"step {number} cannot be taken"
        runs = {self._wait(run, self._ticks(self.trace.end_time)) for run in runs} - {None}
        assert runs, "time cannot pass until the end"
        return runs

    def confirm(self, result):
        assert any(self._shows(run, result) for run in self.runs()), "the run shows nothing"

    def confirm_error(self):
        assert any(map(self._meets_error, self.runs())), "the run ends before no error"

    def _meets_error(self, run):
        try:
            for move in self.semantics.moves(run.state):
                self.semantics.fire(run.state, move)
        except RunError:
            return True
        return False

    def _shows(self, run, result):
        query = self.query
        match query.form:
            case Form.POSSIBLY | Form.SUP | Form.INF:
                return self._holds(query.condition, run.state)
            case Form.INVARIANTLY:
                return not self._holds(query.condition, run.state)
            case _ if result.satisfied and not self.from_start:
                return True  # an example of a wait, which proves nothing
            case _ if run.since is None or (self.from_start and run.since != 0):
                return False
            case Form.WITHIN:
                claimed = self._ticks(self.trace.waiting_since)
                return run.since <= claimed < run.now - query.deadline
        return self._never_ends(run, self.network.must_diverge or query.form is Form.RESPONSE)

    def _never_ends(self, run, must_diverge):
        region = self.regions.region(run.state)
        future = []
        while region and region not in future:
            future.append(region)
            delay = self.regions.delay(region)
            region = delay and delay.target
        unanswered = not any(self.regions.value(self.reply, each) for each in future)
        match self.trace.ending:
            case Ending.WAITS:
                return unanswered and region is not None
            case Ending.STUCK:
                stuck = region is None and not self.regions.actions(future[-1])
                return unanswered and stuck and not must_diverge
            case Ending.LOOPS:
                began = self._ticks(self.trace.steps[self.trace.loop_start].time)
                returns = any(entry.state[:2] == run.state[:2] for entry in self.loop_entries)
                return returns and run.since <= began
        return False

    def _step(self, run, step):
        edges = [edge for process, edge in step.edges if not process.observer]
        start = self._wait(run, self._ticks(step.time))
        if start is None:
            return set()
        if step.idle_steps:
            ends = self._idle(start, step, edges)
        else:
            ends = self._moves(start, lambda taken: taken == edges)
        changes = {
            (self.semantics.offsets[change.variable] + change.index, change.old, change.new)
            for change in step.changes
        }
        return {end for end in ends if _differences(run.state, end.state) == changes}

    def _idle(self, start, step, edges):
        """The times inside an idle stretch are not given, so all on a fine grid are tried."""
        until = self._ticks(step.until)
        known = (until, start.now, *start.state.clocks)
        grain = Fraction(1, math.lcm(*(Fraction(time).denominator for time in known)))
        ready = {start}
        for _ in range(step.idle_steps):
            moved = {end for run in ready for end in self._moves(run, set(edges).issuperset)}
            ready, frontier = set(), moved
            while frontier:
                ready |= frontier
                later = {self._wait(run, run.now + grain) for run in frontier if run.now < until}
                frontier = later - ready - {None}
        return {run for run in moved if run.now == until}

    def _moves(self, run, fits):
        for move in self.semantics.moves(run.state):
            if fits([part.edge for part in move]) and (end := self.semantics.fire(run.state, move)):
                yield self._observe(run._replace(state=end[0]), run.now)

    def _wait(self, run, until):
        if until <= run.now:
            return run if until == run.now else None
        start, state = run.now, run.state
        allowed = self.semantics.may_wait(state)
        if not allowed or not self.semantics.invariants_hold(state.later(until - start)):
            return None
        # Formulas change only when a clock is at a whole tick.
        whole = {
            start + tick - clock
            for clock in state.clocks
            for tick in range(math.ceil(clock), math.floor(clock + until - start) + 1)
        }
        for early, late in pairwise(sorted(whole | {start, until})):
            for now, began in ((Fraction(early + late, 2), early), (late, late)):
                run = self._observe(Run(state.later(now - start), now, run.since), began)
        return run

    def _observe(self, run, began):
        if self._holds(self.reply, run.state):
            return run._replace(since=math.inf if self.from_start else None)
        if run.since is None and self._holds(self.trigger, run.state):
            return run._replace(since=began)
        return run

    def _holds(self, formula, state):
        return self.regions.value(formula, self.regions.region(state))

    def _ticks(self, time):
        return Fraction(time) * self.network.ticks_per_unit


def _differences(before, after):
    pairs = enumerate(zip(before.values, after.values, strict=True))
    return {(cell, old, new) for cell, (old, new) in pairs if old != new}
