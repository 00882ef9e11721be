"""Reading and writing models and queries."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from checker.formats.elaborate.system import elaborate
from checker.formats.host import Host, Meaning, Refusal
from checker.formats.language.text import Text
from checker.formats.loaded import Model, Names
from checker.formats.queries import read_queries, split
from checker.formats.read_tck import read_tck
from checker.formats.read_xml import read_xml
from checker.formats.read_xta import read_xta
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

READ_SUFFIXES = (".xml", ".xta", ".ta", ".tck")
WRITE_SUFFIXES = (".xml", ".xta", ".tck", ".dot")


def read_model(path: Path, host: Host | None = None) -> Model:
    return parse_model(read_source(path), path.suffix, host)


def parse_model(source: Source, suffix: str, host: Host | None = None) -> Model:
    text, suffix, host = Text.of(source), suffix.lower(), host or Host()
    if suffix == ".tck":
        return read_tck(text, host)
    if suffix not in READ_SUFFIXES:
        raise error(source.name, f"a model's name ends in one of {', '.join(READ_SUFFIXES)}")
    document = read_xml(text) if suffix == ".xml" else read_xta(text, suffix == ".ta")
    model = elaborate(document.items, text, document.dialect, host)
    return replace(model, queries=document.queries)


def parse_queries(source: Source, names: Names) -> list[Query]:
    """The queries of a .q file or a command line. The error lists every query that is wrong."""
    return read_queries(split(Text.of(source)), names)


def own_queries(model: Model, names: Names | None = None) -> list[Query]:
    """The queries stored in the model's file, read with `names` or else with the model's."""
    return read_queries(model.queries, names or model.names)


def write_model(network: Network, suffix: str, queries: Sequence[Query] = ()) -> str:
    """The text of a file in the format of `suffix`. What it cannot hold is an `InputError`."""
    raise NotImplementedError
