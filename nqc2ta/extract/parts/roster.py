"""The bricks that a .toml world lists, and its settings for the link between them."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from checker.source import error, is_file, read_source
from nqc2ta.extract.firmware import Window
from nqc2ta.extract.parts import tables_of
from nqc2ta.extract.parts.table import FOREVER, Table
from nqc2ta.extract.parts.table import Window as Times
from nqc2ta.extract.parts.toml_file import TomlFile
from nqc2ta.extract.team import LINK, TOWER, Air

MAX_BRICKS, MOST_LOST = 6, 100


class Entry(NamedTuple):
    """What is None, the command line gives. `defines` are as they would follow -D."""

    name: str
    program: Path | None
    defines: tuple[str, ...]
    firmware: str | None
    start: Window
    table: Table


class Roster(NamedTuple):
    entries: list[Entry]
    air: Air
    constants: frozenset[str]


def read_roster(
    path: Path | None, overrides: Mapping[str, int], firmwares: Collection[str]
) -> Roster | None:
    """None for the world of a lone brick."""
    if path is None or path.suffix.lower() != ".toml":
        return None
    tables = list(tables_of(TomlFile(read_source(path)), overrides))
    bricks, links = ([each for each in tables if each.kind == kind] for kind in ("brick", LINK))
    if links and not bricks:
        hint = "add a [[brick]] for each; a lone brick gets its messages from a [[sender]]"
        raise error(links[0].span(), "there are no bricks for infrared to link", hint)
    if not bricks:
        return None
    if len(bricks) > MAX_BRICKS:
        raise error(bricks[MAX_BRICKS].span(), f"a world can have at most {MAX_BRICKS} bricks")
    if len(links) > 1:
        raise error(links[1].span(), "all bricks share one link", "write [infrared] once")
    taken = {LINK, TOWER, "time", "now", "MESSAGE"}
    for table in bricks:
        if table.value("name") in taken:
            raise table.error("name", f"the name '{table.name}' is taken")
        taken.add(table.name)
    entries = [_entry(table, path.parent, firmwares) for table in bricks]
    air = _air(links[0]) if links else Air()
    return Roster(entries, air, frozenset(n for each in bricks + links for n in each.overridable))


def _entry(table: Table, folder: Path, firmwares: Collection[str]) -> Entry:
    firmware = table.choice("firmware", list(firmwares)) if "firmware" in table else None
    start = table.window("start", Times(0, FOREVER), endless=True, instant=True)
    program = _program(table, folder) if "program" in table else None
    return Entry(table.name, program, _defines(table), firmware, Window(*start), table)


def _program(table: Table, folder: Path) -> Path:
    name = table.value("program")
    if not isinstance(name, str) or not name.isprintable():
        raise table.error("program", "'program' names one file")
    if not is_file(folder / name):
        hint = "a program's path starts from the folder of the world"
        raise table.error("program", f"there is no file {folder / name}", hint)
    return folder / name


def _defines(table: Table) -> tuple[str, ...]:
    named = table.value("defines") if "defines" in table else {}
    if not isinstance(named, dict):
        raise table.error("defines", "'defines' gives a value for each of some names")
    for name, value in named.items():
        table.identifier("defines", name)
        if not isinstance(value, int | str) or not str(value).isprintable():
            raise table.error(
                "defines", f"'{name}' takes a whole number, or a line of NQC in quotes"
            )
    return tuple(f"{name}={v if isinstance(v, str) else int(v)}" for name, v in named.items())


def _air(table: Table) -> Air:
    if "name" in table:
        raise table.error("name", "the link has no name", "remove this line")
    limit = table.overridden("max_lost", "any")
    if isinstance(limit, str):
        table.one_of("max_lost", limit, ["any"])
    return Air(
        None if limit == "any" else table.number("max_lost", limit, range(MOST_LOST + 1)),
        table.choice("collisions", ["may destroy", "harmless"]) != "harmless",
        table.time("turnaround", Air.turnaround),
    )
