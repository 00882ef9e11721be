"""Conveyors, and the arms that take bricks off them.

A belt is a chain of stretches, each too short for two bricks, so that it needs one clock for each
brick on it and no order among them:

    feed -> road -> road -> reach of an arm -> road -> reach of the next
         -> eye
         -> gap, unless the first road is as long
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from checker.formats import Refusal
from checker.model.expressions import At, Expr, Ref
from checker.model.network import Channel
from nqc2ta.extract.parts.simple import SLIPS_PER_MOVE, add_axis
from nqc2ta.extract.parts.table import Table, Window, in_ms
from nqc2ta.extract.parts.workshop import Made, Workshop, travel
from nqc2ta.extract.terms import all_of

MAX_BRICKS = 12


class Arm(NamedTuple):
    table: Table
    axis: Made


class _Stretch(NamedTuple):
    time: Window
    arm: Arm | None = None


def add_arm(shop: Workshop, table: Table) -> Arm:
    switches = {f"{end}_switch": end for end in ("home", "out") if f"{end}_switch" in table}
    axis = add_axis(shop, table, table.choice("start", ["home", "out", "anywhere"]), switches)
    shop.show(axis.variables["home"])
    shop.show(axis.variables["out"])
    return Arm(table, axis)


class Conveyor:
    def __init__(self, shop: Workshop, table: Table, arms: Sequence[Arm]) -> None:
        self._shop, self._table = shop, table
        self._sensor = shop.sensor(table, None)
        ((self._moves, self._runs_backwards),) = shop.motions(table, "motor")
        self._bricks = table.bands("bricks", self._sensor.values)
        self._words = ["none", *self._bricks]
        self._gap = table.time("min_gap")
        self._slip = table.time("slip", -(-self._gap // SLIPS_PER_MOVE))
        self._arms = sorted(arms, key=lambda arm: arm.table.window("distance"))

    def build(self) -> None:
        shop, table, gap = self._shop, self._table, self._gap
        seen_for = table.window("seen_for")
        if seen_for.most > gap:
            message = (
                f"a brick is seen for up to {in_ms(seen_for.most)}, so 'min_gap' cannot be less"
            )
            raise table.error(
                "min_gap", message, "it counts from the front of one brick to the next"
            )
        chain = list(self._chain())
        channels = [self._channel(f"enter{number}") for number in range(len(chain) + 1)]
        enter, passed = channels[0], self._channel("passed")
        made: list[Made] = []
        for number, (time, arm) in reversed(list(enumerate(chain))):
            ends = channels[number], channels[number + 1]
            suffix = "_reach" if arm else f"_{number + 1}"
            made.insert(0, self._stretch(suffix, time, *ends, made[:1], arm))
        entrance = [*made[:1], self._stretch("_eye", seen_for, enter, passed)]
        if not chain or chain[0].time != (gap, gap):
            entrance.append(self._stretch("_gap", Window(gap, gap), enter, self._channel("spaced")))
        bare = table.band("bare", table.value("bare"), self._sensor.values)
        feed = shop.make(
            table,
            "feed",
            moves=self._moves,
            runs_backwards=self._runs_backwards,
            there_is_room=_are_empty(entrance),
            enter=enter,
            passed=passed,
            kinds=len(self._bricks),
            count=table.count("count"),
            **shop.offer(table, self._sensor, [bare, *self._bricks.values()]),
        )
        shop.show(feed.variables["seen"], self._words)
        shop.show(feed.variables["missorted"])
        if not self._arms:
            message = f"'{table.name}' has no arm, so it can missort no brick"
            hint = "add a [[kicker]] or a [[flap]] with its 'distance', 'reach' and 'takes'"
            shop.meaningless[feed.variables["missorted"]] = Refusal(message, hint)
        for (_, arm), stretch, leave in zip(chain, made, channels[1:], strict=True):
            if arm:
                self._watch(arm, stretch, leave, feed)

    def _chain(self) -> Iterator[_Stretch]:
        """`headway` is how closely one brick can follow another, which uncertain times lessen."""
        headway, behind = self._gap, Window(0, 0)
        for arm in self._arms:
            table, there = arm.table, arm.table.window("distance")
            least, most = there.least - behind.most, there.most - behind.least
            reach = table.window("reach")
            if least < 0:
                raise table.error("distance", "a brick could be in reach of two arms at once")
            if most - least + reach.most > headway:
                spread = (
                    f"'reach' and the spread of 'distance' add up to more than {in_ms(headway)}"
                )
                hint = f"narrow them, or raise the min_gap of '{self._table.name}'"
                raise table.error("reach", f"two bricks could be in reach at once: {spread}", hint)
            if there.most > MAX_BRICKS * headway:
                message = f"more than {MAX_BRICKS} bricks could be on their way here"
                raise table.error("distance", message, f"raise the min_gap of '{self._table.name}'")
            while most > headway:
                length = min(headway, least)
                yield _Stretch(Window(length, length))
                least, most = least - length, most - length
            if most:
                yield _Stretch(Window(least, most))
            yield _Stretch(reach, arm)
            headway -= most - least + reach.most - reach.least
            behind = Window(there.least + reach.least, there.most + reach.most)

    def _stretch(
        self,
        suffix: str,
        time: Window,
        enter: Channel,
        leave: Channel,
        ahead: Sequence[Made] = (),
        arm: Arm | None = None,
    ) -> Made:
        tips = self._taken(arm) if arm and arm.table.kind == "flap" else [False] * len(self._words)
        return self._shop.make(
            arm.table if arm else self._table,
            "stretch",
            suffix,
            moves=self._moves,
            way_is_clear=_are_empty(ahead),
            enter=enter,
            leave=leave,
            kinds=len(self._bricks),
            becomes=[0 if is_gone else kind for kind, is_gone in enumerate(tips)],
            **travel(self._table, time, self._slip),
        )

    def _watch(self, arm: Arm, stretch: Made, leave: Channel, feed: Made) -> None:
        self._shop.show(stretch.variables["brick"], self._words)
        self._shop.make(
            arm.table,
            "reach",
            "_outcome",
            missorted=feed.variables["missorted"],
            brick=stretch.variables["brick"],
            leave=leave,
            kinds=len(self._bricks),
            taken=self._taken(arm),
            home=Ref(arm.axis.variables["home"]),
            out=Ref(arm.axis.variables["out"]),
            kicks=arm.table.kind == "kicker",
        )

    def _taken(self, arm: Arm) -> list[int]:
        table, kinds = arm.table, list(self._bricks)
        names = [table.one_of("takes", name, kinds) for name in table.items("takes")]
        return [False, *(kind in names for kind in kinds)]

    def _channel(self, name: str) -> Channel:
        return Channel(f"{self._table.name}.{name}", (len(self._words),), broadcast=True)


def _are_empty(stretches: Sequence[Made]) -> Expr:
    return all_of(*(At(each.process.name, each.process.initial) for each in stretches))
