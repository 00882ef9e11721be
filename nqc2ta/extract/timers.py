"""The four timers. Each jumps from one mark to the next: the values at which a comparison flips."""

from functools import partial

from checker.model.expressions import FALSE, Expr
from checker.model.results import Change
from nqc2ta.extract.bands import EXACT, Bands, cut_at, joined
from nqc2ta.extract.blueprint import NOTHING, Blueprint, Effect, Reading, do, send
from nqc2ta.extract.dataflow import Dataflow, inputs
from nqc2ta.extract.flow import Node, leading_to, looping
from nqc2ta.extract.instructions import constant
from nqc2ta.extract.needs import Needs
from nqc2ta.extract.terms import Term, all_of, assign, no, op
from nqc2ta.extract.ticking import FAST_TICKS_PER_TICK, TIMER, Ticker
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand

TIMER_SOURCES = (From.TIMER, From.FAST_TIMER)


def _tell(name: str, change: Change) -> str | None:
    return f"{name} is at {change.new % len(TIMER)}" if change.new > change.old else None


class Timer:
    """A timer that is also read as a FastTimer counts in the latter's ticks."""

    def __init__(self, plan: Blueprint, data: Dataflow, number: int) -> None:
        self._plan, self._data, self._number = plan, data, number
        self.operand = Operand(From.TIMER, number)
        self._sets = data.writers[self.operand]
        fast = Operand(From.FAST_TIMER, number)
        self.is_fast = any(fast in inputs(node) for node in data.flow.nodes)
        self._scale = FAST_TICKS_PER_TICK if self.is_fast else 1
        self.count = plan.variable(f"timer{number}", range(len(TIMER) * self._scale))
        self.matters = False
        self._once_old: list[Reading] = []
        self._channel = plan.channel(f"set_timer{number}")
        only_cleared = all(node.operands[1] == constant(0) for node in self._sets)
        self._request = None if only_cleared else plan.variable(f"timer{number}_request", TIMER)
        self._released = plan.variable(f"timer{number}_released")
        self._releasing: set[Node] = set()

    def read(self, source: From) -> Expr:
        if source is From.FAST_TIMER:
            return op(self.count, "%", len(TIMER))
        return op(self.count, "/", self._scale)

    def readings(self, source: From) -> list[Reading]:
        return [Reading(self.read(source)), *self._once_old]

    def set_to(self, value: Term) -> Effect:
        request = do(assign(self._request, op(value, "&", TIMER[-1]))) if self._request else NOTHING
        return send(self._channel) + request

    def on_reaching(self, node: Node) -> Effect:
        """Stops the timer where the only task that uses it will clear it before any read."""
        return do(assign(self._released, 1)) if node in self._releasing else NOTHING

    def need_values(self, needs: Needs, is_observed: bool) -> None:
        """If the timer matters, so do the values that it is set to."""
        if is_observed or needs.of_sources(self._number, *TIMER_SOURCES):
            self.matters = True
            for node in self._sets:
                needs.need(node, node.operands[1], EXACT)

    def build(self, needs: Needs, observed: dict[From, Bands], unknown: Expr) -> None:
        """It stands still while its count is `unknown`."""
        if not self.matters:
            return
        plan, reads = self._plan, needs.of_sources(self._number, *TIMER_SOURCES)
        uses = [*observed.items()]
        for read, bands in reads.items():
            # A copy could be shown in a trace, so it must be the true count and no mark.
            uses.append((read.operand.source, bands if read.node.opcode is Opcode.TEST else EXACT))
        marks = joined(self._marks(*use) for use in uses)
        loosens = not (self._request or observed or self.is_fast or marks.exact)
        users = [0] if observed else [node.task for node in (*self._sets, *(r.node for r in reads))]
        automaton = plan.automaton(f"Timer{self._number}", "timer", serves=users)
        automaton.precondition = all_of(automaton.precondition, no(unknown))
        ticker = Ticker(plan, automaton, self.count, marks, plan.loose if loosens else FALSE)
        self._once_old = ticker.readings_once_old()
        if observed or any(self._data.may_be_unset(read.node, self.operand) for read in reads):
            ticker.run_from_the_start()
        if not observed:
            self._releasing = self._find_releasing({read.node for read in reads})
        released = self._released if self._releasing else None
        ticker.obey(self._channel, self._request, released)
        name = "FastTimer" if self.is_fast else "Timer"
        plan.tellers[self.count] = partial(_tell, plan.qualified(f"{name}({self._number})"))
        if self.is_fast:
            plan.assume("FastTimer never steps back (about one read in 21,000 was seen to)")

    def _marks(self, source: From, bands: Bands) -> Bands:
        """The bands of a reading, as bands of the count."""
        if bands.exact and (source is From.FAST_TIMER or not self.is_fast):
            return EXACT
        starts = bands.starts(TIMER)
        if source is From.TIMER:
            return cut_at(*(start * self._scale for start in starts))
        return cut_at(*(lap * len(TIMER) + start for lap in range(self._scale) for start in starts))

    def _find_releasing(self, readers: set[Node]) -> set[Node]:
        flow = self._data.flow
        (task, *other_tasks) = {node.task for node in (*readers, *self._sets)}
        others = set(flow.tasks[task]).difference(self._sets)
        live = leading_to(readers, others)
        restarts_into_read = flow.tasks[task][0] in live and flow.starters(task)
        if other_tasks or restarts_into_read or any(node.handlers for node in flow.tasks[task]):
            return set()
        # On the short way to a ClearTimer it runs on, since that may keep its phase.
        lingering = {node for node in others if node.opcode is Opcode.WAIT or not node.successors}
        return (looping(others) | lingering) - live
