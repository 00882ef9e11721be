"""Marked comments, which carry what a format has no place for and which other tools ignore.

// nqc2ta ticks_per_unit: 100
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from checker.formats.elaborate.values import Instance, Place
from checker.formats.host import Host
from checker.formats.language.text import Text
from checker.formats.loaded import Model, StoredQuery
from checker.model.expressions import Call, Clock, ClockRef, Ref
from checker.model.network import Network
from checker.model.pacing import MAX_CONTROLLERS
from checker.model.walk import process_parts, walk
from checker.source import suggest

_MARK = re.compile(r"^[^\S\n]*+(?://|#) nqc2ta (?P<key>\w+): *(?P<value>.*)", re.MULTILINE)
_FLAGS = ("must_diverge", "over_approximate", "range_errors_disable")
_KEYS = (*_FLAGS, "ticks_per_unit", "pace", "name", "watch", "query")


def mark(key: str, value: object) -> str:
    """The text of the comment, without `//` or `#`."""
    return f"nqc2ta {key}: {value}"


def network_marks(
    network: Network, name: Callable[[Clock], str], native_range_errors: bool
) -> Iterator[str]:
    """`native_range_errors`: whether a store out of range disables an edge in the format."""
    if network.ticks_per_unit != 1:
        yield f"Clocks count ticks, {network.ticks_per_unit} to each unit of the original."
        yield mark("ticks_per_unit", network.ticks_per_unit)
    if network.must_diverge:
        yield "Only runs in which time passes without bound count."
        yield mark("must_diverge", "true")
    if network.over_approximate:
        yield "This is an over-approximation: it has runs that the original does not."
        yield mark("over_approximate", "true")
    if network.range_errors_disable != native_range_errors:
        effect = "disables its edge" if network.range_errors_disable else "is an error"
        yield f"In the original, a store out of range {effect}."
        yield mark("range_errors_disable", str(network.range_errors_disable).lower())
    if network.pace and network.pace in network.clocks:
        yield mark("pace", name(network.pace))


def name_marks(renamed: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Lets queries go on using the names that had to be escaped."""
    for original, escaped in renamed:
        if original != escaped and re.fullmatch(r"[\w.(),$#-]+", original, re.ASCII):
            yield mark("name", f"{original} {escaped}")


class Marks:
    def __init__(self, text: Text) -> None:
        self._values: dict[str, list[Text]] = {key: [] for key in _KEYS}
        for match in _MARK.finditer(text.content):
            if match["key"] not in _KEYS:
                message = f"'{match['key']}' is not one of nqc2ta's marks"
                raise text.error(match.span("key"), message, suggest(match["key"], _KEYS))
            self._values[match["key"]].append(text.group(match, "value"))

    @property
    def queries(self) -> list[StoredQuery]:
        return [StoredQuery(text) for text in self._values["query"]]

    def _ticks_per_unit(self) -> int:
        for text in self._values["ticks_per_unit"]:
            if not re.fullmatch(r"[1-9][0-9]{0,8}\s*", text.content):
                raise text.error(None, "the ticks per unit must be a positive whole number")
            return int(text.content)
        return 1

    def host_for_reading(self, host: Host) -> Host:
        """The times in a marked file are ticks already."""
        ticks = self._ticks_per_unit()
        if host.ticks_per_unit > 1 and host.ticks_per_unit % ticks:
            message = f"these ticks do not fit the {host.ticks_per_unit} per unit in use here"
            raise self._values["ticks_per_unit"][0].error(None, message)
        return replace(host, ticks_per_unit=max(host.ticks_per_unit // ticks, 1))

    def apply(self, model: Model) -> Model:
        ticks = model.network.ticks_per_unit * self._ticks_per_unit()
        network = replace(model.network, ticks_per_unit=ticks)
        declared = dict(model.names.declared)
        for flag in _FLAGS:
            for text in self._values[flag]:
                if text.content.strip() not in ("true", "false"):
                    raise text.error(None, "this mark is 'true' or 'false'")
                setting: dict[str, Any] = {flag: text.content.strip() == "true"}
                network = replace(network, **setting)
        for text in self._values["pace"]:
            match _find(text.content.strip(), declared):
                case Place(stores=(Clock(shape=() | (_,)) as clock,)) if (
                    clock.size <= MAX_CONTROLLERS
                ):
                    network = replace(network, pace=clock)
                case _:
                    raise text.error(None, "the pace must be a clock")
        for text in self._values["watch"]:
            network = _without(set(text.content.split()), network)
            for name in text.content.split():
                declared.pop(name, None)
        for text in self._values["name"]:
            original, _, escaped = text.content.strip().partition(" ")
            if (found := _find(escaped, declared)) is not None:
                declared.setdefault(original, found)
        host = replace(model.names.host, ticks_per_unit=ticks)
        names = replace(model.names, host=host, declared=declared)
        return replace(model, network=network, names=names)


def _find(name: str, declared: dict[str, object]) -> object | None:
    owner, _, member = name.partition(".")
    process = declared.get(owner)
    return declared.get(
        name, process.members.get(member) if isinstance(process, Instance) else None
    )


def _without(watch: set[str], network: Network) -> Network:
    """Takes out the observer that lets UPPAAL check deadlines, since the engine has its own."""

    def is_kept(statement: object) -> bool:
        return not (isinstance(statement, Call) and statement.function.name in watch)

    processes = tuple(
        replace(
            process,
            edges=tuple(
                replace(e, updates=tuple(filter(is_kept, e.updates))) for e in process.edges
            ),
        )
        for process in network.processes
    )
    parts = (part for process in processes for part in process_parts(process))
    for node in walk(*parts, into_calls=True):
        match node:
            case Ref(used) | ClockRef(used) | Call(used) if used.name in watch:
                return network  # an edit has made it part of the model
    return replace(
        network,
        processes=processes,
        variables=tuple(each for each in network.variables if each.name not in watch),
        clocks=tuple(each for each in network.clocks if each.name not in watch),
        functions=tuple(each for each in network.functions if each.name not in watch),
    )
