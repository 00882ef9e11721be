"""The speaker and its queue of sounds."""

from itertools import pairwise

from nqc2ta.extract.blueprint import Blueprint, Effect, do, given
from nqc2ta.extract.firmware import TICKS_PER_MS
from nqc2ta.extract.flow import Node
from nqc2ta.extract.ports import Ports
from nqc2ta.extract.terms import assign, choose, elapsed, no, op, reset, when
from nqc2ta.rcx.opcodes import Opcode

SOUND_COMMANDS = (
    Opcode.PLAY_SOUND,
    Opcode.PLAY_TONE,
    Opcode.PLAY_VARIABLE_TONE,
    Opcode.MUTE_SOUND,
    Opcode.UNMUTE_SOUND,
    Opcode.CLEAR_SOUND,
)
# Stands in the queue for one of the built-in sounds, whose lengths have not been measured.
BUILT_IN = 256
LONGEST_BUILT_IN_MS = 2000


class Speaker:
    """The queue holds lengths, in ticks of the firmware's 10 ms clock."""

    def __init__(self, plan: Blueprint, ports: Ports) -> None:
        self._plan = plan
        size = int(plan.firmware.figures["sound"]["queue"])
        self._queue = [plan.variable(f"sound_queue{n}", range(BUILT_IN + 1)) for n in range(size)]
        self._queued = plan.variable("sounds_queued", range(size + 1))
        self._playing, self._muted = plan.variable("sound_playing"), plan.variable("sound_muted")
        self._audible = do(assign(ports.sound, op(self._playing, ">", self._muted)))
        plan.show(ports.sound, "SOUND", ("silent", "playing"))
        plan.assume("no sound is playing or muted when Run is pressed")
        self._add_automaton()

    def command(self, node: Node) -> Effect:
        queued = self._queued
        match node.opcode:
            case Opcode.MUTE_SOUND | Opcode.UNMUTE_SOUND:
                return do(assign(self._muted, node.opcode is Opcode.MUTE_SOUND)) + self._audible
            case Opcode.CLEAR_SOUND:
                return do(*(assign(each, 0) for each in (*self._queue, queued)))
            case Opcode.PLAY_SOUND:
                self._plan.assume(f"a built-in sound lasts at most {LONGEST_BUILT_IN_MS} ms")
                length = BUILT_IN
            case _:
                length = node.numbers[1]
        stores = (
            when(op(queued, "==", n), assign(each, length)) for n, each in enumerate(self._queue)
        )
        return do(*stores, assign(queued, op(op(queued, "+", 1), "min", len(self._queue))))

    def _add_automaton(self) -> None:
        plan, queue, queued = self._plan, self._queue, self._queued
        tick = plan.firmware.ticks("clocks", "tick")
        clock, length = plan.clock("sound_time"), plan.variable("sound_length", range(BUILT_IN + 1))
        built_in = op(length, "==", BUILT_IN)
        least = choose(built_in, 0, op(op(length, "-", 1), "*", tick))
        most = choose(
            built_in, LONGEST_BUILT_IN_MS * TICKS_PER_MS, op(op(length, "+", 1), "*", tick)
        )
        automaton = plan.automaton("Speaker", "sound")
        silent = automaton.location("silent")
        starting = automaton.location("starting", elapsed(clock, "<=", tick))
        playing = automaton.location("playing", elapsed(clock, "<=", most))
        automaton.edge(silent, starting, given(queued) + plan.at_once + do(reset(clock)))
        automaton.edge(starting, silent, given(no(queued)) + plan.at_once)
        shifts = [*(assign(each, later) for each, later in pairwise(queue)), assign(queue[-1], 0)]
        take = do(assign(length, queue[0]), *shifts, assign(queued, op(queued, "-", 1)))
        begin = do(assign(self._playing, 1), reset(clock)) + self._audible
        automaton.edge(starting, playing, given(queued) + take + begin)
        over = given(elapsed(clock, ">=", least))
        automaton.edge(playing, playing, over + given(queued) + take + begin)
        end = do(assign(self._playing, 0), assign(length, 0)) + self._audible
        automaton.edge(playing, silent, over + end)
