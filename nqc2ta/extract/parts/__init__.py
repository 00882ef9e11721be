"""Worlds that a .toml file puts together from ready-made parts."""

from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from checker.source import error, read_source, suggest
from nqc2ta.extract.parts import simple
from nqc2ta.extract.parts.conveyor import Arm, Conveyor, add_arm
from nqc2ta.extract.parts.table import Table
from nqc2ta.extract.parts.toml_file import TomlFile
from nqc2ta.extract.parts.workshop import Workshop

_ON_A_BELT = {
    "conveyor": '"conveyor"',
    "distance": '"1s"',
    "reach": '"200ms"',
    "takes": '["yellow"]',
}
_AXIS = {
    "motor": '"OUT_B"',
    "direction": '"forward"',
    "travel": '["100ms", "150ms"]',
    "slip": '"20ms"',
}
_ARM = {
    **_AXIS,
    "start": '"home"',
    "home_switch": '"SENSOR_3"',
    "out_switch": '"SENSOR_3"',
    **_ON_A_BELT,
}
# The settings of each kind of part, with an example.
KINDS = {
    "button": {
        "sensor": '"SENSOR_1"',
        "min_press": '"50ms"',
        "max_press": '"2s"',
        "min_release": '"50ms"',
        "max_release": '"10s"',
        "first": '["1s", "forever"]',
        "count": "3",
    },
    "light": {
        "sensor": '"SENSOR_2"',
        "bands": "{ line = [30, 38], floor = [50, 60] }",
        "min_dwell": '"100ms"',
        "max_dwell": '"2s"',
        "start": '"anywhere"',
        "motors": '["OUT_A", "OUT_C"]',
    },
    "conveyor": {
        "motor": '"OUT_A"',
        "direction": '"forward"',
        "sensor": '"SENSOR_2"',
        "bare": "45",
        "bricks": "{ blue = 25, yellow = [60, 70] }",
        "seen_for": '["100ms", "150ms"]',
        "min_gap": '"800ms"',
        "count": "3",
        "slip": '"50ms"',
    },
    "kicker": _ARM,
    "flap": _ARM,
    "limit_switch": {"sensor": '"SENSOR_1"', **_AXIS, "start": '"far"'},
    "rotation": {
        "sensor": '"SENSOR_3"',
        "motor": '"OUT_A"',
        "direction": '"forward"',
        "step": '["20ms", "25ms"]',
    },
    "wall": {
        "sensor": '"SENSOR_1"',
        "motors": '["OUT_A", "OUT_C"]',
        "direction": '"forward"',
        "after": '["1s", "forever"]',
        "release": '["20ms", "100ms"]',
    },
    "sender": {
        "messages": "[1, 2, 3]",
        "min_gap": '"100ms"',
        "max_gap": '"1s"',
        "in_order": "true",
        "first": '["1s", "forever"]',
        "count": "3",
    },
}
# What says which bricks there are, and is read before any program.
ROSTER = {
    "brick": {
        "program": '"follower.nqc"',
        "defines": "{ ID = 1 }",
        "firmware": '"rcx-1.0"',
        "start": '["0s", "2s"]',
    },
    "infrared": {"max_lost": "2", "collisions": '"harmless"', "turnaround": '"30ms"'},
}
_SIMPLE = {
    "button": simple.add_button,
    "light": simple.add_light,
    "limit_switch": simple.add_limit_switch,
    "rotation": simple.add_rotation,
    "wall": simple.add_wall,
    "sender": simple.add_sender,
}


class Listed(NamedTuple):
    """What a file has besides parts: the user's own automata, and times that can be overridden."""

    included: Path | None
    constants: frozenset[str]


def add_parts(
    shop: Workshop, path: Path, overrides: Mapping[str, int], unknowns: Container[str]
) -> Listed:
    file = TomlFile(read_source(path))
    tables = list(tables_of(file, overrides, unknowns))
    for table in tables if not shop.bricks[0].ports.prefix else ():
        if table.kind in ROSTER:
            raise error(
                table.span(), "this world has several bricks, and only one is being checked"
            )
    conveyors: dict[str, list[Arm]] = {t.name: [] for t in tables if t.kind == "conveyor"}
    arms = [table for table in tables if table.kind in ("kicker", "flap")]
    for table in tables:
        if table.kind in _SIMPLE:
            _SIMPLE[table.kind](shop, table)
        elif table in arms:
            arm = add_arm(shop, table)
            if name := _conveyor_of(table, list(conveyors), is_only=len(arms) == 1):
                conveyors[name].append(arm)
    for table in tables:
        if table.kind == "conveyor":
            Conveyor(shop, table, conveyors[table.name]).build()
    constants = frozenset(name for table in tables for name in table.overridable)
    return Listed(_included(file, path), constants)


def tables_of(
    file: TomlFile, overrides: Mapping[str, int], unknowns: Container[str] = ()
) -> Iterator[Table]:
    kinds = KINDS | ROSTER
    for kind, listed in file.content.items():
        if kind == "include":
            continue
        if kind not in kinds:
            owners = [name for name, settings in kinds.items() if kind in settings]
            hint = suggest(kind, [*kinds, "include"]) or f"choose from {', '.join(kinds)}"
            if owners and not isinstance(listed, dict):
                hint = (
                    f"a setting comes after the line that starts its part, such as [[{owners[0]}]]"
                )
            raise error(file.span(kind), f"there is no part called '{kind}'", hint)
        for index, values in enumerate(listed if isinstance(listed, list) else [listed]):
            if not isinstance(values, dict):
                hint = f"write [[{kind}]] on a line, and its settings below"
                raise error(file.span(kind), f"'{kind}' is a part, not a setting", hint)
            if "include" in values:
                message = "'include' must come before the first part"
                raise error(file.span(kind, index, "include"), message)
            yield Table(file, kind, index, values, kinds[kind], overrides, unknowns)


def _conveyor_of(arm: Table, names: list[str], *, is_only: bool) -> str | None:
    """An arm that is given no place on a belt just moves. But a belt's only arm must be given
    one, or no brick could ever be missorted."""
    key = next((key for key in _ON_A_BELT if key in arm), "")
    if not key and not (names and is_only):
        return None
    if not names:
        raise arm.error(key, f"'{key}' needs a conveyor", "add a [[conveyor]]")
    if len(names) > 1:
        return arm.one_of("conveyor", arm.value("conveyor"), names)
    return arm.choice("conveyor", names)


def _included(file: TomlFile, path: Path) -> Path | None:
    name = file.content.get("include")
    if name is None:
        return None
    if (
        not isinstance(name, str)
        or not name.isprintable()
        or not name.lower().endswith((".xta", ".xml"))
    ):
        message = "'include' names one .xta or .xml file"
        raise error(file.span("include"), message, 'such as include = "lift.xta"')
    return path.parent / name
