"""The round robin: whose slot is next, and how long it takes until its bytecode is fetched."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from checker.model.expressions import FALSE, At, Block, Call, Expr, Function, Variable
from nqc2ta.extract.blueprint import Blueprint, Effect, do, given, receive, send
from nqc2ta.extract.firmware import SENSOR_SET_UP, Window
from nqc2ta.extract.flow import Flow, Node
from nqc2ta.extract.terms import (
    Term,
    all_of,
    any_of,
    assign,
    choose,
    elapsed,
    expr,
    no,
    op,
    reset,
    when,
)
from nqc2ta.rcx.opcodes import TASK_SLOTS, Opcode

EVENT_CHECK = -1  # comes just before slot 0, in programs that monitor events
NOBODY = TASK_SLOTS


class Scheduler:
    """A slot's edge is taken between `soonest` and `latest` after the one before it.

    A bystander that is sliced away leaves its share: anything up to its costliest instruction.
    """

    def __init__(self, plan: Blueprint, flow: Flow, running: Mapping[int, Variable]) -> None:
        self._plan = plan
        firmware = plan.firmware
        self.clock = plan.pace
        self._running = running
        self._erratic: Expr = FALSE  # every slot is irregular
        if firmware.irregular.most:
            self._erratic = plan.loosening("erratic")
        self._slots = [EVENT_CHECK] * bool(flow.having(Opcode.MONITOR)) + list(flow.tasks)
        self._round = firmware.empty_slots(TASK_SLOTS)
        costs = [firmware.cost(node.instruction) for node in flow.nodes]
        self._shares = {task: self._share(flow.tasks[task]) for task in plan.bystanders}
        self._detour = self._round.most + sum(share.most for share in self._shares.values())
        longest_slot = max(firmware.window("set_up", "stall").most, *(cost.most for cost in costs))
        self._longest = longest_slot + self._detour + firmware.irregular.most
        self._turn = plan.variable("whose_slot", range(EVENT_CHECK, NOBODY + 1), NOBODY)
        self._soonest = plan.variable("soonest", range(self._longest + 1))
        self._latest = plan.variable("latest", range(self._longest + 1))
        ordinary = (cost.most for cost in costs if cost.most < self._round.most)
        self._costliest = max(ordinary, default=0)
        self._hand_over = {slot: self._hand_over_from(slot) for slot in self._slots}
        self._add_pacer()
        if firmware.irregular.most:
            self._add_irregular_slot()

    def slot(self, slot: int) -> Effect:
        return given(op(self._turn, "==", slot), elapsed(self.clock, ">=", self._soonest))

    def pass_on(self, slot: int, cost: Window) -> Effect:
        alike = Window(min(cost.least, 0), max(cost.most, self._costliest))
        return do(Call(self._hand_over[slot], self._window(cost, alike)), reset(self.clock))

    def after(self, node: Node) -> Effect:
        """Ends the slot in which the node ran."""
        firmware = self._plan.firmware
        if node.opcode not in SENSOR_SET_UP or firmware.flag("set_up", "keeps_order"):
            cost = firmware.cost(node.instruction)
            # Noticing the end of a task has not been timed, but is less work than stopping one.
            return self.pass_on(node.task, cost._replace(least=0) if node.ends_task else cost)
        slot, choice = self._plan.pick(self._slots)
        runs = any_of(*(all_of(op(slot, "==", each), self._runs(each)) for each in self._slots))
        stall = firmware.window("set_up", "stall")
        soonest, latest = self._window(stall, stall)
        is_sliced = any_of(*dict.fromkeys(self._plan.bystanders.values()))
        # The pointer may come to rest on a bystander, almost a round before the next task.
        latest = op(latest, "+", choose(is_sliced, self._detour, 0))
        return choice + given(runs) + do(*self._next(slot, soonest, latest), reset(self.clock))

    def _share(self, nodes: Iterable[Node]) -> Window:
        """A tick either way covers the rounding of the slot that it no longer has."""
        firmware = self._plan.firmware
        costliest = max(firmware.cost(node.instruction).most for node in nodes)
        return Window(min(firmware.sleeping_task.least, 0) - 1, costliest + 1)

    def _shares_of(self, slots: Iterable[int]) -> tuple[Expr, Expr]:
        """The least and the most that those which are sliced away take."""
        groups: dict[Expr, list[Window]] = defaultdict(list)
        for slot in filter(self._shares.__contains__, slots):
            groups[self._plan.bystanders[slot]].append(self._shares[slot])
        least = most = expr(0)
        for is_sliced, shares in groups.items():
            least = op(choose(is_sliced, sum(each.least for each in shares), 0), "+", least)
            most = op(choose(is_sliced, sum(each.most for each in shares), 0), "+", most)
        return least, most

    def _window(self, exact: Window, wide: Window) -> tuple[Expr, Expr]:
        """In the loose model, `wide` makes most slots alike."""
        loose = self._plan.loose
        shorter, longer = (choose(self._erratic, each, 0) for each in self._plan.firmware.irregular)
        return (
            op(choose(loose, wide.least, exact.least), "-", shorter),
            op(choose(loose, wide.most, exact.most), "+", longer),
        )

    def _runs(self, slot: int) -> Expr:
        return all_of(no(self._plan.sliced([slot])), self._running.get(slot, True))

    def _next(self, slot: Term, soonest: Term, latest: Term) -> Block:
        return (
            assign(self._turn, slot),
            # Some time always passes, so that devices settle before the next instruction.
            assign(self._soonest, op(soonest, "max", 1)),
            assign(self._latest, op(latest, "max", 1)),
        )

    def _hand_over_from(self, slot: int) -> Function:
        plan = self._plan
        cost = [plan.local(n, range(-self._longest, self._longest + 1)) for n in ("least", "most")]
        position = self._slots.index(slot) + 1
        order = self._slots[position:] + self._slots[:position]
        body = self._next(NOBODY, *self._round)
        for passed, other in reversed(list(enumerate(order))):
            distance = max(other, 0) - max(slot, 0) + TASK_SLOTS * (other <= slot)
            least, most = plan.firmware.empty_slots(distance)
            fewest, shares = self._shares_of(order[:passed])
            soonest = op(op(cost[0], "+", least), "+", fewest)
            latest = op(op(cost[1], "+", most), "+", shares)
            body = (when(self._runs(other), *self._next(other, soonest, latest), otherwise=body),)
        name = "event_check" if slot == EVENT_CHECK else f"slot_{slot}"
        return plan.function(f"end_{name}", cost, body)

    def _add_pacer(self) -> None:
        plan, clock = self._plan, self.clock
        pacer = plan.automaton("Scheduler", "firmware")
        # One tick lets the world do all that it does at time 0.
        starting = pacer.location("starting", elapsed(clock, "<=", 1))
        running = pacer.location("running", elapsed(clock, "<=", self._latest))
        fetch = plan.firmware.window("scheduler", "first_fetch")
        first = self._next(0, *self._window(fetch, fetch))
        switch_on = given(elapsed(clock, ">=", 1)) + send(plan.run)
        begin = do(*first, reset(clock))
        self.started: Expr = At(pacer.name, running)  # the inputs have their first values
        if plan.start is None:
            pacer.edge(starting, running, switch_on + begin, "the program starts")
        else:  # the devices work from the outset, and only the tasks wait
            (least, most, pressed), since = plan.start, plan.clock("before_run")
            waiting = pacer.location("waiting", any_of(most < 0, elapsed(since, "<=", most + 1)))
            pacer.edge(starting, waiting, switch_on)
            press = given(elapsed(since, ">=", least)) + do(assign(pressed, 1)) + begin
            pacer.edge(waiting, running, press, "Run is pressed", notable=True)
            self.started = no(At(pacer.name, starting))
        pacer.edge(running, running, self.slot(NOBODY) + do(reset(clock)), "no task runs")

    def _add_irregular_slot(self) -> None:
        """Jitter does not pile up, so only one slot in a long while may be far from its mean."""
        plan = self._plan
        shorter, longer = plan.firmware.irregular
        clock = plan.clock("since_irregular")
        automaton = plan.automaton("Irregular_slot", "firmware")
        before_run, running = automaton.location("before_run"), automaton.location("running")
        stretch = given(no(self._erratic), op(self._turn, "!=", NOBODY)) + do(
            assign(self._soonest, op(op(self._soonest, "-", shorter), "max", 1)),
            assign(self._latest, op(op(self._latest, "+", longer), "min", self._longest)),
            reset(clock),
        )
        period = plan.firmware.ticks("tolerance", "irregular_period")
        automaton.edge(before_run, running, receive(plan.run) + do(reset(clock, period)))
        due = given(elapsed(clock, ">=", period))
        automaton.edge(running, running, due + stretch, "other work may shift the next instruction")
