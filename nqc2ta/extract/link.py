"""The air between several bricks: who hears which message, when, and why one may be missed.

    sender    idle -> sending (41 ms) -> ending -> recovering -> idle
                                      |  the last bit may be over
    listener                     idle -> arriving (3 ms) -> idle, having heard it or not

Each pair of a sender and a listener has an automaton of its own, so that no two deliveries are in
step. Whatever could disturb a message leaves a `Risk` on it, and then it may or may not arrive.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from checker.model.expressions import ClockRef, Const, Expr, Ref, Statement, Variable
from checker.source import error
from nqc2ta.extract.arithmetic import BYTE
from nqc2ta.extract.bands import EXACT
from nqc2ta.extract.blueprint import (
    FLAG,
    NOTHING,
    Blueprint,
    Effect,
    LateStart,
    do,
    given,
    receive,
    send,
)
from nqc2ta.extract.brick import Brick
from nqc2ta.extract.extraction import HEARD, Route
from nqc2ta.extract.firmware import TICKS_PER_MS, Firmware
from nqc2ta.extract.infrared import OR_NONE, Transmitter
from nqc2ta.extract.ports import NO_MESSAGE
from nqc2ta.extract.team import LINK, TOWER, Air, Team
from nqc2ta.extract.terms import all_of, any_of, assign, choose, elapsed, no, op, reset, when
from nqc2ta.rcx.opcodes import Opcode, OperandSource
from nqc2ta.rcx.program import Operand

FIRST_BIT = TICKS_PER_MS // 2  # it leaves 0.3 to 0.4 ms after SendMessage
_SERIAL_COMM = Operand(OperandSource.SERIAL, 17)  # the baud rate and the carrier


class Risk(IntEnum):
    NONE = 0
    LOST = 1
    COLLISION = 2
    TURNAROUND = 3


_MISSED = {
    Risk.LOST: "a message is lost on its way",
    Risk.COLLISION: "a message is lost in a collision",
    Risk.TURNAROUND: "misses a message, having just sent one",
}


class _Pair(NamedTuple):
    """`risk` is that of the message on the air, and `doubt` that of the one that is `coming`."""

    sender: Transmitter
    listener: Brick
    coming: Variable
    risk: Variable
    doubt: Variable


def plans_of(team: Team, plan: Blueprint, firmwares: Sequence[Firmware]) -> list[Blueprint]:
    """One for each brick, with its own pace and start."""
    pace = replace(plan.pace.clock, shape=(len(team.members),))
    plan.pace, plans = ClockRef(pace), []
    for number, (member, firmware) in enumerate(zip(team.members, firmwares, strict=True)):
        own = plan.for_brick(member.prefix, firmware, ClockRef(pace, (Const(number),)))
        own.start = LateStart(*member.start, own.variable("started"))
        plans.append(own)
    return plans


class Link:
    """`lost` counts the messages that have faded, if there is a limit. With a `tower`, the world
    sends what it assigns to MESSAGE as a further brick would."""

    def __init__(self, air: Air, plan: Blueprint, bricks: Sequence[Brick], tower: bool) -> None:
        self._air, self._bricks = air, bricks
        for brick in bricks:
            _refuse_raw_traffic(brick)
        self.lost = None
        if air.max_lost is not None:
            self.lost = plan.variable(f"{LINK}.lost", range(air.max_lost + 1))
            plan.show(self.lost, self.lost.name)
        self.transmitters = {brick: Transmitter(brick.plan, brick.ports.sent) for brick in bricks}
        self._senders = [self.transmitters[brick] for brick in bricks if _sends(brick)]
        if tower:
            own = plan.for_brick(f"{TOWER}.", plan.firmware, plan.pace)
            sent = own.variable("SENT", BYTE)
            self._senders.append(Transmitter(own, sent, waiting=bricks[0].ports.offered))

    def build(self) -> tuple[Route, ...]:
        """Once the bricks are equipped."""
        air = self._air
        listeners = [b for b in self._bricks if b.listens or Ref(b.message) in b.observed]
        self._pairs = [
            _pair(sender, listener)
            for sender in self._senders
            for listener in listeners
            if listener.plan is not sender.plan
        ]
        # Where any message may be lost, no other reason needs keeping track of.
        self._collides = air.collisions and air.max_lost is not None
        self._recovering = {
            brick.plan: brick.plan.variable("just_sent")
            for brick in listeners
            if air.turnaround and air.max_lost is not None and _sends(brick)
        }
        for sender in self._senders:
            self._add_sender(sender)
        for brick in self._bricks:
            if Ref(brick.ports.sent) in brick.observed:
                brick.plan.show(brick.ports.sent, "SENT")
        return tuple(
            Route(_name(p.sender.plan), _name(p.listener.plan), p.sender.going, p.coming)
            for p in self._pairs
        )

    def assumptions(self) -> list[str]:
        """Those of the bricks, with names where they do not hold for all, and then its own."""
        owners = defaultdict(list)
        for plan in (brick.plan for brick in self._bricks):
            for text in (*plan.assumptions, _start_of(plan)):
                owners[text.replace(plan.prefix, "")].append(_name(plan))
        of_bricks = [
            text if len(names) == len(self._bricks) else f"{', '.join(names)}: {text}"
            for text, names in owners.items()
        ]
        return [*of_bricks, *_assumptions_of(self._air)]

    def _add_sender(self, sender: Transmitter) -> None:
        plan, clock, most = sender.plan, sender.clock, sender.window.most
        pairs = [pair for pair in self._pairs if pair.sender is sender]
        soonest = min([sender.window.least, *(_delay(pair.listener)[0] for pair in pairs)])
        automaton = plan.automaton("Transmitter", "infrared")
        idle = after = automaton.location("idle")
        sending = automaton.location("sending", elapsed(clock, "<=", soonest))
        ending = automaton.location("ending", elapsed(clock, "<=", most))
        begin, starts = sender.begin + do(*self._disturbances(sender)), [idle]
        end = sender.end + do(*(assign(pair.risk, Risk.NONE) for pair in pairs))
        if flag := self._recovering.get(plan):
            recovered = most + self._air.turnaround
            after = automaton.location("recovering", elapsed(clock, "<=", recovered))
            lower = do(assign(flag, 0))
            automaton.edge(after, idle, given(elapsed(clock, ">=", recovered)) + lower)
            begin, end = begin + lower, end + do(assign(flag, 1))
            starts.append(after)
        for start in starts:
            automaton.edge(start, sending, begin, "starts to send", notable=True)
        automaton.edge(ending, after, end, "has sent it")
        plan.tellers[sender.going] = lambda c: None if c.new == NO_MESSAGE else f"message {c.new}"

        channel = plan.channel("last_bit", broadcast=True)
        over = given(elapsed(clock, ">=", soonest)) + send(channel)
        automaton.edge(sending, ending, over)
        if self.lost and self.lost.high and pairs:
            fades = given(plan.restless, op(self.lost, "<", self.lost.high))
            fades += do(assign(self.lost, op(self.lost, "+", 1)))
            fades += do(*(assign(pair.risk, Risk.LOST) for pair in pairs))
            automaton.edge(sending, ending, over + fades, "the message fades")
        for pair in pairs:
            self._add_listener(pair, receive(channel), soonest, is_alone=len(pairs) == 1)

    def _disturbances(self, sender: Transmitter) -> list[Statement]:
        """What a message does to the others as it begins, and they to it."""
        others = [each for each in self._senders if each is not sender]
        is_busy = any_of(*map(_is_on_air, others))
        updates: list[Statement] = []
        for pair in self._pairs:
            if pair.sender is sender:
                is_deaf = self._recovering.get(pair.listener.plan, 0)
                risk = choose(is_deaf, Risk.TURNAROUND, Risk.NONE)
                risk = choose(all_of(self._collides, is_busy), Risk.COLLISION, risk)
                updates.append(assign(pair.risk, risk))
            elif self._collides:
                is_hit = all_of(op(pair.coming, "!=", NO_MESSAGE), no(pair.doubt))
                updates.append(when(is_hit, assign(pair.doubt, Risk.COLLISION)))
                updates.append(when(_is_on_air(pair.sender), assign(pair.risk, Risk.COLLISION)))
        return updates

    def _add_listener(self, pair: _Pair, last_bit: Effect, passed: int, *, is_alone: bool) -> None:
        """So many ticks have `passed` at the last bit. A message that fades may still reach some
        listeners, unless this one `is_alone`."""
        brick, plan, coming, doubt = pair.listener, pair.listener.plan, pair.coming, pair.doubt
        least, most = (ticks - passed for ticks in _delay(brick))
        sender = _name(pair.sender.plan)
        clock = plan.clock(f"{sender}_receive_time")
        automaton = plan.automaton(f"Receiver_of_{sender}", "infrared")
        idle = automaton.location("idle")
        arriving = automaton.location("arriving", elapsed(clock, "<=", most))
        take = do(assign(coming, pair.sender.going), assign(doubt, pair.risk), assign(pair.risk, 0))
        automaton.edge(idle, arriving, last_bit + take + do(reset(clock)))
        plan.tellers[coming] = lambda c: (
            f"message {c.old} from {sender}" if c.new == NO_MESSAGE else None
        )

        def conclude(effect: Effect, action: str) -> None:
            done = do(assign(coming, NO_MESSAGE), assign(doubt, Risk.NONE))
            due = given(elapsed(clock, ">=", least))
            automaton.edge(arriving, idle, due + effect + done, action, notable=True)

        assert plan.start
        is_lucky, chance = plan.any_value(EXACT, FLAG)
        unlucky = chance + given(no(is_lucky))
        hear = do(assign(brick.message, coming)) + brick.events.on_message()
        if self._air.max_lost is None:
            conclude(chance + given(is_lucky) + hear, HEARD)
            conclude(unlucky, _MISSED[Risk.LOST])
            return
        is_safe, is_doomed = all_of(no(doubt), plan.start.pressed), op(doubt, "==", Risk.LOST)
        conclude(given(is_safe) + hear, HEARD)
        may_arrive = given(no(is_safe), is_lucky, no(all_of(is_alone, is_doomed)))
        conclude(chance + may_arrive + hear, HEARD)
        for risk, action in _MISSED.items():
            luck = NOTHING if is_alone and risk is Risk.LOST else unlucky
            conclude(given(op(doubt, "==", risk)) + luck, action)
        early = given(no(doubt), no(plan.start.pressed))
        conclude(early + unlucky, "misses a message, not having been started")


def _refuse_raw_traffic(brick: Brick) -> None:
    for node in brick.flow.having(Opcode.SEND_SERIAL):
        raise error(node.span, "what SendSerial sends to other bricks cannot be modelled")
    for node in brick.flow.having(Opcode.SET_SOURCE):
        if node.operands[0] == _SERIAL_COMM:
            raise error(node.span, "only the standard settings of the link can be modelled")


def _sends(brick: Brick) -> bool:
    return bool(brick.flow.having(Opcode.SEND_MESSAGE))


def _start_of(plan: Blueprint) -> str:
    assert plan.start
    least, most = (f"{ticks / TICKS_PER_MS:.10g} ms" for ticks in plan.start[:2])
    if plan.start.most < 0:
        return f"Run is pressed at any time from {least} on, or never"
    return f"Run is pressed at {least}" if least == most else f"Run is pressed at {least} to {most}"


def _assumptions_of(air: Air) -> list[str]:
    """Of the link. Its time on air is measured, and the rest is not."""
    always = [
        "the bricks' clocks run at the same rate, but not in step",
        "a message arrives as it was sent or not at all, and there is no other infrared traffic",
    ]
    if air.max_lost is None:
        return [*always, "any message may be lost, for any brick"]
    counts = {0: "no message is", 1: "at most 1 message is"}
    lost = counts.get(air.max_lost, f"at most {air.max_lost} messages are")
    turnaround = f"{air.turnaround / TICKS_PER_MS:g} ms"
    overlap = "may each be lost or not" if air.collisions else "do each other no harm"
    just_sent = f", or one that begins within {turnaround} of the end of its own"
    return [
        *always,
        f"{lost} lost on the way",
        f"messages that overlap {overlap}",
        "a brick may miss a message before it is started" + (just_sent if air.turnaround else ""),
    ]


def _pair(sender: Transmitter, listener: Brick) -> _Pair:
    plan, name, risks = listener.plan, _name(sender.plan), range(len(Risk))
    coming = plan.variable(f"coming_from_{name}", OR_NONE, NO_MESSAGE)
    risk, doubt = (plan.variable(f"{each}_from_{name}", risks) for each in ("risk", "doubt"))
    return _Pair(sender, listener, coming, risk, doubt)


def _delay(listener: Brick) -> tuple[int, int]:
    """From SendMessage until the listener has the message."""
    least, most = listener.plan.firmware.window("infrared", "receive")
    return least, most + FIRST_BIT


def _is_on_air(sender: Transmitter) -> Expr:
    return op(sender.going, "!=", NO_MESSAGE)


def _name(plan: Blueprint) -> str:
    return plan.prefix.removesuffix(".")
