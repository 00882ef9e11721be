"""The automaton that moves a timer's count on from mark to mark."""

from itertools import pairwise

from checker.model.expressions import FALSE, TRUE, Expr, Variable
from checker.model.network import Channel
from nqc2ta.extract.bands import Bands
from nqc2ta.extract.blueprint import Automaton, Blueprint, Effect, Reading, do, given, receive
from nqc2ta.extract.terms import Term, any_of, assign, by_band, elapsed, expr, no, op, reset

TIMER = range(32768)
FAST_TICKS_PER_TICK = 10


class Ticker:
    """The clock counts from the last known count, and the next mark is `soonest` to `latest` away.

    The two are equal when that count came with a tick, so that the phase of the ticks is known.
    While `loose` holds the timer never wraps, and a leftover count is past all marks.
    """

    def __init__(
        self, plan: Blueprint, automaton: Automaton, count: Variable, marks: Bands, loose: Expr
    ) -> None:
        self._plan, self._count, self._loose = plan, count, loose
        firmware, name, values = plan.firmware, count.name, range(count.high + 1)
        self._scale = len(values) // len(TIMER)
        self._tick = tick = firmware.ticks("clocks", "tick") * FAST_TICKS_PER_TICK // self._scale
        self._beat = beat = firmware.ticks("tolerance", "beat")
        self._free_running = firmware.flag("clocks", "free_running")
        whole_lap = range(len(values) * tick + beat + 1)
        self._soonest = plan.variable(f"{name}_soonest", whole_lap)
        self._latest = plan.variable(f"{name}_latest", whole_lap)
        self._clock = clock = plan.clock(f"{name}_time")

        self._starts = starts = marks.starts(values)
        self._before_last_mark = TRUE if marks.exact else op(count, "<", starts[-1])
        later = [*starts[1:], len(values)]
        next_mark = op(count, "+", 1) if marks.exact else by_band(count, starts, later)
        self._gap = gap = op(op(next_mark, "-", count), "*", tick)

        self._automaton = automaton
        self._stopped = automaton.location("stopped")
        # Saying how long counting can take at most lets the search forget all larger times.
        longest = max((b - a for a, b in pairwise(starts)), default=0) * tick + beat
        limit = elapsed(clock, "<=", op(self._latest, "min", longest))
        self._counting = automaton.location("counting", limit)
        # Nothing forces the wrap, 55 minutes away: a bound on it would keep zones from merging.
        self._past_marks = automaton.location("past_all_marks")
        self._in_step = self._planning("in_step", gap, gap)
        latest = op(gap, "+", beat) if self._free_running else op(gap, "-", tick)
        self._out_of_step = self._planning("out_of_step", op(gap, "-", tick + beat), latest)

        advance = do(assign(count, op(next_mark, "%", len(values))), reset(clock))
        reached = given(elapsed(clock, ">=", op(self._soonest, "min", longest)))
        automaton.edge(self._counting, self._in_step, reached + advance)
        wraps = given(no(loose), elapsed(clock, ">=", self._soonest)) + advance
        action = f"{automaton.name} wraps round to 0"
        automaton.edge(self._past_marks, self._in_step, wraps, action, notable=True)

    def readings_once_old(self) -> list[Reading]:
        """In the loose model, a timer that might have wrapped may read as any earlier mark."""
        *earlier, last = self._starts if self._loose != FALSE else [0]
        age = (self._count.high + 1 - last) * self._tick
        is_old = given(self._loose, elapsed(self._clock, ">=", age))
        return [Reading(expr(mark), is_old) for mark in earlier]

    def run_from_the_start(self) -> None:
        """A leftover count is in any band, and any time short of that band's end."""
        plan, automaton, gap = self._plan, self._automaton, self._gap
        automaton.initial = automaton.location("before_run")
        start = given(automaton.precondition) + receive(plan.run) + do(reset(self._clock))
        if plan.fresh:
            automaton.edge(automaton.initial, self._out_of_step, start)
            return
        left_over = automaton.committed("left_over")
        value, choice = plan.pick(self._starts)
        choice += given(any_of(no(self._loose), op(value, "==", self._starts[-1])))
        automaton.edge(
            automaton.initial, left_over, start + choice + do(assign(self._count, value))
        )
        any_time = self._window(0, op(gap, "+", self._beat))
        automaton.edge(left_over, self._counting, given(self._before_last_mark) + any_time)
        overdue = self._window(gap, gap) + do(reset(self._clock, gap))
        automaton.edge(left_over, self._past_marks, given(no(self._before_last_mark)) + overdue)

    def obey(self, channel: Channel, request: Variable | None, released: Variable | None) -> None:
        """Setting a timer leaves the divider alone: its phase, and a FastTimer's last digit."""
        plan, automaton, count, clock = self._plan, self._automaton, self._count, self._clock

        def setting(last_digit: Term) -> Effect:
            new_count = op(op(request or 0, "*", self._scale), "+", last_digit)
            tidy = (assign(each, 0) for each in (request, released) if each)
            return receive(channel) + do(assign(count, new_count), *tidy)

        digit, choice = plan.pick(range(self._scale))
        anew = choice + setting(digit) + do(reset(clock))
        automaton.edge(self._stopped, self._out_of_step, anew)
        phase_known = op(self._soonest, "==", self._latest) if self._free_running else 0
        just_ticked = given(phase_known, elapsed(clock, "<=", self._tick))
        ticked_long_ago = given(phase_known, elapsed(clock, ">=", self._tick - self._beat))
        same_digit = op(count, "%", self._scale) if self._scale > 1 else 0
        for location in (self._counting, self._past_marks):
            automaton.edge(location, self._in_step, just_ticked + setting(same_digit))
            automaton.edge(location, self._out_of_step, ticked_long_ago + anew)
            automaton.edge(location, self._out_of_step, given(no(phase_known)) + anew)
            if released:
                forget = do(assign(count, 0)) + self._window(0, 0)
                automaton.edge(location, self._stopped, given(released) + plan.at_once + forget)

    def _window(self, least: Term, most: Term) -> Effect:
        return do(assign(self._soonest, op(least, "max", 0)), assign(self._latest, most))

    def _planning(self, name: str, least: Term, most: Term) -> int:
        """A location that works out when the next mark comes, once the count is in place."""
        location, window = self._automaton.committed(name), self._window(least, most)
        self._automaton.edge(location, self._counting, given(self._before_last_mark) + window)
        self._automaton.edge(location, self._past_marks, given(no(self._before_last_mark)) + window)
        return location
