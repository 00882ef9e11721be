"""The firmware's stored copy of a sensor, which follows the physical quantity with a delay."""

from collections.abc import Mapping
from dataclasses import dataclass

from checker.model.expressions import Expr, Variable
from nqc2ta.extract import conversion
from nqc2ta.extract.arithmetic import WORD, wrap
from nqc2ta.extract.bands import EXACT, ONE_BAND, Bands, cut_at, joined
from nqc2ta.extract.blueprint import NOTHING, Blueprint, Effect, do, given, receive
from nqc2ta.extract.conversion import RAW, Mode, Quantity
from nqc2ta.extract.terms import (
    Term,
    any_of,
    assign,
    by_band,
    choose,
    clamp,
    elapsed,
    expr,
    no,
    op,
    reset,
    when,
)

EDGE_MODES = (Mode.EDGE, Mode.PULSE)
TEMPERATURE_MODES = (Mode.CELSIUS, Mode.FAHRENHEIT)


@dataclass(frozen=True)
class Usage:
    """What the program does with a port: the modes that it reads in, each with its bands."""

    modes: Mapping[Mode, Bands]
    only_tested: bool
    sloped: bool
    cleared: bool


class Sampler:
    """`bands` are those of the physical quantity that the readings tell apart."""

    def __init__(
        self, plan: Blueprint, physical: Variable, quantity: Quantity, mode: Variable, usage: Usage
    ) -> None:
        self._plan, self._physical, self._quantity = plan, physical, quantity
        self._mode, self._usage = mode, usage
        name, modes = physical.name, set(usage.modes)
        self.sample = plan.variable(f"{name}_sample", quantity.values)
        self._count = plan.variable(f"{name}_count", WORD)
        self._blank = plan.variable(f"{name}_blank")
        self._counts_edges = not modes.isdisjoint(EDGE_MODES)
        self._counts_steps = Mode.ROTATION in modes and quantity is Quantity.ROTATION
        self._may_blank = usage.cleared and not modes <= {*EDGE_MODES, Mode.ROTATION}
        is_contact = quantity is Quantity.CONTACT and not usage.sloped
        self._keeps_boolean = (self._counts_edges or Mode.BOOLEAN in modes) and not is_contact
        self.boolean = plan.variable(f"{name}_boolean") if self._keeps_boolean else self.sample
        self._raw_bands = self._find_raw_bands()
        self._keeps_raw = self._raw_bands is not None and quantity is not Quantity.RAW
        self._raw = plan.variable(f"{name}_raw", RAW) if self._keeps_raw else self.sample
        self.bands = self._find_bands()
        self._add_sampling()
        if self._counts_edges:
            self._add_edge_counter()

    def reading(self, mode: Mode) -> Expr | None:
        """None if nothing is known about the reading in this mode."""
        if mode in TEMPERATURE_MODES and self._quantity is Quantity.TEMPERATURE:
            clamps = self._plan.firmware.flag("sensors", "clamps_temperature")
            return conversion.temperature(self.sample, mode, clamps=clamps)
        if mode is Mode.PERCENT:
            is_light = self._quantity is Quantity.LIGHT
            return expr(self.sample) if is_light else conversion.percent(self._raw)
        if self._counts_in(mode):
            return expr(self._count)
        return {Mode.RAW: expr(self._raw), Mode.BOOLEAN: expr(self.boolean)}.get(mode)

    def unless_blank(self, value: Expr) -> Expr:
        return choose(self._blank, 0, value) if self._may_blank else value

    def clear_count(self) -> Effect:
        return do(assign(self._count, 0)) if self._counts_edges or self._counts_steps else NOTHING

    def clear(self) -> Effect:
        """A reading that is no count is 0 until the next sample."""
        return self.clear_count() + (do(assign(self._blank, 1)) if self._may_blank else NOTHING)

    def _counts_in(self, mode: Mode) -> bool:
        return mode in EDGE_MODES or (mode is Mode.ROTATION and self._counts_steps)

    def _find_raw_bands(self) -> Bands | None:
        modes, parts = self._usage.modes, []
        if Mode.RAW in modes:
            parts.append(modes[Mode.RAW])
        if Mode.PERCENT in modes and self._quantity is not Quantity.LIGHT:
            parts.append(EXACT)
        if self._keeps_boolean:
            parts.append(cut_at(conversion.LAST_RAW_TRUE + 1, conversion.FIRST_RAW_FALSE))
        return joined(parts) if parts else None

    def _find_bands(self) -> Bands:
        modes, quantity = self._usage.modes, self._quantity
        if quantity is Quantity.RAW:
            return self._raw_bands or ONE_BAND
        if quantity is Quantity.TEMPERATURE and Mode.FAHRENHEIT not in modes:
            converted = conversion.CELSIUS_CONVERTED
            ends = (converted.start, converted.stop, conversion.CELSIUS_CLAMPED.stop)
            return joined([modes.get(Mode.CELSIUS), cut_at(*ends, ends[0] - 1, ends[0] - 2)])
        if quantity is Quantity.LIGHT and not self._keeps_raw:
            return modes.get(Mode.PERCENT, ONE_BAND)
        return EXACT

    def _input(self) -> Expr:
        """Where readings are only compared, a change within a band is no change."""
        if self.bands.exact or not self._usage.only_tested:
            return expr(self._physical)
        values = self._quantity.values
        return by_band(
            self._physical, self.bands.starts(values), self.bands.representatives(values)
        )

    def _store(self, value: Term) -> Effect:
        plan, effect = self._plan, NOTHING
        if self._keeps_raw and self._raw_bands is not None:
            raw, effect = plan.any_value(self._raw_bands, RAW)
            effect += do(
                assign(self._raw, clamp(raw, *conversion.raw_limits(self._quantity, value)))
            )
        effect += do(assign(self.sample, value))
        if self._keeps_boolean and self._usage.sloped:
            level, choice = plan.pick(range(2))
            effect += choice + do(assign(self.boolean, level))
        elif self._keeps_boolean:
            effect += do(assign(self.boolean, conversion.boolean(self._raw, self.boolean)))
        return effect + (do(assign(self._blank, 0)) if self._may_blank else NOTHING)

    def _count_steps(self, value: Term) -> list[Effect]:
        """Several steps between two samples may be counted as one, or none, or one backwards."""
        if not self._counts_steps:
            return [NOTHING]
        steps = wrap(op(value, "-", self.sample))
        counting = op(self._mode, "==", Mode.ROTATION)

        def add(amount: Term) -> Effect:
            return do(when(counting, assign(self._count, wrap(op(self._count, "+", amount)))))

        miscount, choice = self._plan.pick(range(-1, 2))
        too_fast = given(any_of(op(steps, "<", -1), op(steps, ">", 1)))
        return [add(steps), too_fast + choice + add(miscount)]

    def _add_sampling(self) -> None:
        plan, name, now = self._plan, self._physical.name, self._input()
        least, most = plan.firmware.delay("sensors")
        clock, held = (
            plan.clock(f"{name}_delay"),
            plan.variable(f"{name}_held", self._quantity.values),
        )
        automaton = plan.automaton(f"Sampling_{name}", "firmware")
        before_run, steady = automaton.location("before_run"), automaton.location("steady")
        converting = automaton.location("converting", elapsed(clock, "<=", most))
        first = NOTHING
        if self._keeps_boolean:
            level, first = plan.pick(range(2))
            first += do(assign(self.boolean, level))
        automaton.edge(before_run, steady, receive(plan.run) + first + self._store(now))
        stale = any_of(op(now, "!=", self.sample), self._blank if self._may_blank else 0)
        hold = do(assign(held, now))
        automaton.edge(steady, converting, given(stale) + plan.at_once + hold + do(reset(clock)))
        automaton.edge(converting, converting, given(op(now, "!=", held)) + hold)
        for counting in self._count_steps(held):
            store = counting + self._store(held) + do(assign(held, 0))
            done = given(elapsed(clock, ">=", least)) + store
            automaton.edge(converting, steady, done, f"samples {name}", notable=True)
        if self._keeps_raw or (self._usage.sloped and self._keeps_boolean):
            # The raw value can move while the quantity stands still.
            for location in (steady, converting):
                automaton.edge(location, location, given(plan.restless) + self._store(self.sample))

    def _add_edge_counter(self) -> None:
        plan, name, count = self._plan, self._physical.name, self._count
        least, most = plan.firmware.window("sensors", "debounce")
        first_blind = plan.firmware.ticks("sensors", "first_blind")
        clock, level = plan.clock(f"{name}_blind_time"), plan.variable(f"{name}_level")
        automaton = plan.automaton(f"Edges_{name}", "firmware")
        unused, ready = automaton.location("unused"), automaton.location("ready")
        starting = automaton.location("starting", elapsed(clock, "<=", first_blind))
        blind = automaton.location("blind", elapsed(clock, "<=", most))
        in_use = any_of(*(op(self._mode, "==", mode) for mode in EDGE_MODES))
        for first_level in (0, self.boolean):
            begin = do(assign(level, first_level), reset(clock))
            automaton.edge(unused, starting, given(in_use) + plan.at_once + begin)
        automaton.edge(starting, ready, NOTHING)
        automaton.edge(blind, ready, given(elapsed(clock, ">=", least)))
        automaton.edge(ready, unused, given(no(in_use)) + plan.at_once + do(assign(level, 0)))
        counted = any_of(op(self._mode, "==", Mode.EDGE), no(self.boolean))
        edge = given(in_use, op(self.boolean, "!=", level)) + plan.at_once
        step = when(counted, assign(count, self._one_more()))
        update = do(assign(level, self.boolean), step, reset(clock))
        automaton.edge(ready, blind, edge + update, f"sees an edge on {name}", notable=True)

    def _one_more(self) -> Expr:
        bands = joined(self._usage.modes.get(mode) for mode in EDGE_MODES)
        self._plan.assume(f"{self._physical.name} counts fewer than {WORD.stop} edges")
        banded = self._plan.reduce and self._usage.only_tested and not bands.exact
        highest = max(0, *bands.starts(WORD)) if banded and not self._counts_steps else WORD[-1]
        return op(op(self._count, "+", 1), "min", highest)
