"""The four timers. Each jumps from one mark to the next: the values at which a comparison flips."""

from checker.model.expressions import Expr
from checker.model.results import Change
from nqc2ta.extract.bands import EXACT, Bands, joined
from nqc2ta.extract.blueprint import NOTHING, Automaton, Blueprint, Effect, do, given, receive, send
from nqc2ta.extract.dataflow import Dataflow, inputs
from nqc2ta.extract.flow import Node, leading_to, looping
from nqc2ta.extract.instructions import constant
from nqc2ta.extract.needs import Needs
from nqc2ta.extract.terms import Term, assign, by_band, elapsed, expr, no, op, reset
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand

TIMER = range(32768)
FAST_TICKS_PER_TICK = 10


class Timer:
    """A timer that is also read as a FastTimer counts in the latter's ticks."""

    def __init__(self, plan: Blueprint, data: Dataflow, number: int) -> None:
        self._plan, self._data, self._number = plan, data, number
        self._operand = Operand(From.TIMER, number)
        fast = Operand(From.FAST_TIMER, number)
        self.is_fast = any(fast in inputs(node) for node in data.flow.nodes)
        self._scale = FAST_TICKS_PER_TICK if self.is_fast else 1
        self._tick = plan.firmware.ticks("clocks", "tick") * FAST_TICKS_PER_TICK // self._scale
        self._values = range(len(TIMER) * self._scale)
        self.count = plan.variable(f"timer{number}", self._values)
        self._channel = plan.channel(f"set_timer{number}")
        self._request = plan.variable(f"timer{number}_request", TIMER)
        self._released = plan.variable(f"timer{number}_released")
        self._sets = data.writers[self._operand]
        self._only_cleared = all(node.operands[1] == constant(0) for node in self._sets)
        self._releasing: set[Node] = set()
        self.matters = False

    def read(self, source: From) -> Expr:
        if source is From.FAST_TIMER:
            return op(self.count, "%", len(TIMER))
        return op(self.count, "/", self._scale)

    def set_to(self, value: Term) -> Effect:
        if self._only_cleared:
            return send(self._channel)
        return send(self._channel) + do(assign(self._request, op(value, "&", TIMER[-1])))

    def on_reaching(self, node: Node) -> Effect:
        """Stops the timer where the only task that uses it will clear it before any read."""
        return do(assign(self._released, 1)) if node in self._releasing else NOTHING

    def need_values(self, needs: Needs, is_observed: bool) -> None:
        """If the timer matters, so do the values that it is set to."""
        if is_observed or needs.of_sources(self._number, From.TIMER, From.FAST_TIMER):
            self.matters = True
            for node in self._sets:
                needs.need(node, node.operands[1], EXACT)

    def build(self, needs: Needs, observed: dict[From, Bands]) -> None:
        if not self.matters:
            return
        reads = needs.of_sources(self._number, From.TIMER, From.FAST_TIMER)
        plan, data = self._plan, self._data
        uses = [*observed.items()]
        for read, bands in reads.items():
            # A copy could be shown in a trace, so it must be the true count and no mark.
            uses.append((read.operand.source, bands if read.node.opcode is Opcode.TEST else EXACT))
        self._marks = joined(self._in_counts(*use) for use in uses)
        if not observed:
            self._releasing = self._find_releasing({read.node for read in reads})
        plan.tellers[self.count] = self._tell
        if self.is_fast:
            plan.assume("FastTimer never steps back (about one read in 21,000 was seen to)")
        read_unset = any(data.may_be_unset(read.node, self._operand) for read in reads)
        self._add_automaton(runs_from_start=bool(observed) or read_unset)

    def _tell(self, change: Change) -> str | None:
        if change.new <= change.old:
            return None
        name = "FastTimer" if self.is_fast else "Timer"
        return f"{name}({self._number}) is at {change.new % len(TIMER)}"

    def _in_counts(self, source: From, bands: Bands) -> Bands:
        if bands.exact and (source is From.FAST_TIMER or not self.is_fast):
            return EXACT
        starts = bands.starts(TIMER)
        if source is From.TIMER:
            return Bands(frozenset(start * self._scale for start in starts))
        laps = self._values[:: len(TIMER)]
        return Bands(frozenset(lap + start for lap in laps for start in starts))

    def _find_releasing(self, readers: set[Node]) -> set[Node]:
        flow = self._data.flow
        (task, *other_tasks) = {node.task for node in (*readers, *self._sets)}
        others = set(flow.tasks[task]).difference(self._sets)
        live = leading_to(readers, others)
        if other_tasks or (flow.tasks[task][0] in live and flow.starters(task)):
            return set()
        # On the short way to a ClearTimer it runs on, since that may keep its phase.
        lingering = {node for node in others if node.opcode is Opcode.WAIT or not node.successors}
        return (looping(others) | lingering) - live

    def _add_automaton(self, *, runs_from_start: bool) -> None:
        """The clock counts from the last known count. The next mark is `soonest` to `latest` away,
        and the two are equal when that count came with a tick, so that the phase is known."""
        plan, count, tick, name = self._plan, self.count, self._tick, self.count.name
        beat = plan.firmware.ticks("tolerance", "beat")
        whole_lap = range(len(self._values) * tick + beat + 1)
        self._soonest = soonest = plan.variable(f"{name}_soonest", whole_lap)
        self._latest = latest = plan.variable(f"{name}_latest", whole_lap)
        self._clock = clock = plan.clock(f"{name}_time")
        starts = self._marks.starts(self._values)
        ticking = self._marks.exact
        before_last_mark = expr(ticking) if ticking else op(count, "<", starts[-1])
        next_mark = (
            op(count, "+", 1)
            if ticking
            else by_band(count, starts, [*starts[1:], len(self._values)])
        )
        gap = op(op(next_mark, "-", count), "*", tick)

        automaton = plan.automaton(name.capitalize(), "timer")
        stopped = automaton.location("stopped")
        counting = automaton.location("counting", elapsed(clock, "<=", latest))
        # Nothing forces the wrap, 55 minutes away: a bound on it would keep zones from merging.
        past_marks = automaton.location("past_all_marks")
        overdue = automaton.location("may_wrap_any_time")

        def planning(label: str, least: Term, most: Term, last: int = past_marks) -> int:
            location = automaton.committed(label)
            window = do(assign(soonest, op(least, "max", 0)), assign(latest, most))
            automaton.edge(location, counting, given(before_last_mark) + window)
            automaton.edge(location, last, given(no(before_last_mark)) + window)
            return location

        in_step = planning("in_step", gap, gap)
        if plan.firmware.flag("clocks", "free_running"):
            out_of_step = planning("out_of_step", op(gap, "-", tick + beat), op(gap, "+", beat))
        else:
            out_of_step = planning("ticks_at_once", op(gap, "-", tick), op(gap, "-", tick))
        due, restart = given(elapsed(clock, ">=", soonest)), do(reset(clock))
        advance = do(assign(count, op(next_mark, "%", len(self._values))))
        automaton.edge(counting, in_step, due + advance + restart)
        wrap, action = do(assign(count, 0)) + restart, f"Timer({self._number}) wraps round to 0"
        automaton.edge(past_marks, in_step, due + wrap, action, notable=True)
        automaton.edge(overdue, in_step, wrap, action, notable=True)

        if runs_from_start:
            automaton.initial = automaton.location("before_run")
            start, first = receive(plan.run) + restart, out_of_step
            if not plan.fresh:
                value, choice = plan.pick(self._values if ticking else starts)
                start += choice + do(assign(count, value))
                first = planning("left_over", 0, op(gap, "+", beat), overdue)
            automaton.edge(automaton.initial, first, start)
        for location in (stopped, counting, past_marks, overdue):
            may_be_in_step = location in (counting, past_marks)
            self._add_setting(automaton, location, in_step if may_be_in_step else None, out_of_step)
            if self._releasing and location != stopped:
                forget = do(*(assign(each, 0) for each in (count, soonest, latest)))
                automaton.edge(location, stopped, given(self._released) + plan.at_once + forget)

    def _add_setting(
        self, automaton: Automaton, source: int, in_step: int | None, out_of_step: int
    ) -> None:
        """Setting a timer leaves the divider alone: its phase, and a FastTimer's last digit."""
        plan, count, clock = self._plan, self.count, self._clock
        requested = op(0 if self._only_cleared else self._request, "*", self._scale)

        def setting(last_digit: Term) -> Effect:
            tidy = [self._request] * (not self._only_cleared) + [self._released] * bool(
                self._releasing
            )
            updates = (assign(count, op(requested, "+", last_digit)), *(assign(v, 0) for v in tidy))
            return receive(self._channel) + do(*updates)

        digit, choice = plan.pick(range(self._scale))
        anew = choice + setting(digit) + do(reset(clock))
        if in_step is None or not plan.firmware.flag("clocks", "free_running"):
            automaton.edge(source, out_of_step, anew)
            return
        phase_known = op(self._soonest, "==", self._latest)
        just_ticked = given(phase_known, elapsed(clock, "<=", self._tick))
        beat = plan.firmware.ticks("tolerance", "beat")
        ticked_long_ago = given(phase_known, elapsed(clock, ">=", self._tick - beat))
        same_digit = op(count, "%", self._scale) if self.is_fast else 0
        automaton.edge(source, in_step, just_ticked + setting(same_digit))
        automaton.edge(source, out_of_step, ticked_long_ago + anew)
        automaton.edge(source, out_of_step, given(no(phase_known)) + anew)
