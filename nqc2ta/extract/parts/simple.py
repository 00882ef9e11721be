"""The parts that need no other part."""

from checker.model.expressions import TRUE, Ref
from nqc2ta.extract.arithmetic import BYTE
from nqc2ta.extract.conversion import Quantity
from nqc2ta.extract.parts.table import Table, Window
from nqc2ta.extract.parts.workshop import Made, Workshop, travel
from nqc2ta.extract.terms import all_of, any_of, no

SLIPS_PER_MOVE = 10


def add_button(shop: Workshop, table: Table) -> None:
    sensor = shop.sensor(table, Quantity.CONTACT)
    press = table.limits("press")
    release = table.limits("release", default=press.least)
    first = table.window("first", Window(0, release.most), endless=True)
    times = _times(press=press, release=release, first=first)
    shop.make(table, "button", sensor=sensor.variable, presses=table.count("count"), **times)


def add_light(shop: Workshop, table: Table) -> None:
    sensor = shop.sensor(table, None)
    bands = table.bands("bands", sensor.values)
    if len(bands) < 2:
        raise table.error("bands", "a light needs two bands or more")
    for key in ("min_dwell", "max_dwell"):
        for name in table.keys_of(key):
            table.one_of(key, name, list(bands))
    dwells = [table.limits("dwell", only=name) for name in bands]
    start = table.choice("start", ["anywhere", *bands])
    motions = shop.motions(table, "motors") if "motors" in table else [(TRUE,)]
    shop.make(
        table,
        "light",
        moves=any_of(*(turns for motion in motions for turns in motion)),
        last_band=len(bands) - 1,
        min_dwell=[dwell.least for dwell in dwells],
        max_dwell=[dwell.most for dwell in dwells],
        may_be_first=[start in ("anywhere", name) for name in bands],
        **shop.offer(table, sensor, bands.values()),
    )


def add_rotation(shop: Workshop, table: Table) -> None:
    sensor = shop.sensor(table, Quantity.ROTATION)
    ((up, down),) = shop.motions(table, "motor")
    least, most = table.window("step")
    given = {"sensor": sensor.variable, "counts_up": up, "counts_down": down}
    shop.make(table, "rotation", least=least, most=most, **given)


def add_wall(shop: Workshop, table: Table) -> None:
    sensor = shop.sensor(table, Quantity.CONTACT)
    motions = shop.motions(table, "motors")
    backs = any_of(*(motion.against for motion in motions))
    drives = all_of(any_of(*(motion.along for motion in motions)), no(backs))
    times = _times(after=table.window("after", endless=True), release=table.window("release"))
    shop.make(table, "wall", sensor=sensor.variable, drives=drives, backs=backs, **times)


def add_sender(shop: Workshop, table: Table) -> None:
    shop.claim(table, "messages", "MESSAGE")
    messages = [table.number("messages", each, BYTE) for each in table.items("messages")]
    if not messages:
        raise table.error("messages", "a sender needs a message")
    gap = table.limits("gap")
    shop.make(
        table,
        "sender",
        message=shop.offered,
        messages=messages,
        last_message=len(messages) - 1,
        in_order=table.flag("in_order"),
        count=table.count("count"),
        **_times(gap=gap, first=table.window("first", Window(0, gap.most), endless=True)),
    )


def add_limit_switch(shop: Workshop, table: Table) -> None:
    start = table.choice("start", ["far", "pressed", "anywhere"])
    add_axis(shop, table, {"far": "home", "pressed": "out"}.get(start, start), {"sensor": "out"})


def add_axis(shop: Workshop, table: Table, start: str, switches: dict[str, str]) -> Made:
    """`switches` has the keys that name a touch sensor, each with its end: `home` or `out`."""
    ((outwards, homewards),) = shop.motions(table, "motor")
    time = table.window("travel")
    steps = travel(table, time, table.time("slip", -(-time.most // SLIPS_PER_MOVE)))
    far_end = steps["cells"] + 1
    axis = shop.make(
        table,
        "axis",
        outwards=outwards,
        homewards=homewards,
        first_start=far_end if start == "out" else 0,
        last_start=0 if start == "home" else far_end,
        **steps,
    )
    for key, end in switches.items():
        sensor = shop.sensor(table, Quantity.CONTACT, key).variable
        is_there = Ref(axis.variables[end])
        shop.make(table, "switch", f"_{key}", sensor=sensor, is_there=is_there, slow=steps["slow"])
    return axis


def _times(**windows: Window) -> dict[str, int]:
    least = {f"min_{name}": window.least for name, window in windows.items()}
    return least | {f"max_{name}": window.most for name, window in windows.items()}
