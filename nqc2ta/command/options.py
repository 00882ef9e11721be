"""The options, in the sections of --help. Most set the field of `Request` that they name."""

from typing import Any

import click

from checker.options import Tuning
from nqc2ta.command.values import PATH, Constant, Quantity, Range, by_name
from nqc2ta.jobs.quantities import BYTES, MILLISECONDS, SECONDS


def _option(names: str, text: str, **details: Any) -> click.Option:
    return click.Option(names.split(), help=text, **details)


def _flag(names: str, text: str, **details: Any) -> click.Option:
    return _option(names, text, is_flag=True, **details)


def _file(names: str, text: str, **details: Any) -> click.Option:
    return _option(names, text, type=PATH, metavar="FILE", **details)


def _each(names: str, metavar: str, text: str, **details: Any) -> click.Option:
    return _option(names, text, metavar=metavar, multiple=True, **details)


def _number(names: str, text: str, least: int = 1, most: int = 1024) -> click.Option:
    return _option(names, text, metavar="N", type=click.IntRange(least, most))


def _choice(names: str, choices: str, text: str) -> click.Option:
    return _option(names, text, type=click.Choice(choices.split("|")), metavar=choices)


SECTIONS = {
    "Check": [
        _file("--check property_files", "Check the properties in a .q file.", multiple=True),
        _each("--query queries", "TEXT", "Check one property."),
        _flag("--init", "Write a world and a .q file to start from."),
    ],
    "Find the constants that work": [
        _each(
            "--find ranges",
            "NAME=LO..HI",
            "Try each value of a #define or constant, and list those that pass.",
            type=Range(),
            callback=by_name,
        ),
        _each(
            "--set constants",
            "NAME=VALUE",
            "Give one of them another value.",
            type=Constant(),
            callback=by_name,
        ),
        _each(
            "--param unknowns", "NAME", "Leave a constant unknown, and give the exact constraint."
        ),
        _each("--assume assumed", "TEXT", "Restrict the unknowns: 'a > 0 and b < 9'."),
    ],
    "Watch it run": [
        _flag("--simulate", "Run once, and show what happens."),
        _number("--seed", "Another number gives another run.", 0, 2**31 - 1),
        _option(
            "--duration",
            "How long the run lasts. Default: 10s.",
            type=Quantity("time", MILLISECONDS),
        ),
    ],
    "The brick and its world": [
        _file("--env world", "The world. Default: sort.env.toml, .xta or .xml beside sort.nqc."),
        _flag("--no-env no_world", "Use no world: sensors may do anything."),
        _each("--input inputs", "NAME=V@TIME,...", "Script a sensor: SENSOR_1=0,1@500ms,0@1s."),
        _option("--firmware", "rcx-2.0 (default), rcx-1.0 or ecrts2000.", metavar="NAME"),
        _flag("--fresh", "Assume that no earlier run has left values behind."),
    ],
    "Compile, as in nqc": [
        _each("-D defines", "NAME[=VALUE]", "Define a macro."),
        _each("-U undefines", "NAME", "Undefine a macro."),
        _each("-I include_dirs", "FOLDER", "Look here too for included files.", type=PATH),
        _option("-T target", "The target. Default: the firmware's.", metavar="RCX|RCX2"),
        _flag("-1 old_api", "Use the API of NQC 1.x."),
        _flag("-L listing", "List the bytecode; -LFILE writes the list to FILE."),
        _file("--listing-file", "", hidden=True),
    ],
    "Output": [
        _flag("--json", "Print one JSON document instead of text.", expose_value=False),
        _file("--html", "Write a report to look at, with timing diagrams."),
        _file("--csv", "Write the verdicts as a table, with a row for each program."),
        _file("--junit", "Write them as JUnit XML."),
        _choice(
            "--trace", "some|shortest|fastest", "Which run to show, even of what is satisfied."
        ),
        _file(
            "--export exports",
            "Write the model as .xml, .xta, .tck or .dot, its symbolic graph as .aut, "
            "or the bytecode as .rcx.",
            multiple=True,
        ),
        _file("--export-reduced reduced_export", "Write the over-approximation that is searched."),
    ],
    "The search": [
        _option("--timeout", "Give up after this time: 30s, 5min.", type=Quantity("time", SECONDS)),
        _option(
            "--memory",
            "Give up at this size: 500MB, 2GB. Default: half of the machine's.",
            type=Quantity("size", BYTES),
        ),
        _flag("--no-reduce", "Search the model as it stands, with no shortcuts."),
        _flag("--explain", "Show what the shortcuts leave out, by source line."),
        _option("--observer", "The process that observer slicing follows.", metavar="PROCESS"),
        _each(
            "--engine tuning",
            "NAME",
            f"Tune the engine: {', '.join(each.value for each in Tuning)}.",
            type=click.Choice([each.value for each in Tuning]),
        ),
        _choice("--order", "bfs|dfs|random", "The order of the search."),
        _choice("--direction", "forward|backward", "How to search over unbounded channels."),
        _number("--workers", "Threads for one search."),
        _number("--jobs", "Checks at once, for --find or a class. Default: one per core."),
        _option("--scheduler", "Run those checks on a Dask cluster.", metavar="ADDRESS"),
    ],
}
