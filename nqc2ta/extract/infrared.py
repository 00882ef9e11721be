"""Messages on their way in and out."""

from checker.model.expressions import Expr, Variable
from nqc2ta.extract.arithmetic import BYTE
from nqc2ta.extract.bands import Bands
from nqc2ta.extract.blueprint import Automaton, Blueprint, Effect, do, given, receive
from nqc2ta.extract.extraction import HEARD
from nqc2ta.extract.ports import NO_MESSAGE, Ports
from nqc2ta.extract.terms import Term, all_of, assign, choose, elapsed, no, op, reset

OR_NONE = range(NO_MESSAGE, BYTE.stop)


def add_receiver(
    plan: Blueprint,
    message: Variable,
    bands: Bands,
    on_arrival: Effect,
    *,
    offered: Variable | None,
    free: bool,
    left_over: bool,
    unknown: Expr,
) -> None:
    """Messages come from the world's `offered`, or if `free` from anywhere, or not at all.

    While the message is `unknown` none is needed.
    """
    automaton = plan.automaton("Receiver", "input")
    automaton.precondition = no(unknown)
    before_run, idle = automaton.location("before_run"), automaton.location("idle")
    first, start = plan.any_value(bands, BYTE) if left_over else plan.pick([0])
    start += given(automaton.precondition) + receive(plan.run)
    if offered:
        first = choose(op(offered, "==", NO_MESSAGE), first, offered)
        _add_air(plan, automaton, idle, offered, message, on_arrival)
    start += do(assign(message, first), *([assign(offered, NO_MESSAGE)] if offered else []))
    if free:
        clock, gap = plan.clock("since_message"), plan.firmware.ticks("infrared", "least_gap")
        start += do(reset(clock, gap))
        value, choice = plan.any_value(bands, BYTE)
        arrive = choice + do(assign(message, value), reset(clock)) + on_arrival
        due = given(plan.restless, elapsed(clock, ">=", gap))
        automaton.edge(idle, idle, due + arrive, HEARD, notable=True)
    automaton.edge(before_run, idle, start)


def _add_air(
    plan: Blueprint,
    automaton: Automaton,
    idle: int,
    offered: Variable,
    message: Variable,
    on_arrival: Effect,
) -> None:
    least, most = plan.firmware.window("infrared", "receive")
    clock, coming = plan.clock("receive_time"), plan.variable("message_coming", BYTE)
    receiving = automaton.location("receiving", elapsed(clock, "<=", most))
    is_offered, taken = given(op(offered, "!=", NO_MESSAGE)), do(assign(offered, NO_MESSAGE))
    begin = do(assign(coming, offered), reset(clock))
    automaton.edge(idle, receiving, is_offered + plan.at_once + begin + taken)
    arrive = given(elapsed(clock, ">=", least)) + do(assign(message, coming), assign(coming, 0))
    automaton.edge(receiving, idle, arrive + on_arrival, HEARD, notable=True)
    overlap = given(elapsed(clock, "<", plan.firmware.ticks("infrared", "least_gap")))
    garbled = is_offered + overlap + taken + do(assign(coming, 0))
    automaton.edge(receiving, idle, garbled, "two messages overlap and are lost", notable=True)


class Transmitter:
    """One message waits while another is on the air, and a later one takes its place.

    `begin` and `end` are for the edges of its automaton, and `going` is the message between them.
    """

    def __init__(self, plan: Blueprint, sent: Variable, waiting: Variable | None = None) -> None:
        self.plan = plan
        self._waiting = waiting = waiting or plan.variable("message_waiting", OR_NONE, NO_MESSAGE)
        self.window = plan.firmware.window("infrared", "send")
        self.clock = clock = plan.clock("send_time")
        self.going = going = plan.variable("message_going", OR_NONE, NO_MESSAGE)
        self.begin = given(op(waiting, "!=", NO_MESSAGE)) + plan.at_once
        self.begin += do(assign(going, waiting), assign(waiting, NO_MESSAGE), reset(clock))
        self.end = given(elapsed(clock, ">=", self.window.least))
        self.end += do(assign(sent, going), assign(going, NO_MESSAGE))

    def send(self, value: Term) -> list[Effect]:
        post = do(assign(self._waiting, op(value, "&", BYTE[-1])))
        if self.plan.firmware.flag("infrared", "sends_low_byte"):
            return [post]
        fits = all_of(op(value, ">=", 0), op(value, "<=", BYTE[-1]))
        return [given(fits) + post, given(no(fits))]


def lone_transmitter(plan: Blueprint, ports: Ports) -> Transmitter:
    """For a brick whose messages no other brick hears."""
    transmitter = Transmitter(plan, ports.sent)
    automaton = plan.automaton("Transmitter", "infrared")
    idle = automaton.location("idle")
    in_time = elapsed(transmitter.clock, "<=", transmitter.window.most)
    sending = automaton.location("sending", in_time)
    automaton.edge(idle, sending, transmitter.begin)
    automaton.edge(sending, idle, transmitter.end, "a message has been sent", notable=True)
    plan.show(ports.sent, "SENT")
    return transmitter
