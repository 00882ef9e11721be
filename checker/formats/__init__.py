"""Reading and writing models and queries.

The code for a format is imported when it is first needed.
"""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from checker.formats.host import Host, Meaning, Refusal
from checker.formats.language.text import Text
from checker.formats.loaded import Document, Model, Names, StoredQuery
from checker.formats.marks import Marks
from checker.formats.queries import read_queries, split
from checker.model.network import Network
from checker.model.queries import Query
from checker.source import Source, error, read_source

__all__ = [
    "READ_SUFFIXES",
    "WRITE_SUFFIXES",
    "Host",
    "Meaning",
    "Model",
    "Names",
    "Refusal",
    "own_queries",
    "parse_model",
    "parse_queries",
    "read_model",
    "write_model",
]

READ_SUFFIXES = (".xml", ".xta", ".ta", ".tck", ".if")
WRITE_SUFFIXES = (".xml", ".xta", ".tck", ".dot")


def read_model(path: Path, host: Host | None = None) -> Model:
    return parse_model(read_source(path), path.suffix, host)


@contextmanager
def _uncollected() -> Iterator[None]:
    """A large model is millions of lasting objects, and collecting would double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_uncollected()
def parse_model(source: Source, suffix: str, host: Host | None = None) -> Model:
    """To read the same text again, as with other constants, does not parse it again."""
    suffix, host = suffix.lower(), host or Host()
    if suffix not in READ_SUFFIXES:
        raise error(source.name, f"a model's name ends in one of {', '.join(READ_SUFFIXES)}")
    if suffix == ".if":
        from checker.formats.if_language.reader import read_if

        return read_if(Text.of(source), host)
    if suffix != ".tck":
        return _read_uppaal(source, suffix, host)
    from checker.formats.read_tck import read_tck

    text = Text.of(source)
    marks = Marks(text)
    model = read_tck(text, marks.host_for_reading(host))
    return marks.apply(replace(model, queries=marks.queries))


@lru_cache(maxsize=1)
def _parse_uppaal(source: Source, suffix: str) -> Document:
    if suffix == ".xml":
        from checker.formats.read_xml import read_xml

        return read_xml(Text.of(source))
    from checker.formats.read_xta import read_xta

    return read_xta(Text.of(source), presume_version_3=suffix == ".ta")


def _read_uppaal(source: Source, suffix: str, host: Host) -> Model:
    from checker.formats.elaborate.system import elaborate

    document = _parse_uppaal(source, suffix)
    marks = Marks(document.marked)
    host = marks.host_for_reading(host)
    queries = marks.queries
    for formula, comment in document.queries:
        ours = Marks(comment).queries if comment else []
        if ours or formula.content.strip():
            queries += ours or [StoredQuery(formula, host.ticks_per_unit)]
    model = elaborate(document.items, document.marked, document.dialect, host)
    return marks.apply(replace(model, queries=queries))


def parse_queries(source: Source, names: Names) -> list[Query]:
    """The queries of a .q file or a command line. The error lists every query that is wrong."""
    return read_queries(split(Text.of(source)), names)


def own_queries(model: Model, names: Names | None = None) -> list[Query]:
    """The queries stored in the model's file, read with `names` or else with the model's."""
    return read_queries(model.queries, names or model.names)


@_uncollected()
def write_model(network: Network, suffix: str, queries: Sequence[Query] = ()) -> str:
    """The text of a file in the format of `suffix`. What it cannot hold is an `InputError`."""
    from checker.formats.write import dot, xml, xta
    from checker.formats.write.tck.text import write_tck

    if network.queues and suffix.lower() != ".dot":
        raise error("", f"{suffix} has no unbounded channels", "give each buffer a ':bound'")
    writers = {
        ".xml": xml.write_xml,
        ".xta": xta.write_xta,
        ".tck": write_tck,
        ".dot": dot.write_dot,
    }
    if suffix.lower() not in writers:
        raise error(suffix, f"a model is written as one of {', '.join(WRITE_SUFFIXES)}")
    try:
        return writers[suffix.lower()](network, queries)
    except RecursionError:
        file = network.processes[0].locations[0].span.source.name
        raise error(file, f"calls are nested too deeply to write a {suffix} file") from None
